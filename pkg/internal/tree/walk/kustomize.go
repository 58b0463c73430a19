package walk

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/kustomize"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

type kustomizeOptions struct {
	NamePrefix, NameSuffix, Namespace           string
	Images, Components                          []string
	CommonLabels, CommonAnnotations             map[string]string
	LabelWithoutSelector, LabelIncludeTemplates bool
	CommonAnnotationsEnvsubst                   bool
	Patches                                     []types.Patch
	Replicas                                    []struct {
		Name  string
		Count intstr.IntOrString
	}
}

// kustomizeInput is a folder, since only building shows which files a kustomization reads.
type kustomizeInput struct {
	at      folder
	options kustomize.Options
}

func (r *resolver) kustomize(source Source, at folder) kustomizeInput {
	input := kustomizeInput{at: at}
	if source.Kustomize != nil {
		input.options.Edit = func(k *types.Kustomization) {
			source.Kustomize.edit(k, func(text string) string { return r.expand(text, source) })
		}
	}
	return input
}

func (k kustomizeInput) render(ctx context.Context, _ *Walker) (out Rendering) {
	built, err := kustomize.Build(ctx, k.at.fsys, k.at.dir, k.options)
	if k.at.inCheckout {
		out.Read = built.Read.Paths()
	}
	if remote, ok := errors.AsType[*kustomize.RemoteError](err); ok {
		err = notCheckedError(remote.Error())
	} else if err == nil {
		var parsed []manifest.Object
		parsed, err = manifest.ParseLeniently(k.at.dir+" (as built)", built.YAML)
		out.Objects = from(parsed, k.at.dir, k.at)
		traceApplications(out.Objects, built.Read)
	}
	out.record(err)
	return out
}

// traceApplications leads the children of a root with ordered upgrades back to their application.yaml.
func traceApplications(objects []Object, read filetree.Tree) {
	files := map[string][]string{}
	for name, file := range read {
		if path.Base(name) != application.ChildFile {
			continue
		}
		text, _ := yamldoc.Text(name, file.Data)
		defined, _ := manifest.ParseLeniently(name, text) // it may be a patch
		for _, object := range defined {
			if (Object{Object: object}).IsArgo("Application") {
				files[object.Name] = append(files[object.Name], name)
			}
		}
	}
	for i, object := range objects {
		if names := files[object.Name]; object.IsArgo("Application") && len(names) == 1 {
			objects[i].File = names[0]
		}
	}
}

// edit does what Argo CD has "kustomize edit" do before it builds.
func (o *kustomizeOptions) edit(k *types.Kustomization, expand func(string) string) {
	k.NamePrefix, k.NameSuffix, k.Namespace = cmp.Or(o.NamePrefix, k.NamePrefix), cmp.Or(o.NameSuffix, k.NameSuffix), cmp.Or(o.Namespace, k.Namespace)
	k.Patches, k.Components = append(k.Patches, o.Patches...), append(k.Components, o.Components...)
	for _, text := range o.Images {
		image := parseImage(expand(text))
		k.Images = append(slices.DeleteFunc(k.Images, func(other types.Image) bool { return other.Name == image.Name }), image)
	}
	for _, replica := range o.Replicas {
		k.Replicas = append(k.Replicas, types.Replica{Name: replica.Name, Count: int64(replica.Count.IntValue())})
	}
	if len(o.CommonLabels) > 0 {
		label := types.Label{Pairs: map[string]string{}, IncludeSelectors: !o.LabelWithoutSelector, IncludeTemplates: o.LabelIncludeTemplates}
		for key, value := range o.CommonLabels {
			label.Pairs[key] = expand(value)
		}
		k.Labels = append(k.Labels, label)
	}
	if k.CommonAnnotations == nil {
		k.CommonAnnotations = map[string]string{}
	}
	for key, value := range o.CommonAnnotations {
		if k.CommonAnnotations[key] = value; o.CommonAnnotationsEnvsubst {
			k.CommonAnnotations[key] = expand(value)
		}
	}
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
