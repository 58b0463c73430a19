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
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry"

	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
)

// transfer is the copying of one image. Each request is retried by itself, so a busy registry costs no finished work.
type transfer struct {
	*run
	ends
	what string
	// registry and repository are the destination's, and empty for a layout.
	registry, repository string
}

func (t transfer) read(ctx context.Context, reference, pin string) (*manifest, error) {
	root, err := readManifest(ctx, t.Network, t.from, reference, t.what)
	if err == nil && pin == "" {
		root, err = root.narrowed(t.Platforms)
	} else if err == nil && root.self.Digest.String() != pin {
		err = fmt.Errorf("it has the digest %s", root.self.Digest)
	}
	if err != nil {
		return nil, err
	}
	return root, root.readChildren(ctx, t.Network, t.from, t.what)
}

// write sends each blob before its manifest, and the name last. So an image that has its name is whole.
func (t transfer) write(ctx context.Context, root *manifest, name string, outcome *Outcome) error {
	manifests := root.all()
	var blobs []ocispec.Descriptor
	var missing atomic.Int64
	for _, m := range manifests {
		blobs = append(blobs, m.blobs()...)
		missing.Add(m.self.Size)
	}
	slices.SortFunc(blobs, func(a, b ocispec.Descriptor) int {
		return cmp.Or(cmp.Compare(b.Size, a.Size), cmp.Compare(a.Digest, b.Digest))
	})
	blobs = slices.CompactFunc(blobs, func(a, b ocispec.Descriptor) bool { return a.Digest == b.Digest })
	outcome.Size = missing.Load()
	for _, blob := range blobs {
		outcome.Size += blob.Size
	}
	held, err := t.held(ctx, name)
	// A registry sees to it that a manifest's blobs stay, and a disk does not.
	if outcome.WasThere = held == root.self.Digest.String(); err != nil || (outcome.WasThere && t.registry != "") {
		return err
	} else if outcome.WasThere {
		missing.Store(0)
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
	for _, m := range manifests[:len(manifests)-1] {
		if err := t.putManifest(ctx, m, m.self.Digest.String()); err != nil {
			return err
		}
	}
	return t.putManifest(ctx, root, name)
}

// held returns the digest that the destination has under a name, or "".
func (t transfer) held(ctx context.Context, name string) (digest string, err error) {
	err = t.Network.Retry(ctx, t.what, func() error {
		described, err := t.to.Resolve(ctx, name)
		digest = described.Digest.String()
		return unlessNotFound(err)
	})
	return digest, err
}

func (t transfer) putManifest(ctx context.Context, m *manifest, name string) error {
	return t.Network.Retry(ctx, t.what, func() error {
		_, err := oras.TagBytes(ctx, t.writable, m.self.MediaType, m.text, name)
		return err
	})
}

// blob sends a layer that images share once to each registry, which is then asked to link it.
func (t transfer) blob(ctx context.Context, blob ocispec.Descriptor) (wasThere bool, err error) {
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
		if err := t.writable.Push(ctx, blob, body); !errors.Is(err, errdef.ErrAlreadyExists) {
			return err
		}
		return nil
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

func (t transfer) request(ctx context.Context, step func() error) error {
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
