package walk

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/worker"
)

// descent is the walk of one checkout. It passes over the tree until a pass shows nothing new, since what
// one Application installs can change what another renders. Each piece of work is done once.
type descent struct {
	*Walker
	checkout *Checkout
	seeds    []seed
	focus    focus
	known    knowledge
	// sides are the descents that are compared, newest first, or else just this one.
	sides []*descent
	// apart holds the origins of the seeds that have an installation of their own. All sides share it.
	apart map[string]bool
	// renamed has the names that installations have on the newer side.
	renamed map[string]string

	sources    parallel.Memo[[4]string, []resolved]
	expansions parallel.Memo[expansionKey, expansion]
}

// pass is one way down from some seeds.
type pass struct {
	*descent
	roots []seed
	focus focus
	// seen has the Applications by namespace and name, and namesakes the first of each name.
	seen      map[[2]string]*App
	namesakes map[string]*App
	// found counts the Applications among all objects rendered so far.
	found, done       atomic.Int64
	assumesOneCluster atomic.Bool
	// generatorFiles lists what the Git generators of roots read.
	generatorFiles []string
	directories    parallel.Memo[string, directory]
}

func (w *Walker) start(ctx context.Context, checkout *Checkout, focus focus) (*descent, error) {
	d := &descent{Walker: w, checkout: checkout, focus: focus, apart: map[string]bool{}, renamed: map[string]string{}}
	d.sides, d.known.destinations = []*descent{d}, map[string]bool{}
	var err error
	if d.seeds, err = d.findSeeds(ctx); ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return d, err
}

func (d *descent) settle(ctx context.Context) (*Tree, error) {
	const maxPasses = 20
	if d.options.Progress != nil {
		defer d.options.Progress(0, 0)
	}
	for count := 1; ; count++ {
		apart, roots := len(d.apart), d.chooseRoots(ctx)
		d.known.looseClusters = d.looseClusters(roots)
		tree := d.pass(ctx, roots, d.focus)
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		// What the tree installs is not learnt until it is known on whose clusters.
		if len(d.apart) > apart && count < maxPasses {
			continue
		}
		if isStale, isWider := d.known.learn(tree), d.focus.widen(tree); count == maxPasses || (!isStale && !isWider && !d.isMisplaced(tree)) {
			tree.indexCRDs()
			return tree, nil
		}
	}
}

func (d *descent) pass(ctx context.Context, seeds []seed, focus focus) *Tree {
	p, tree := &pass{descent: d, roots: seeds, focus: focus, seen: map[[2]string]*App{}, namesakes: map[string]*App{}}, &Tree{Checkout: d.checkout, RootObjects: map[string][]Object{}}
	var roots []*App
	for i, seed := range seeds {
		installation := d.installationOf(seed)
		tree.RootObjects[installation], tree.seedFiles = append(tree.RootObjects[installation], seed.Objects...), append(tree.seedFiles, seed.Read...)
		roots = append(roots, p.discover(ctx, nil, i, seed.Objects)...)
		if len(seed.Errors)+len(seed.NotChecked) > 0 {
			roots = append(roots, standIn(seed.definition(), seed.Rendering))
			p.install(roots[len(roots)-1], i)
		}
	}
	if i := slices.IndexFunc(seeds, seed.definesApps); len(roots) == 0 && i >= 0 {
		set := seeds[i].Objects[slices.IndexFunc(seeds[i].Objects, isAppOrSet)]
		roots = []*App{standIn(set, Rendering{NotChecked: []string{"no root generates an Application"}})}
		p.install(roots[0], i)
	}
	if err := p.descend(ctx, roots); err != nil {
		for _, root := range roots {
			root.Children, root.Rendering = nil, Rendering{Errors: []error{err}}
		}
	}
	tree.add(roots)
	tree.seedFiles, tree.Assumptions = append(tree.seedFiles, p.generatorFiles...), p.assumptions(tree)
	return tree
}

func (p *pass) assumptions(tree *Tree) []string {
	var all []string
	for _, s := range p.roots {
		if s.assumption != "" && !slices.Contains(all, s.assumption) {
			all = append(all, s.assumption)
		}
	}
	if len(tree.Namesakes()) > 0 {
		all = append(all, "Applications of one name are taken to be for different Argo CDs; if one has them all, name its roots with --root")
	}
	if p.assumesOneCluster.Load() {
		all = append(all, "the tree has no cluster Secret, so its ApplicationSets see only Argo CD's own cluster; name any others with --clusters")
	}
	return all
}

// standIn takes the place of the Applications that a root would give, and says why they are unknown.
func standIn(definition Object, why Rendering) *App {
	why.Objects = nil
	app := &App{Name: definition.Name, Namespace: namespaceOf(nil, definition), Definition: definition, Rendering: why, isStandIn: true}
	app.Spec.Destination.Name = inCluster
	return app
}

// descend renders roots and all that follows from them, breadth first. It
// returns the limit that the tree is past, if any.
func (p *pass) descend(ctx context.Context, roots []*App) error {
	// The limits are looked at after each batch.
	const batchSize = 256
	for queue := slices.Clone(roots); len(queue) > 0 && ctx.Err() == nil; {
		batch := queue[:min(len(queue), batchSize)]
		queue = queue[len(batch):]
		parallel.Limited(parallel.Downloads, len(batch), func(i int) error {
			if ctx.Err() == nil && p.found.Load() <= maxApps {
				p.visit(worker.For(ctx, batch[i].Name), batch[i])
			}
			if p.options.Progress != nil {
				p.options.Progress(int(p.done.Add(1)), len(p.seen))
			}
			return nil
		})
		for _, app := range batch {
			if p.found.Load() > maxApps {
				return tooManyApps()
			}
			app.Children = p.discover(ctx, app, app.seed, app.Objects)
			for _, child := range app.Children {
				if err := checkDescent(child); err != nil {
					return err
				}
			}
			queue = append(queue, app.Children...)
		}
	}
	return nil
}

func (p *pass) visit(ctx context.Context, app *App) {
	effort := p.focus.effortFor(app, p.checkout)
	if app.isListed = effort == list || app.DuplicateOf != nil || app.isStandIn || (p.options.Skip != nil && p.options.Skip(app)); app.isListed {
		return
	}
	if len(app.Sources()) == 0 {
		app.Errors = []error{cmp.Or(errors.Join(app.Errors...), errors.New("it has no source"))}
		return
	}
	key := [4]string{app.OwnName(), app.instanceName(), app.Spec.digest, app.Definition.File}
	sources, _ := p.sources.Do(key, func() ([]resolved, error) { return p.resolve(ctx, p.checkout, app), nil })
	if effort == follow && !slices.ContainsFunc(sources, func(s resolved) bool { return s.input == nil || !s.input.isLeaf() }) {
		for _, source := range sources {
			app.add(source.Rendering, source.index)
		}
		app.isListed, app.Charts = true, nil
		return
	}
	app.facts = p.known.about(app)
	app.Rendering = p.render(ctx, sources, app.facts)
	p.roots[app.seed].excuse(app, sources)
	app.HasGaps = len(app.Errors)+len(app.NotChecked) > 0
	p.found.Add(countApps(app.Objects))
}
