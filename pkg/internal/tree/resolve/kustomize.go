package resolve

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/checkout"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/render"
)

// The build options of argocd-cm that count here.
const (
	enableHelm    = "--enable-helm"
	enablePlugins = "--enable-alpha-plugins"
	unrestricted  = "LoadRestrictionsNone"
)

// kustomizeInput is a folder, since only building shows which files a kustomization reads,
// and what Kustomize would fetch or have Helm render.
type kustomizeInput struct {
	resolver *Resolver
	at       checkout.Folder
	overlay  overlay
	// charts are by the file that is to hold their objects.
	charts    map[string]inflation
	hasCharts bool
	gaps      gaps
}

func (l *lookup) kustomize(ctx context.Context, source declared.Source, at checkout.Folder) (toolInput, error) {
	g := gatherer{
		lookup: l, source: source, at: at, overlay: overlay{base: at.FS, files: filetree.Tree{}, mounts: map[string]fs.FS{}},
		charts: map[string]inflation{}, seen: map[[2]string]bool{}, inherited: map[string]string{}, gaps: gaps{around: map[string]types.Kustomization{}},
	}
	if g.gather(ctx, at.Dir, ""); g.isBlocked || len(l.out.Errors) > 0 {
		return nil, nil //nolint:nilnil // the causes are recorded
	}
	return kustomizeInput{resolver: l.resolver, at: at, overlay: g.overlay, charts: g.charts, hasCharts: g.hasCharts, gaps: g.gaps}, nil
}

func (kustomizeInput) isLeaf() bool { return false }

func (k kustomizeInput) build(ctx context.Context, renderer *render.Renderer, known Facts, pick variant) (out Outcome) {
	settings := known.Settings
	out.UsesSettings = k.hasCharts || k.gaps.hasPlugin
	if k.hasCharts && settings.forbids(enableHelm) {
		out.record(needsOption(errors.New("the kustomization has helmCharts, which the tree's argocd-cm does not enable"), enableHelm))
		return out
	} else if k.gaps.hasPlugin && settings.forbids(enablePlugins) {
		out.record(forbiddenPlugin())
		return out
	}
	k.overlay.files = maps.Clone(k.overlay.files)
	for _, name := range slices.Sorted(maps.Keys(k.charts)) {
		if file := k.charts[name].outside; file != "" && !settings.has(unrestricted) {
			out.record(settings.restricted(fmt.Errorf("the value file %s is outside the folder of its kustomization", file)))
			return out
		}
		rendered := k.charts[name].chart.renderAs(ctx, renderer, known, pick)
		out.Helm4 = append(out.Helm4, rendered.Helm4...)
		text, err := k.charts[name].inflate(rendered)
		if out.record(err); err != nil {
			return out
		}
		k.overlay.files.Add(name, text)
	}
	var result render.Result
	isUnrestricted := settings.has(unrestricted)
	buildWith := func(files filetree.Tree) (err error) {
		request := render.Kustomization(k.resolver.repository(k.at, overlay{k.overlay.base, files, k.overlay.mounts}), files, k.at.Dir)
		request.Unrestricted = isUnrestricted
		result, err = renderer.Render(ctx, request)
		return err
	}
	mayChange, err := k.gaps.buildAround(k.overlay.files, buildWith)
	if isRestriction(err) && settings.mayAllowAnything() {
		out.UsesSettings, isUnrestricted = true, true
		out.record(settings.restricted(err))
		mayChange, err = k.gaps.buildAround(k.overlay.files, buildWith)
	}
	if out.Objects = placed(result.Objects, "", k.at.InCheckout); k.at.InCheckout {
		out.Read = slices.DeleteFunc(slices.Clone(result.Read), isGathered)
	}
	for i := range out.Objects {
		out.Objects[i].MayChange = mayChange
	}
	if err != nil && k.gaps.mayExplain(err) {
		out.record(notCheckedError("the rest of the kustomization, which does not build without that part"))
	} else if err != nil {
		out.UsesSettings = true
		out.record(settings.explain(withoutMarks(err)))
	}
	return out
}
