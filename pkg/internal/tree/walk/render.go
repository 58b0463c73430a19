package walk

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"

	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
)

// Rendering is what comes of an Application's sources.
type Rendering struct {
	Objects []Object
	Charts  []Chart
	Errors  []error
	// NotChecked says what could not be looked into, such as a chart when offline.
	NotChecked []string
	// Read lists the files of the checkout that the sources use.
	Read []string
	// Taken lists the files that directory sources select.
	Taken []TakenFile
	// Skipped lists those that look like manifests, but that Argo CD passes over.
	Skipped []string

	// claimed lists folders of which a source that is not checked may use anything.
	claimed []string
	// asks lists the APIs beyond Kubernetes' own that the charts ask the cluster about.
	asks []string
	// usesSettings is true if the result depends on argocd-cm.
	usesSettings bool
	// inputs identifies what the charts are rendered from.
	inputs []string
}

// Chart is a chart that an Application renders.
type Chart struct {
	Files filetree.Tree
	// Values are the user's, merged.
	Values map[string]any
	// Dir is the chart's folder, if it is in the checkout.
	Dir string
}

// TakenFile is a file that a directory source selects.
type TakenFile struct {
	// Path is from the top of the repository, and Relative from the source's folder.
	Path, Relative string
	Source         Source
	// Objects is empty for a file that Argo CD skips in silence.
	Objects []Object
}

// toolInput is all that Helm, Kustomize or a directory source works on.
// Rendering it decides nothing, and fetches nothing.
type toolInput interface {
	render(ctx context.Context, w *Walker, known facts) Rendering
	// isLeaf is true if it is known beforehand that nothing of Argo CD's own comes of it.
	isLeaf() bool
}

func (w *Walker) render(ctx context.Context, sources []resolved, known facts) Rendering {
	var whole Rendering
	for _, source := range sources {
		whole.add(source.Rendering, source.index)
		if source.input != nil {
			whole.add(source.input.render(ctx, w, known), source.index)
		}
	}
	return whole
}

func (r *Rendering) add(part Rendering, source int) {
	r.Objects = slices.Grow(r.Objects, len(part.Objects))
	for _, object := range part.Objects {
		object.Source = source
		r.Objects = append(r.Objects, object)
	}
	r.Charts, r.Errors, r.NotChecked = append(r.Charts, part.Charts...), append(r.Errors, part.Errors...), append(r.NotChecked, part.NotChecked...)
	r.Read, r.Taken, r.Skipped = append(r.Read, part.Read...), append(r.Taken, part.Taken...), append(r.Skipped, part.Skipped...)
	r.claimed, r.asks, r.inputs = append(r.claimed, part.claimed...), append(r.asks, part.asks...), append(r.inputs, part.inputs...)
	r.usesSettings = r.usesSettings || part.usesSettings
}

// notCheckedError is the error for something that is out of reach, rather than wrong.
type notCheckedError string

func (n notCheckedError) Error() string { return string(n) }

// whyNotChecked returns the reason, if err is about something out of reach.
func whyNotChecked(err error) (string, bool) {
	if reason, ok := errors.AsType[notCheckedError](err); ok {
		return string(reason), true
	}
	if plugin, ok := errors.AsType[fetch.PluginError](err); ok {
		return plugin.Error(), true
	}
	failure, isFetch := errors.AsType[*fetch.Error](err)
	if !isFetch || !errors.Is(err, fetch.ErrOffline) {
		return "", false
	}
	what := failure.What
	if strings.HasPrefix(what, "the ") {
		what += " of " + address.Redact(failure.URL)
	}
	return what + " is not in the cache (--offline)", true
}

// record files an error, which may be nil, under what failed or what was not checked.
func (r *Rendering) record(err error) {
	if reason, ok := whyNotChecked(err); ok {
		r.NotChecked = append(r.NotChecked, reason)
	} else if err != nil {
		r.Errors = append(r.Errors, err)
	}
}
