package scheduling

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/config/registry"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Apply returns v with the plan written to the paths of a registry entry.
func (p *Plan) Apply(v *values.Value, entry registry.Entry) (result *values.Value, warnings []string, err error) {
	w := writer{values: v}
	nodes := entry.NodeScheduling
	w.selector(p.system.selector, nodes.System.SelectorPaths)
	w.selector(p.accelerated.selector, nodes.Accelerated.SelectorPaths)
	w.selector(p.workload, entry.PodScheduling.Workload.SelectorPaths)
	for _, path := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(nodes.System.TolerationPaths, nodes.Accelerated.TolerationPaths)))) {
		var classes []tolerations
		if slices.Contains(nodes.System.TolerationPaths, path) {
			classes = append(classes, p.system.tolerations)
		}
		if slices.Contains(nodes.Accelerated.TolerationPaths, path) {
			classes = append(classes, p.accelerated.tolerations)
		}
		w.tolerations(classes, keys(path))
	}
	for _, path := range nodes.Accelerated.TaintTextPaths {
		w.set(keys(path), p.gate)
	}
	for _, path := range nodes.NodeCountPaths {
		w.set(keys(path), p.nodes)
	}
	return w.values, w.warnings, w.problems.Err()
}

func keys(path string) values.Path { return values.Keys(strings.Split(path, ".")...) }

type writer struct {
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
	if len(s.labels) == 0 {
		return
	}
	for _, path := range paths {
		labels := values.StringMap(s.labels, values.Origin{At: s.at})
		for key, value := range w.values.Get(keys(path)).Fields() {
			if isUsers(value) && labels.Field(key) == nil {
				labels = labels.With(values.Keys(key), value)
			}
		}
		w.set(keys(path), labels)
	}
}

// tolerations writes what each class of nodes needs: its flag's tolerations,
// else the user's own at the path, else tolerate-everything.
func (w *writer) tolerations(classes []tolerations, path values.Path) {
	origin := values.Origin{At: problem.Position{File: "the tolerate-everything default"}, Stock: true}
	fallback := []*values.Value{values.StringMap(map[string]string{"operator": "Exists"}, origin)}
	flagged := slices.IndexFunc(classes, func(t tolerations) bool { return len(t.taints) > 0 })
	if current := w.values.Get(path); isUsers(current) {
		if flagged < 0 {
			if current.IsScalar() {
				w.problems.Add(current.Origin().At, fmt.Sprintf("a scalar would replace the list of tolerations at %s", path), "give a list, with --set-json for instance")
			}
			return
		}
		if fallback = current.Items(); len(fallback) > 0 && !slices.ContainsFunc(classes, func(t tolerations) bool { return len(t.taints) == 0 }) {
			w.warnings = append(w.warnings, fmt.Sprintf("%s replaces the tolerations at %s (set at %s)", classes[flagged].at, path, current.Origin().At))
		}
	}
	if flagged >= 0 {
		origin = values.Origin{At: classes[flagged].at}
	}
	var list []*values.Value
	for _, class := range classes {
		items := fallback
		if len(class.taints) > 0 {
			items = class.items()
		}
		for _, item := range items {
			if !slices.ContainsFunc(list, func(other *values.Value) bool { return reflect.DeepEqual(other.Go(), item.Go()) }) {
				list = append(list, item)
			}
		}
	}
	w.set(path, values.List(list, origin))
}

func (t tolerations) items() []*values.Value {
	items := make([]*values.Value, len(t.taints))
	for i, taint := range t.taints {
		fields := map[string]string{"key": taint.key, "operator": "Exists", "effect": taint.effect}
		if taint.value != "" {
			fields["operator"], fields["value"] = "Equal", taint.value
		}
		items[i] = values.StringMap(fields, values.Origin{At: t.at})
	}
	return items
}

// Unused returns the positions of the settings that none of the entries has a path for.
func (p *Plan) Unused(entries []registry.Entry) []problem.Position {
	var unused []problem.Position
	check := func(at problem.Position, paths func(e registry.Entry) []string) {
		if at.File != "" && !slices.ContainsFunc(entries, func(e registry.Entry) bool { return len(paths(e)) > 0 }) {
			unused = append(unused, at)
		}
	}
	check(p.system.selector.at, func(e registry.Entry) []string { return e.NodeScheduling.System.SelectorPaths })
	check(p.system.tolerations.at, func(e registry.Entry) []string { return e.NodeScheduling.System.TolerationPaths })
	check(p.accelerated.selector.at, func(e registry.Entry) []string { return e.NodeScheduling.Accelerated.SelectorPaths })
	check(p.accelerated.tolerations.at, func(e registry.Entry) []string { return e.NodeScheduling.Accelerated.TolerationPaths })
	check(p.workload.at, func(e registry.Entry) []string { return e.PodScheduling.Workload.SelectorPaths })
	if p.gate != nil {
		check(p.gate.Origin().At, func(e registry.Entry) []string { return e.NodeScheduling.Accelerated.TaintTextPaths })
	}
	if p.nodes != nil {
		check(p.nodes.Origin().At, func(e registry.Entry) []string { return e.NodeScheduling.NodeCountPaths })
	}
	return unused
}
