// Package walk finds out what a repository deploys. From the roots it has each unit resolved and rendered, looks
// among the objects for more Applications, and repeats until a pass shows nothing new.
package walk

import (
	"cmp"
	"context"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/cluster"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/snapshot"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/appset"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/checkout"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/render"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/resolve"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/roots"
	"github.com/aicr-bundler/aicr/pkg/internal/worker"
)

// Options stand in for what Argo CD would ask the cluster, and say how much is wanted.
type Options struct {
	// Cluster is what every cluster is known to have.
	Cluster cluster.Cluster
	// Snapshot, if any, is that of the wanted cluster, and lies beneath Cluster. ReadsSnapshots has those read that a site names.
	Snapshot       *snapshot.Snapshot
	ReadsSnapshots bool
	// Clusters are registered with Argo CD, beside those of the tree's own Secrets. Nil means unknown.
	Clusters []appset.Cluster
	Render   render.Options
	// Only, if set, names the units that are wanted. Others are rendered only as far as these depend on them.
	Only []string
	// OnlyCluster, if set, names the one that is wanted: as reports call it, or by its destination.
	OnlyCluster string
	// OverridesSites lets the version of Cluster win over those that a site gives its clusters, and SnapshotOverridesSites the snapshot.
	OverridesSites, SnapshotOverridesSites bool
	// Past, if set, is for an earlier commit.
	Past *Past
	// PlainOnly renders no chart, and nothing from beyond the checkout. The other units are only listed.
	PlainOnly bool
	// WithRest asks for Tree.Rest.
	WithRest bool
	// Progress, if set, is told how many of the units found so far are done.
	// It is called from many goroutines, and with no units once a walk has ended.
	Progress func(done, found int)
}

// Past takes the place of the options of the same names.
type Past struct {
	Version  string
	Helm     helmchart.Helm
	Snapshot *snapshot.Snapshot
	// StatesVersion is false if Version is only borrowed from today.
	StatesVersion bool
}

// Walker walks trees, and does the work they have in common once.
type Walker struct {
	fetcher  *fetch.Client
	options  Options
	sessions parallel.Memo[helmchart.Helm, *resolve.Session]
	// specs are by the digest of their Application.
	specs     parallel.Memo[string, declared.Unit]
	snapshots snapshot.Reader
}

// setting is all that a checkout is read under.
type setting struct {
	options Options
	session *resolve.Session
}

// New returns a walker that gets upstream charts and other repositories from fetcher.
func New(fetcher *fetch.Client, options Options) *Walker {
	return &Walker{fetcher: fetcher, options: options}
}

// settingFor differs between the files of today and those of an earlier commit.
func (w *Walker) settingFor(files *checkout.Checkout) setting {
	options := w.options
	if files.IsPast && options.Past != nil {
		options.Cluster.Version, options.Render.Helm, options.Snapshot = options.Past.Version, options.Past.Helm, cmp.Or(options.Past.Snapshot, options.Snapshot)
	}
	return setting{options, w.sessionFor(options.Render.Helm)}
}

func (w *Walker) sessionFor(helm helmchart.Helm) *resolve.Session {
	options := w.options.Render
	options.Helm = cmp.Or(helm, helmchart.Helm3)
	session, _ := w.sessions.Do(options.Helm, func() (*resolve.Session, error) {
		return resolve.NewSession(w.fetcher, render.New(options), w.options.Cluster.Over(w.options.Snapshot)), nil
	})
	return session
}

// Walk fails only if it finds no root or lacks a wanted cluster, is cancelled, or must stop a render. What goes wrong in
// a unit is recorded there. A tree past the limits is cut down to its roots, which say so.
func (w *Walker) Walk(ctx context.Context, files *checkout.Checkout) (*model.Tree, error) {
	ctx, release := worker.Together(ctx)
	defer release()
	d, err := w.start(ctx, files, focusOn(w.options), nil)
	if err != nil {
		return nil, err
	}
	return d.whole(ctx)
}

// descent is the walk of one checkout. It passes over the tree until a pass shows nothing new, since what
// one unit installs can change what another renders. Each piece of work is done once.
type descent struct {
	setting
	specs         *parallel.Memo[string, declared.Unit]
	checkout      *checkout.Checkout
	resolver      *resolve.Resolver
	seeds         []roots.Seed
	installations *roots.Installations
	focus         focus
	known         *knowledge
	// sides are what is known of the checkouts that are compared, newest first, or else of just this one.
	sides []*knowledge
	// dropsLoose is true if only one of those has loose seeds.
	dropsLoose bool

	snapshots  map[string]*snapshot.Snapshot
	givens     parallel.Memo[prior, given]
	plans      parallel.Memo[planKey, resolve.Plan]
	expansions parallel.Memo[expansionKey, resolve.Expansion]
}

