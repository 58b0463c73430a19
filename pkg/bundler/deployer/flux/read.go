package flux

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io/fs"
	"path"
	"reflect"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/releases"
)

// Read returns the HelmReleases that the kustomization lists.
func (Deployer) Read(fsys fs.FS, dir string) (releases.Bundle, bool, error) {
	return releases.Read(fsys, dir, releases.Tool{Name: "Flux", RunsHelm: true, Uninstalls: true}, kustomizationFile, readKustomization)
}

// readObject is a HelmRelease or a source. It shares no type with what is written, so that a misspelt field there shows.
type readObject struct {
	Kind     string
	Metadata struct{ Name string }
	Spec     struct {
		URL string
		Ref struct{ Branch, Tag, Name, Commit string }

		ReleaseName, TargetNamespace string
		DependsOn, ValuesFrom        []struct{ Name string }
		Values                       json.RawMessage
		PostRenderers                []postRenderer
		Chart                        struct {
			Spec struct {
				Chart, Version string
				SourceRef      struct{ Name string }
				ValuesFiles    []string
			}
		}
	}
}

func readKustomization(r *releases.Reader) {
	top := releases.Decode[struct {
		Resources          []string
		ConfigMapGenerator []struct {
			Name  string
			Files []string
		}
	}](r, kustomizationFile, r.Text(kustomizationFile))
	valueFiles, sources, depths := map[string]string{}, map[string]readObject{}, releases.Waves{}
	for _, generator := range top.ConfigMapGenerator {
		for _, file := range generator.Files {
			_, valueFiles[generator.Name], _ = strings.Cut(file, "=")
		}
	}
	var found []releases.HelmRelease
	// The kustomization lists sources first, and releases in order.
	for _, file := range top.Resources {
		for text := range bytes.SplitSeq(r.Text(file), []byte("\n---")) {
			object := releases.Decode[readObject](r, file, text)
			switch object.Kind {
			case "GitRepository", "HelmRepository":
				sources[object.Metadata.Name] = object
			case "HelmRelease":
				release := releaseOf(r, file, object, sources[object.Spec.Chart.Spec.SourceRef.Name], depths)
				for _, from := range object.Spec.ValuesFrom {
					if name, isGenerated := valueFiles[from.Name]; isGenerated {
						release.ValueFiles = append(release.ValueFiles, name)
					} else {
						r.Refuse(file, "the values of "+from.Name+" are not in the bundle")
					}
				}
				found = append(found, release)
			}
		}
	}
	// Any of them may have told where the bundle is.
	for _, release := range found {
		r.Add(release)
	}
}

// releaseOf takes a source that is zero if it is the user's own GitRepository.
func releaseOf(r *releases.Reader, file string, object, source readObject, depths releases.Waves) releases.HelmRelease {
	var needs []string
	for _, need := range object.Spec.DependsOn {
		needs = append(needs, need.Name)
	}
	release := releases.HelmRelease{
		File: file, Folder: path.Dir(file), Name: object.Spec.ReleaseName, Namespace: object.Spec.TargetNamespace, Wave: depths.Add(object.Metadata.Name, needs),
		Values: string(object.Spec.Values),
	}
	chart, ref := object.Spec.Chart.Spec, source.Spec.Ref
	own, _ := keepNamespace(release.Namespace) // without it, any post-renderer is another's
	if renderers := object.Spec.PostRenderers; len(chart.ValuesFiles) > 0 || (len(renderers) > 0 && !reflect.DeepEqual(renderers, own)) {
		r.Refuse(file, "it has postRenderers or valuesFiles of its own, which aicr cannot follow")
	}
	switch dir := path.Clean(chart.Chart); {
	case source.Kind == "HelmRepository":
		release.Upstream = application.Source{RepoURL: source.Spec.URL, Chart: chart.Chart, TargetRevision: chart.Version}
	case source.Kind == "" || r.Has(path.Join(release.Folder, helmchart.MetadataFile)):
		if r.Repo, r.Base = cmp.Or(source.Spec.URL, "."), path.Dir(dir); !fs.ValidPath(dir) || path.Base(dir) != release.Folder {
			r.Refuse(file, "the chart is neither this folder nor in one of the bundle's sources")
		}
	default:
		release.Upstream = application.Source{RepoURL: source.Spec.URL, Path: dir, TargetRevision: cmp.Or(ref.Commit, ref.Name, ref.Tag, ref.Branch)}
	}
	return release
}
