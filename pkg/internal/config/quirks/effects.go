package quirks

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
)

// Effect is what an operator will do about one object, in words.
type Effect struct {
	// Causes say what changes. Text continues "which".
	Causes       []string
	Text, Remedy string
	// Nodes is the path of the labels that select its nodes, if it has any.
	Nodes string
}

func (e Effect) String() string { return markup.FirstFew(e.Causes) + ", which " + e.Text }

// OfChange returns what the rows make of an object that changes. Old is nil if it arrives, and current if it is deleted.
func (d Disruptions) OfChange(old, current fields.Object) []Effect {
	return d.effects(old, current, func(row Disruption, part fields.Path) []string {
		switch {
		case row.ConfigMap != "" || (old == nil && !row.Arrives) || (current == nil && !row.Leaves):
			return nil
		case old == nil:
			return []string{"it is new"}
		case current == nil:
			return []string{"it is deleted"}
		}
		return row.changes(old, current, part)
	})
}

// OfConfigMap returns what they make of a change to a ConfigMap that the object may name.
func (d Disruptions) OfConfigMap(name string, old, current fields.Object) []Effect {
	return d.effects(old, current, func(row Disruption, part fields.Path) []string {
		if row.ConfigMap == "" || current.Text(row.ConfigMap) != name || len(row.changes(old, current, part)) > 0 {
			return nil
		}
		return []string{"its data changes"}
	})
}

// OfDeleteHook returns what they say of a hook that runs.
func (d Disruptions) OfDeleteHook(hook fields.Object) []Effect {
	return d.effects(hook, nil, func(row Disruption, _ fields.Path) []string {
		if !row.IsDeleteHook {
			return nil
		}
		return []string{hook.Text("metadata.name")}
	})
}

// effects joins the rows and parts that come to the same.
func (d Disruptions) effects(old, current fields.Object, causesIn func(Disruption, fields.Path) []string) (all []Effect) {
	whole := current
	if whole == nil {
		whole = old
	}
	for _, row := range d {
		for _, part := range Matches(whole, nil, row.At) {
			own, _ := whole.At(part).(map[string]any)
			both := fields.Object{"old": old.At(part)}
			maps.Copy(both, own)
			causes := causesIn(row, part)
			if len(causes) == 0 || !Holds(row.When, row.Unless, both, nil) {
				continue
			}
			text := row.word(whole)
			i := slices.IndexFunc(all, func(other Effect) bool { return other.Text == text })
			if i < 0 {
				i, all = len(all), append(all, Effect{Text: text, Remedy: cmp.Or(row.Remedy, "deploy it when that can be borne"), Nodes: row.Nodes})
			}
			all[i].Causes = slices.Compact(append(all[i].Causes, causes...))
		}
	}
	return all
}

// changes words the row's fields that differ. It quotes only a version or a switch, since any other value may be a secret.
func (d Disruption) changes(old, current fields.Object, part fields.Path) (causes []string) {
	for _, field := range d.Fields {
		at := slices.Concat(part, fields.Split(field))
		from, to := old.At(at), current.At(at)
		// A switch that is absent may be on, so a row that asks about it tells whether it has changed.
		_, isAsked := d.When[field]
		differs := func(one fields.Difference) bool { return isAsked || !isUnset(one.Old) || !isUnset(one.New) }
		chartBefore, _ := old.At(at.Child("helm.sh/chart")).(string)
		chartAfter, _ := current.At(at.Child("helm.sh/chart")).(string)
		switch last := at[len(at)-1]; {
		case !slices.ContainsFunc(fields.Differences(at, from, to), differs):
		case chartBefore != chartAfter && chartBefore != "" && chartAfter != "":
			causes = append(causes, fmt.Sprintf("the chart changes from %s to %s", chartBefore, chartAfter))
		case last == "version" && from != nil && to != nil:
			causes = append(causes, fmt.Sprintf("%s changes from %v to %v", at, from, to))
		case to == true || to == false:
			causes = append(causes, fmt.Sprintf("%s becomes %v", at, to))
		default:
			causes = append(causes, at.String()+" changes")
		}
	}
	return causes
}

func isUnset(value any) bool {
	v := reflect.ValueOf(value)
	return !v.IsValid() || v.IsZero() || ((v.Kind() == reflect.Map || v.Kind() == reflect.Slice) && v.Len() == 0)
}

var placeholder = regexp.MustCompile(`\{[\w.]+\}`)

func (d Disruption) word(whole fields.Object) string {
	parts := []string{d.Effect, d.pace(whole)}
	for _, clause := range d.Also {
		if Holds(clause.When, clause.Unless, whole, nil) {
			parts = append(parts, clause.Effect)
		}
	}
	text := strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
	return placeholder.ReplaceAllStringFunc(text, func(found string) string {
		if found == "{nodes}" {
			return nodesOf(whole.Map(d.Nodes))
		}
		return fmt.Sprint(cmp.Or[any](whole.Get(strings.Trim(found, "{}")), ""))
	})
}

// nodesOf words labels, or a label selector.
func nodesOf(written fields.Object) string {
	if written["matchLabels"] == nil && written["matchExpressions"] == nil {
		written = fields.Object{"matchLabels": map[string]any(written)}
	}
	var selector metav1.LabelSelector
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(written, &selector) // what does not fit narrows nothing
	if parsed, err := metav1.LabelSelectorAsSelector(&selector); err == nil && parsed.String() != labels.Everything().String() {
		return "every node with " + parsed.String()
	}
	return "every node"
}

// pace words the tightest limits. As to the operators, 0 is none.
func (d Disruption) pace(whole fields.Object) string {
	const noLimit = 1 << 30
	count, percent := noLimit, 100
	limit := func(path, byDefault string, isPercent bool) {
		text, hasSign := strings.CutSuffix(fmt.Sprint(cmp.Or[any](whole.Get(path), byDefault)), "%")
		if number, _ := strconv.Atoi(text); number > 0 && (isPercent || hasSign) {
			percent = min(percent, number)
		} else if number > 0 {
			count = min(count, number)
		}
	}
	for path, byDefault := range d.AtOnce {
		limit(path, byDefault, false)
	}
	for path, byDefault := range d.PercentAtOnce {
		limit(path, byDefault, true)
	}
	switch {
	case len(d.AtOnce)+len(d.PercentAtOnce) == 0:
		return ""
	case count == 1:
		return "one node at a time"
	case count < noLimit && percent < 100:
		return fmt.Sprintf("%d nodes at a time and at most %d%% of them", count, percent)
	case count < noLimit:
		return fmt.Sprintf("%d nodes at a time", count)
	case percent < 100:
		return fmt.Sprintf("%d%% of the nodes at a time", percent)
	}
	return "all nodes at once"
}
