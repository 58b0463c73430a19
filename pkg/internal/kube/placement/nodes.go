package placement

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/snapshot"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Coming is what operators will yet do to nodes. Each list has patterns, in which * is any text without a slash.
// A label or a resource that some node has is taken to have come.
type Coming struct{ Labels, Resources, LiftedTaints []string }

// Nodes are those of a cluster.
type Nodes struct {
	groups []group
	coming Coming
	// present has the labels and the resources that any node has.
	present map[string]bool
	// isSlip finds a misspelt label or resource, which no operator brings.
	isSlip func(name string) bool
	// toleratesResources is true if the API server lets a Pod tolerate the taint that is named after a resource it asks for.
	toleratesResources bool
}

// group is some nodes that differ only in the labels whose value is snapshot.AnyValue.
type group struct {
	// count is 0 if there can be any number.
	count       int64
	labels      map[string]string
	taints      []corev1.Taint
	allocatable corev1.ResourceList
	isDeclared  bool
}

// NodesOf returns those of a snapshot, the declared pools among them.
func NodesOf(seen *snapshot.Snapshot) Nodes {
	// The managed services turn on the admission plugin ExtendedResourceToleration, which is off by default.
	n := Nodes{present: map[string]bool{}, toleratesResources: strings.Contains(seen.Version, "-eks") || strings.Contains(seen.Version, "-gke")}
	for i, pool := range slices.Concat(seen.Pools, seen.DeclaredPools) {
		g := group{count: pool.Count, labels: map[string]string{corev1.LabelHostname: snapshot.AnyValue}, taints: pool.Taints, allocatable: pool.Allocatable, isDeclared: i >= len(seen.Pools)}
		maps.Copy(g.labels, pool.Labels)
		for key := range pool.Labels {
			n.present[key] = n.present[key] || !g.isDeclared
		}
		for name := range pool.Allocatable {
			n.present[string(name)] = n.present[string(name)] || !g.isDeclared
		}
		n.toleratesResources = n.toleratesResources || pool.Labels["kubernetes.azure.com/cluster"] != ""
		if len(pool.Hostnames) == 0 {
			n.groups = append(n.groups, g)
		}
		for _, name := range pool.Hostnames {
			g.count, g.labels = 1, maps.Clone(g.labels)
			g.labels[corev1.LabelHostname] = name
			n.groups = append(n.groups, g)
		}
	}
	known := append(slices.Sorted(maps.Keys(n.present)), "nvidia.com/gpu")
	slips, answers := problem.NewSlips(known...), new(parallel.Memo[string, bool])
	n.isSlip = func(name string) bool {
		isSlip, _ := answers.Do(name, func() (bool, error) {
			_, isSlip := slips.Meant(name)
			return isSlip && !slices.Contains(known, name), nil
		})
		return isSlip
	}
	return n
}

// IsEmpty is true if there is no node, and no pool is declared.
func (n Nodes) IsEmpty() bool { return len(n.groups) == 0 }

// With returns the nodes as they will be.
func (n Nodes) With(more Coming) Nodes {
	n.coming = Coming{slices.Concat(n.coming.Labels, more.Labels), slices.Concat(n.coming.Resources, more.Resources), slices.Concat(n.coming.LiftedTaints, more.LiftedTaints)}
	return n
}

var ofKubernetes = regexp.MustCompile(`^([^/]*\.)?(kubernetes|k8s)\.io/`)

// isOpen is true for a label that the nodes may have with any value. A declared pool need not state those that Kubernetes and its operators give each node.
func (n Nodes) isOpen(g group, key string) bool {
	if value, has := g.labels[key]; has {
		return value == snapshot.AnyValue
	}
	return (g.isDeclared && ofKubernetes.MatchString(key)) || ((g.isDeclared || !n.present[key]) && matchesAny(n.coming.Labels, key) && !n.isSlip(key))
}

// isBounded is false for a resource of which the nodes may have any amount.
func (n Nodes) isBounded(g group, resource corev1.ResourceName) bool {
	name := string(resource)
	if _, has := g.allocatable[resource]; has || !strings.Contains(name, "/") {
		return has || (strings.HasPrefix(name, corev1.ResourceHugePagesPrefix) && !g.isDeclared)
	}
	return (n.present[name] && !g.isDeclared) || !matchesAny(n.coming.Resources, name) || n.isSlip(name)
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := path.Match(pattern, name) // a label's key has no special character
		return matches
	})
}
