package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// watching has patterns for the namespaces in which the tree shows that an Argo CD takes Applications.
type watching struct {
	// own are those in which one runs, and others those that it is told to look in.
	own, others []string
}

// watchingOf takes the patterns in signs only if the tree renders no setting.
func watchingOf(tree *model.Tree, signs []string) watching {
	found := watching{own: []string{application.UsualNamespace}}
	var ofProjects []string
	isStated := false
	note := func(namespace string, object model.Object) {
		if object.IsArgo("ArgoCD") || application.IsSettings(object.Kind, object.Name) {
			found.own = append(found.own, namespace)
		}
		switch {
		case object.IsArgo("ArgoCD"):
			found.others = append(found.others, sourceNamespaces(object)...)
		case object.IsArgo("AppProject"):
			ofProjects = append(ofProjects, sourceNamespaces(object)...)
		case object.IsCore("ConfigMap") && object.Name == "argocd-cmd-params-cm":
			listed := yamldoc.Lookup(object.Whole().Place.Node, "data", "application.namespaces")
			if listed != nil {
				found.others, isStated = append(found.others, application.Namespaces(listed.Value)...), true
			}
		}
	}
	for _, objects := range tree.RootObjects {
		for _, object := range objects {
			note(object.Namespace, object)
		}
	}
	for _, unit := range tree.Units {
		if unit.Parent == nil {
			found.own = append(found.own, unit.Namespace)
		}
		for _, object := range unit.Objects {
			note(unit.Identify(object).Namespace, object)
		}
	}
	// A project's word is only a sign of a setting that is out of sight.
	if !isStated {
		found.others = slices.Concat(found.others, ofProjects, signs)
	}
	return watching{slices.Compact(slices.Sorted(slices.Values(found.own))), slices.Compact(slices.Sorted(slices.Values(found.others)))}
}

// watching takes a setting in a file that was not rendered for a sign, but not for a change: it may lie in the wrong place.
func (v *verifier) watching() watching {
	if v.mayBeRunning() {
		return watchingOf(v.tree, v.tree.Checkout.ApplicationNamespaces())
	}
	return watchingOf(v.tree, nil)
}

func sourceNamespaces(object model.Object) (patterns []string) {
	for _, item := range yamldoc.Items(object.Whole().Place.Node, "spec", "sourceNamespaces") {
		patterns = append(patterns, item.Value)
	}
	return patterns
}

// mayMatch takes a regular expression, which starts with a slash, for a match.
func mayMatch(patterns []string, namespace string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return strings.HasPrefix(pattern, "/") || application.Matcher(pattern)(namespace)
	})
}

// isGuest reports whether an Application lies on Argo CD's cluster, but in no namespace that is known to be an Argo CD's own.
func (v *verifier) isGuest(unit *model.Unit) bool {
	return unit.Parent != nil && unit.Parent.Cluster == unit.HomeCluster && unit.Namespace != unit.Parent.Namespace && !mayMatch(v.watched().own, unit.Namespace)
}

// isUnwatched reports whether an Application lies in a namespace in which no Argo CD is known to look.
func (v *verifier) isUnwatched(unit *model.Unit) bool {
	return v.isGuest(unit) && !mayMatch(v.watched().others, unit.Namespace)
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
			NeedsConfirming: !r.base().unwatched[unit.Namespace],
		})
	}
}
