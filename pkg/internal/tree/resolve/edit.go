package resolve

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/image"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// edit does what Argo CD has "kustomize edit" do before it builds.
func edit(o *declared.Kustomize, k *types.Kustomization, expand func(string) string, exists func(string) bool) error {
	k.NamePrefix, k.NameSuffix, k.Namespace = cmp.Or(o.NamePrefix, k.NamePrefix), cmp.Or(o.NameSuffix, k.NameSuffix), cmp.Or(o.Namespace, k.Namespace)
	k.Patches = append(k.Patches, o.Patches...)
	for _, component := range o.Components {
		if !slices.Contains(k.Components, component) && (!o.IgnoreMissingComponents || exists(component)) {
			k.Components = append(k.Components, component)
		}
	}
	for _, text := range o.Images {
		k.Images = setImage(k.Images, parseImage(expand(text)))
	}
	// Kustomize applies them in order, and its edit sorts them.
	if len(o.Images) > 0 {
		slices.SortStableFunc(k.Images, func(a, b types.Image) int { return cmp.Compare(a.Name, b.Name) })
	}
	for _, replica := range o.Replicas {
		k.Replicas = append(k.Replicas, types.Replica{Name: replica.Name, Count: int64(replica.Count.IntValue())})
	}
	labels := &k.CommonLabels //nolint:staticcheck // it is where Kustomize puts them
	if o.LabelWithoutSelector && len(o.CommonLabels) > 0 {
		i := slices.IndexFunc(k.Labels, func(l types.Label) bool { return !l.IncludeSelectors && l.IncludeTemplates == o.LabelIncludeTemplates })
		if i < 0 {
			i, k.Labels = len(k.Labels), append(k.Labels, types.Label{IncludeTemplates: o.LabelIncludeTemplates})
		}
		labels = &k.Labels[i].Pairs
	}
	if err := addPairs(labels, o.CommonLabels, expand, o.ForceCommonLabels, "Labels"); err != nil {
		return err
	}
	if !o.CommonAnnotationsEnvsubst {
		expand = func(text string) string { return text }
	}
	return addPairs(&k.CommonAnnotations, o.CommonAnnotations, expand, o.ForceCommonAnnotations, "Annotations")
}

func addPairs(to *map[string]string, pairs map[string]string, expand func(string) string, force bool, kind string) error {
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		if _, isSet := (*to)[key]; isSet && !force {
			return problem.Advise(fmt.Errorf("common%s has %s, which the kustomization sets already", kind, key), "set forceCommon"+kind+", or remove one")
		} else if *to == nil {
			*to = map[string]string{}
		}
		(*to)[key] = expand(pairs[key])
	}
	return nil
}

// setImage replaces the entry of that name. A * keeps a part of it.
func setImage(images []types.Image, entry types.Image) []types.Image {
	var earlier types.Image
	if i := slices.IndexFunc(images, func(other types.Image) bool { return other.Name == entry.Name }); i >= 0 {
		earlier = images[i]
		images = slices.Delete(images, i, i+1)
	}
	for part, kept := range map[*string]string{&entry.NewName: earlier.NewName, &entry.NewTag: earlier.NewTag, &entry.Digest: earlier.Digest} {
		if *part == "*" {
			*part = kept
		}
	}
	return append(images, entry)
}

// parseImage reads [name=]image[:tag][@digest].
func parseImage(text string) (entry types.Image) {
	name, replacement, renames := strings.Cut(text, "=")
	if renames {
		entry.Name = name
		entry.NewName, entry.NewTag, entry.Digest = image.Split(replacement)
	} else {
		entry.Name, entry.NewTag, entry.Digest = image.Split(text)
	}
	return entry
}
