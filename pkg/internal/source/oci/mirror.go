package oci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content/memory"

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
	// Platforms, if any, narrow each index that no digest pins.
	Platforms []string
	// DryRun only finds out what is missing.
	DryRun bool
	// Done is told of each image as it ends, and Sent of each blob. Both may be called from many goroutines.
	Done func(Outcome)
	Sent func(bytes int64)
}

// Outcome is what became of one image.
type Outcome struct {
	Route
	// Size is that of all its manifests and blobs, and Missing that of those which the destination lacked.
	Size, Missing int64
	// WasThere is true if there was nothing to do.
	WasThere bool
	Err      error
}

// ends are where an image is read and written.
type ends struct {
	from, to oras.ReadOnlyTarget
	// writable is to, and is not used in a dry run.
	writable oras.Target
}

// run is the state that the images of one Copy share.
type run struct {
	Mirroring
	// layouts has the ends that are on a disk.
	layouts ends
	slots   chan struct{}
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

// Copy returns an outcome for each route. One that fails stops no other.
func (m Mirroring) Copy(ctx context.Context, routes []Route) ([]Outcome, error) {
	r := &run{Mirroring: m, slots: make(chan struct{}, transfers), tagClaims: map[string]int{}}
	if err := r.openLayouts(ctx); err != nil {
		return nil, err
	}
	for _, route := range routes {
		r.tagClaims[route.Mirror.Name()+":"+route.Mirror.Tag]++
	}
	outcomes := make([]Outcome, len(routes))
	parallel.Limited(transfers, len(routes), func(i int) error {
		outcomes[i].Route = routes[i]
		if outcomes[i].Err = r.image(ctx, &outcomes[i]); ctx.Err() == nil {
			m.Done(outcomes[i])
		}
		return nil
	})
	if !m.DryRun {
		Location{Layout: m.To}.tidy()
	}
	return outcomes, ctx.Err()
}

func (r *run) openLayouts(ctx context.Context) (err error) {
	if r.From != "" {
		if r.layouts.from, err = (Location{Layout: r.From}).openToRead(ctx, r.Network); errors.Is(err, ErrNotFound) {
			return problem.New(problem.Position{File: r.From}, "is no OCI layout", "name the folder that aicr mirror --to wrote")
		}
	}
	if r.To == "" || err != nil {
		return err
	}
	if !r.DryRun {
		r.layouts.writable, err = Location{Layout: r.To}.openToWrite(ctx, r.Network)
		r.layouts.to = r.layouts.writable
		return err
	}
	if r.layouts.to, err = (Location{Layout: r.To}).openToRead(ctx, r.Network); err != nil {
		r.layouts.to = memory.New()
	}
	return unlessNotFound(err)
}

// inLayout returns the name by which a layout knows an image.
func inLayout(ref image.Reference) string {
	if ref.Digest != "" {
		return ref.Name() + "@" + ref.Digest
	}
	return ref.Name() + ":" + cmp.Or(ref.Tag, "latest")
}

func (r *run) image(ctx context.Context, outcome *Outcome) (err error) {
	source, mirror := outcome.Source, outcome.Mirror
	t := transfer{run: r, what: source.String(), ends: r.layouts}
	reference, name := inLayout(source), inLayout(source)
	if t.from == nil {
		reference = cmp.Or(source.Digest, source.Tag, "latest")
		if t.from, err = r.Network.Repository(source.Name()); err != nil {
			return err
		}
	}
	if t.to == nil {
		name, t.registry, t.repository = cmp.Or(mirror.Digest, mirror.Tag, "latest"), mirror.Registry, mirror.Repository
		if t.writable, err = r.Network.Repository(mirror.Name()); err != nil {
			return err
		}
		t.to = t.writable
	}
	root, err := t.read(ctx, reference, source.Digest)
	if err != nil {
		return fmt.Errorf("reading it from %s: %w", cmp.Or(r.From, source.Registry), err)
	}
	err = t.write(ctx, root, name, outcome)
	// Registries clean away what has no tag. But a pinned image never takes its tag from another.
	if err == nil && r.To == "" && !r.DryRun && mirror.Digest != "" && mirror.Tag != "" && r.tagClaims[mirror.Name()+":"+mirror.Tag] == 1 {
		var held string
		if held, err = t.held(ctx, mirror.Tag); err == nil && held == "" {
			err = t.putManifest(ctx, root, mirror.Tag)
		}
	}
	if err != nil {
		return fmt.Errorf("copying it to %s: %w", cmp.Or(r.To, mirror.Name()), err)
	}
	return nil
}
