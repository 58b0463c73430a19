package walk

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/kustomize"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/worker"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

var errNoRoots = errors.New("there is no root")

// seed is something that may be applied by hand: a file of manifests, a kustomization or a chart.
type seed struct {
	// file is the manifest, the kustomization, or the chart's Chart.yaml.
	file string
	Rendering
}

// definition stands for the seed where an Application's would.
func (s seed) definition() Object {
	return Object{Object: manifest.Object{Name: path.Base(path.Dir(path.Join("root", s.file)))}, File: s.file, InCheckout: true}
}

// needsWalker is true for a root that must be searched or rendered, rather than just read.
func needsWalker(fsys fs.FS, name string) bool {
	info, err := fs.Stat(fsys, name)
	base := path.Base(name)
	return err == nil && (info.IsDir() || kustomize.IsKustomization(base) || base == helmchart.MetadataFile || isValuesOfChart(fsys, name))
}

func isValuesOfChart(fsys fs.FS, name string) bool {
	return strings.HasPrefix(path.Base(name), "values") && has(fsys, path.Join(path.Dir(name), helmchart.MetadataFile))
}

func kustomizationIn(fsys fs.FS, dir string) (string, bool) {
	for _, name := range []string{"kustomization.yaml", "kustomization.yml", "Kustomization"} {
		if has(fsys, path.Join(dir, name)) {
			return path.Join(dir, name), true
		}
	}
	return "", false
}

// findSeeds also settles which repository the checkout is.
func (d *descent) findSeeds(ctx context.Context) ([]seed, error) {
	c := d.checkout
	var seeds []seed
	for _, object := range c.rootObjects {
		if len(seeds) == 0 || (seeds[len(seeds)-1].file != object.File && c.Tool.Name == "") {
			seeds = append(seeds, seed{file: object.File})
		}
		seeds[len(seeds)-1].Objects = append(seeds[len(seeds)-1].Objects, object)
	}
	for _, start := range c.starts {
		found, err := d.seedsAt(ctx, start)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(found, seed.isRoot) && c.clone.base == nil && !c.isSearched {
			return nil, problem.New(problem.Position{File: start}, "gives no Application or ApplicationSet", "check --root")
		}
		seeds = append(seeds, found...)
	}
	if !slices.ContainsFunc(seeds, seed.isRoot) {
		return nil, noRootsError{problem.New(problem.Position{File: c.Dir}, "has no Application or ApplicationSet", "name a bundle, or the top of a repository that Argo CD reads")}
	}
	var sources []Source
	for _, seed := range seeds {
		sources = append(sources, pathSources(seed.Objects)...)
		if c.isSearched {
			c.addBundle(path.Dir(seed.file), false)
		}
	}
	// A root that reads only artifacts may lie in one of them, which no clone does.
	if inGit := slices.DeleteFunc(slices.Clone(sources), func(s Source) bool { return address.IsOCI(s.RepoURL) }); len(inGit) > 0 ||
		c.isSearched || !has(c.FS, application.RootFile) {
		sources = inGit
	}
	return seeds, c.identify(ctx, sources)
}

// noRootsError is bad input, unless it is about an earlier commit.
type noRootsError struct{ error }

func (n noRootsError) Unwrap() []error { return []error{n.error, errNoRoots} }

func (s seed) isRoot() bool {
	return slices.ContainsFunc(s.Objects, isAppOrSet) || len(s.Errors)+len(s.NotChecked) > 0
}

