package verify

import (
	"fmt"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// handouts tell the values that are given to every chart, for each to read the few that it needs.
type handouts struct {
	// takers has the charts that get a value, by handoutsOf.
	takers map[string][]string
	// ofParents has, by digest, the defaults of the charts that make Applications.
	ofParents map[string]fields.Object
}

// handoutsOf identifies a value by its content and, if a template makes the Application, by that template too.
func handoutsOf(unit *model.Unit, chart model.Chart, key string) []string {
	ids := []string{filetree.Sum(fmt.Append(nil, key, chart.Values[key]))}
	if unit.Set != nil || (unit.Parent != nil && len(unit.Parent.Charts) > 0) {
		ids = append(ids, unit.File+" "+key)
	}
	return ids
}

func handoutsIn(tree *model.Tree) handouts {
	h := handouts{takers: map[string][]string{}, ofParents: map[string]fields.Object{}}
	for _, unit := range tree.Units {
		for _, chart := range unit.Charts {
			if _, isKnown := h.ofParents[chart.Digest]; !isKnown && len(unit.Children) > 0 {
				var defaults map[string]any
				_ = yaml.Unmarshal(chart.Files["values.yaml"].Data, &defaults) // the chart has rendered
				h.ofParents[chart.Digest] = defaults
			}
			if unit.Release != nil || tree.Checkout.IsGenerated(unit.File) {
				continue // a recipe gives each component its own
			}
			for key := range chart.Values {
				for _, id := range handoutsOf(unit, chart, key) {
					if !slices.Contains(h.takers[id], chart.Digest) {
						h.takers[id] = append(h.takers[id], chart.Digest)
					}
				}
			}
		}
	}
	return h
}

// has reports whether a unit's value is its parent's own, or goes to other charts just the same.
func (h handouts) has(unit *model.Unit, value unknownValue) bool {
	isOf := func(parent model.Chart) bool {
		return h.ofParents[parent.Digest].At(value.Path) != nil || fields.Object(parent.Values).At(value.Path) != nil
	}
	ids := handoutsOf(unit, value.chart, value.Path[0])
	return len(h.takers[ids[0]]) > 1 || (len(value.Path) == 1 && len(h.takers[ids[len(ids)-1]]) > 1) || (unit.Parent != nil && slices.ContainsFunc(unit.Parent.Charts, isOf))
}
