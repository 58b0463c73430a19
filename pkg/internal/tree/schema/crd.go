package schema

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// customVersion is one version of a CRD, compiled.
type customVersion struct {
	structure *structural.Structural
	openAPI   validation.SchemaValidator
	// rules is nil if the schema has no CEL.
	rules     *cel.Validator
	hasStatus bool
}

// versionIn returns the entry of a CRD's versions that an object names, or nil.
func versionIn(crd, object manifest.Object) *yaml.Node {
	for _, version := range yamldoc.Items(crd.Place.Node, "spec", "versions") {
		if object.APIVersion == object.Group()+"/"+yamldoc.Scalar(version, "name") {
			return version
		}
	}
	return nil
}

func (c *Checker) compile(version *yaml.Node) (*customVersion, error) {
	return c.versions.Do(version, func() (*customVersion, error) {
		props, structure, err := structureOf(version)
		if err != nil {
			return nil, err
		}
		if errs := structural.ValidateStructural(nil, structure); len(errs) > 0 {
			return nil, errs.ToAggregate()
		}
		openAPI, _, err := validation.NewSchemaValidator(props)
		if err := errors.Join(err, defaulting.PruneDefaults(structure)); err != nil {
			return nil, err
		}
		return &customVersion{
			structure: structure, openAPI: openAPI, rules: cel.NewValidator(structure, true, celconfig.PerCallLimit),
			hasStatus: manifest.Value(yamldoc.Lookup(version, "subresources", "status")) != nil,
		}, nil
	})
}

// decode returns an object as the server sees it before validating, and the fields that it dropped.
func (v *customVersion) decode(object manifest.Object) (fields map[string]any, dropped []string) {
	fields = fieldsOf(object.Place.Node)
	if v.hasStatus {
		delete(fields, "status")
	}
	dropped = pruning.PruneWithOptions(fields, v.structure, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	defaulting.PruneNonNullableNullsWithoutDefaults(fields, v.structure)
	defaulting.Default(fields, v.structure)
	return fields, dropped
}

// brokenRules evaluates CEL. old is nil for a new object.
func (v *customVersion) brokenRules(fields map[string]any, old any) []Fault {
	errs, _ := v.rules.Validate(context.Background(), nil, v.structure, fields, old, celconfig.RuntimeCELCostBudget) // the budget bounds its time
	// A rule that does not compile here may use a function of a later Kubernetes.
	return faultsOf(slices.DeleteFunc(errs, func(err *field.Error) bool { return strings.HasPrefix(err.Detail, "rule compile error") }))
}

// Transitions returns the CRD's rules on oldSelf that an update from before to after breaks.
func (c *Checker) Transitions(crd, before, after manifest.Object) []Fault {
	entry := versionIn(crd, after)
	if entry == nil {
		return nil
	}
	version, err := c.compile(entry)
	if err != nil || version.rules == nil {
		return nil
	}
	old, _ := version.decode(before)
	updated, _ := version.decode(after)
	// What fails for the new object alone, or for no change at all, is not the update's doing.
	anyway := slices.Concat(version.brokenRules(updated, nil), version.brokenRules(updated, updated))
	return sorted(slices.DeleteFunc(version.brokenRules(updated, old), func(fault Fault) bool { return slices.Contains(anyway, fault) }))
}

// fieldsOf is Value for a map.
func fieldsOf(node *yaml.Node) map[string]any {
	fields, _ := manifest.Value(node).(map[string]any)
	return fields
}

func structureOf(version *yaml.Node) (*apiextensions.JSONSchemaProps, *structural.Structural, error) {
	var written apiextensionsv1.JSONSchemaProps
	var props apiextensions.JSONSchemaProps
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fieldsOf(yamldoc.Lookup(version, "schema", "openAPIV3Schema")), &written); err != nil {
		return nil, nil, err
	}
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&written, &props, nil); err != nil {
		return nil, nil, err
	}
	structure, err := structural.NewStructural(&props)
	return &props, structure, err
}

// Pruned returns the fields, other than nulls, that the server drops from an object under a CRD. Without a schema there are none.
func (c *Checker) Pruned(crd, object manifest.Object) []string {
	entry := versionIn(crd, object)
	if yamldoc.Lookup(entry, "schema", "openAPIV3Schema") == nil {
		return nil
	}
	structure, err := c.structures.Do(entry, func() (*structural.Structural, error) {
		_, structure, err := structureOf(entry)
		return structure, err
	})
	if err != nil {
		return nil
	}
	return pruning.PruneWithOptions(withoutNulls(fieldsOf(object.Place.Node)), structure, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
}

func withoutNulls(value any) any {
	switch value := value.(type) {
	case map[string]any:
		maps.DeleteFunc(value, func(_ string, field any) bool { return withoutNulls(field) == nil })
	case []any:
		for _, item := range value {
			withoutNulls(item)
		}
	}
	return value
}
