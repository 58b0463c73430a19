package walk

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gobwas/glob"
	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/kustomize"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/worker"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

var errNoRoots = errors.New("there is no root")

// seed is something that may be applied by hand: a file of manifests or of Jsonnet, a kustomization or a chart.
type seed struct {
	// file is the manifest, the kustomization, or the chart's Chart.yaml.
	file string
	// values is the value file with which the chart is rendered, if any.
	values string
	// unset words a value that a guessed chart prints but is not given, as when Terraform or a script installs it.
	unset string
	// assumption says which other values of a guessed chart were passed over.
	assumption string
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
	return err == nil && (info.IsDir() || kustomize.IsKustomization(base) || base == helmchart.MetadataFile || path.Ext(base) == ".jsonnet" || isValuesOfChart(fsys, name))
}

func isValuesOfChart(fsys fs.FS, name string) bool {
	return strings.HasPrefix(path.Base(name), "values") && filetree.Exists(fsys, path.Join(path.Dir(name), helmchart.MetadataFile))
}

func kustomizationIn(fsys fs.FS, dir string) (string, bool) {
	for _, name := range []string{"kustomization.yaml", "kustomization.yml", "Kustomization"} {
		if filetree.Exists(fsys, path.Join(dir, name)) {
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
		c.isSearched || !filetree.Exists(c.FS, application.RootFile) {
		sources = inGit
	}
	return seeds, c.identify(ctx, sources)
}

// noRootsError is bad input, unless it is about an earlier commit.
type noRootsError struct{ error }

func (n noRootsError) Unwrap() []error { return []error{n.error, errNoRoots} }

func (s seed) isRoot() bool {
	return s.definesApps() || len(s.Errors)+len(s.NotChecked) > 0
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
	} else if file := path.Join(start, helmchart.MetadataFile); filetree.Exists(fsys, file) && !d.checkout.isSearched {
		start = file
	}
	if info, err := fs.Stat(fsys, start); err == nil && !info.IsDir() {
		return []seed{d.grow(ctx, start)}, nil
	}
	return d.search(ctx, start)
}

// grow renders a kustomization, a Jsonnet file, or a chart that is named by its Chart.yaml or by a value file.
func (d *descent) grow(ctx context.Context, file string) seed {
	s := seed{file: file}
	r := resolver{Walker: d.Walker, checkout: d.checkout, app: &App{Namespace: usualNamespace}}
	r.app.Definition.Name, r.app.Spec.Destination.Namespace = "root", usualNamespace
	at, source := d.checkout.top(), Source{Helm: &helmOptions{}}
	at.dir = path.Dir(file)
	tool := r.helm
	if name := path.Base(file); kustomize.IsKustomization(name) {
		tool = r.kustomize
	} else if path.Ext(name) == ".jsonnet" {
		source = Source{Directory: &directoryOptions{Include: glob.QuoteMeta(name)}}
		tool = func(_ context.Context, source Source, at folder) (toolInput, error) {
			return r.directory(source, at), nil
		}
	} else if name != helmchart.MetadataFile {
		s.file, s.values, source.Helm.ValueFiles = path.Join(at.dir, helmchart.MetadataFile), file, []string{name}
	}
	ctx = worker.For(ctx, file)
	input, err := tool(ctx, source, at)
	r.record(err)
	// Argo CD does not build this one, so its settings forbid nothing.
	s.Rendering = d.render(ctx, []resolved{{input: input, Rendering: r.Rendering}}, facts{settings: settings{buildOptions: unrestricted}})
	return s
}
