package rollout

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/aicr-bundler/aicr/pkg/internal/config/quirks"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/workload"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// Facts are what the roll-out needs to know of objects beyond their outlines, wherever they are deployed.
type Facts struct {
	table quirks.References
	// needs and provides have the table's rows by the kind that has them, and isNeeded the kinds that anything may need.
	needs, provides map[string][]quirks.Reference
	isNeeded        map[string]bool
	supplies        map[string][]quirks.Supply

	mutex    sync.Mutex
	byDigest map[string]objectFacts
}

type objectFacts struct {
	needs, provides []reference
	pods            []workload.Pods
	service         *corev1.ServiceSpec
	// labels are those of a Service.
	labels map[string]string
	// isManaged is true if a controller adds keys to it, or copies it.
	isManaged bool
	supplies  []quirks.Supply
	// classlessClaim is the path of a claim that leaves its class to the cluster, or empty.
	classlessClaim string
}

// startsPods is false for a workload that starts none when it is applied, and true for an object that is no workload.
func (f objectFacts) startsPods() bool {
	return !slices.ContainsFunc(f.pods, func(pods workload.Pods) bool { return pods.Count == 0 })
}

// reference is an object that another names.
type reference struct {
	// target has no cluster yet, and a namespace only if one is stated.
	target     model.Identity
	isAnywhere bool
	field      string
	// keys are those that are asked for or offered. An offer without any may have all.
	keys  []string
	until quirks.Milestone
	// isOptional is true if it shows only that the target is used, and mayBeUnused for a volume that no container mounts.
	isOptional, mayBeUnused bool
	isSole, isShared        bool
	// isAddress is true if it is the DNS name of a Service within some text.
	isAddress bool
	// siblings are the other kinds that could be named in its place.
	siblings []string
}

// NewFacts returns none yet, to be read by a table.
func NewFacts(table quirks.References) *Facts {
	f := &Facts{
		table: table, needs: byKind(table.Needs), provides: byKind(table.Provides), byDigest: map[string]objectFacts{},
		isNeeded: map[string]bool{"Namespace": true, "AppProject.argoproj.io": true}, supplies: map[string][]quirks.Supply{},
	}
	for _, row := range table.Supplies {
		for _, kind := range row.Of {
			f.supplies[kind] = append(f.supplies[kind], row)
		}
	}
	for _, row := range table.Needs {
		f.isNeeded[row.Kind] = true
	}
	return f
}

func byKind(rows []quirks.Reference) map[string][]quirks.Reference {
	found := map[string][]quirks.Reference{}
	for _, row := range rows {
		for kind := range strings.FieldsSeq(row.Of) {
			found[kind] = append(found[kind], row)
		}
	}
	return found
}

