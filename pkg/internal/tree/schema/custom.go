package schema

import (
	"context"
	"maps"
	"slices"
	"strings"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

func (r *review) checkCustom() {
	var metadata metav1.ObjectMeta
	if r.top().child("metadata").decode(fieldsOf(yamldoc.Lookup(r.Object.Place.Node, "metadata")), &metadata) {
		// Without a CRD, the kind may be one of an aggregated API, which has its own rule for names.
		nameRule := apivalidation.NameIsDNSSubdomain
		if r.CRD.Place.Node == nil && r.Object.Group() != "argoproj.io" {
			nameRule = nameIsPathSegment
		}
		r.checkMetadata(&metadata, nameRule)
	}
	if r.NoSchema = r.CRD.Place.Node == nil; r.NoSchema {
		if r.Object.Group() == "argoproj.io" && r.Object.Kind == "ApplicationSet" {
			r.checkArgo()
		}
		return
	}
	entry := versionIn(r.CRD, r.Object)
	if manifest.Value(yamldoc.Lookup(entry, "served")) != true {
		r.unservedVersion()
		return
	}
	version, err := r.compile(entry)
	if r.NoSchema = err != nil; r.NoSchema {
		return // the fault is the CRD's
	}
	fields, dropped := version.decode(r.Object)
	for _, unknown := range dropped {
		name, known := siblingsOf(version.structure, unknown)
		r.top().child(unknown).unknownField(name, known, false)
	}
	if written, ok := fields["metadata"].(map[string]any); ok && r.Object.Name == "" {
		written["name"] = metadata.Name // as generated
	}
	errs := r.top().addByRelease(slices.Concat(
		validation.ValidateCustomResource(nil, fields, version.openAPI),
		objectmeta.Validate(context.Background(), nil, fields, version.structure, false),
		listtype.ValidateListSetsAndMaps(nil, version.structure, fields),
	))
	if path := strings.TrimPrefix(yamldoc.Scalar(entry, "subresources", "scale", "specReplicasPath"), "."); path != "" {
		replicas, _, _ := unstructured.NestedInt64(fields, strings.Split(path, ".")...) // the schema judges its type
		r.top().child(path).refuseIf(replicas < 0, "cannot be negative")
	}
	if !slices.ContainsFunc(errs, blocksRules) {
		r.Faults = append(r.Faults, version.brokenRules(fields, nil)...)
	}
}

// blocksRules is true for the errors after which the server does not evaluate CEL.
func blocksRules(err *field.Error) bool {
	return slices.Contains([]field.ErrorType{
		field.ErrorTypeNotSupported, field.ErrorTypeRequired, field.ErrorTypeTooLong, field.ErrorTypeTooMany, field.ErrorTypeTypeInvalid,
	}, err.Type)
}

func (r *review) unservedVersion() {
	var served []string
	for _, version := range yamldoc.Items(r.CRD.Place.Node, "spec", "versions") {
		if manifest.Value(yamldoc.Lookup(version, "served")) == true {
			served = append(served, r.Object.Group()+"/"+yamldoc.Scalar(version, "name"))
		}
	}
	remedy := "serve it in the CRD"
	if len(served) > 0 {
		remedy = "use " + strings.Join(served, " or ")
	}
	r.top().child("apiVersion").record(Fault{Class: UnservedAPI, Refused: true, Message: "the CRD " + r.CRD.Name + " does not serve " + r.Object.APIVersion, Remedy: remedy})
}

// siblingsOf returns the last name in a path, and the fields that the schema has in its place.
func siblingsOf(schema *structural.Structural, path string) (name string, known []string) {
	steps := strings.Split(strings.ReplaceAll(path, "[", ".["), ".")
	for _, step := range steps[:len(steps)-1] {
		property, isProperty := schema.Properties[step]
		switch {
		case isProperty:
			schema = &property
		case schema.Items != nil:
			schema = schema.Items
		case schema.AdditionalProperties != nil && schema.AdditionalProperties.Structural != nil:
			schema = schema.AdditionalProperties.Structural
		}
	}
	return steps[len(steps)-1], slices.Collect(maps.Keys(schema.Properties))
}
