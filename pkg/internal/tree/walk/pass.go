package walk

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"sync/atomic"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/resolve"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/roots"
	"github.com/aicr-bundler/aicr/pkg/internal/worker"
)

// pass is one way down from some seeds.
type pass struct {
	descent *descent
	focus   focus
	found   survey
	// seen has the units by namespace and name, and namesakes the first of each name.
	seen        map[[2]string]*node
	namesakes   map[string]*node
	directories map[string]directory
	// sets has the first ApplicationSet of each installation, namespace and name.
	sets map[[3]string]seededSet
	// applications counts those among all objects rendered so far.
	applications, done atomic.Int64
}

func (d *descent) pass(ctx context.Context, seeds []roots.Seed, focus focus) survey {
	p := &pass{
		descent: d, focus: focus, found: survey{seeds: seeds, helm: d.options.Render.Helm, rootObjects: map[string][]model.Object{}},
		seen: map[[2]string]*node{}, namesakes: map[string]*node{}, directories: map[string]directory{}, sets: map[[3]string]seededSet{},
	}
	var tops []*node
	for i, seed := range seeds {
		if seed.IsLoose() {
			tops = append(tops, p.admitted(i, []*node{looseNode(seed)})...)
			continue
		}
		installation := d.installations.Of(seed)
		p.found.rootObjects[installation], p.found.rootFiles = append(p.found.rootObjects[installation], seed.Objects...), append(p.found.rootFiles, seed.Read...)
		tops = append(tops, p.admitted(i, append(p.ofReleases(seed.Releases), p.ofObjects(ctx, nil, i, seed.Objects)...))...)
		if !seed.IsWhole() {
			tops = append(tops, p.admitted(i, []*node{standIn(path.Base(path.Dir(path.Join("root", seed.File))), "", seed.File, seed.Rendering)})...)
		}
	}
	if i := slices.IndexFunc(seeds, roots.Seed.DefinesUnits); len(tops) == 0 && i >= 0 {
		set := seeds[i].Objects[slices.IndexFunc(seeds[i].Objects, func(o model.Object) bool { return declared.DefinesUnits(o.Outline) })]
		tops = p.admitted(i, []*node{standIn(set.Name, set.Namespace, set.File, model.Rendering{NotChecked: []string{"no root generates an Application"}})})
	}
	if err := p.descend(ctx, tops); err != nil {
		for _, top := range tops {
			top.children, top.Rendering = nil, model.Rendering{Errors: []error{err}}
		}
	}
	p.found.add(tops)
	return p.found
}

// descend renders tops and all that follows from them, breadth first. It returns the limit that the tree is past, if any.
func (p *pass) descend(ctx context.Context, tops []*node) error {
	// The limits are looked at after each batch.
	const batchSize = 256
	for queue := slices.Clone(tops); len(queue) > 0 && ctx.Err() == nil; {
		batch := queue[:min(len(queue), batchSize)]
		queue = queue[len(batch):]
		parallel.Limited(parallel.Downloads, len(batch), func(i int) error {
			if ctx.Err() == nil && p.applications.Load() <= maxApps {
				p.visit(worker.For(ctx, batch[i].Name), batch[i])
			}
			if progress := p.descent.options.Progress; progress != nil {
				progress(int(p.done.Add(1)), len(p.seen))
			}
			return nil
		})
		for _, n := range batch {
			if p.applications.Load() > maxApps {
				return tooManyApps()
			}
			n.children = p.admitted(n.seed, p.ofObjects(ctx, n, n.seed, n.Objects))
			for _, child := range n.children {
				if err := checkDescent(child.Unit); err != nil {
					return err
				}
			}
			queue = append(queue, n.children...)
		}
	}
	return nil
}

type planKey struct {
	name, instance, spec, file string
	prior                      prior
}

func (p *pass) visit(ctx context.Context, n *node) {
	d := p.descent
	if n.IsLoose {
		return // its seed has been rendered
	}
	effort := p.focus.effortFor(n, d.checkout)
	if n.IsListed = effort == list || n.DuplicateOf != nil || n.isStandIn || (d.options.PlainOnly && !isPlain(n.Unit, d.checkout)); n.IsListed {
		return
	}
	if len(n.Spec.Sources) == 0 {
		n.Errors = []error{cmp.Or(errors.Join(n.Errors...), errors.New("it has no source"))}
		return
	}
	subject := n.subject()
	plan, _ := d.plans.Do(planKey{n.Spec.Name, subject.Instance, n.Spec.Digest, n.File, n.prior}, func() (resolve.Plan, error) { return d.resolver.Resolve(ctx, subject), nil })
	var outcome resolve.Outcome
	if n.IsListed = effort == follow && plan.IsLeaf(); n.IsListed {
		outcome = plan.Unrendered()
	} else {
		n.facts = d.known.about(n.Cluster)
		if outcome = d.resolver.Render(ctx, plan, n.facts); plan.TakesValues {
			outcome.Rendering, n.Doubt = p.found.seeds[n.seed].Excuse(outcome.Rendering), cmp.Or(n.Doubt, p.found.seeds[n.seed].Doubt())
		}
		n.HasGaps, n.Asks, n.RenderWithout = !outcome.IsWhole(), n.facts.Served(outcome.Asks), renderWithout(d.resolver, plan, n.facts)
	}
	n.Rendering, n.asks, n.chartKeys, n.usesSettings = outcome.Rendering, outcome.Asks, outcome.ChartKeys, outcome.UsesSettings
	p.applications.Add(countApps(n.Objects))
}

func renderWithout(resolver *resolve.Resolver, plan resolve.Plan, facts resolve.Facts) func(context.Context, []string) model.Rendering {
	return func(ctx context.Context, apis []string) model.Rendering {
		fewer := resolve.Facts{APIs: maps.Clone(facts.APIs), Settings: facts.Settings}
		for _, api := range apis {
			delete(fewer.APIs, api)
		}
		return resolver.Render(ctx, plan, fewer).Rendering
	}
}
