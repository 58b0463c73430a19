package releases

import (
	"bytes"
	"cmp"
	"io/fs"
	"path"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
)

const fluxKustomization = "kustomization.yaml"

// fluxObject is a HelmRelease or a source.
type fluxObject struct {
	Kind     string
	Metadata struct{ Name string }
	Spec     struct {
		URL string
		Ref struct{ Branch, Tag, Name, Commit string }

		ReleaseName, TargetNamespace string
		DependsOn, ValuesFrom        []struct{ Name string }
		Chart                        struct {
			Spec struct {
				Chart, Version string
				SourceRef      struct{ Name string }
			}
		}
	}
}

func (r *reader) readFlux() {
	top := decode[struct {
		Resources          []string
		ConfigMapGenerator []struct {
			Name  string
			Files []string
		}
	}](r, fluxKustomization, r.text(fluxKustomization))
	valueFiles, sources, depths := map[string]string{}, map[string]fluxObject{}, waves{}
	for _, generator := range top.ConfigMapGenerator {
		for _, file := range generator.Files {
			_, valueFiles[generator.Name], _ = strings.Cut(file, "=")
		}
	}
	var releases []helmRelease
	// The kustomization lists sources first, and releases in order.
	for _, file := range top.Resources {
		for text := range bytes.SplitSeq(r.text(file), []byte("\n---")) {
			object := decode[fluxObject](r, file, text)
			switch object.Kind {
			case "GitRepository", "HelmRepository":
				sources[object.Metadata.Name] = object
			case "HelmRelease":
				release := r.fluxRelease(file, object, sources[object.Spec.Chart.Spec.SourceRef.Name], depths)
				for _, from := range object.Spec.ValuesFrom {
					release.values = valueFiles[from.Name]
				}
				releases = append(releases, release)
			}
		}
	}
	// Any of them may have told where the bundle is.
	for _, release := range releases {
		r.add(release)
	}
}

// fluxRelease takes a source that is zero if it is the user's own GitRepository.
func (r *reader) fluxRelease(file string, object, source fluxObject, depths waves) helmRelease {
	var needs []string
	for _, need := range object.Spec.DependsOn {
		needs = append(needs, need.Name)
	}
	release := helmRelease{
		file: file, folder: path.Dir(file), name: object.Spec.ReleaseName, namespace: object.Spec.TargetNamespace, wave: depths.add(object.Metadata.Name, needs),
	}
	chart, ref := object.Spec.Chart.Spec, source.Spec.Ref
	_, noChart := fs.Stat(r.fsys, path.Join(release.folder, helmchart.MetadataFile))
	switch dir := path.Clean(chart.Chart); {
	case source.Kind == "HelmRepository":
		release.upstream = application.Source{RepoURL: source.Spec.URL, Chart: chart.Chart, TargetRevision: chart.Version}
	case source.Kind == "" || noChart == nil:
		if r.Repo, r.Base = cmp.Or(source.Spec.URL, "."), path.Dir(dir); !fs.ValidPath(dir) || path.Base(dir) != release.folder {
			r.refuse(file, "the chart is neither this folder nor in one of the bundle's sources")
		}
	default:
		release.upstream = application.Source{RepoURL: source.Spec.URL, Path: dir, TargetRevision: cmp.Or(ref.Commit, ref.Name, ref.Tag, ref.Branch)}
	}
	return release
}
