package diff

import (
	"cmp"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

const inRandomPart = "it may have changed in what differs on each render, which cannot be compared: its chart or values changed, and no object shows it"

// lookCloser finds the changes of a unit that none of its objects shows: to a hand-written Application's
// sources, or perhaps within a random value. It amends changes, which has an entry for each object.
func (c *comparison) lookCloser(changes []Change) (err error) {
	isLoud := map[string]bool{}
	for _, change := range changes {
		if change.Action != "" && !cmp.Or(change.current, change.old).isDefinition {
			isLoud[change.Application] = true
		}
	}
	// defined has the units by the digest of their definition. A copy that another unit renders has that too.
	defined := map[string]*model.Unit{}
	for _, unit := range c.after.tree.Units {
		if unit.Definition != nil {
			defined[unit.Definition.Digest] = unit
		}
	}
	for i := 0; i < len(changes) && err == nil; i++ {
		change, old, current := &changes[i], changes[i].old, changes[i].current
		if old == nil || current == nil || old.Digest == current.Digest {
			continue
		}
		if unit := defined[current.Digest]; current.IsArgo("Application") && (unit == nil || !isLoud[unit.Name]) && c.viewOf(old, current) == settingsView {
			var whole content
			if whole, err = c.contentIn(wholeView, old, current); whole.patch != "" {
				change.Action, change.Patch, change.digest, change.LabelOnly = Changed, whole.patch, whole.digest, whole.labelOnly
			}
		}
		if change.Action == "" && !isLoud[change.Application] && cmp.Or(old.Again, current.Again) != nil && !slices.EqualFunc(old.unit.Charts, current.unit.Charts, rendersAlike) {
			change.Action, change.Reason = Changed, inRandomPart
		}
	}
	return err
}

// rendersAlike reports whether two charts have the same templates and values, be they vendored or not.
func rendersAlike(a, b model.Chart) bool {
	return reflect.DeepEqual(a.Values, b.Values) && (a.Digest == b.Digest || slices.Equal(templatesOf(a), templatesOf(b)))
}

func templatesOf(chart model.Chart) (digests []string) {
	for name, data := range helmchart.AllFiles(chart.Files) {
		if strings.Contains("/"+name, "/templates/") || path.Base(name) == "values.yaml" {
			digests = append(digests, filetree.Sum(data))
		}
	}
	slices.Sort(digests)
	return digests
}