// Add reads an object that makes the given Pods. It is safe for concurrent use.
func (f *Facts) Add(outline *manifest.Outline, object manifest.Object, pods []workload.Pods) {
	kind, facts := outline.GroupKind(), objectFacts{pods: pods}
	if len(pods)+len(f.needs[kind])+len(f.provides[kind])+len(f.supplies[kind]) == 0 {
		return
	}
	whole := object.Fields()
	facts.provides = referencesAt(whole, nil, f.provides[kind])
	if kind != "Pod" {
		facts.needs = referencesAt(whole, nil, f.needs[kind])
	}
	for _, p := range pods {
		facts.needs = append(facts.needs, withVolumesInUse(referencesAt(whole, p.Field, f.needs["Pod"]), whole, p)...)
		for at, container := range p.Containers {
			facts.needs = slices.Concat(facts.needs, referencesAt(whole, at, f.needs["Container"]), subPaths(at, container, p.Template.Spec.Volumes))
		}
	}
	facts.supplies, facts.classlessClaim = suppliesOf(whole, f.supplies[kind]), classlessClaim(kind, whole)
	facts.isManaged = f.isManaged(outline)
	if facts.isManaged {
		for i := range facts.provides {
			facts.provides[i].keys = nil
		}
	}
	if kind == "Service" {
		service := decoded[corev1.Service](outline)
		facts.service, facts.labels = &service.Spec, service.Labels
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.byDigest[outline.Digest] = facts
}

func suppliesOf(whole fields.Object, rows []quirks.Supply) (found []quirks.Supply) {
	for _, row := range rows {
		for _, at := range quirks.Matches(whole, nil, row.LabelsAt) {
			if labels, _ := whole.At(at).(map[string]any); row.LabelsAt != "" {
				row.Labels = slices.Concat(row.Labels, slices.Sorted(maps.Keys(labels)))
			}
		}
		if quirks.Holds(row.When, nil, whole, nil) {
			found = append(found, row)
		}
	}
	return found
}

func (f *Facts) isManaged(object *manifest.Outline) bool {
	for annotation := range object.Annotations {
		if slices.ContainsFunc(f.table.Managed, func(prefix string) bool { return strings.HasPrefix(annotation, prefix) }) {
			return true
		}
	}
	return false
}

func (f *Facts) of(s step) objectFacts { return f.byDigest[s.Object().Digest] }

// decoded returns as much of an object as fits its type. The rest is for the schema to refuse.
func decoded[T any](object *manifest.Outline) (typed T) {
	_ = object.Decode(&typed)
	return typed
}

// referencesAt returns what rows find in a part of an object.
func referencesAt(whole fields.Object, part fields.Path, rows []quirks.Reference) (found []reference) {
	for _, row := range rows {
		for _, at := range quirks.Matches(whole, part, row.At) {
			names := slices.DeleteFunc(quirks.Matches(whole, at, cmp.Or(row.Name, "name")), func(name fields.Path) bool { return textOf(whole.At(name)) == "" })
			if len(names) == 0 || !quirks.Holds(row.When, row.Unless, whole, at) {
				continue
			}
			if !row.All && !row.InText {
				names = names[:1]
			}
			kind := schema.ParseGroupKind(row.Kind)
			ref := reference{
				target:     model.Identity{Group: kind.Group, Kind: kind.Kind, Namespace: textOf(whole.At(at.Child("namespace")))},
				isAnywhere: row.Anywhere, isSole: row.Sole, isShared: row.Shared, keys: keysAt(whole, at, row), until: row.Until,
				isOptional: row.Optional || whole.At(at.Child("optional")) == true, siblings: siblingsOf(row, rows),
			}
			for _, name := range names {
				ref.target.Name, ref.field = textOf(whole.At(name)), name.String()
				switch {
				case row.InText:
					found = append(found, addressesIn(ref)...)
				case row.IsHost:
					found = append(found, asHost(ref)...)
				default:
					found = append(found, ref)
				}
			}
		}
	}
	return found
}

func siblingsOf(row quirks.Reference, rows []quirks.Reference) (kinds []string) {
	for _, other := range rows {
		if other.At == row.At && other.Name == row.Name && other.Kind != row.Kind {
			kinds = append(kinds, other.Kind)
		}
	}
	return kinds
}

// keysAt takes of a map its keys, and never its values.
func keysAt(whole fields.Object, at fields.Path, row quirks.Reference) (keys []string) {
	if row.Keys == "" || (row.MoreKeys != "" && len(quirks.Matches(whole, at, row.MoreKeys)) > 0) {
		return nil
	}
	for _, path := range quirks.Matches(whole, at, row.Keys) {
		if entries, isMap := whole.At(path).(map[string]any); isMap {
			keys = append(keys, slices.Sorted(maps.Keys(entries))...)
		} else if key := textOf(whole.At(path)); key != "" {
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 {
		return strings.Fields(row.DefaultKey)
	}
	return keys
}

func textOf(value any) string {
	switch value.(type) {
	case string, int64:
		return fmt.Sprint(value)
	}
	return ""
}
