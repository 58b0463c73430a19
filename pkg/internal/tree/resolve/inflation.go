package resolve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/kustomize"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/checkout"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/render"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// chartEntry is a chart that a kustomization asks for, as its builtin generator takes it.
type chartEntry struct {
	APIVersion, Kind string
	types.HelmGlobals
	types.HelmChart
}

// inflation is a chartEntry, resolved.
type inflation struct {
	chart     helmInput
	skipHooks bool
	// outside is a value file that lies outside the kustomization's folder, if one does.
	outside string
	// amended lists, as Kind/name, what the generators beside it would merge into or replace.
	amended []string
}

// resolveCharts replaces a kustomization's charts by files that are to hold their objects. It reports whether all are at hand.
func (g *gatherer) resolveCharts(ctx context.Context, k *types.Kustomization, dir, namespace string) (hasAll bool) {
	var entries []chartEntry
	charts, globals := types.SplitHelmParameters(k.HelmChartInflationGenerator)
	for _, chart := range append(k.HelmCharts, charts...) {
		if chart.Namespace == "" {
			chart.Namespace, g.inherited[dir] = namespace, namespace
		}
		entries = append(entries, chartEntry{HelmGlobals: *cmp.Or(k.HelmGlobals, &globals), HelmChart: chart})
	}
	k.Generators = slices.DeleteFunc(k.Generators, func(name string) bool {
		var entry chartEntry
		text, _ := yamldoc.ReadFile(g.overlay, path.Join(dir, name)) // Kustomize judges what is not such a file
		if _, err := yamldoc.ParseOne(name, text, yamldoc.Lenient); err != nil || yaml.Unmarshal(text, &entry) != nil ||
			entry.APIVersion != konfig.BuiltinPluginApiVersion || entry.Kind != "HelmChartInflationGenerator" {
			return false
		}
		g.noteRead(path.Join(dir, name))
		entries = append(entries, entry)
		return true
	})
	hasAll, g.hasCharts = true, g.hasCharts || len(entries) > 0
	for i, entry := range entries {
		name := fmt.Sprint(gatheredMark, i, ".yaml")
		resolved, err := g.inflation(ctx, entry, dir)
		if g.record(err); err != nil {
			hasAll = false
			continue
		}
		resolved.amended = amendedBy(k)
		g.charts[path.Join(dir, name)], k.Resources = resolved, append(k.Resources, name)
	}
	k.HelmCharts, k.HelmChartInflationGenerator, k.HelmGlobals = nil, nil, nil
	return hasAll
}

func amendedBy(k *types.Kustomization) (objects []string) {
	note := func(kind string, generator types.GeneratorArgs) {
		if generator.Behavior == "merge" || generator.Behavior == "replace" {
			objects = append(objects, kind+"/"+generator.Name)
		}
	}
	for _, generator := range k.ConfigMapGenerator {
		note("ConfigMap", generator.GeneratorArgs)
	}
	for _, generator := range k.SecretGenerator {
		note("Secret", generator.GeneratorArgs)
	}
	return objects
}

