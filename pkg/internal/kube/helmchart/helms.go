package helmchart

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/worker"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Helm is one of the two built-in Helms. The zero value stands for Helm3.
type Helm string

// The built-in Helms, and the releases that they are.
const (
	// Helm3 is that of Argo CD 3.3 and 3.4.
	Helm3 Helm = "3"
	// Helm4 is that of Argo CD 3.5.
	Helm4 Helm = "4"

	Helm3Release = "3.19.4"
	Helm4Release = "4.2.1"
)

// library is all that differs between the Helms.
type library interface {
	readValues(text []byte) (map[string]any, error)
	// prepare loads a chart, drops its disabled dependencies and merges the values in. It applies no schema.
	prepare(files filetree.Tree, release Release) (*prepared, error)
	installOrder() []string
}

func (h Helm) library() library {
	if h == Helm4 {
		return helm4{}
	}
	return helm3{}
}

// ReadValues reads a values file: Helm 3 its first document, and Helm 4 all of them.
func (h Helm) ReadValues(text []byte) (map[string]any, error) { return h.library().readValues(text) }

// Rank is a kind's place in the order in which this Helm prints a chart's objects.
func (h Helm) Rank(kind string) int {
	order := h.library().installOrder()
	if rank := slices.Index(order, kind); rank >= 0 {
		return rank
	}
	return len(order)
}

// HelmOf returns the built-in Helm that has the major version of a Helm program.
func HelmOf(ctx context.Context, program string) Helm {
	version, _ := worker.Output(ctx, yamldoc.MaxRendered, program, "version", "--template={{.Version}}") // a broken program fails the render
	if strings.HasPrefix(strings.TrimPrefix(version, "v"), "4.") {
		return Helm4
	}
	return Helm3
}

type helmKey struct{}

// WithHelm chooses the Helm for each release under ctx that names none.
func WithHelm(ctx context.Context, helm Helm) context.Context {
	return context.WithValue(ctx, helmKey{}, helm)
}

// completed returns the release with the defaults filled in.
func (r Release) completed(ctx context.Context) Release {
	chosen, _ := ctx.Value(helmKey{}).(Helm)
	r.Helm, r.Namespace, r.KubeVersion = cmp.Or(r.Helm, chosen), cmp.Or(r.Namespace, "default"), cmp.Or(r.KubeVersion, DefaultKubeVersion)
	return r
}
