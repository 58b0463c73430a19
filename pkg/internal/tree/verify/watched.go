package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// watchedNamespaces returns patterns for those in which the tree shows that an Argo CD takes Applications.
func watchedNamespaces(tree *model.Tree) []string {
	patterns := []string{application.UsualNamespace}
	note := func(namespace string, object model.Object) {
		isOperated := object.IsArgo("ArgoCD")
		if isOperated || application.IsSettings(object.Kind, object.Name) {
			patterns = append(patterns, namespace)
		}
		if isOperated || object.IsArgo("AppProject") {
			for _, item := range yamldoc.Items(object.Whole().Place.Node, "spec", "sourceNamespaces") {
				patterns = append(patterns, item.Value)
			}
		} else if object.IsCore("ConfigMap") && object.Name == "argocd-cmd-params-cm" {
			patterns = append(patterns, strings.FieldsFunc(yamldoc.Scalar(object.Whole().Place.Node, "data", "application.namespaces"), func(r rune) bool { return r == ',' || r == ' ' })...)
		}
	}
	for _, objects := range tree.RootObjects {
		for _, object := range objects {
			note(object.Namespace, object)
		}
	}
	for _, unit := range tree.Units {
		if unit.Parent == nil {
			patterns = append(patterns, unit.Namespace)
		}
		for _, object := range unit.Objects {
			note(unit.Identify(object).Namespace, object)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(patterns)))
}

// isUnwatched reports whether an Application lies in a namespace in which no Argo CD is known to look.
func (v *verifier) isUnwatched(unit *model.Unit) bool {
	return unit.Parent != nil && unit.Parent.Cluster == unit.HomeCluster && unit.Namespace != unit.Parent.Namespace &&
		!slices.ContainsFunc(v.watched(), func(pattern string) bool {
			return strings.HasPrefix(pattern, "/") || application.Matcher(pattern)(unit.Namespace) // the first is a regular expression
		})
}

// mayBeIgnored is true for such an Application and all below it.
func (v *verifier) mayBeIgnored(unit *model.Unit) bool {
	return slices.ContainsFunc(unit.Lineage(), v.isUnwatched)
}

func unwatchedNamespace(r *reporter, unit *model.Unit) {
	if r.isUnwatched(unit) {
		r.addAt(unit, r.unitPlace(unit, "metadata.namespace"), Finding{
			Message: fmt.Sprintf("it lands in the namespace %s, and nothing shows that Argo CD looks for Applications there", unit.Namespace),
			Remedy:  "put it into " + unit.Parent.Namespace + ", or list its namespace in application.namespaces and in its project's sourceNamespaces", cause: "outside",
		})
	}
}
