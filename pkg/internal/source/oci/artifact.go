package oci

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/opencontainers/image-spec/specs-go"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

const (
	bundleType = "application/vnd.aicr.bundle.v1"
	chartLayer = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
)

// ErrNotFound is in the error for a repository, a tag or a blob that is not there.
var ErrNotFound = errdef.ErrNotFound

// Artifact is a folder as one layer, which is how Argo CD reads it.
type Artifact struct {
	Digest string
	Files  filetree.Tree

	manifest, layer []byte
}

// Pack makes a bundle's artifact. It holds no time, so the same files give the same digest.
func Pack(files filetree.Tree) (Artifact, error) {
	layer, err := pack(files)
	if err != nil {
		return Artifact{}, fmt.Errorf("packing the bundle: %w", err)
	}
	described := content.NewDescriptorFromBytes(ocispec.MediaTypeImageLayerGzip, layer)
	described.Annotations = map[string]string{ocispec.AnnotationTitle: "bundle.tar.gz"}
	manifest, err := json.Marshal(ocispec.Manifest{
		Versioned: specs.Versioned{SchemaVersion: 2}, MediaType: ocispec.MediaTypeImageManifest, ArtifactType: bundleType,
		Config: ocispec.DescriptorEmptyJSON, Layers: []ocispec.Descriptor{described},
	})
	return Artifact{Digest: "sha256:" + filetree.Sum(manifest), Files: files, manifest: manifest, layer: layer}, err
}

// Push puts a packed artifact at a tag, which must still hold the digest before, as Earlier gave it.
// It mends what a layout has of the artifact.
func Push(ctx context.Context, network Network, at Location, artifact Artifact, before string) error {
	target, release, err := at.openToWrite(ctx, network)
	if err != nil {
		return err
	}
	defer release()
	if err := checkUnmoved(ctx, network, target, at.Tag, at.String(), before, artifact.Digest); err != nil {
		return err
	}
	return network.Retry(ctx, at.String(), func() error {
		for mediaType, data := range map[string][]byte{ocispec.MediaTypeEmptyJSON: ocispec.DescriptorEmptyJSON.Data, ocispec.MediaTypeImageLayerGzip: artifact.layer} {
			if err := target.Push(ctx, content.NewDescriptorFromBytes(mediaType, data), bytes.NewReader(data)); err != nil {
				return err
			}
		}
		_, err := oras.TagBytes(ctx, target, ocispec.MediaTypeImageManifest, artifact.manifest, at.Tag)
		return err
	})
}

// Pull returns what Argo CD unpacks from a location: a chart without its folder, and anything else as it is.
func Pull(ctx context.Context, network Network, at Location) (Artifact, error) {
	from, err := at.openToRead(network)
	if err != nil {
		return Artifact{}, err
	}
	root, err := readManifest(ctx, network, from, cmp.Or(at.Digest, at.Tag), at.String())
	if err != nil {
		return Artifact{}, err
	}
	return root.unpack(ctx, network, from, at.String())
}

func (m *manifest) unpack(ctx context.Context, network Network, from source, what string) (Artifact, error) {
	layer, err := m.contentLayer()
	if err != nil {
		return Artifact{}, err
	}
	var packed []byte
	if err := network.Retry(ctx, what, func() (err error) {
		packed, err = content.FetchAll(ctx, from, layer)
		return err
	}); err != nil {
		return Artifact{}, err
	}
	files, err := unpack(packed, isZipped(layer))
	if err == nil && layer.MediaType == chartLayer {
		files, err = withoutFolder(files)
	}
	return Artifact{Digest: m.self.Digest.String(), Files: files}, err
}

// Earlier returns the digest that a tag holds, if any, and the files of the bundle that a push
// to it follows: the one at that tag or else, if there is one, at the highest tag beside it.
// A tag that is damaged in a layout has no files, so that a rerun can mend it.
func Earlier(ctx context.Context, network Network, at Location) (digest string, files filetree.Tree, err error) {
	from, err := at.openToRead(network)
	if err != nil {
		return "", nil, unlessNotFound(err)
	}
	root, err := readManifest(ctx, network, from, at.Tag, at.String())
	switch {
	case err == nil:
		digest = root.self.Digest.String()
	case errors.Is(err, ErrDamaged):
		digest, err = held(ctx, network, from, at.Tag, at.String())
		return digest, nil, err
	case errors.Is(err, ErrNotFound):
		root, err = highestBundle(ctx, network, from, at.String())
	}
	if err != nil || root.ArtifactType != bundleType {
		return digest, nil, unlessNotFound(err)
	}
	artifact, err := root.unpack(ctx, network, from, at.String())
	if digest != "" && errors.Is(err, ErrDamaged) {
		err = nil
	}
	return digest, artifact.Files, err
}

func unlessNotFound(err error) error {
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

// Recent gives take the files of the bundles at the highest tags beside a location, the highest first.
// Each is pulled whole, so their number is limited. One that is damaged is passed over.
func Recent(ctx context.Context, network Network, at Location, take func(filetree.Tree)) error {
	const limit = 20
	from, err := at.openToRead(network)
	if err != nil {
		return unlessNotFound(err)
	}
	tags, err := highestFirst(ctx, network, from, at.String())
	if err != nil {
		return unlessNotFound(err)
	}
	for _, tag := range tags[:min(limit, len(tags))] {
		root, err := readManifest(ctx, network, from, tag, at.String())
		if err == nil && root.ArtifactType == bundleType {
			var artifact Artifact
			artifact, err = root.unpack(ctx, network, from, at.String())
			take(artifact.Files)
		}
		if unlessNotFound(err) != nil && !errors.Is(err, ErrDamaged) {
			return err
		}
	}
	return nil
}

func highestBundle(ctx context.Context, network Network, from source, what string) (*manifest, error) {
	tags, err := highestFirst(ctx, network, from, what)
	for _, tag := range tags {
		if root, err := readManifest(ctx, network, from, tag, what); unlessNotFound(err) != nil || (err == nil && root.ArtifactType == bundleType) {
			return root, err
		}
	}
	return nil, cmp.Or(err, ErrNotFound)
}

func highestFirst(ctx context.Context, network Network, from source, what string) (tags []string, err error) {
	err = network.Retry(ctx, what, func() (err error) {
		tags, err = registry.Tags(ctx, from)
		return err
	})
	// Signatures and attestations are tagged by the digest that they are about.
	tags = slices.DeleteFunc(tags, func(tag string) bool { return strings.HasPrefix(tag, "sha256-") })
	slices.SortFunc(tags, func(a, b string) int { return compareTags(b, a) })
	return tags, err
}

// compareTags puts versions in their order, after all other tags.
func compareTags(a, b string) int {
	first, firstErr := semver.NewVersion(a)
	second, secondErr := semver.NewVersion(b)
	switch {
	case firstErr == nil && secondErr == nil:
		return cmp.Or(first.Compare(second), strings.Compare(a, b))
	case firstErr == nil:
		return 1
	case secondErr == nil:
		return -1
	}
	return strings.Compare(a, b)
}
