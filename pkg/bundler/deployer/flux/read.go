package flux

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io/fs"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/releases"
)

// Read returns the HelmReleases that the kustomization lists.
func (Deployer) Read(fsys fs.FS, dir string) (releases.Bundle, bool, error) {
	return releases.Read(fsys, dir, releases.Tool{Name: "Flux", RunsHelm: true, IgnoresWaves: true}, kustomizationFile, readKustomization)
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
			}
		}
	}
}

func readKustomization(r *releases.Reader) {
	text := r.Text(kustomizationFile)
	top := releases.Decode[struct {
		Resources          []string
		ConfigMapGenerator []struct {
			Name  string
			Files []string
		}
	}](r, kustomizationFile, text)
	unfollowed := unfollowedOfKustomization(releases.KeysOf(text))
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
				release.Unfollowed = slices.Concat(unfollowed, release.Unfollowed, unfollowedOfRelease(releases.KeysOf(text)))
				for _, from := range object.Spec.ValuesFrom {
					if name, isGenerated := valueFiles[from.Name]; isGenerated {
						release.ValueFiles = append(release.ValueFiles, name)
					} else {
						release.Unfollowed = append(release.Unfollowed, "valuesFrom "+from.Name)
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

func unfollowedOfKustomization(top releases.Keys) []string {
	return slices.Concat(
		top.Besides("the kustomization's ", "apiVersion kind resources configMapGenerator generatorOptions configurations labels commonLabels commonAnnotations"),
		top.At("configMapGenerator").Besides("configMapGenerator.", "name namespace files options"),
	)
}

func unfollowedOfRelease(object releases.Keys) []string {
	const ofAction = "createNamespace crds strategy remediation timeout disableWait disableWaitForJobs force cleanupOnFail"
	spec := object.At("spec")
	return slices.Concat(
		spec.Besides("", "releaseName targetNamespace storageNamespace dependsOn chart values valuesFrom postRenderers install upgrade "+
			"interval timeout suspend maxHistory serviceAccountName test rollback uninstall driftDetection"),
		spec.At("chart", "spec").Besides("chart.spec.", "chart version sourceRef reconcileStrategy interval verify"),
		spec.At("valuesFrom").Besides("valuesFrom.", "kind name optional"),
		spec.At("install").Besides("install.", ofAction), spec.At("upgrade").Besides("upgrade.", ofAction),
	)
}

// releaseOf takes a source that is zero if it is the user's own GitRepository.
func releaseOf(r *releases.Reader, file string, object, source readObject, depths releases.Waves) releases.HelmRelease {
	var needs []string
	for _, need := range object.Spec.DependsOn {
		needs = append(needs, need.Name)
	}
	release := releases.HelmRelease{
		File: file, Folder: path.Dir(file), Name: object.Spec.ReleaseName, Namespace: object.Spec.TargetNamespace, Wave: depths.Add(object.Metadata.Name, needs),
		ID: object.Metadata.Name, Needs: needs, Values: string(object.Spec.Values), Policy: apply.Flux{Namespace: object.Spec.TargetNamespace},
	}
	chart, ref := object.Spec.Chart.Spec, source.Spec.Ref
	own, _ := keepNamespace(release.Namespace) // without it, any post-renderer is another's
	if renderers := object.Spec.PostRenderers; len(renderers) > 0 && !reflect.DeepEqual(renderers, own) {
		release.Unfollowed = []string{"postRenderers"}
	}
	switch dir := path.Clean(chart.Chart); {
	case source.Kind == "HelmRepository":
		release.Upstream = declared.Source{RepoURL: source.Spec.URL, Chart: chart.Chart, TargetRevision: chart.Version}
	case source.Kind == "" || r.Has(path.Join(release.Folder, helmchart.MetadataFile)):
		if r.Repo, r.Base = cmp.Or(source.Spec.URL, "."), path.Dir(dir); !fs.ValidPath(dir) || path.Base(dir) != release.Folder {
			r.Refuse(file, "the chart is neither this folder nor in one of the bundle's sources")
		}
	default:
		release.Upstream = declared.Source{RepoURL: source.Spec.URL, Path: dir, TargetRevision: cmp.Or(ref.Commit, ref.Name, ref.Tag, ref.Branch)}
	}
	return release
}
