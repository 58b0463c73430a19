package cluster

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Resources are the names by which a Role calls Kubernetes' own kinds.
type Resources struct {
	isKnown map[string]bool
	// plurals are by group and singular, and slips by group.
	plurals      map[[2]string]string
	slips        map[string]problem.Slips
	subresources problem.Slips
}

// BuiltInResources lists them.
func BuiltInResources() Resources {
	r := Resources{
		isKnown: map[string]bool{}, plurals: map[[2]string]string{}, slips: map[string]problem.Slips{},
		subresources: problem.NewSlips("approval", "attach", "binding", "eviction", "exec", "finalize", "finalizers", "log", "metrics", "portforward", "proxy", "scale", "stats", "status", "token"),
	}
	kinds := []schema.GroupVersionKind{{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}, {Group: "apiregistration.k8s.io", Kind: "APIService"}}
	byGroup := map[string][]string{}
	for _, kind := range slices.AppendSeq(kinds, maps.Keys(scheme.Scheme.AllKnownTypes())) {
		plural, singular := meta.UnsafeGuessKindToResource(kind)
		if key := [2]string{kind.Group, singular.Resource}; r.plurals[key] == "" && !strings.HasSuffix(kind.Kind, "List") && !strings.HasSuffix(kind.Kind, "Options") {
			r.isKnown[plural.Resource], r.plurals[key], byGroup[kind.Group] = true, plural.Resource, append(byGroup[kind.Group], plural.Resource)
		}
	}
	for group, names := range byGroup {
		r.slips[group] = problem.NewSlips(slices.Sorted(slices.Values(names))...)
	}
	return r
}

// Meant returns the resource of one of the groups that a name is a slip for. A name that another group has is none, since
// a rule often lists more groups than it needs. Of a custom group nothing is known.
func (r Resources) Meant(groups []string, name string) (meant string, isSlip bool) {
	if slices.ContainsFunc(groups, func(group string) bool { return group == "*" || manifest.IsCustom(group) }) {
		return "", false
	}
	resource, subresource, _ := strings.Cut(name, "/")
	if near, isSlip := r.subresources.Meant(subresource); r.isKnown[resource] {
		return resource + "/" + near, isSlip
	}
	for _, group := range groups {
		near, _ := r.slips[group].Meant(resource)
		if near = cmp.Or(r.plurals[[2]string{group, strings.ToLower(resource)}], near); near != "" {
			return near + name[len(resource):], true
		}
	}
	return "", false
}
