package manifest

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

const hookAnnotation = "helm.sh/hook"

// withoutHooks returns the object without its install and upgrade hooks, which make Argo CD delete
// it, and make Helm leave it out of the release. The hooks of a deletion, a rollback or a test stay,
// since an ordinary object would run at the first sync.
func (o Object) withoutHooks() (Object, error) {
	metadata := yamldoc.Lookup(o.Place.Node, "metadata")
	annotations := yamldoc.Lookup(metadata, "annotations")
	if yamldoc.Lookup(annotations, hookAnnotation) == nil {
		return o, nil
	}
	var kept []string
	var ofInstall, ofRollbackOrTest string
	for hook := range strings.SplitSeq(yamldoc.Scalar(annotations, hookAnnotation), ",") {
		switch hook = strings.ToLower(strings.TrimSpace(hook)); hook {
		case "pre-delete", "post-delete":
			kept = append(kept, hook)
		case "pre-rollback", "post-rollback", "test", "test-success", "test-failure":
			kept, ofRollbackOrTest = append(kept, hook), hook
		case "pre-install", "post-install", "pre-upgrade", "post-upgrade":
			ofInstall = hook
		}
	}
	if ofInstall != "" && ofRollbackOrTest != "" {
		return o, problem.New(o.Place.Field("metadata").Field("annotations").At(hookAnnotation),
			fmt.Sprintf("%s %s is a %s hook, which becomes an ordinary object, and a %s hook, which must not", o.Kind, o.Name, ofInstall, ofRollbackOrTest),
			"remove one of the two, or give each an object of its own")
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
	return o, nil
}

// StaysHook reports whether the object is one of Helm's hooks even once it is wrapped.
func (o Object) StaysHook() bool {
	wrapped, _ := o.withoutHooks() // Wrap reports the error
	_, isHook := wrapped.Annotations()[hookAnnotation]
	return isHook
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
