// Package workload finds the Pods that an object makes, typed and with the API server's defaults.
package workload

import (
	"encoding/json"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	kjson "sigs.k8s.io/json"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/update"
)

// Pods are those of one template.
type Pods struct {
	// Field is the path of their spec in the object.
	Field    fields.Path
	Template corev1.PodTemplateSpec
}

// templatesOf goes by kind alone, since an operator's workload that takes a built-in name takes its form too.
func templatesOf(kind string) []string {
	switch kind {
	case "Pod":
		return []string{""}
	case "Deployment", "DaemonSet", "StatefulSet", "ReplicaSet", "ReplicationController":
		return []string{"spec.template"}
	case "Job":
		return []string{"spec.template", "spec.tasks.*.template"} // the second is Volcano's
	case "CronJob":
		return []string{"spec.jobTemplate.spec.template"}
	}
	return nil
}

// Of returns none for an object that is no workload. A field that does not fit its type is left out.
func Of(object manifest.Object) (all []Pods) {
	patterns := templatesOf(object.Kind)
	if len(patterns) == 0 {
		return nil
	}
	whole := object.Fields()
	for _, pattern := range patterns {
		for _, at := range matches(whole, nil, strings.FieldsFunc(pattern, func(r rune) bool { return r == '.' })) {
			var template corev1.PodTemplate
			text, _ := json.Marshal(whole.At(at))                                  // without text, the template is empty
			_ = kjson.UnmarshalCaseSensitivePreserveInts(text, &template.Template) // the server's refusal is another's to report
			update.SetDefaults(&template)
			all = append(all, Pods{Field: at.Child("spec"), Template: template.Template})
		}
	}
	return all
}

// matches returns the paths below at that fit a pattern, in which * is any item of a list.
func matches(whole fields.Object, at fields.Path, pattern []string) (found []fields.Path) {
	switch value := whole.At(at); {
	case value == nil:
	case len(pattern) == 0:
		found = []fields.Path{at}
	case pattern[0] == "*":
		items, _ := value.([]any)
		for i := range items {
			found = append(found, matches(whole, at.Child(strconv.Itoa(i)), pattern[1:])...)
		}
	default:
		found = matches(whole, at.Child(pattern[0]), pattern[1:])
	}
	return found
}
