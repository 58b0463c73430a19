//go:build e2e

package e2e

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// slot is a field or an item of an object.
type slot struct {
	path   string // with [] for any index
	key    string // empty for an item
	value  any
	parent fixture.Object
	set    func(any)
}

func slotsIn(value any, path string) []slot {
	var slots []slot
	switch value := value.(type) {
	case fixture.Object:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			slots = append(slots, slot{path + "." + key, key, value[key], value, func(to any) { value[key] = to }})
			slots = append(slots, slotsIn(value[key], path+"."+key)...)
		}
	case []any:
		for i, item := range value {
			slots = append(slots, slot{path: path + "[]", value: item, set: func(to any) { value[i] = to }})
			slots = append(slots, slotsIn(item, path+"[]")...)
		}
	}
	return slots
}

// mutator makes slips in objects. It knows nothing of Kubernetes' rules, or of ours.
type mutator struct {
	*rand.Rand
	byKind map[string][]fixture.Object
	// donors are the slots of all objects, by the last two steps of their paths.
	donors map[string][]slot
}

func ending(path string) string {
	steps := strings.Split(path, ".")
	return strings.Join(steps[max(0, len(steps)-2):], ".")
}

func newMutator(seed uint64, objects []fixture.Object) mutator {
	m := mutator{rand.New(rand.NewPCG(seed, 0)), map[string][]fixture.Object{}, map[string][]slot{}} //nolint:gosec // it must repeat
	for _, object := range objects {
		kind := object["kind"].(string)
		m.byKind[kind] = append(m.byKind[kind], object)
		for _, s := range slotsIn(object, "") {
			m.donors[ending(s.path)] = append(m.donors[ending(s.path)], s)
		}
	}
	return m
}

func pick[T any](m mutator, among ...T) T { return among[m.IntN(len(among))] }

// next returns an object with one slip, and says which. Kinds with Pods come up half of the time, since they have most of the fields.
func (m mutator) next() (fixture.Object, string) {
	kind := pick(m, pick(m, slices.Sorted(maps.Keys(m.byKind))...), pick(m, "Deployment", "Deployment", "DaemonSet", "StatefulSet", "Job", "CronJob"))
	object := runtime.DeepCopyJSON(pick(m, m.byKind[kind]...))
	slots := slices.DeleteFunc(slotsIn(object, ""), func(s slot) bool {
		// Without these there is no request to make, and one rule for labels would outweigh the rest.
		return slices.Contains([]string{".apiVersion", ".kind", ".metadata", ".metadata.name"}, s.path) ||
			(strings.Contains(s.path, "metadata.") && m.IntN(5) > 0)
	})
	if len(slots) == 0 {
		return m.next()
	}
	s := pick(m, slots...)
	return object, kind + " " + s.path + " " + m.change(s)
}

func (m mutator) change(s slot) string {
	var to any
	switch choice := m.IntN(10); {
	case choice < 2 && s.key != "":
		delete(s.parent, s.key)
		return "removed"
	case choice == 2 && s.key != "":
		delete(s.parent, s.key)
		s.parent[pick(m, s.key+"s", s.key[1:], strings.ToUpper(s.key[:1])+s.key[1:])] = s.value
		return "misspelt"
	case choice == 3:
		to = pick[any](m, "text", int64(7), true, []any{s.value}, fixture.Object{})
	case choice < 6:
		to = runtime.DeepCopyJSONValue(pick(m, m.donors[ending(s.path)]...).value)
		if fields, isMap := s.value.(fixture.Object); isMap {
			donated, _ := to.(fixture.Object)
			maps.Copy(fields, donated)
			to = fields
		}
	default:
		to = m.near(s.value)
	}
	s.set(to)
	return fmt.Sprintf("= %.100s", fmt.Sprint(to))
}

// near returns another value of the same type.
func (m mutator) near(value any) any {
	switch value := value.(type) {
	case string:
		return pick(m, "", strings.ToUpper(value), strings.ToLower(value), value+"x", value+"_1", value+" ", "/"+value, "../"+value, "9"+value, value+strings.Repeat("a", 64))
	case int64:
		return pick(m, 0, -1, value+1, value*1000, 70000)
	case bool:
		return !value
	case []any:
		return pick(m, []any{}, slices.Concat(value, value[:min(1, len(value))]))
	}
	return fixture.Object{}
}
