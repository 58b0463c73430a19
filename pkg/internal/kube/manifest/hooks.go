package manifest

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

const hookAnnotation = "helm.sh/hook"

// withoutHooks returns the object with only its delete hooks left. Any other
// hook makes Argo CD skip the object or delete it, and makes Helm leave it out
// of the release.
func (o Object) withoutHooks() Object {
	metadata := yamldoc.Lookup(o.Place.Node, "metadata")
	annotations := yamldoc.Lookup(metadata, "annotations")
	if yamldoc.Lookup(annotations, hookAnnotation) == nil {
		return o
	}
	var kept []string
	for hook := range strings.SplitSeq(yamldoc.Scalar(annotations, hookAnnotation), ",") {
		if hook = strings.TrimSpace(hook); hook == "pre-delete" || hook == "post-delete" {
			kept = append(kept, hook)
		}
	}
	if len(kept) > 0 {
		annotations = replaced(annotations, hookAnnotation, yamldoc.String(strings.Join(kept, ",")))
		if weight := yamldoc.Scalar(annotations, hookAnnotation+"-weight"); weight != "" {
			annotations = replaced(annotations, hookAnnotation+"-weight", yamldoc.String(weight))
		}
	} else {
		for _, suffix := range []string{"", "-weight", "-delete-policy"} {
			annotations = replaced(annotations, hookAnnotation+suffix, nil)
		}
	}
	if len(annotations.Content) == 0 {
		annotations = nil
	}
	o.Place.Node = replaced(o.Place.Node, "metadata", replaced(metadata, "annotations", annotations))
	o.text = ""
	return o
}

// replaced returns a copy of mapping with key set to value, or removed if
// value is nil. It copies because an alias may share the mapping.
func replaced(mapping *yaml.Node, key string, value *yaml.Node) *yaml.Node {
	result := *mapping
	result.Content = slices.Clone(mapping.Content)
	for i := 0; i < len(result.Content); i += 2 {
		if result.Content[i].Value != key {
			continue
		}
		if value == nil {
			result.Content = slices.Delete(result.Content, i, i+2)
		} else {
			result.Content[i+1] = value
		}
		break
	}
	return &result
}
