package declared

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Misspellings finds the documents in a file that are meant as an Application or an ApplicationSet, and will not be taken for one.
func Misspellings(name string, text []byte) (found problem.List) {
	documents, _ := yamldoc.Parse(name, yamldoc.Normalize(text), yamldoc.Lenient) // what is no YAML has a worse fault
	for _, document := range documents {
		if slip, isMisspelt := Misspelling(yamldoc.Place{File: name, Node: document.Root}); isMisspelt {
			found = append(found, slip)
		}
	}
	return found
}

// Misspelling is Misspellings for one document. Other projects have a kind Application too, so outside Argo's group it goes by the spec.
func Misspelling(document yamldoc.Place) (problem.Problem, bool) {
	var found problem.List
	field := func(name string) *yaml.Node {
		key, value := entryLike(document.Node, name)
		if key != nil && key.Value != name {
			found.Add(problem.Position{File: document.File, Line: key.Line}, fmt.Sprintf("the key %q is misspelt, so this is no Application or ApplicationSet", key.Value), "write "+name)
		}
		return value
	}
	version, kind, _, spec := yamldoc.Scalar(field("apiVersion")), yamldoc.Scalar(field("kind")), field("metadata"), field("spec")
	group, _, _ := strings.Cut(version, "/")
	meant, isNear := problem.Nearest(kind, []string{"Application", "ApplicationSet"})
	_, isNearGroup := problem.Nearest(group, []string{"argoproj.io", "argocd.io"})
	mayBeArgos := isNearGroup || strings.Contains(group, "argoproj") || !strings.Contains(group, ".")
	if !isNear || version == "" || (group != "argoproj.io" && (!mayBeArgos || !IsWholeSpec(spec))) {
		return problem.Problem{}, false
	}
	if kind != meant {
		found.Add(document.At("kind"), fmt.Sprintf("Argo CD has no kind %q", kind), "write kind: "+meant)
	} else if version != application.APIVersion {
		found.Add(document.At("apiVersion"), fmt.Sprintf("there is no %s in the apiVersion %q", kind, version), "write apiVersion: "+application.APIVersion)
	}
	if len(found) == 0 {
		return problem.Problem{}, false
	}
	return found[0], true
}

// IsWholeSpec tells the spec of an Application or an ApplicationSet, even with a misspelt key, from a patch of one.
func IsWholeSpec(spec *yaml.Node) bool {
	has := func(name string) bool {
		key, _ := entryLike(spec, name)
		return key != nil
	}
	return has("destination") || (has("generators") && has("template"))
}

// entryLike returns a map's entry of a name, or else the one whose key is most likely a misspelling of that.
func entryLike(node *yaml.Node, name string) (key, value *yaml.Node) {
	var keys []string
	for key := range yamldoc.Entries(node) {
		keys = append(keys, key.Value)
	}
	if !slices.Contains(keys, name) {
		name, _ = problem.Nearest(name, keys)
	}
	if i := slices.Index(keys, name); i >= 0 {
		return node.Content[2*i], node.Content[2*i+1]
	}
	return nil, nil
}
