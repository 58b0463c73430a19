package scheduling

import (
	"fmt"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// replaceTolerations writes what each class of nodes needs: its flag's
// tolerations, else the user's own at the path, else tolerate-everything.
// Where the rules deny system Pods that default, their path keeps what it has.
func (w *writer) replaceTolerations(classes []tolerations, path values.Path) {
	origin, fallback := originOf(classes), tolerations{}.items()
	isDenied := !w.Rules.SystemToleratesAll && slices.ContainsFunc(w.Entry.NodeScheduling.System.TolerationPaths, func(dotted string) bool { return slices.Equal(values.Dotted(dotted), path) })
	if current := w.values.Get(path); isUsers(current) || isDenied {
		if origin.Stock {
			w.refuseScalar(current, path)
			return
		}
		if fallback = current.Items(); isUsers(current) && !slices.ContainsFunc(classes, tolerations.isDefault) {
			w.warnOfReplacing(current, origin, path)
		}
	}
	var list []*values.Value
	for _, class := range classes {
		if class.isDefault() {
			list = append(list, fallback...)
		} else {
			list = append(list, class.items()...)
		}
	}
	w.set(path, values.List(distinct(list), origin))
}

// appendTolerations adds those of the classes to inline ones, and replaces any others.
func (w *writer) appendTolerations(classes []tolerations, path values.Path) {
	if w.isEmptied(path) {
		return
	}
	origin, current := originOf(classes), w.values.Get(path)
	var list []*values.Value
	if w.Inline.Get(path) != nil {
		w.refuseScalar(current, path)
		list = slices.Clone(current.Items())
	} else if isUsers(current) {
		w.warnOfReplacing(current, origin, path)
	}
	for i, class := range classes {
		for _, item := range class.items() {
			// On a path of both classes, the system's wildcard would undo the other's choice.
			if i == len(classes)-1 || item.Field("key") != nil {
				list = append(list, item)
			}
		}
	}
	w.set(path, values.List(distinct(list), origin))
}

func (w *writer) refuseScalar(current *values.Value, path values.Path) {
	if current.IsScalar() {
		w.problems.Add(current.Origin().At, fmt.Sprintf("a scalar would replace the list of tolerations at %s", path), "give a list, with --set-json for instance")
	}
}

func (w *writer) warnOfReplacing(current *values.Value, by values.Origin, path values.Path) {
	if len(current.Items()) > 0 {
		w.warnings = append(w.warnings, fmt.Sprintf("%s replaces the tolerations at %s (set at %s)", by.At, path, current.Origin().At))
	}
}

// originOf returns the first flag among the classes, or else the default.
func originOf(classes []tolerations) values.Origin {
	for _, class := range classes {
		if !class.isDefault() {
			return values.Origin{At: class.at}
		}
	}
	return values.Origin{At: problem.Position{File: "the tolerate-everything default"}, Stock: true}
}

func distinct(items []*values.Value) (list []*values.Value) {
	for _, item := range items {
		if !slices.ContainsFunc(list, func(other *values.Value) bool { return values.Equal(other, item) }) {
			list = append(list, item)
		}
	}
	return list
}

func (t tolerations) isDefault() bool { return len(t.taints) == 0 }

// orEverything returns the taints to tolerate. The zero taint stands for all.
func (t tolerations) orEverything() []taint {
	if t.isDefault() {
		return []taint{{}}
	}
	return t.taints
}

func (t tolerations) items() (items []*values.Value) {
	for _, tolerated := range t.orEverything() {
		fields := map[string]string{"operator": "Exists"}
		if tolerated != (taint{}) {
			fields["key"], fields["effect"] = tolerated.key, tolerated.effect
		}
		if tolerated.value != "" {
			fields["operator"], fields["value"] = "Equal", tolerated.value
		}
		items = append(items, values.StringMap(fields, originOf([]tolerations{t})))
	}
	return items
}
