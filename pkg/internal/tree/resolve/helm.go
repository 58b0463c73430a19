package resolve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/checkout"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/render"
)

// loadedChart is a chart with its dependencies, and what shows in its text.
type loadedChart struct {
	files  filetree.Tree
	digest string
	// asks lists the APIs beyond Kubernetes' own that it asks the cluster about.
	asks   []string
	isLeaf bool
	// isPartial is true if it lacks dependencies or files that are out of reach, and readsMissing if those may change the rest.
	isPartial, readsMissing bool
}

// foundChart is a chart in one folder. read names the files that it is made of, those of its local dependencies too.
type foundChart struct {
	chart *loadedChart
	read  []string
}

// helmInput is the request for a chart, but for the APIs that the tree adds.
type helmInput struct {
	request render.Request
	chart   *loadedChart
	// dir is the chart's folder, if it is in the checkout.
	dir string
	// questions are the APIs that the chart or its values ask about. There are none if the source lists the APIs itself.
	questions              []string
	isKnownLeaf, skipTests bool
}

func (l *lookup) loadChart(ctx context.Context, at checkout.Folder) (*loadedChart, error) {
	found, err := l.resolver.charts.Do([2]string{at.ID, at.Dir}, func() (foundChart, error) {
		watched := &checkout.Watched{FS: at.FS}
		files, err := l.session.fetcher.BuiltChartIn(ctx, watched, at.Dir, l.checkout.Pins)
		if err = cmp.Or(withheldError(watched, at.Dir, files), err); err == nil && at.InCheckout {
			err = helmchart.CheckOwn(l.checkout.Display(at.Dir), files)
		}
		if err != nil {
			return foundChart{read: []string{path.Join(at.Dir, helmchart.MetadataFile)}}, cmp.Or(watched.Absent(), err)
		}
		digest := files.Digest()
		chart, err := l.session.charts.Do(digest, func() (*loadedChart, error) { return examine(files, digest), nil })
		return foundChart{chart, watched.Read()}, err
	})
	if at.InCheckout {
		l.out.Read = append(append(l.out.Read, at.Dir), found.read...)
		l.noteIgnored(at, true, func(name string) bool {
			relative, _ := filetree.Below(at.Dir, name)
			return relative == "values.yaml" || (declared.IsManifest(name) && (strings.HasPrefix(relative, "templates/") || strings.HasPrefix(relative, "crds/")))
		})
	}
	return found.chart, err
}

func examine(files filetree.Tree, digest string) *loadedChart {
	chart := &loadedChart{files: files, digest: digest, isLeaf: true}
	for name, data := range helmchart.AllFiles(files) {
		chart.isLeaf = chart.isLeaf && (path.Ext(name) == ".md" || !MentionsArgo(data))
		if strings.Contains(name, "templates/") {
			chart.asks = append(chart.asks, helmchart.AskedAPIs(data)...)
		}
	}
	chart.asks = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(chart.asks))), func(api string) bool {
		return api != helmchart.AnyAPI && !manifest.IsCustom(manifest.Object{APIVersion: api}.Group())
	})
	return chart
}

func (l *lookup) helm(ctx context.Context, source declared.Source, at checkout.Folder) (toolInput, error) {
	options := cmp.Or(source.Helm, &declared.Helm{})
	if err := l.checkHelmVersion(ctx, options.Version); err != nil {
		return nil, err
	}
	earlier := len(l.out.Read)
	values, valuesErr := l.values(ctx, source, at)
	valueFiles := slices.Clone(l.out.Read[earlier:])
	if l.out.ValueFiles = append(l.out.ValueFiles, valueFiles...); at.InCheckout {
		l.out.ValueFiles = append(l.out.ValueFiles, path.Join(at.Dir, "values.yaml"))
	}
	chart, err := l.loadChart(ctx, at)
	if _, isOutOfReach := whyNotChecked(err); isOutOfReach && at.InCheckout && valuesErr == nil {
		half, _ := l.resolver.charts.Do([2]string{at.ID + " in part", at.Dir}, func() (foundChart, error) { return l.partAtHand(ctx, at), nil })
		if chart = half.chart; chart != nil {
			l.out.record(err)
			l.out.Read, err = append(l.out.Read, half.read...), nil
		}
	}
	if valuesErr != nil && err != nil {
		l.out.record(valuesErr)
	}
	if err := cmp.Or(err, valuesErr); err != nil {
		return nil, err
	}
	input, err := l.helmInput(ctx, chart, at, values, render.Release{
		Name: cmp.Or(options.ReleaseName, l.unit.Spec.Name), Namespace: cmp.Or(options.Namespace, l.unit.Spec.Destination.Namespace),
		KubeVersion: options.KubeVersion, APIVersions: options.APIVersions, SkipCRDs: options.SkipCrds, SkipSchema: options.SkipSchemaValidation || chart.isPartial,
	})
	input.skipTests = options.SkipTests
	l.out.Charts = append(l.out.Charts, model.Chart{Files: chart.files, Digest: chart.digest, Values: values.own, ValueFiles: valueFiles, Dir: input.dir})
	l.out.ChartKeys = append(l.out.ChartKeys, fmt.Sprint(input.request.Key(), input.skipTests))
	return input, err
}