// start takes, for the older of two checkouts, the snapshots of the newer.
func (w *Walker) start(ctx context.Context, files *checkout.Checkout, focus focus, newer map[string]*snapshot.Snapshot) (*descent, error) {
	d := &descent{setting: w.settingFor(files), specs: &w.specs, checkout: files, installations: roots.NewInstallations(), focus: focus, known: newKnowledge(w.options.Clusters)}
	d.sides = []*knowledge{d.known}
	if err := d.findSeeds(ctx); err != nil {
		return d, err
	}
	return d, w.takeInSnapshots(ctx, d, newer)
}

func (d *descent) findSeeds(ctx context.Context) (err error) {
	if d.seeds, d.checkout, err = roots.Find(ctx, d.session, d.checkout, d.installations); ctx.Err() != nil {
		return context.Cause(ctx)
	} else if err != nil {
		return err
	}
	d.resolver = d.session.In(d.checkout)
	d.noteSites()
	return nil
}

// whole returns the tree of a descent that is not compared with another.
func (d *descent) whole(ctx context.Context) (*model.Tree, error) {
	last, err := d.settle(ctx)
	if err != nil {
		return nil, err
	}
	tree := d.tree(last)
	d.doubtUnfilled(last)
	d.doubtLeftovers(last)
	d.doubtFailingRoots(last)
	tree.Rest, err = d.rest(ctx, last, nil)
	return tree, cmp.Or(err, narrow(d.options.OnlyCluster, side{tree, last}), checkOneCluster(tree, d.options.Snapshot))
}

// settle returns the last pass. If that has not settled, it says so.
func (d *descent) settle(ctx context.Context) (survey, error) {
	if d.options.Progress != nil {
		defer d.options.Progress(0, 0)
	}
	for count := 1; ; count++ {
		installations := d.installations.Count()
		chosen, leftOut := roots.Choose(d.seeds, d.checkout.Start.IsSearched, func(s roots.Seed) []*model.Unit {
			return d.pass(ctx, []roots.Seed{s}, following()).units()
		})
		d.known.noteLooseClusters(chosen, d.installations)
		last := d.pass(ctx, chosen, d.focus)
		last.leftOut = leftOut
		if ctx.Err() != nil {
			return survey{}, context.Cause(ctx)
		}
		var stale []*node
		// What the tree installs is not learnt until it is known on whose clusters.
		isSettled := d.installations.Count() == installations
		if !isSettled {
			d.noteSites()
		} else {
			gainsClusters, isWider := d.known.learn(last), d.focus.widen(last.nodes)
			stale = d.known.stale(last.nodes)
			isSettled = !gainsClusters && !isWider && len(stale) == 0 && !d.isMisplaced(last)
		}
		if isSettled {
			return last, nil
		} else if count == maxPasses {
			giveUp(last, stale)
			return last, nil
		}
	}
}

func (d *descent) tree(last survey) *model.Tree {
	particular, missing := map[string]cluster.Cluster{}, map[string]string{}
	for _, n := range last.nodes {
		if particular[n.Cluster] = n.given.Cluster; n.prior.missing != "" {
			missing[n.Cluster] = n.prior.missing
		}
	}
	for _, n := range last.nodes {
		if _, isKnown := particular[n.HomeCluster]; !isKnown && n.Installation == "" {
			particular[n.HomeCluster] = d.given(prior{seen: d.ofHome()}).Cluster
		}
	}
	forgotten := map[string]string{}
	for _, left := range last.leftOut {
		if !left.IsOnPurpose {
			forgotten[left.File] = left.Kustomization
		}
	}
	d.doubtSamples(last)
	d.doubtTemplates(last)
	assumptions := last.assumptions()
	if d.dropsLoose {
		assumptions = append(assumptions, "on one side the Applications are out of sight, so only what the other's deploy is checked and compared")
	}
	return model.Seal(model.Tree{
		LeftOut: forgotten, IdlePaths: last.idlePaths,
		Particular: particular, MissingSnapshots: missing, IsPartial: d.focus.abroad != renderFully,
		Checkout: d.checkout, Units: last.units(), RootObjects: last.rootObjects, RootFiles: last.rootFiles,
		Namesakes: namesakes(last.nodes), Assumptions: assumptions, Given: d.options.Cluster, IsRenderedTwice: d.options.Render.Twice,
	})
}
