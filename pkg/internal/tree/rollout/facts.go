package rollout

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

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

	mutex    sync.Mutex
	byDigest map[string]objectFacts
}

type objectFacts struct {
	needs, provides []reference
	pods            []workload.Pods
	service         *corev1.ServiceSpec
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
}

// NewFacts returns none yet, to be read by a table.
func NewFacts(table quirks.References) *Facts {
	f := &Facts{
		table: table, needs: byKind(table.Needs), provides: byKind(table.Provides), byDigest: map[string]objectFacts{},
		isNeeded: map[string]bool{"Namespace": true, "AppProject.argoproj.io": true},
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
	if len(pods)+len(f.needs[kind])+len(f.provides[kind]) == 0 {
		return
	}
	whole := object.Fields()
	facts.provides = referencesAt(whole, nil, f.provides[kind])
	if kind != "Pod" {
		facts.needs = referencesAt(whole, nil, f.needs[kind])
	}
	for _, p := range pods {
		facts.needs = append(facts.needs, referencesAt(whole, p.Field, f.needs["Pod"])...)
		for at, container := range p.Containers {
			facts.needs = slices.Concat(facts.needs, referencesAt(whole, at, f.needs["Container"]), subPaths(at, container, p.Template.Spec.Volumes))
		}
	}
	if kind == "Service" {
		facts.service = new(decoded[corev1.Service](outline).Spec)
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.byDigest[outline.Digest] = facts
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
		for _, at := range matches(whole, part, row.At) {
			names := slices.DeleteFunc(matches(whole, at, cmp.Or(row.Name, "name")), func(name fields.Path) bool { return textOf(whole.At(name)) == "" })
			if len(names) == 0 || whole.At(at.Child("optional")) == true || !holds(row, whole, at) {
				continue
			}
			kind := schema.ParseGroupKind(row.Kind)
			found = append(found, reference{
				target:     model.Identity{Group: kind.Group, Kind: kind.Kind, Namespace: textOf(whole.At(at.Child("namespace"))), Name: textOf(whole.At(names[0]))},
				isAnywhere: row.Anywhere, field: names[0].String(), keys: keysAt(whole, at, row), until: row.Until,
			})
		}
	}
	return found
}

func matches(whole fields.Object, at fields.Path, patterns string) (found []fields.Path) {
	for pattern := range strings.SplitSeq(patterns, " ") {
		found = append(found, whole.Matches(at, pattern)...)
	}
	return found
}

func holds(row quirks.Reference, whole fields.Object, at fields.Path) bool {
	has := func(path string, values []string) bool {
		return slices.Contains(values, textOf(whole.At(slices.Concat(at, fields.Split(path)))))
	}
	for path, values := range row.When {
		if !has(path, values) {
			return false
		}
	}
	for path, values := range row.Unless {
		if has(path, values) {
			return false
		}
	}
	return true
}

// keysAt takes of a map its keys, and never its values.
func keysAt(whole fields.Object, at fields.Path, row quirks.Reference) (keys []string) {
	if row.Keys == "" || (row.MoreKeys != "" && len(matches(whole, at, row.MoreKeys)) > 0) {
		return nil
	}
	for _, path := range matches(whole, at, row.Keys) {
		if entries, isMap := whole.At(path).(map[string]any); isMap {
			keys = append(keys, slices.Sorted(maps.Keys(entries))...)
		} else if key := textOf(whole.At(path)); key != "" {
			keys = append(keys, key)
		}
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

// subPaths returns the keys that a container mounts as single files. For one that is missing, the kubelet mounts an empty folder.
func subPaths(at fields.Path, container corev1.Container, volumes []corev1.Volume) (found []reference) {
	for i, mount := range container.VolumeMounts {
		v := slices.IndexFunc(volumes, func(volume corev1.Volume) bool { return volume.Name == mount.Name })
		if v < 0 || mount.SubPath == "" || strings.HasPrefix(mount.SubPath, "..") || path.Clean(mount.SubPath) == "." {
			continue
		}
		mounted := reference{field: at.Child("volumeMounts").Child(strconv.Itoa(i)).Child("subPath").String(), keys: []string{path.Clean(mount.SubPath)}}
		if source := volumes[v].ConfigMap; source != nil && len(source.Items) == 0 && !ptr.Deref(source.Optional, false) {
			mounted.target = model.Identity{Kind: "ConfigMap", Name: source.Name}
		} else if source := volumes[v].Secret; source != nil && len(source.Items) == 0 && !ptr.Deref(source.Optional, false) {
			mounted.target = model.Identity{Kind: "Secret", Name: source.SecretName}
		} else {
			continue
		}
		found = append(found, mounted)
	}
	return found
}