func (g *gatherer) inflation(ctx context.Context, entry chartEntry, dir string) (inflation, error) {
	if entry.ReleaseName != "" && entry.NameTemplate != "" {
		return inflation{}, fmt.Errorf("the chart %s has both a releaseName and a nameTemplate, which Helm refuses", entry.Name)
	}
	home := path.Join(dir, cmp.Or(entry.ChartHome, types.HelmDefaultHome))
	if entry.Repo != "" && entry.Version != "" {
		home = path.Join(home, entry.Name+"-"+entry.Version)
	}
	at, err := g.chartOf(ctx, entry, home)
	if err != nil {
		g.vetValueFiles(entry, dir)
		return inflation{}, err
	}
	chart, err := g.lookup.loadChart(ctx, at)
	if err != nil {
		return inflation{}, err
	}
	files := chartValues{lookup: g.lookup, at: g.at, files: g.overlay, dir: dir, defaults: path.Join(home, entry.Name, "values.yaml"), chart: chart}
	values, err := files.merged(ctx, entry.HelmChart)
	for _, name := range files.read {
		g.noteRead(name)
	}
	if err != nil {
		return inflation{}, err
	}
	// Where the entry names no version or APIs, the source's count, and else the cluster's.
	options := cmp.Or(g.source.Kustomize, &declared.Kustomize{})
	if len(entry.ApiVersions) == 0 {
		entry.ApiVersions = options.APIVersions
	}
	input, err := g.lookup.helmInput(ctx, chart, at, values, render.Release{
		Name: cmp.Or(entry.ReleaseName, entry.NameTemplate, "release-name"), Namespace: cmp.Or(entry.Namespace, "default"),
		SkipCRDs: !entry.IncludeCRDs, KubeVersion: cmp.Or(entry.KubeVersion, options.KubeVersion), APIVersions: entry.ApiVersions,
	})
	input.skipTests = entry.SkipTests
	return inflation{chart: input, skipHooks: entry.SkipHooks, outside: files.outside}, err
}

// vetValueFiles checks those of a chart that is not at hand.
func (g *gatherer) vetValueFiles(entry chartEntry, dir string) {
	for _, name := range append(slices.Clone(entry.AdditionalValuesFiles), entry.ValuesFile) {
		if _, isRemote := kustomize.ParseRemote(name); name == "" || isRemote || strings.HasPrefix(name, cmp.Or(entry.ChartHome, types.HelmDefaultHome)+"/") {
			continue
		}
		text, err := g.read(dir, name)
		if errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("%w: the value file %s does not exist", model.ErrBadPath, path.Join(dir, name))
		} else if err == nil && git.Withheld(name, text) == nil {
			_, err = yamldoc.Parse(g.lookup.checkout.Display(path.Join(dir, name)), text, yamldoc.Lenient)
		}
		g.record(err)
	}
}

// chartOf prefers a chart in home to the repository, as Kustomize does.
func (g *gatherer) chartOf(ctx context.Context, entry chartEntry, home string) (checkout.Folder, error) {
	at := checkout.Folder{ID: g.at.ID, FS: g.overlay, Dir: path.Join(home, entry.Name), InCheckout: g.at.InCheckout && !isGathered(home)}
	if entry.Repo != "" && !filetree.Exists(at.FS, at.Dir) {
		return g.lookup.pulled(ctx, fetch.Reference{Source: strings.TrimRight(entry.Repo, "/"), Chart: entry.Name, Version: cmp.Or(entry.Version, "*")})
	}
	files, _ := helmchart.ReadFolder(at.FS, at.Dir) // loading reports what cannot be read
	if missing, _ := helmchart.MissingDependencies(files); len(missing) > 0 {
		return at, problem.Advise(fmt.Errorf("the chart in %s lacks its dependency %s, which Kustomize does not fetch", at.Dir, missing[0].Name),
			"run helm dependency build there, and commit its charts folder")
	}
	return at, nil
}

// inflate marks each object as Kustomize does, which then leaves its namespace alone.
func (i inflation) inflate(rendered Outcome) ([]byte, error) {
	var text []byte
	for _, object := range rendered.Objects {
		if i.skipHooks && apply.IsHelmHook(object.Annotations) {
			continue
		}
		if slices.Contains(i.amended, object.Kind+"/"+object.Name) {
			return nil, problem.Advise(fmt.Errorf("a generator amends the chart's %s %s, but Kustomize runs it before the chart", object.Kind, object.Name),
				"move the chart into a base, or use a patch")
		}
		document, err := object.YAML()
		node, parseErr := kyaml.Parse(string(document))
		if err := cmp.Or(err, parseErr); err != nil {
			return nil, err
		}
		if err := node.PipeE(kyaml.SetAnnotation(konfig.HelmGeneratedAnnotation, "true")); err != nil {
			return nil, err
		}
		marked, err := node.String()
		if err != nil {
			return nil, err
		}
		text = append(text, "---\n"+marked...)
	}
	return text, errors.Join(rendered.Errors...)
}
