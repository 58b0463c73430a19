package resolve

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/render"
)

// Plan is a unit's sources, resolved. It can be rendered any number of times, as more becomes known of the cluster.
type Plan struct {
	// TakesValues is false if every source was found and has no parameter, so that no value from above can make it fail.
	TakesValues bool

	sources []resolved
}

// resolved is one source.
type resolved struct {
	// index is the source's place among the unit's.
	index int
	// input is nil if the source cannot be rendered.
	input toolInput
	found Outcome
}

// toolInput is all that Helm, Kustomize or a directory source works on.
type toolInput interface {
	// render completes its requests with what is known, and has them rendered. It fetches nothing.
	render(ctx context.Context, renderer *render.Renderer, known Facts) Outcome
	// isLeaf is true if it is known beforehand that nothing of Argo CD's own comes of it.
	isLeaf() bool
}

func (p *Plan) fail(err error) {
	var found Outcome
	found.record(err)
	p.sources, p.TakesValues = []resolved{{found: found}}, true
}

// IsLeaf is true if it is known, without rendering, that no Application, cluster or setting of Argo CD comes of the plan.
func (p Plan) IsLeaf() bool {
	return !slices.ContainsFunc(p.sources, func(s resolved) bool { return s.input == nil || !s.input.isLeaf() })
}

// Unrendered returns what showed while the sources were resolved.
func (p Plan) Unrendered() (whole Outcome) {
	for _, source := range p.sources {
		whole.Include(source.found, source.index)
	}
	whole.Charts = nil
	return whole
}

// Render returns what the unit deploys.
func (r *Resolver) Render(ctx context.Context, plan Plan, known Facts) (whole Outcome) {
	for _, source := range plan.sources {
		whole.Include(source.found, source.index)
		if source.input != nil {
			whole.Include(source.input.render(ctx, r.session.renderer, known), source.index)
		}
	}
	return whole
}

// Outcome is a rendering, and what it depends on.
type Outcome struct {
	model.Rendering
	// Asks lists the APIs beyond Kubernetes' own that the charts ask the cluster about.
	Asks []string
	// UsesSettings is true if the result depends on argocd-cm.
	UsesSettings bool
	// ChartKeys identify what the charts are rendered from, but for the APIs that the tree adds.
	ChartKeys []string
}

// Include takes in a part, whose objects come from the source of the given index.
func (o *Outcome) Include(part Outcome, source int) {
	o.Add(part.Rendering, source)
	o.Asks, o.UsesSettings, o.ChartKeys = append(o.Asks, part.Asks...), o.UsesSettings || part.UsesSettings, append(o.ChartKeys, part.ChartKeys...)
}

// record files an error, which may be nil, under what failed or what was not checked.
func (o *Outcome) record(err error) {
	if reason, ok := whyNotChecked(err); ok {
		o.leaveOut(reason, fetch.IsOutOfReach(err))
	} else if err != nil {
		o.Errors = append(o.Errors, err)
	}
}

func (o *Outcome) leaveOut(what string, isUnfetched bool) {
	if slices.Contains(o.NotChecked, what) {
		return
	}
	o.NotChecked = append(o.NotChecked, what)
	if isUnfetched {
		o.Unfetched = append(o.Unfetched, what)
	}
}

// notCheckedError is the error for something that is out of reach, rather than wrong.
type notCheckedError string

func (n notCheckedError) Error() string { return string(n) }

// whyNotChecked returns the reason, if err is about something out of reach.
func whyNotChecked(err error) (string, bool) {
	if reason, ok := errors.AsType[notCheckedError](err); ok {
		return string(reason), true
	}
	if withheld, ok := errors.AsType[git.WithheldError](err); ok {
		return withheld.Error(), true
	}
	if absent := git.AbsentSubmodule(err); absent != nil {
		return absent.Error(), true
	}
	if plugin, ok := errors.AsType[fetch.PluginError](err); ok {
		return plugin.Error(), true
	}
	failure, isFetch := errors.AsType[*fetch.Error](err)
	if !isFetch || !fetch.IsOutOfReach(err) {
		return "", false
	} else if !errors.Is(err, fetch.ErrOffline) {
		return "cannot fetch " + failure.Error(), true
	}
	what := failure.What
	if strings.HasPrefix(what, "the ") {
		what += " of " + address.Redact(failure.URL)
	}
	return what + " is not in the cache (--offline)", true
}

// placed gives rendered objects their place among the files. One that names no file of its own comes from file.
func placed(rendered []render.Object, file string, inCheckout bool) []model.Object {
	objects := make([]model.Object, len(rendered))
	for i, object := range rendered {
		objects[i] = model.Object{Outline: object.Outline, Again: object.Again, File: cmp.Or(object.File, file), InCheckout: inCheckout}
	}
	return objects
}
