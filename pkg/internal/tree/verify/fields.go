package verify

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/schema"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// checkFields finds misspelt fields of an Application, which the API server
// drops in silence. Fields that resemble none pass: Argo CD keeps gaining them.
func (v *verifier) checkFields(app *walk.App) {
	if app.Parent != nil {
		if _, hasCRD := v.tree.CRD(app.Parent, app.Definition); hasCRD {
			return // its schema knows better
		}
	}
	check := func(node *yaml.Node, known string) {
		for key := range yamldoc.Entries(node) {
			if nearest, found := problem.Nearest(key.Value, strings.Fields(known)); found && nearest != key.Value {
				v.report(Warning, "unknown-field", app, "", fmt.Sprintf("Argo CD has no field %q, and will drop it", key.Value), fmt.Sprintf("did you mean %q?", nearest))
			}
		}
	}
	spec := yamldoc.Lookup(app.Definition.Whole().Place.Node, "spec")
	check(spec, "project source sources sourceHydrator destination syncPolicy ignoreDifferences info revisionHistoryLimit")
	check(yamldoc.Lookup(spec, "destination"), "server name namespace")
	check(yamldoc.Lookup(spec, "syncPolicy"), "automated syncOptions retry managedNamespaceMetadata")
	check(yamldoc.Lookup(spec, "syncPolicy", "automated"), "enabled prune selfHeal allowEmpty")
	for _, source := range append([]*yaml.Node{yamldoc.Lookup(spec, "source")}, yamldoc.Items(spec, "sources")...) {
		check(source, "repoURL targetRevision path chart ref name helm kustomize directory plugin")
		check(yamldoc.Lookup(source, "directory"), "recurse include exclude jsonnet")
		check(yamldoc.Lookup(source, "helm"), "releaseName namespace version kubeVersion apiVersions valueFiles values valuesObject parameters "+
			"fileParameters ignoreMissingValueFiles passCredentials skipCrds skipTests skipSchemaValidation")
	}
}

// checkMetadata is for an Application that is no other's object, and so is not examined. A root that is not checked may be a template.
func (v *verifier) checkMetadata(app *walk.App, checker *schema.Checker) {
	if app.IsRelease() || (app.Set == nil && (app.Parent != nil || len(app.NotChecked) > 0 || len(app.Sources()) == 0)) {
		return
	}
	definition := app.Definition.Whole()
	for _, fault := range checker.Check(schema.Request{Object: definition.Object}).Faults {
		if fault.Refused {
			v.reportFault(app, definition, fault)
		}
	}
}
