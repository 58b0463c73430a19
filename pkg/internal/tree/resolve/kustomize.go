package resolve

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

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
	charts map[string]inflation
}

func (l *lookup) kustomize(ctx context.Context, source declared.Source, at checkout.Folder) (toolInput, error) {
	g := gatherer{
		lookup: l, source: source, at: at, overlay: overlay{base: at.FS, files: filetree.Tree{}, mounts: map[string]fs.FS{}},
		charts: map[string]inflation{}, seen: map[[2]string]bool{}, inherited: map[string]string{},
	}
	if g.gather(ctx, at.Dir, ""); !l.out.IsWhole() {
		return nil, nil //nolint:nilnil // the causes are recorded
	}
	return kustomizeInput{resolver: l.resolver, at: at, overlay: g.overlay, charts: g.charts}, nil
}

func (kustomizeInput) isLeaf() bool { return false }

func (k kustomizeInput) build(ctx context.Context, renderer *render.Renderer, known Facts, pick variant) (out Outcome) {
	settings := known.Settings
	if out.UsesSettings = len(k.charts) > 0; out.UsesSettings && settings.isKnown && !settings.has(enableHelm) {
		out.record(needsOption(errors.New("the kustomization has helmCharts, which the tree's argocd-cm does not enable"), enableHelm))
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
	request := render.Kustomization(k.resolver.repository(k.at, k.overlay), k.overlay.files, k.at.Dir)
	request.Unrestricted = settings.has(unrestricted)
	result, err := renderer.Render(ctx, request)
	if out.Objects = placed(result.Objects, "", k.at.InCheckout); k.at.InCheckout {
		out.Read = slices.DeleteFunc(slices.Clone(result.Read), isGathered)
	}
	if err != nil {
		out.UsesSettings = true
		out.record(settings.explain(err))
	}
	return out
}
