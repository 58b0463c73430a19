package verify

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// checkObjects finds what is wrong with single objects.
func (v *verifier) checkObjects(app *walk.App) {
	for _, object := range app.Objects {
		if !object.IsApplied() {
			continue
		}
		identity := v.tree.Identify(app, object)
		serverSide := hasOption(app, object, "ServerSideApply")
		if !serverSide && !hasOption(app, object, "Replace") && object.Oversized() {
			v.report(Error, "oversized-object", app, object.File, fmt.Sprintf("%s is too large for client-side apply", identity),
				"add "+application.ServerSideApply+" to the sync options (argocd.syncOptions in a recipe)")
		}
		if serverSide && object.IsCustom() {
			for _, field := range v.refusedNulls(app, object) {
				v.report(Error, "null-field", app, object.File, fmt.Sprintf("%s has a null at %s, which server-side apply refuses", identity, field),
					"leave the value out instead of setting it to null")
			}
		}
		if key := committedKey(app, object); key != "" {
			file := object.File
			if !object.InCheckout {
				file = valuesFileOf(app)
			}
			v.report(Warning, "clear-secret", app, file, fmt.Sprintf("the data of %s (%s) is committed in the clear", identity, key),
				"use a SealedSecret or an ExternalSecret, or have the chart read an existing Secret")
		}
		if object.Again != nil {
			v.report(Warning, "unstable-render", app, object.File, fmt.Sprintf("%s differs from render to render, so it will keep going out of sync", identity),
				"set the value that the chart would otherwise generate, or add ignoreDifferences")
		}
	}
}

// hasOption lets an object's own sync options win over its Application's.
func hasOption(app *walk.App, object walk.Object, name string) bool {
	own := strings.Split(strings.ReplaceAll(object.Annotation("argocd.argoproj.io/sync-options"), " ", ""), ",")
	return slices.Contains(own, name+"=true") || (slices.Contains(app.Spec.SyncPolicy.SyncOptions, name+"=true") && !slices.Contains(own, name+"=false"))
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

// committedKey returns a key of a Secret whose value stands in the checkout:
// in a manifest, in a chart's template or among the user's values.
func committedKey(app *walk.App, object walk.Object) string {
	if !object.IsSecret() {
		return ""
	}
	for _, field := range []string{"stringData", "data"} {
		for key, value := range yamldoc.Entries(yamldoc.Lookup(object.Place.Node, field)) {
			if value.Value == "" || yamldoc.IsNull(value) {
				continue
			}
			decoded, _ := base64.StdEncoding.DecodeString(value.Value) // stringData need not be base64
			if (object.InCheckout && len(app.Charts) == 0) || slices.ContainsFunc(app.Charts, func(chart walk.Chart) bool {
				return chartHolds(chart, object.File, value.Value) || (len(decoded) > 0 && chartHolds(chart, object.File, string(decoded)))
			}) {
				return key.Value
			}
		}
	}
	return ""
}

func chartHolds(chart walk.Chart, file, text string) bool {
	values, valuesErr := json.Marshal(chart.Values)
	quoted, textErr := json.Marshal(text)
	if valuesErr == nil && textErr == nil && bytes.Contains(values, append([]byte(":"), quoted...)) {
		return true
	}
	template, isLocal := strings.CutPrefix(file, chart.Dir+"/")
	if !isLocal || chart.Dir == "" {
		return false
	}
	// Only a line without an action can be the literal value.
	for line := range strings.Lines(string(chart.Files[template].Data)) {
		if first, _, _ := strings.Cut(text, "\n"); !strings.Contains(line, "{{") && strings.Contains(line, first) {
			return true
		}
	}
	return false
}
