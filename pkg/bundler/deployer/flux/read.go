package flux

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/releases"
)

// Read returns the HelmReleases that the kustomization lists.
func (Deployer) Read(fsys fs.FS, dir string) (releases.Bundle, bool, error) {
	tool := releases.Tool{Name: "Flux", RunsHelm: true, IgnoresWaves: true}
	return releases.Read(fsys, dir, tool, kustomizationFile, func(r *releases.Reader) {
		(&reader{Reader: r, named: map[reference]readObject{}, valueFiles: map[string]string{}, depths: releases.Waves{}}).read()
	})
}

// readObject is a HelmRelease, a HelmChart, a source or a Namespace. It shares no type with what is written, so that a misspelt field there shows.
type readObject struct {
	Kind     string
	Metadata struct {
		Name string
		application.NamespaceMetadata
	}
	Spec struct {
		URL string
		Ref struct{ Branch, Tag, Name, Commit string }

		ReleaseName, TargetNamespace string
		DependsOn, ValuesFrom        []struct{ Name string }
		Values                       json.RawMessage
		PostRenderers                []postRenderer
		ChartRef                     reference
		Install                      struct{ ServerSideApply *bool }
		Upgrade                      struct{ CRDs string }
	}
	keys releases.Keys
}

// readChart is the spec of a HelmChart, or of the template for one in a HelmRelease.
type readChart struct {
	Chart, Version string
	SourceRef      reference
}

type reader struct {
	*releases.Reader
	// named are the Namespaces, sources and HelmCharts so far, which the kustomization lists ahead of their releases.
	named map[reference]readObject
	// valueFiles are by the name of their ConfigMap.
	valueFiles map[string]string
	depths     releases.Waves
}

func (r *reader) read() {
	text := r.Text(kustomizationFile)
	top := releases.Decode[struct {
		Resources          []string
		Patches            []patchFile
		ConfigMapGenerator []struct {
			Name  string
			Files []string
		}
	}](r.Reader, kustomizationFile, text)
	unfollowed := slices.Concat(unfollowedOfKustomization(releases.KeysOf(text)), r.unfollowedOfPatches(top.Patches))
	for _, generator := range top.ConfigMapGenerator {
		for _, file := range generator.Files {
			_, r.valueFiles[generator.Name], _ = strings.Cut(file, "=")
		}
	}
	var found []releases.HelmRelease
	for _, file := range top.Resources {
		for _, object := range r.objectsIn(file) {
			if r.named[reference{object.Kind, object.Metadata.Name}] = object; object.Kind == "HelmRelease" {
				release := r.releaseOf(file, object)
				release.Unfollowed = slices.Concat(unfollowed, release.Unfollowed)
				found = append(found, release)
			}
		}
	}
	// Any of them may have told where the bundle is.
	for _, release := range found {
		r.Add(release)
	}
}

func (r *reader) objectsIn(file string) (objects []readObject) {
	for text := range bytes.SplitSeq(r.Text(file), []byte("\n---")) {
		object := releases.Decode[readObject](r.Reader, file, text)
		object.keys = releases.KeysOf(text)
		objects = append(objects, object)
	}
	return objects
}

func (r *reader) releaseOf(file string, object readObject) releases.HelmRelease {
	spec := object.Spec
	release := releases.HelmRelease{
		File: file, Folder: path.Dir(file), Name: spec.ReleaseName, Namespace: spec.TargetNamespace, ID: object.Metadata.Name, Values: string(spec.Values),
		Unfollowed: unfollowedOfRelease(object),
		Policy: apply.Flux{
			Helm: apply.Helm{LeavesCRDs: spec.Upgrade.CRDs != replaceCRDs}, Namespace: spec.TargetNamespace,
			IsClientSide: spec.Install.ServerSideApply != nil && !*spec.Install.ServerSideApply,
		},
	}
	release.NamespaceMetadata = r.named[reference{"Namespace", spec.TargetNamespace}].Metadata.NamespaceMetadata
	maps.DeleteFunc(release.NamespaceMetadata.Annotations, func(name, _ string) bool { return name == noSubstitution || name == noPruning })
	for _, need := range spec.DependsOn {
		release.Needs = append(release.Needs, need.Name)
	}
	release.Wave = r.depths.Add(release.ID, release.Needs)
	for _, from := range spec.ValuesFrom {
		if name, isGenerated := r.valueFiles[from.Name]; isGenerated {
			release.ValueFiles = append(release.ValueFiles, name)
		} else {
			release.Unfollowed = append(release.Unfollowed, "valuesFrom "+from.Name)
		}
	}
	chart := object.keys.At("spec", "chart", "spec")
	if spec.ChartRef != (reference{}) {
		chart = r.named[spec.ChartRef].keys.At("spec")
	}
	release.Unfollowed = append(release.Unfollowed, unfollowedOfChart(chart)...)
	text, _ := json.Marshal(chart) // it came from JSON
	r.locate(&release, releases.Decode[readChart](r.Reader, file, text))
	return release
}

// locate says where a release's chart is. A source that the bundle lacks is the user's own GitRepository.
func (r *reader) locate(release *releases.HelmRelease, chart readChart) {
	source, dir := r.named[chart.SourceRef], path.Clean(chart.Chart)
	switch ref := source.Spec.Ref; {
	case source.Kind == "HelmRepository":
		release.Upstream = declared.Source{RepoURL: source.Spec.URL, Chart: chart.Chart, TargetRevision: chart.Version}
	case source.Kind != "" && !r.Has(path.Join(release.Folder, helmchart.MetadataFile)):
		release.Upstream = declared.Source{RepoURL: source.Spec.URL, Path: dir, TargetRevision: cmp.Or(ref.Commit, ref.Name, ref.Tag, ref.Branch)}
	default:
		base, within, isOwn := splitChartPath(dir, release.Folder)
		if r.Repo, r.Base, release.ChartDir = cmp.Or(source.Spec.URL, "."), base, within; !isOwn {
			r.Refuse(release.File, "the chart is neither in this bundle nor in one of its sources")
		}
	}
}

// splitChartPath parts a chart's path in the repository into the bundle's and the rest, if it names a copy or the folder itself.
func splitChartPath(dir, folder string) (base, within string, isOwn bool) {
	base, within = path.Dir(dir), path.Base(dir)
	if path.Base(base) == releases.CopiesDir {
		return path.Dir(base), path.Join(releases.CopiesDir, within), fs.ValidPath(dir)
	}
	return base, within, fs.ValidPath(dir) && within == folder
}
