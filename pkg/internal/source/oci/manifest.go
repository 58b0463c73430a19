package oci

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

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

// readChildren reads the manifests that an index lists, and theirs.
func (m *manifest) readChildren(ctx context.Context, network Network, from oras.ReadOnlyTarget, what string) error {
	for _, described := range m.Manifests {
		if described.Size > maxManifestSize {
			return errors.New("a manifest is larger than the limit of 4 MiB")
		}
		child := &manifest{self: described}
		err := network.Retry(ctx, what, func() (err error) {
			child.text, err = content.FetchAll(ctx, from, described)
			return err
		})
		if err == nil {
			err = child.parse()
		}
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

// narrowed returns an index with only the given platforms, which are os/architecture[/variant].
func (m *manifest) narrowed(platforms []string) (*manifest, error) {
	if len(platforms) == 0 || m.Manifests == nil {
		return m, nil
	}
	var kept []ocispec.Descriptor
	var offered []string
	for _, described := range m.Manifests {
		name := ""
		if p := described.Platform; p != nil {
			name = strings.TrimSuffix(p.OS+"/"+p.Architecture+"/"+p.Variant, "/")
			offered = append(offered, name)
		}
		// An arm64 that states no variant is v8.
		if name == "" || slices.ContainsFunc(platforms, func(wanted string) bool {
			return strings.HasPrefix(name+"/", strings.Replace(wanted, "arm64/v8", "arm64", 1)+"/")
		}) {
			kept = append(kept, described)
		}
	}
	if len(kept) == len(m.Manifests) {
		return m, nil
	} else if len(kept) == 0 {
		return nil, fmt.Errorf("it is not built for %s, only for %s", strings.Join(platforms, " or "), strings.Join(offered, ", "))
	}
	var index ocispec.Index
	if err := json.Unmarshal(m.text, &index); err != nil {
		return nil, err
	}
	index.Manifests = kept
	text, err := json.Marshal(index)
	return &manifest{Manifests: kept, self: content.NewDescriptorFromBytes(m.self.MediaType, text), text: text}, err
}
