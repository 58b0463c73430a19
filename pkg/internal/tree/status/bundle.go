package status

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

// Bundle is what a bundle or a site expects of the cluster.
type Bundle struct {
	dir  string
	apps []*walk.App
	// repo and revision are what the root follows.
	repo, revision string
	commit         commit
	healthScript   string
	warnings       []string
}

// Open reads the Applications in dir. It fetches nothing and renders no chart.
// If dir stands for an artifact, its digest takes the place of a commit.
func Open(ctx context.Context, dir, digest string) (*Bundle, error) {
	if _, err := os.Stat(filepath.Join(dir, application.RootFile)); err != nil {
		return nil, problem.New(problem.Position{File: dir}, "is no folder with an "+application.RootFile, "name a bundle or a site made with --deployer argocd")
	}
	checkout, err := walk.Open(ctx, dir, nil)
	if err != nil {
		return nil, err
	}
	defer checkout.Close()
	fetcher := fetch.New(fetch.Options{Offline: true})
	defer fetcher.Close()
	tree, err := walk.New(fetcher, walk.Options{Outlines: true, Skip: func(app *walk.App) bool { return !isPlain(checkout, app) }}).Walk(ctx, checkout)
	if err != nil {
		return nil, err
	}
	b := &Bundle{dir: dir}
	var problems problem.List
	for _, app := range tree.Apps {
		if len(app.Errors) > 0 && (app.Parent == nil || path.Base(app.Definition.File) == application.RootFile) {
			problems.Collect(problem.Remedied(errors.Join(app.Errors...), "mend it; aicr verify says more"))
		}
		b.add(checkout, app)
	}
	var warning string
	if digest != "" {
		b.dir, b.commit = "", commit{id: digest}
	} else if b.commit, warning = commitOf(ctx, dir); warning != "" {
		b.warnings = append(b.warnings, warning)
	}
	b.healthScript, err = readHealthScript(checkout)
	problems.Collect(err)
	return b, problems.Err()
}

func (b *Bundle) add(checkout *walk.Checkout, app *walk.App) {
	for _, source := range app.Sources() {
		if b.repo == "" && checkout.IsOwn(source.RepoURL) {
			b.repo, b.revision = source.RepoURL, source.TargetRevision
		}
	}
	for _, what := range app.NotChecked {
		b.warnings = append(b.warnings, "not checked: "+what)
	}
	if app.DuplicateOf == nil {
		b.apps = append(b.apps, app)
	}
}

// isPlain reports whether an Application deploys only manifests or kustomizations
// of the checkout, and not of another revision, which may hold other Applications.
func isPlain(checkout *walk.Checkout, app *walk.App) bool {
	return !slices.ContainsFunc(app.Sources(), func(source walk.Source) bool {
		_, noChart := fs.Stat(checkout.FS, path.Join(source.Path, helmchart.MetadataFile))
		isChart := source.Chart != "" || source.Helm != nil || (noChart == nil && source.Directory == nil && source.Kustomize == nil)
		departs := app.Parent != nil && !slices.ContainsFunc(app.Parent.Sources(), func(s walk.Source) bool { return s.TargetRevision == source.TargetRevision })
		return isChart || departs || source.Plugin != nil || !checkout.IsOwn(source.RepoURL)
	})
}

// readHealthScript returns "" if the file is not there.
func readHealthScript(checkout *walk.Checkout) (string, error) {
	file := filepath.Join(checkout.Dir, application.HealthPatchFile)
	text, err := fs.ReadFile(checkout.FS, path.Join(checkout.Base, application.HealthPatchFile))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	var patch configMap
	if err == nil {
		err = yaml.Unmarshal(text, &patch)
	}
	if err != nil {
		return "", problem.New(problem.Position{File: file}, err.Error(), "write the bundle again")
	}
	return patch.healthScript(), nil
}

func (b *Bundle) namespaces() []string {
	var namespaces []string
	for _, app := range b.apps {
		namespaces = append(namespaces, app.Namespace)
	}
	slices.Sort(namespaces)
	return slices.Compact(namespaces)
}

func (b *Bundle) isOwn(s source) bool {
	return s.Chart == "" && address.SameHostAndPath(s.RepoURL, b.repo)
}

// follows reports whether a source moves with the root: on its revision, or on the commit to which it pins the Application.
func (b *Bundle) follows(s source, pin string) bool {
	return b.isOwn(s) && (s.TargetRevision == b.revision || (pin != "" && s.TargetRevision == pin))
}

func (b *Bundle) file(name string) string { return filepath.Join(b.dir, name) }