// pathSources returns the sources, other than charts, that Applications and ApplicationSets name.
// A path with a parameter or a glob is cut off before it.
func pathSources(objects []Object) []Source {
	var sources []Source
	for _, object := range objects {
		if !isAppOrSet(object) {
			continue
		}
		yamldoc.Visit(yamldoc.Lookup(object.Whole().Place.Node, "spec"), func(node *yaml.Node) {
			source := Source{RepoURL: yamldoc.Scalar(node, "repoURL"), Path: yamldoc.Scalar(node, "path")}
			source.TargetRevision = yamldoc.Scalar(node, "targetRevision") + yamldoc.Scalar(node, "revision")
			if patterns := slices.Concat(yamldoc.Items(node, "directories"), yamldoc.Items(node, "files")); len(patterns) > 0 {
				source.Path = yamldoc.Scalar(patterns[0], "path")
			}
			if open := strings.IndexAny(source.Path, "{*?["); open >= 0 {
				source.Path = path.Dir(source.Path[:open])
			}
			if source.RepoURL != "" && !strings.Contains(source.RepoURL, "{{") && yamldoc.Scalar(node, "chart") == "" {
				sources = append(sources, source)
			}
		})
	}
	return sources
}

func (d *descent) seedsAt(ctx context.Context, start string) ([]seed, error) {
	fsys := d.checkout.FS
	if file, found := kustomizationIn(fsys, start); found && !d.checkout.isSearched {
		start = file
	} else if file := path.Join(start, helmchart.MetadataFile); has(fsys, file) && !d.checkout.isSearched {
		start = file
	}
	if info, err := fs.Stat(fsys, start); err == nil && !info.IsDir() {
		return []seed{d.grow(ctx, start)}, nil
	}
	return d.search(ctx, start)
}

// grow renders a kustomization, or a chart that is named by its Chart.yaml or by a value file.
func (d *descent) grow(ctx context.Context, file string) seed {
	s := seed{file: file}
	r := resolver{Walker: d.Walker, checkout: d.checkout, app: &App{Name: "root", Namespace: usualNamespace}}
	r.app.Spec.Destination.Namespace = usualNamespace
	at, source := d.checkout.top(), Source{Helm: &helmOptions{}}
	at.dir = path.Dir(file)
	tool := r.helm
	if name := path.Base(file); kustomize.IsKustomization(name) {
		tool = r.kustomize
	} else if name != helmchart.MetadataFile {
		s.file, source.Helm.ValueFiles = path.Join(at.dir, helmchart.MetadataFile), []string{name}
	}
	ctx = worker.For(ctx, file)
	input, err := tool(ctx, source, at)
	r.record(err)
	// Argo CD does not build this one, so its settings forbid nothing.
	s.Rendering = d.render(ctx, []resolved{{input: input, Rendering: r.Rendering}}, facts{settings: settings{buildOptions: unrestricted}})
	return s
}

// roots returns the seeds that nothing else produces. Of seeds that produce each other, the first stays.
func (d *descent) roots(ctx context.Context) []seed {
	if len(d.seeds) == 1 {
		return d.seeds
	}
	reach := make([]map[string]bool, len(d.seeds))
	for i, s := range d.seeds {
		tree := d.pass(ctx, []seed{s}, following())
		reach[i] = map[string]bool{}
		for _, name := range s.Read {
			reach[i][name] = true
		}
		for _, app := range tree.Apps {
			if app.Parent != nil || app.Set != nil {
				reach[i]["\x00"+app.Name] = true
			}
			for _, name := range app.Read {
				reach[i][name] = true
			}
		}
	}
	produces := func(i, j int) bool {
		defined := slices.DeleteFunc(slices.Clone(d.seeds[j].Objects), func(o Object) bool { return !isAppOrSet(o) })
		isMissing := func(o Object) bool { return o.Kind != "Application" || !reach[i]["\x00"+o.Name] }
		return reach[i][d.seeds[j].file] || (d.checkout.isSearched && len(defined) > 0 && !slices.ContainsFunc(defined, isMissing))
	}
	var roots []seed
	for j, s := range d.seeds {
		isProduced := false
		for i := 0; i < len(d.seeds) && !isProduced; i++ {
			// A seed that fails to build leaves the files that it would have read to stand for themselves.
			isProduced = i != j && len(d.seeds[i].Objects) > 0 && produces(i, j) && (i < j || !produces(j, i))
		}
		if !isProduced {
			roots = append(roots, s)
		}
	}
	return roots
}
