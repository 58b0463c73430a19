package verify

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/update"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/schema"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// checkObject finds what is wrong with one object, given how Argo CD applies it.
func (v *verifier) checkObject(ctx context.Context, app *walk.App, object walk.Object) {
	report := func(severity Severity, rule, message, remedy string) {
		v.reportObject(severity, rule, app, object, v.name(app, object)+" "+message, remedy)
	}
	serverSide, isReplaced := app.Treat(object).Method == update.ServerSide, app.Treat(object).Method == update.Replace
	if !serverSide && !isReplaced && object.Oversized() {
		report(Error, "oversized-object", "is too large for client-side apply", "add "+application.ServerSideApply+" to the sync options (argocd.syncOptions in a recipe)")
	}
	if serverSide && object.IsCustom() {
		for _, field := range v.refusedNulls(app, object) {
			v.addAbout(app, object, Finding{
				Severity: Error, Rule: "null-field", Field: field, Remedy: "leave the value out instead of setting it to null",
				Message: fmt.Sprintf("%s has a null at %s, which server-side apply refuses", v.name(app, object), field),
			})
		}
	}
	v.checkApplying(app, object)
	if v.keepsDrifting(ctx, app, object) {
		report(Warning, "unstable-render", "differs from render to render, so it will keep going out of sync",
			"set the value that the chart would otherwise generate, or add ignoreDifferences")
	}
	v.checkSecret(app, object)
}

// checkApplying finds valid objects that cannot be applied, or kept in sync, in the way that is asked for.
func (v *verifier) checkApplying(app *walk.App, object walk.Object) {
	report := func(severity Severity, rule, message, remedy string) {
		v.reportObject(severity, rule, app, object, v.name(app, object)+" "+message, remedy)
	}
	treatment := app.Treat(object)
	isReplaced, isForced := treatment.Method == update.Replace, treatment.IsForced
	if isForced && treatment.Method == update.ServerSide {
		report(Error, "sync-options", "has Force=true, which cannot go with server-side apply", "add Replace=true or ServerSideApply=false to its sync-options")
	}
	if app.Treat(object).IsHook {
		return
	}
	if object.Name == "" && !isReplaced {
		report(Error, string(schema.Invalid), "has only a generateName, with which it cannot be applied", "give it a name, or make it a hook")
	}
	if object.Kind != "Job" || object.Group() != "batch" {
		return
	}
	spec := yamldoc.Lookup(object.Place.Node, "spec")
	if isReplaced && !isForced && object.Name != "" && yamldoc.Lookup(spec, "selector") == nil {
		report(Warning, "sync-options", "has Replace=true, with which each sync after its creation fails", "add Force=true to its sync-options")
	}
	if yamldoc.Scalar(spec, "ttlSecondsAfterFinished") != "" {
		report(Warning, "expiring-job", "deletes itself after its ttlSecondsAfterFinished, so Argo CD will find it missing and run it again",
			"remove ttlSecondsAfterFinished, or make the Job a hook with argocd.argoproj.io/hook")
	}
}

func (v *verifier) refusedNulls(app *walk.App, object walk.Object) []string {
	var schema *yaml.Node
	crd, _ := v.tree.CRD(app, object)
	for _, version := range yamldoc.Items(crd.Place.Node, "spec", "versions") {
		if strings.HasSuffix(object.APIVersion, "/"+yamldoc.Scalar(version, "name")) {
			schema = yamldoc.Lookup(version, "schema", "openAPIV3Schema")
		}
	}
	var fields []string
	for key, value := range yamldoc.Entries(object.Place.Node) {
		if key.Value != "metadata" && key.Value != "status" {
			fields = append(fields, nullsIn(value, schema, key.Value, key.Value)...)
		}
	}
	return fields
}

// nullsIn returns the nulls in the field key of a value with the given schema.
// Without a schema, every null counts.
func nullsIn(node, parent *yaml.Node, key, path string) []string {
	schema := cmp.Or(yamldoc.Lookup(parent, "properties", key), yamldoc.Lookup(parent, "additionalProperties"), yamldoc.Lookup(parent, "items"))
	if (parent != nil && schema == nil) || yamldoc.Scalar(schema, "nullable") == "true" && yamldoc.IsNull(node) {
		return nil
	}
	if yamldoc.IsNull(node) && yamldoc.Lookup(schema, "default") == nil {
		return []string{path}
	}
	var fields []string
	for i, item := range yamldoc.Items(node) {
		fields = append(fields, nullsIn(item, schema, "", fmt.Sprintf("%s[%d]", path, i))...)
	}
	for key, value := range yamldoc.Entries(node) {
		fields = append(fields, nullsIn(value, schema, key.Value, path+"."+key.Value)...)
	}
	return fields
}
