package resolve

import (
	"context"
	"path"

	"github.com/gobwas/glob"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/kustomize"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/render"
)

// ByHand renders what someone may apply by hand, in Argo CD's namespace: a kustomization,
// a Jsonnet file, or a chart that is named by its Chart.yaml or by a value file beside that.
func (r *Resolver) ByHand(ctx context.Context, file string) Outcome {
	l := r.lookup(Unit{Instance: "root", Spec: declared.Unit{Name: "root", Destination: application.Destination{Namespace: application.UsualNamespace}}})
	at := r.checkout.Top()
	at.Dir = path.Dir(file)
	var input toolInput
	var err error
	switch name := path.Base(file); {
	case kustomize.IsKustomization(name):
		input, err = l.kustomize(ctx, declared.Source{}, at)
	case path.Ext(name) == ".jsonnet":
		input = l.directory(declared.Source{Directory: &declared.Directory{Include: glob.QuoteMeta(name)}}, at)
	case name == helmchart.MetadataFile:
		input, err = l.helm(ctx, declared.Source{}, at)
	default:
		input, err = l.helm(ctx, declared.Source{Helm: &declared.Helm{ValueFiles: []string{name}}}, at)
	}
	l.out.record(err)
	// Argo CD does not build this one, so its settings forbid nothing.
	return r.Render(ctx, Plan{sources: []resolved{{input: input, found: l.out}}}, Facts{Settings: Settings{buildOptions: unrestricted}})
}

// Manifests reads a file of the checkout as a directory source would.
func (r *Resolver) Manifests(ctx context.Context, name string, data []byte) ([]model.Object, error) {
	result, err := r.session.renderer.Render(ctx, render.File(name, data, true))
	return placed(result.Objects, name, true), err
}