// checkHelmVersion is for a source's helm.version. Argo CD has one Helm, so the field chooses nothing, and can only be refused.
func (l *lookup) checkHelmVersion(ctx context.Context, version string) error {
	const remedy = "remove it, since it chooses no Helm"
	switch {
	case version == "v4" && l.session.renderer.Helm(ctx) != helmchart.Helm4:
		return problem.Advise(errors.New(`helm.version is "v4", which Argo CD refuses before 3.5`), remedy+"; if your Argo CD has Helm 4, pass --helm-version 4")
	case !slices.Contains([]string{"", "v3", "v4"}, version):
		return problem.Advise(fmt.Errorf("helm.version is %q, which Argo CD refuses", version), remedy+"; a chart's version goes in targetRevision")
	}
	return nil
}

// helmInput takes from the cluster what release leaves open.
func (l *lookup) helmInput(ctx context.Context, chart *loadedChart, at checkout.Folder, merged *helmValues, release render.Release) (input helmInput, err error) {
	values, err := render.NewValues(merged.own)
	input.chart = chart
	if input.isKnownLeaf = chart.isLeaf && !MentionsArgo(values.JSON); at.InCheckout {
		input.dir = at.Dir
	}
	if len(release.APIVersions) == 0 {
		if release.APIVersions = l.unit.APIs; len(l.unit.APIs) == 0 {
			release.APIVersions = l.session.apis
		}
		input.questions = slices.Concat(chart.asks, helmchart.AskedAPIs(values.JSON)) // a value may go through tpl
		l.out.Asks = append(l.out.Asks, input.questions...)
	}
	// Argo CD drops a vendor's suffix, such as -eks-1.
	release.KubeVersion = cmp.Or(release.KubeVersion, l.unit.KubeVersion, l.session.kubeVersion)
	if suffix := strings.IndexAny(release.KubeVersion, "-+"); suffix > 0 {
		release.KubeVersion = release.KubeVersion[:suffix]
	}
	input.request = l.session.renderer.Chart(ctx, chart.files, chart.digest, values, release)
	if l.session.renderer.ComparesHelms() && l.unit.Spec.IsApplication() {
		input.request = input.request.BesideHelm4(merged.helm4, merged.helm4Err)
	}
	return input, err
}

func (h helmInput) isLeaf() bool { return h.isKnownLeaf }

func (h helmInput) render(ctx context.Context, renderer *render.Renderer, known Facts) Outcome {
	return h.renderAs(ctx, renderer, known, firstRender)
}

func (h helmInput) renderAs(ctx context.Context, renderer *render.Renderer, known Facts, pick variant) (out Outcome) {
	h.request.Release.APIVersions = slices.Concat(h.request.Release.APIVersions, known.Served(h.questions))
	result, err := renderer.Render(ctx, h.request)
	picked := pick(render.Attempt{Objects: result.Objects, Err: err}, result.Helm4)
	out.record(h.chart.excuse(picked.Err))
	out.Objects = slices.DeleteFunc(placed(picked.Objects, "", h.dir != ""), func(o model.Object) bool { return h.skipTests && apply.IsHelmTest(o.Annotations) })
	for i, object := range out.Objects {
		out.Objects[i].File, out.Objects[i].MayChange = h.fileOf(object.File), h.chart.readsMissing
	}
	for _, object := range placed(result.Dropped, "", h.dir != "") {
		object.File = h.fileOf(object.File)
		out.Dropped = append(out.Dropped, object)
	}
	if result.Helm4 != nil {
		for _, difference := range result.Helm4.Differences {
			difference.File = h.fileOf(difference.File)
			out.Helm4 = append(out.Helm4, difference)
		}
	}
	return out
}

// fileOf returns a template's path in the checkout, if it has one.
func (h helmInput) fileOf(template string) string {
	if _, inChart, found := strings.Cut(template, "/"); found && h.dir != "" {
		return path.Join(h.dir, inChart)
	}
	return template
}
