// Package verify finds what will go wrong, or is likely to, when Argo CD
// deploys a tree of Applications.
package verify

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/redact"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/schema"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

// notChecked is the rule for what could not be looked into.
const notChecked = "not-checked"

// Options describe the clusters, and what the user has decided to live with.
type Options struct {
	KubeVersion string
	APIVersions []string
	// CRDs are on every cluster already.
	CRDs        []manifest.Object
	Acceptances []Acceptance
	// AllowedRegistries, if any, are the only prefixes that images may have.
	AllowedRegistries []string
}

type verifier struct {
	Options
	tree     *walk.Tree
	examined walk.PerObject[examination]
	findings []Finding
}

// Run checks a tree that was walked with DetectUnstable.
func Run(ctx context.Context, tree *walk.Tree, options Options) Report {
	tree.Assume(options.CRDs)
	v := &verifier{Options: options, tree: tree}
	checker := &schema.Checker{KubeVersion: v.KubeVersion, APIVersions: v.APIVersions}
	v.examined = v.examine(ctx, checker)
	v.checkFiles(ctx)
	for _, app := range tree.Apps {
		v.checkFields(app)
		v.checkMetadata(app, checker)
		v.checkSpec(app)
		v.checkRendering(app)
		v.checkTakenFiles(app)
		v.checkUnlistedFiles(app)
		for _, one := range v.examined[app] {
			v.findings = append(v.findings, one.findings...)
		}
		v.checkRepeats(app)
		v.checkNamespaceMetadata(app)
	}
	v.checkNamesakes()
	v.checkValues()
	v.checkSubcharts()
	v.checkOwners()
	v.checkOrder()
	v.checkNamespaces()
	v.checkProjects()
	return newReport(tree.Apps, v.coverage(), accept(v.findings, options.Acceptances))
}

// report adds a finding about file, which is by default the Application's own.
func (v *verifier) report(severity Severity, rule string, app *walk.App, file, message, remedy string) {
	v.add(app, file, Finding{Severity: severity, Rule: rule, Message: message, Remedy: remedy})
}

// reportObject adds a finding about one object.
func (v *verifier) reportObject(severity Severity, rule string, app *walk.App, object walk.Object, message, remedy string) {
	v.addAbout(app, object, Finding{Severity: severity, Rule: rule, Message: message, Remedy: remedy})
}

func (v *verifier) addAbout(app *walk.App, object walk.Object, finding Finding) {
	finding.Object = v.name(app, object)
	if object.InCheckout && object.Place.File == v.tree.Checkout.Display(object.File) {
		finding.Line = lineOf(object, finding.Field)
	}
	v.add(app, object.File, finding)
}

func (v *verifier) add(app *walk.App, file string, finding Finding) {
	if !v.holds(finding.Rule) {
		return
	}
	checkout := v.tree.Checkout
	file = cmp.Or(file, app.Definition.File)
	finding.Cluster, finding.Application, finding.File = app.Cluster(), app.Name, checkout.Display(file)
	finding.Message = redact.URLs(finding.Message)
	for _, name := range []string{file, app.Definition.File} {
		if finding.onDisk == "" && checkout.IsOnDisk(name) {
			finding.onDisk = filepath.Join(checkout.Dir, checkout.Display(name))
		}
	}
	v.findings = append(v.findings, finding)
}

// name is how findings and acceptances call an object. One without a name goes by its generateName.
func (v *verifier) name(app *walk.App, object walk.Object) string {
	identity := v.tree.Identify(app, object)
	identity.Name = cmp.Or(identity.Name, generateName(object))
	return identity.String()
}
