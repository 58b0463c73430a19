// Package appset turns an ApplicationSet into its Applications, as Argo CD's
// ApplicationSet controller does.
package appset

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
)

// maxApplications bounds what one generator gives, since a matrix multiplies.
const maxApplications = 100_000

// object is free-form JSON: a template, a generator, or one set of parameters.
type object = map[string]any

type applicationSet struct {
	Spec spec `json:"spec"`
}

type spec struct {
	GoTemplate        bool     `json:"goTemplate"`
	GoTemplateOptions []string `json:"goTemplateOptions"`
	Generators        []object `json:"generators"`
	Template          object   `json:"template"`
	TemplatePatch     string   `json:"templatePatch"`
	SyncPolicy        struct {
		PreserveResourcesOnDeletion bool `json:"preserveResourcesOnDeletion"`
	} `json:"syncPolicy"`
}

// Result is what an ApplicationSet generates.
type Result struct {
	// Applications are YAML documents.
	Applications [][]byte
	// NotChecked says, for each generator that was left out, why.
	NotChecked []string
	// AssumesOneCluster is set if a generator gave only Argo CD's own cluster, for want of others.
	AssumesOneCluster bool
}

// UnavailableError says why a generator's input is out of reach, rather than wrong.
type UnavailableError string

func (u UnavailableError) Error() string { return string(u) }

// expansion is one ApplicationSet at work.
type expansion struct {
	spec
	Request
	templater
	git    func(Query) ([]File, error)
	result *Result
}

// expand gives nothing if one generator or template fails, since the controller then creates nothing.
func expand(request Request, git func(Query) ([]File, error)) (Result, error) {
	var set applicationSet
	text, err := yaml.YAMLToJSON(request.Set)
	if err == nil {
		set, err = stored[applicationSet](json.RawMessage(text))
	}
	if err != nil {
		return Result{}, fmt.Errorf("the API server would refuse it: %w", err)
	}
	e := expansion{spec: set.Spec, Request: request, git: git, result: &Result{}}
	if e.templater, err = newTemplater(set.Spec.GoTemplate, set.Spec.GoTemplateOptions); err != nil {
		return Result{}, err
	}
	for i, generator := range e.Generators {
		applications, err := e.applicationsOf(generator)
		if reason, ok := errors.AsType[UnavailableError](err); ok {
			e.result.NotChecked = append(e.result.NotChecked, string(reason))
		} else if err != nil {
			return Result{}, fmt.Errorf("generator %d: %w", i+1, err)
		}
		e.result.Applications = append(e.result.Applications, applications...)
	}
	if len(e.result.NotChecked) > 0 {
		if err := e.checkSyntax(object{"template": e.Template, "templatePatch": e.TemplatePatch}); err != nil {
			return Result{}, err
		}
	}
	return *e.result, nil
}

func (e expansion) applicationsOf(generator object) ([][]byte, error) {
	var applications [][]byte
	kinds := kindsOf(generator)
	for _, key := range slices.Sorted(maps.Keys(generator)) {
		switch {
		case len(kinds) > 0 || key == "selector":
		case generator[key] == nil: // The API server drops a null, and the controller passes over what is left.
			return nil, UnavailableError(fmt.Sprintf("its %s generator is null, and so gives none; write at least %[1]s: {}", key))
		default:
			return nil, fmt.Errorf("%s: Argo CD has no such generator", key)
		}
	}
	for _, kind := range kinds {
		sets, err := e.generate(kind, generator, 0)
		if err != nil {
			return nil, err
		}
		template := withDefaults(mapAt(generator, kind, "template"), e.Template)
		for _, parameters := range sets {
			text, err := e.application(template, parameters)
			if err != nil {
				return nil, err
			}
			applications = append(applications, text)
		}
	}
	return applications, nil
}

func (e expansion) application(template, parameters object) ([]byte, error) {
	metadata := object{}
	for _, field := range []string{"name", "labels", "annotations", "finalizers"} {
		metadata[field] = mapAt(template, "metadata")[field]
	}
	app, err := e.fillObject(object{"metadata": metadata, "spec": template["spec"]}, parameters)
	if err != nil {
		return nil, err
	}
	if metadata = mapAt(app, "metadata"); len(listAt(metadata, "finalizers")) == 0 && !e.SyncPolicy.PreserveResourcesOnDeletion && len(parameters) > 0 {
		metadata["finalizers"] = []any{application.CascadeFinalizer}
	}
	if e.TemplatePatch != "" {
		patch, err := e.fill(e.TemplatePatch, parameters)
		if err == nil {
			app, err = patched(app, patch)
		}
		if err != nil {
			return nil, fmt.Errorf("templatePatch: %w", err)
		}
	}
	metadata = mapAt(app, "metadata")
	metadata["namespace"] = e.Namespace
	if name, _ := metadata["name"].(string); name == "" {
		return nil, errors.New("the template gives an Application no name")
	}
	return yaml.Marshal(object{"apiVersion": application.APIVersion, "kind": "Application", "metadata": metadata, "spec": app["spec"]})
}

// mapAt returns a new, empty map if there is none at the path.
func mapAt(from object, path ...string) object {
	for _, key := range path {
		from, _ = from[key].(object)
	}
	if from == nil {
		return object{}
	}
	return from
}

func listAt(from object, key string) []any {
	list, _ := from[key].([]any)
	return list
}
