package walk

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

type kustomizeOptions struct {
	NamePrefix, NameSuffix, Namespace, KubeVersion string
	Images, Components, APIVersions                []string
	CommonLabels, CommonAnnotations                map[string]string
	LabelWithoutSelector, LabelIncludeTemplates    bool
	ForceCommonLabels, ForceCommonAnnotations      bool
	IgnoreMissingComponents                        bool
	CommonAnnotationsEnvsubst                      bool
	Patches                                        []types.Patch
	Replicas                                       []struct {
		Name  string
		Count intstr.IntOrString
	}
}

// edit does what Argo CD has "kustomize edit" do before it builds.
func (o *kustomizeOptions) edit(k *types.Kustomization, expand func(string) string, exists func(string) bool) error {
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
func setImage(images []types.Image, image types.Image) []types.Image {
	var earlier types.Image
	if i := slices.IndexFunc(images, func(other types.Image) bool { return other.Name == image.Name }); i >= 0 {
		earlier = images[i]
		images = slices.Delete(images, i, i+1)
	}
	for part, kept := range map[*string]string{&image.NewName: earlier.NewName, &image.NewTag: earlier.NewTag, &image.Digest: earlier.Digest} {
		if *part == "*" {
			*part = kept
		}
	}
	return append(images, image)
}

// parseImage reads [name=]image[:tag][@digest].
func parseImage(text string) types.Image {
	name, replacement, renames := strings.Cut(text, "=")
	if !renames {
		replacement = text
	}
	var image types.Image
	replacement, image.Digest, _ = strings.Cut(replacement, "@")
	if colon := strings.LastIndex(replacement, ":"); colon > strings.LastIndex(replacement, "/") {
		replacement, image.NewTag = replacement[:colon], replacement[colon+1:]
	}
	if image.Name = replacement; renames {
		image.Name, image.NewName = name, replacement
	}
	return image
}
