// Package skew keeps a new bundle from deleting, on its way in, what both it and the live one hold. Without ordered
// upgrades, for one, a live Application reads new values at once, and gets the new chart only when it is itself updated.
package skew

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/build"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/plan"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

// Guard holds new bundles against the live ones: those that are committed in Dir, or else those that lie there.
type Guard struct {
	Dir     string
	Recall  func(bundle fs.FS) deploy.Earlier
	Fetcher *fetch.Client
	// Revision is the one that the new bundle is read from.
	Revision string
	// CanOrder is true if the deployer has ordered upgrades.
	CanOrder bool
	// AllowsSkew and AllowsSplits each turn one refusal off.
	AllowsSkew, AllowsSplits bool
}

// Check refuses each bump in which the old chart, with the new values, would fail or remove what is to stay,
// and manifests that are split otherwise than before.
func (g Guard) Check(ctx context.Context, clusters []build.Cluster) error {
	err := g.checkAgainst(ctx, "HEAD", clusters)
	// A branch that takes in what is deployed has made none of its bumps.
	if problem.Is(err) && git.IsMergingIntoOther(ctx, g.Dir, g.Revision) {
		return g.checkAgainst(ctx, "MERGE_HEAD", clusters)
	}
	return err
}

func (g Guard) checkAgainst(ctx context.Context, commit string, clusters []build.Cluster) error {
	listing, err := git.Committed(ctx, commit, filepath.Join(g.Dir, record.ChecksumsFile))
	isCommitted := err == nil
	if errors.Is(err, fs.ErrNotExist) {
		listing, _ = os.ReadFile(filepath.Join(g.Dir, record.ChecksumsFile)) // a new folder has none
	} else if err != nil {
		return err
	}
	sums, _ := record.ParseChecksums(listing) // the writer reports a damaged one
	var refusals []error
	for i := 0; !g.AllowsSplits && i < len(clusters); i++ {
		refusals = append(refusals, refuseNewSplits(clusters[i], sums))
	}
	clusters = slices.DeleteFunc(slices.Clone(clusters), func(c build.Cluster) bool { return g.AllowsSkew || len(withNewValues(c, sums)) == 0 })
	if len(clusters) == 0 {
		return problem.Join(refusals...)
	}
	live, done, err := g.open(ctx, commit, isCommitted)
	if err != nil {
		return err
	}
	defer done()
	var bumps []bump
	for _, cluster := range clusters {
		bundle, _ := fs.Sub(live, cluster.Plan.Dir) // the path is valid
		earlier, changed := g.Recall(bundle), withNewValues(cluster, sums)
		bumps, refusals = append(bumps, g.bumpsOf(cluster, bundle, earlier, changed)...), append(refusals, refuseEarlyCharts(cluster, earlier, changed, sums))
	}
	judge := &judge{fetcher: g.Fetcher}
	errs := parallel.Limited(parallel.Downloads, len(bumps), func(i int) error { return g.refuse(bumps[i], judge.harmOf(ctx, bumps[i])) })
	return cmp.Or(ctx.Err(), problem.Join(append(refusals, errs...)...))
}

// withNewValues passes over a folder that has another number: its live Application finds no values at all, and so prunes nothing.
func withNewValues(cluster build.Cluster, live record.Checksums) map[string]localformat.Folder {
	changed := map[string]localformat.Folder{}
	for _, folder := range cluster.Folders {
		sums := live[path.Join(cluster.Plan.Dir, folder.Dir, localformat.ValuesFile)]
		if file, hasValues := folder.Files[localformat.ValuesFile]; hasValues && len(sums) > 0 && !slices.Equal(sums, []string{file.Sum}) {
			changed[folder.Dir] = folder
		}
	}
	return changed
}

func (g Guard) open(ctx context.Context, commit string, isCommitted bool) (live fs.FS, done func(), err error) {
	if isCommitted {
		return git.OpenCommitted(ctx, commit, g.Dir)
	}
	root, err := os.OpenRoot(g.Dir)
	if err != nil {
		return nil, nil, err
	}
	return root.FS(), func() { _ = root.Close() }, nil // it only reads
}

// bump is a chart whose version and values both change.
type bump struct {
	cluster   *plan.Cluster
	component *plan.Component
	live      deploy.Application
	oldValues []byte
	folder    localformat.Folder
}

func (g Guard) bumpsOf(cluster build.Cluster, bundle fs.FS, earlier deploy.Earlier, changed map[string]localformat.Folder) (bumps []bump) {
	if earlier.Flags["argocd-ordered-upgrades"] != "" {
		return nil
	}
	for _, app := range earlier.Applications {
		folder, hasNewValues := changed[app.Dir]
		if !hasNewValues || app.Upstream == nil || !app.SyncsByItself || !g.reaches(app) {
			continue
		}
		component, _ := cluster.Plan.Find(folder.Component) // each folder is a component's
		oldValues, err := fs.ReadFile(bundle, path.Join(app.Dir, localformat.ValuesFile))
		if err == nil && !isSameChart(*app.Upstream, component) {
			bumps = append(bumps, bump{cluster: cluster.Plan, component: component, live: app, oldValues: oldValues, folder: folder})
		}
	}
	return bumps
}

// reaches is false if the live Application stays at a commit or a tag other than the new bundle's. Any branch may be the one that gets this commit.
func (g Guard) reaches(app deploy.Application) bool {
	return app.Flags["revision"] == g.Revision || !git.LooksFixed(app.Flags["revision"])
}

// isSameChart does not ask where it comes from, which a mirror or vendoring changes.
func isSameChart(old localformat.Upstream, now *plan.Component) bool {
	if now.Shape() == recipe.GitChart {
		return old.Path == path.Clean(now.Path) && old.Version == now.Tag
	}
	return now.Shape() == recipe.RepositoryChart && old.Chart == now.ChartName() && helmchart.WithoutV(old.Version) == helmchart.WithoutV(now.Version)
}

func (g Guard) refuse(b bump, harm string) error {
	if harm == "" {
		return nil
	}
	ways := []string{"make two commits, and let the first be deployed: the new version with the old values kept beside the new, if its schema allows that, then the new values alone"}
	if g.CanOrder {
		ways = append(ways, "turn on --argocd-ordered-upgrades in an earlier commit")
	}
	subject, at := b.component.Name, b.component.Place.Position()
	if b.cluster.Entry != nil {
		subject += " of the cluster " + b.cluster.Entry.Name
	}
	if pin := b.component.Pin(); pin.Place.Node != nil {
		at = pin.Place.Position()
	}
	return problem.New(at, fmt.Sprintf("%s gets a new chart and new values at once. Argo CD may first render %s with the new values, and %s", subject, b.live.Upstream.Version, harm),
		strings.Join(append(ways, "pass --allow-skew to accept that for this run"), "; or "))
}
