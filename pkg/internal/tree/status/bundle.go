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
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// Bundle is what a bundle or a site expects of the cluster.
type Bundle struct {
	dir  string
	apps []*model.Unit
	// clusters has what reports call each destination.
	clusters map[string]string
	// repo and revision are what the root follows.
	repo, revision string
	commit         commit
	healthScript   string
	warnings       []string
}

// CheckFolder refuses a folder that is no bundle or site of Argo CD's.
func CheckFolder(dir string) error {
	if _, err := os.Stat(filepath.Join(dir, application.RootFile)); err != nil {
		return problem.New(problem.Position{File: dir}, "is no folder with an "+application.RootFile, "name a bundle or a site made with --deployer argocd")
	}
	return nil
}

// Expect reads the Applications of a tree, in which no chart need be rendered.
// If that is an artifact's, its digest takes the place of a commit.
func Expect(ctx context.Context, tree *model.Tree, digest string) (_ *Bundle, err error) {
	dir := tree.Checkout.Dir
	b := &Bundle{dir: dir, clusters: map[string]string{}}
	var problems problem.List
	for _, app := range tree.Units {
		if len(app.Errors) > 0 && app.Scope != model.Aside && (app.Parent == nil || path.Base(app.File) == application.RootFile) {
			problems.Collect(problem.Remedied(errors.Join(app.Errors...), "mend it; aicr verify says more"))
		}
		b.add(tree, app)
	}
	var warning string
	if digest != "" {
		b.dir, b.commit = "", commit{id: digest}
	} else if b.commit, warning = commitOf(ctx, dir); warning != "" {
		b.warnings = append(b.warnings, warning)
	}
	b.healthScript, err = readHealthScript(tree)
	problems.Collect(err)
	return b, problems.Err()
}

func (b *Bundle) add(tree *model.Tree, app *model.Unit) {
	for _, source := range app.Spec.Sources {
		if b.repo == "" && tree.Checkout.IsOwn(source.RepoURL) {
			b.repo, b.revision = source.RepoURL, source.TargetRevision
		}
	}
	b.clusters[app.Spec.Destination.Cluster()] = app.Cluster
	for _, what := range app.NotChecked {
		b.warnings = append(b.warnings, "not checked: "+what)
	}
	if app.DuplicateOf == nil {
		b.apps = append(b.apps, app)
	}
}

// readHealthScript returns "" if the file is not there.
func readHealthScript(tree *model.Tree) (string, error) {
	file := filepath.Join(tree.Checkout.Dir, application.HealthPatchFile)
	text, err := fs.ReadFile(tree.Checkout.FS, path.Join(tree.Checkout.Base, application.HealthPatchFile))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	var patch application.Settings
	if err == nil {
		err = yaml.Unmarshal(text, &patch)
	}
	if err != nil {
		return "", problem.New(problem.Position{File: file}, err.Error(), "write the bundle again")
	}
	return patch.OwnHealthCheck(), nil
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
