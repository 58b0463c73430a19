package walk

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/appset"
)

type helmOptions struct {
	ReleaseName, Namespace, KubeVersion                                string
	APIVersions, ValueFiles                                            []string
	Values                                                             string
	ValuesObject                                                       map[string]any
	Parameters                                                         []helmParameter
	FileParameters                                                     []struct{ Name, Path string }
	IgnoreMissingValueFiles, SkipCrds, SkipTests, SkipSchemaValidation bool
}

type helmParameter struct {
	Name, Value string
	ForceString bool
}

// loadedChart is a chart with its dependencies, and what shows in its text.
type loadedChart struct {
	files  filetree.Tree
	digest string
	// asks lists the APIs beyond Kubernetes' own that it asks the cluster about.
	asks   []string
	isLeaf bool
}

// helmInput is a whole chart, and the release to make of it.
type helmInput struct {
	*loadedChart
	// dir is the chart's folder, if it is in the checkout.
	dir     string
	release helmchart.Release
	// key identifies the chart and the release.
	key string
	// questions are the APIs that the chart or its values ask about. There are none if the source lists the APIs itself.
	questions                []string
	valuesAreLeaf, skipTests bool
}

// mentionsArgo finds the signs of what the walk must see: Argo CD's own kinds, its clusters and its settings.
func mentionsArgo(text []byte) bool {
	return slices.ContainsFunc([]string{application.APIVersion, `"argoproj.io`, appset.SecretTypeLabel, settingsName}, func(sign string) bool {
		return bytes.Contains(text, []byte(sign))
	})
}

func (r *resolver) loadChart(ctx context.Context, at folder) (*loadedChart, error) {
	chart, err := r.checkout.charts.Do([2]string{at.id, at.dir}, func() (*loadedChart, error) {
		files, err := r.fetcher.BuiltChartIn(ctx, at.fsys, at.dir, r.checkout.pins)
		if err == nil && at.inCheckout {
			err = helmchart.CheckOwn(r.checkout.Display(at.dir), files)
		}
		if err != nil {
			return nil, err
		}
		digest := files.Digest()
		return r.charts.Do(digest, func() (*loadedChart, error) { return examine(files, digest), nil })
	})
	if at.inCheckout {
		r.Read = append(r.Read, at.dir)
		names := []string{helmchart.MetadataFile}
		if err == nil {
			names = chart.files.Paths()
		}
		for _, name := range names {
			r.Read = append(r.Read, path.Join(at.dir, name))
		}
		r.noteIgnored(at, true, func(name string) bool {
			relative, _ := below(at.dir, name)
			return relative == "values.yaml" || (isManifestName(name) && (strings.HasPrefix(relative, "templates/") || strings.HasPrefix(relative, "crds/")))
		})
	}
	return chart, err
}

func examine(files filetree.Tree, digest string) *loadedChart {
	chart := &loadedChart{files: files, digest: digest, isLeaf: true}
	for name, data := range helmchart.AllFiles(files) {
		chart.isLeaf = chart.isLeaf && (path.Ext(name) == ".md" || !mentionsArgo(data))
		if strings.Contains(name, "templates/") {
			chart.asks = append(chart.asks, helmchart.AskedAPIs(data)...)
		}
	}
	chart.asks = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(chart.asks))), func(api string) bool {
		return api != helmchart.AnyAPI && !Object{Object: manifest.Object{APIVersion: api}}.IsCustom()
	})
	return chart
}

func (r *resolver) helm(ctx context.Context, source Source, at folder) (toolInput, error) {
	options := cmp.Or(source.Helm, &helmOptions{})
	values, valuesErr := r.values(ctx, source, at)
	chart, err := r.loadChart(ctx, at)
	if valuesErr != nil && err != nil {
		r.record(valuesErr)
	}
	if err := cmp.Or(err, valuesErr); err != nil {
		return nil, err
	}
	input, err := r.helmInput(chart, at, helmchart.Release{
		Name: cmp.Or(options.ReleaseName, r.app.OwnName()), Namespace: cmp.Or(options.Namespace, r.app.Spec.Destination.Namespace),
		Values: values, KubeVersion: options.KubeVersion, APIVersions: options.APIVersions,
		SkipCRDs: options.SkipCrds, SkipSchema: options.SkipSchemaValidation,
	})
	// A parameter's number is an integer and a file's is not, which JSON does not show.
	input.key, input.skipTests = input.key+fmt.Sprint(options.Parameters), options.SkipTests
	r.Charts, r.inputs = append(r.Charts, Chart{Files: chart.files, Values: values, Dir: input.dir}), append(r.inputs, fmt.Sprint(input.key, input.skipTests))
	return input, err
}

// helmInput takes from the cluster what release leaves open.
func (r *resolver) helmInput(chart *loadedChart, at folder, release helmchart.Release) (helmInput, error) {
	input, asksCluster := helmInput{loadedChart: chart}, len(release.APIVersions) == 0
	if at.inCheckout {
		input.dir = at.dir
	}
	if asksCluster {
		release.APIVersions = r.options.APIVersions
	}
	// Argo CD drops a vendor's suffix, such as -eks-1.
	release.KubeVersion = cmp.Or(release.KubeVersion, r.options.KubeVersion)
	if suffix := strings.IndexAny(release.KubeVersion, "-+"); suffix > 0 {
		release.KubeVersion = release.KubeVersion[:suffix]
	}
	text, err := json.Marshal(release)
	input.release, input.key, input.valuesAreLeaf = release, chart.digest+filetree.Sum(text), !mentionsArgo(text)
	if asksCluster {
		input.questions = slices.Concat(chart.asks, helmchart.AskedAPIs(text)) // a value may go through tpl
		r.asks = append(r.asks, input.questions...)
	}
	return input, err
}

func (h helmInput) isLeaf() bool { return h.loadedChart.isLeaf && h.valuesAreLeaf }

func (h helmInput) render(ctx context.Context, w *Walker, known facts) (out Rendering) {
	offered := known.served(h.questions)
	h.release.APIVersions = slices.Concat(h.release.APIVersions, offered)
	rendered, err := w.renders.Do(fmt.Sprint(h.key, offered), func() ([]Object, error) { return w.renderChart(ctx, h.files, h.release) })
	out.record(err)
	for _, object := range rendered {
		if h.skipTests && apply.IsHelmTest(object.Annotations()) {
			continue
		}
		if _, inChart, _ := strings.Cut(object.File, "/"); h.dir != "" {
			object.File, object.InCheckout = path.Join(h.dir, inChart), true
		}
		out.Objects = append(out.Objects, object)
	}
	return out
}
