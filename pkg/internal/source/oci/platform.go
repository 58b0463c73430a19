package oci

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
)

// platformName is os/architecture[/variant], or "" if none is stated.
func platformName(p *ocispec.Platform) string {
	if p == nil || p.OS == "" || p.Architecture == "" {
		return ""
	}
	return strings.TrimSuffix(p.OS+"/"+p.Architecture+"/"+p.Variant, "/")
}

// isFor reports whether a platform is the wanted one, or a variant of it. An arm64 that states no variant is v8.
func isFor(wanted, platform string) bool {
	return strings.HasPrefix(platform+"/", strings.Replace(wanted, "arm64/v8", "arm64", 1)+"/")
}

// images returns what an index lists, or else the manifest itself.
func (m *manifest) images() []ocispec.Descriptor {
	if m.Manifests == nil {
		return []ocispec.Descriptor{m.self}
	}
	return m.Manifests
}

func (m *manifest) has(image ocispec.Descriptor) bool {
	return slices.ContainsFunc(m.images(), func(own ocispec.Descriptor) bool { return own.Digest == image.Digest })
}

// lacks returns the images of other that m does not have.
func (m *manifest) lacks(other *manifest) []ocispec.Descriptor {
	return slices.DeleteFunc(slices.Clone(other.images()), m.has)
}

// narrowed returns an index with only the given platforms, if any, and the images that keep selects.
func (m *manifest) narrowed(platforms []string, keep func(ocispec.Descriptor) bool) (*manifest, error) {
	kept := slices.DeleteFunc(slices.Clone(m.Manifests), func(image ocispec.Descriptor) bool {
		name := platformName(image.Platform)
		return name != "" && !keep(image) && !slices.ContainsFunc(platforms, func(wanted string) bool { return isFor(wanted, name) })
	})
	if len(platforms) == 0 || len(kept) == len(m.Manifests) {
		return m, nil
	}
	var index ocispec.Index
	if err := json.Unmarshal(m.text, &index); err != nil {
		return nil, err
	}
	index.Manifests = kept
	text, err := json.Marshal(index)
	return &manifest{Manifests: kept, self: content.NewDescriptorFromBytes(m.self.MediaType, text), text: text}, err
}

// namesOf returns the platforms that images state. Attestations, which state unknown/unknown, are for none.
func namesOf(images []ocispec.Descriptor) []string {
	var names []string
	for _, image := range images {
		if name := platformName(image.Platform); name != "" && name != "unknown/unknown" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// platformsOf returns what an image is built for: as its index says, or else its configuration.
// An artifact is built for none.
func (t *transfer) platformsOf(ctx context.Context, m *manifest) ([]string, error) {
	if m.Manifests == nil {
		if !slices.Contains([]string{ocispec.MediaTypeImageConfig, "application/vnd.docker.container.image.v1+json"}, m.Config.MediaType) {
			return nil, nil
		}
		text, err := readSmall(ctx, t.Network, content.FetcherFunc(t.fetchSmall), *m.Config, t.what)
		var stated ocispec.Platform
		_ = json.Unmarshal(text, &stated) // what is no JSON states nothing
		return namesOf([]ocispec.Descriptor{{Platform: &stated}}), err
	}
	names := namesOf(m.Manifests)
	for _, image := range m.Manifests {
		if platformName(image.Platform) != "" {
			continue
		}
		child, err := readChild(ctx, t.Network, content.FetcherFunc(t.fetchSmall), image, t.what)
		if err != nil {
			return nil, err
		}
		more, err := t.platformsOf(ctx, child)
		if err != nil {
			return nil, err
		}
		names = append(names, more...)
	}
	return names, nil
}
