package scheduling

import (
	"fmt"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/config/generation"
	"github.com/aicr-bundler/aicr/pkg/internal/config/registry"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Target is a component whose values get the plan.
type Target struct {
	Entry registry.Entry
	Rules generation.Rules
	// Explicit is what flags and the site set, and Inline is that over the recipe's overrides.
	Explicit, Inline *values.Value
}

// isEmptied reports whether the user has opted out of a path.
func (t Target) isEmptied(path values.Path) bool {
	stated := t.Inline.Get(path)
	return stated != nil && !stated.IsScalar() && stated.IsEmpty()
}

// Apply returns v with the plan written to the paths of the target's registry entry.
func (p *Plan) Apply(v *values.Value, target Target) (result *values.Value, warnings []string, err error) {
	w := writer{Target: target, values: v}
	entry, nodes := target.Entry, target.Entry.NodeScheduling
	w.selector(p.system.selector, nodes.System.SelectorPaths)
	w.selector(p.accelerated.selector, nodes.Accelerated.SelectorPaths)
	w.selector(p.workload, entry.PodScheduling.Workload.SelectorPaths)
	tolerate := w.replaceTolerations
	if target.Rules.AppendsScheduling {
		tolerate = w.appendTolerations
	}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(nodes.System.TolerationPaths, nodes.Accelerated.TolerationPaths)))) {
		var classes []tolerations
		if slices.Contains(nodes.System.TolerationPaths, path) {
			classes = append(classes, p.system.tolerations)
		}
		if slices.Contains(nodes.Accelerated.TolerationPaths, path) {
			classes = append(classes, p.accelerated.tolerations)
		}
		tolerate(classes, values.Dotted(path))
	}
	for _, path := range nodes.Accelerated.TaintTextPaths {
		w.set(values.Dotted(path), p.gate)
	}
	for _, path := range nodes.NodeCountPaths {
		w.set(values.Dotted(path), p.nodes)
	}
	w.storageClass(p.storage, entry.StorageClassPaths)
	w.storageClass(p.sharedStorage, entry.SharedStorageClassPaths)
	return w.values, w.warnings, w.problems.Err()
}

type writer struct {
	Target
	values   *values.Value
	warnings []string
	problems problem.List
}

func isUsers(v *values.Value) bool { return v != nil && !v.Origin().Stock }

// set writes value, if there is one, unless that would destroy what the user
// has put on the way to path.
func (w *writer) set(path values.Path, value *values.Value) {
	if value == nil {
		return
	}
	obstacle, where := w.values.Obstacle(path)
	switch {
	case isUsers(obstacle) && value.Origin().Stock:
	case isUsers(obstacle) && !obstacle.IsNull():
		w.problems.Add(obstacle.Origin().At, fmt.Sprintf("%s is not a map, so %s cannot set %s", where, value.Origin().At, path), "make it a map")
	default:
		w.values = w.values.With(path, value)
	}
}

// selector replaces stock labels and joins the user's own.
func (w *writer) selector(s selector, paths []string) {
	for _, dotted := range paths {
		path := values.Dotted(dotted)
		if len(s.labels) == 0 || (w.Rules.AppendsScheduling && w.isEmptied(path)) {
			continue
		}
		labels := values.StringMap(s.labels, values.Origin{At: s.at})
		for key, value := range w.values.Get(path).Fields() {
			if isUsers(value) && labels.Field(key) == nil {
				labels = labels.With(values.Keys(key), value)
			}
		}
		w.set(path, labels)
	}
}

func (w *writer) storageClass(name *values.Value, paths []string) {
	for _, dotted := range paths {
		if path := values.Dotted(dotted); w.Explicit.Get(path) == nil {
			w.set(path, name)
		}
	}
}

// Unused returns the positions of the settings that none of the entries has a path for.
func (p *Plan) Unused(entries []registry.Entry) []problem.Position {
	var unused []problem.Position
	check := func(at problem.Position, paths func(e registry.Entry) []string) {
		if at.File != "" && !slices.ContainsFunc(entries, func(e registry.Entry) bool { return len(paths(e)) > 0 }) {
			unused = append(unused, at)
		}
	}
	at := func(v *values.Value) problem.Position {
		if v == nil {
			return problem.Position{}
		}
		return v.Origin().At
	}
	check(p.system.selector.at, func(e registry.Entry) []string { return e.NodeScheduling.System.SelectorPaths })
	check(p.system.tolerations.at, func(e registry.Entry) []string { return e.NodeScheduling.System.TolerationPaths })
	check(p.accelerated.selector.at, func(e registry.Entry) []string { return e.NodeScheduling.Accelerated.SelectorPaths })
	check(p.accelerated.tolerations.at, func(e registry.Entry) []string { return e.NodeScheduling.Accelerated.TolerationPaths })
	check(p.workload.at, func(e registry.Entry) []string { return e.PodScheduling.Workload.SelectorPaths })
	check(at(p.gate), func(e registry.Entry) []string { return e.NodeScheduling.Accelerated.TaintTextPaths })
	check(at(p.nodes), func(e registry.Entry) []string { return e.NodeScheduling.NodeCountPaths })
	check(at(p.storage), func(e registry.Entry) []string { return e.StorageClassPaths })
	check(at(p.sharedStorage), func(e registry.Entry) []string { return e.SharedStorageClassPaths })
	return unused
}
