package oci

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content"
)

const maxManifestSize = 4 << 20

// manifest is that of an image or of an index, in OCI's format or Docker's.
type manifest struct {
	ArtifactType string               `json:"artifactType"`
	Config       *ocispec.Descriptor  `json:"config"`
	Layers       []ocispec.Descriptor `json:"layers"`
	Manifests    []ocispec.Descriptor `json:"manifests"`

	self     ocispec.Descriptor
	text     []byte
	children []*manifest
}

func readManifest(ctx context.Context, network Network, from oras.ReadOnlyTarget, reference, what string) (*manifest, error) {
	m := &manifest{}
	if err := network.Retry(ctx, what, func() (err error) {
		m.self, m.text, err = oras.FetchBytes(ctx, from, reference, oras.FetchBytesOptions{MaxBytes: maxManifestSize})
		return err
	}); err != nil {
		return nil, err
	}
	return m, m.parse()
}

func (m *manifest) parse() error {
	m.self = ocispec.Descriptor{MediaType: m.self.MediaType, Digest: m.self.Digest, Size: m.self.Size}
	if json.Unmarshal(m.text, m) != nil || (m.Config == nil && m.Manifests == nil) {
		return fmt.Errorf("its manifest, of the type %q, is that of neither an image nor an index", m.self.MediaType)
	}
	for _, described := range slices.Concat(m.blobs(), m.Manifests) {
		if described.Digest.Validate() != nil || described.Size < 0 {
			return errors.New("its manifest is damaged")
		}
	}
	return nil
}

// readSmall reads a manifest or a configuration.
func readSmall(ctx context.Context, network Network, from content.Fetcher, described ocispec.Descriptor, what string) (text []byte, err error) {
	if described.Size > maxManifestSize {
		return nil, errors.New("a manifest or a configuration is larger than the limit of 4 MiB")
	}
	err = network.Retry(ctx, what, func() (err error) {
		text, err = content.FetchAll(ctx, from, described)
		return err
	})
	return text, err
}

func readChild(ctx context.Context, network Network, from content.Fetcher, described ocispec.Descriptor, what string) (*manifest, error) {
	text, err := readSmall(ctx, network, from, described, what)
	if err != nil {
		return nil, err
	}
	child := &manifest{self: described, text: text}
	return child, child.parse()
}

// readChildren reads the manifests that an index lists, and theirs.
func (m *manifest) readChildren(ctx context.Context, network Network, from content.Fetcher, what string) error {
	for _, described := range m.Manifests {
		child, err := readChild(ctx, network, from, described, what)
		if err == nil {
			err = child.readChildren(ctx, network, from, what)
		}
		if err != nil {
			return err
		}
		m.children = append(m.children, child)
	}
	return nil
}

// blobs leaves out the layers that a runtime gets from their own URLs, as Windows' are.
func (m *manifest) blobs() []ocispec.Descriptor {
	blobs := slices.DeleteFunc(slices.Clone(m.Layers), func(layer ocispec.Descriptor) bool { return len(layer.URLs) > 0 })
	if m.Config != nil {
		blobs = append(blobs, *m.Config)
	}
	return blobs
}

// all returns the manifests below m, each before the index that lists it, and last m.
func (m *manifest) all() (all []*manifest) {
	for _, child := range m.children {
		all = append(all, child.all()...)
	}
	return append(all, m)
}
