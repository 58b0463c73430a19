package oci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/image"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// transfers is how many images, and how many blobs, are under way at once.
const transfers = 8

// Route is an image's source, and its name in the mirror.
type Route struct{ Source, Mirror image.Reference }

// Mirroring copies images, each blob as a stream.
type Mirroring struct {
	Network Network
	// From is a layout that stands in for the sources, and To one that stands in
	// for the mirror. In a layout an image goes by its source's name.
	From, To string
	// Platforms, if any, are what each image must be built for. They narrow each index that no digest pins.
	Platforms []string
	// Force lets a tag move to other bytes, or lose platforms.
	Force bool
	// DryRun only finds out what is missing.
	DryRun bool
	// Done is told of each image as it ends, and Sent of each blob. Both may be called from many goroutines.
	Done func(Outcome)
	Sent func(bytes int64)
}

// Outcome is what became of one image.
type Outcome struct {
	Route
	// Size is that of all its manifests and blobs, and Missing that of those which the destination
	// lacked. Only a dry run measures an image that a registry already has.
	Size, Missing int64
	// WasThere is true if there was nothing to do.
	WasThere bool
	// IsHidden is true if the mirror would not let a dry run look, so that all counts as missing.
	IsHidden bool
	Err      error
}

// run is the state that the images of one Copy share.
type run struct {
	Mirroring
	slots chan struct{}
	// tagClaims counts the routes that lead to each name:tag.
	tagClaims map[string]int
	// holders has, by registry and digest, the first repository that got a blob.
	holders parallel.Memo[[2]string, string]
}

// Check refuses settings that cannot work.
func (m Mirroring) Check() error {
	var problems problem.List
	if m.From != "" && filepath.Clean(m.From) == filepath.Clean(m.To) {
		problems.Add(problem.Flag("to"), "is the layout that --from names", "leave out one of them")
	}
	for _, platform := range m.Platforms {
		if parts := strings.Split(platform, "/"); len(parts) < 2 || len(parts) > 3 || slices.Contains(parts, "") {
			problems.Add(problem.Flag("platform"), fmt.Sprintf("%q is not a platform", platform), "write it like linux/amd64 or linux/arm/v7")
		}
	}
	return problems.Err()
}

// Copy returns an outcome for each route. One that fails stops no other. But all are
// surveyed first, and if any must not be copied, nothing is, and the error lists the problems.
func (m Mirroring) Copy(ctx context.Context, routes []Route) ([]Outcome, error) {
	from, to, err := m.readLayouts()
	if err != nil {
		return nil, err
	}
	r := &run{Mirroring: m, slots: make(chan struct{}, transfers), tagClaims: map[string]int{}}
	all := make([]transfer, len(routes))
	for i, route := range routes {
		r.tagClaims[route.Mirror.Name()+":"+route.Mirror.Tag]++
		all[i] = transfer{run: r, Route: route, what: route.Source.String()}
	}
	errs := parallel.Limited(transfers, len(all), func(i int) error {
		if err := all[i].open(from, to); err != nil {
			return err
		}
		return all[i].survey(ctx)
	})
	if err := cmp.Or(ctx.Err(), problem.Join(slices.DeleteFunc(slices.Clone(errs), func(err error) bool { return !problem.Is(err) })...)); err != nil {
		return nil, err
	}
	if to != nil && !m.DryRun {
		locked, release, err := lockLayout(ctx, m.To)
		if err != nil {
			return nil, err
		}
		defer release()
		for i := range all {
			all[i].to = locked
		}
	}
	outcomes := make([]Outcome, len(all))
	parallel.Limited(transfers, len(all), func(i int) error {
		if outcomes[i] = (Outcome{Route: routes[i], Err: errs[i]}); errs[i] == nil {
			outcomes[i].Err = all[i].writeFailure(all[i].copy(ctx, &outcomes[i]))
		}
		if ctx.Err() == nil {
			m.Done(outcomes[i])
		}
		return nil
	})
	return outcomes, ctx.Err()
}

// readLayouts returns nil for an end that is in registries.
func (m Mirroring) readLayouts() (from, to *layout, err error) {
	if m.From != "" {
		if from, err = readLayout(m.From); errors.Is(err, ErrNotFound) {
			err = problem.New(problem.Position{File: m.From}, "is no OCI layout", "name the folder that aicr mirror --to wrote")
		}
	}
	if m.To != "" && err == nil {
		to, err = readLayout(m.To)
		err = cmp.Or(checkFolder(m.To), unlessNotFound(err))
	}
	return from, to, err
}

// inLayout returns the name by which a layout knows an image.
func inLayout(ref image.Reference) string {
	if ref.Digest != "" {
		return ref.Name() + "@" + ref.Digest
	}
	return ref.Name() + ":" + cmp.Or(ref.Tag, "latest")
}
