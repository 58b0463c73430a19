package oci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/registry"

	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
)

// transfer is the copying of one image. Each request is retried by itself, so a busy registry costs no finished work.
type transfer struct {
	*run
	Route
	what string

	from oras.ReadOnlyTarget
	to   oras.Target
	// reference is what the image goes by in from, and name in to.
	reference, name string
	// registry and repository are the destination's, and empty for a layout.
	registry, repository string

	// isHidden is set if the destination would not let a dry run look.
	isHidden atomic.Bool

	// root is what the survey chose to copy, or nil if there is nothing to copy or to measure.
	// before is the digest that name then held, if any.
	root   *manifest
	before string
	// keepsName is set if before is another manifest than root, which has all of root's images.
	keepsName bool
}

// open finds the image's ends: in the layouts, where there are some.
func (t *transfer) open(from, to *layout) (err error) {
	t.from, t.reference, t.to, t.name = from, inLayout(t.Source), to, inLayout(t.Source)
	if from == nil {
		t.reference = cmp.Or(t.Source.Digest, t.Source.Tag, "latest")
		t.from, err = t.Network.Repository(t.Source.Name())
	}
	if to == nil && err == nil {
		t.name, t.registry, t.repository = cmp.Or(t.Mirror.Digest, t.Mirror.Tag, "latest"), t.Mirror.Registry, t.Mirror.Repository
		t.to, err = t.openMirror()
	}
	return err
}

func (t *transfer) openMirror() (oras.Target, error) {
	if !t.DryRun {
		return ForPush(t.Network).Repository(t.Mirror.Name())
	}
	repository, err := t.Network.Repository(t.Mirror.Name())
	if err == nil {
		repository.Client = dryClient{repository.Client, &t.isHidden}
	}
	return repository, err
}

func (t *transfer) copy(ctx context.Context, outcome *Outcome) error {
	err := t.write(ctx, outcome)
	outcome.IsHidden = t.isHidden.Load()
	// Registries clean away what has no tag. But a pinned image never takes its tag from another.
	if mirror := t.Mirror; err == nil && t.To == "" && !t.DryRun && mirror.Digest != "" && mirror.Tag != "" && t.tagClaims[mirror.Name()+":"+mirror.Tag] == 1 {
		var digest string
		if digest, err = held(ctx, t.Network, t.to, mirror.Tag, t.what); err == nil && digest == "" {
			err = t.Network.Retry(ctx, t.what, func() error {
				_, err := oras.Tag(ctx, t.to, mirror.Digest, mirror.Tag)
				return err
			})
		}
	}
	return err
}

// write sends each blob before its manifest, and the name last. So an image that has its name is whole.
func (t *transfer) write(ctx context.Context, outcome *Outcome) error {
	if outcome.WasThere = t.root == nil; outcome.WasThere {
		return nil
	}
	manifests := t.root.all()
	var blobs []ocispec.Descriptor
	for _, m := range manifests {
		blobs = append(blobs, m.blobs()...)
		outcome.Size += m.self.Size
	}
	slices.SortFunc(blobs, func(a, b ocispec.Descriptor) int {
		return cmp.Or(cmp.Compare(b.Size, a.Size), cmp.Compare(a.Digest, b.Digest))
	})
	blobs = slices.CompactFunc(blobs, func(a, b ocispec.Descriptor) bool { return a.Digest == b.Digest })
	for _, blob := range blobs {
		outcome.Size += blob.Size
	}
	isNamed := t.isNamed()
	// A registry sees to it that a manifest's blobs stay, and a disk does not.
	if outcome.WasThere = isNamed && t.registry != ""; outcome.WasThere {
		return nil
	}
	if t.keepsName && t.root.Manifests != nil {
		manifests = manifests[:len(manifests)-1]
	}
	var missing atomic.Int64
	for _, m := range manifests {
		if !isNamed || !t.has(ctx, m) {
			missing.Add(m.self.Size)
		}
	}
	errs := parallel.Limited(transfers, len(blobs), func(i int) error {
		wasThere, err := t.blob(ctx, blobs[i])
		if !wasThere {
			missing.Add(blobs[i].Size)
		}
		return err
	})
	outcome.Missing = missing.Load()
	outcome.WasThere = outcome.Missing == 0
	if err := cmp.Or(errs...); err != nil || t.DryRun || outcome.WasThere {
		return err
	}
	return t.putManifests(ctx, manifests)
}

// isNamed reports whether the image's name needs no change.
func (t *transfer) isNamed() bool { return t.keepsName || t.before == t.root.self.Digest.String() }

func (t *transfer) has(ctx context.Context, m *manifest) bool {
	isThere, _ := t.to.Exists(ctx, m.self) // a fault shows again when it is written
	return isThere
}

func (t *transfer) putManifests(ctx context.Context, manifests []*manifest) error {
	for _, m := range manifests {
		name := m.self.Digest.String()
		if m == t.root && !t.keepsName {
			if err := checkUnmoved(ctx, t.Network, t.to, t.name, t.what, t.before, name); err != nil {
				// As a problem it would be all that the run reports, though other images may have failed.
				return errors.New(err.Error())
			}
			name = t.name
		}
		if err := t.putManifest(ctx, m, name); err != nil {
			return err
		}
	}
	return nil
}

func (t *transfer) putManifest(ctx context.Context, m *manifest, name string) error {
	return t.Network.Retry(ctx, t.what, func() error {
		_, err := oras.TagBytes(ctx, t.to, m.self.MediaType, m.text, name)
		return err
	})
}

// blob sends a layer that images share once to each registry, which is then asked to link it.
func (t *transfer) blob(ctx context.Context, blob ocispec.Descriptor) (wasThere bool, err error) {
	err = t.request(ctx, func() (err error) {
		wasThere, err = t.to.Exists(ctx, blob)
		return err
	})
	if err != nil || wasThere || t.DryRun {
		return wasThere, err
	}
	open := func() (io.ReadCloser, error) {
		body, err := t.from.Fetch(ctx, blob)
		if err != nil {
			return nil, fmt.Errorf("reading the blob %s: %w", blob.Digest, err)
		}
		return counted{body, t.Sent}, nil
	}
	send := func() error {
		body, err := open()
		if err != nil {
			return err
		}
		defer body.Close()
		return t.to.Push(ctx, blob, body)
	}
	isFirst := false
	holder, err := t.holders.Do([2]string{t.registry, blob.Digest.String()}, func() (string, error) {
		isFirst = true
		return t.repository, t.request(ctx, send)
	})
	if isFirst || (err == nil && holder == t.repository) {
		return false, err
	}
	if mounter, ok := t.to.(registry.Mounter); ok && err == nil && t.request(ctx, func() error { return mounter.Mount(ctx, blob, holder, open) }) == nil {
		return false, nil
	}
	return false, t.request(ctx, send)
}

func (t *transfer) request(ctx context.Context, step func() error) error {
	t.slots <- struct{}{}
	defer func() { <-t.slots }()
	return t.Network.Retry(ctx, t.what, step)
}

// counted tells of the bytes that are read.
type counted struct {
	io.ReadCloser
	tell func(bytes int64)
}

func (c counted) Read(data []byte) (int, error) {
	n, err := c.ReadCloser.Read(data)
	c.tell(int64(n))
	return n, err
}
