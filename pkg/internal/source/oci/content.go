package oci

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

const (
	chartConfigType = "application/vnd.cncf.helm.config.v1+json"
	maxLayers       = 10
	repack          = "publish the files as one tar or tar+gzip layer, as oras push does with a folder"
)

// RefusalError says why Argo CD makes nothing of what a registry holds.
type RefusalError struct{ Reason, Remedy string }

func (e RefusalError) Error() string { return e.Reason }

func refuse(remedy, format string, args ...any) error {
	return RefusalError{Reason: fmt.Sprintf(format, args...), Remedy: remedy}
}

// Select returns the tag that Argo CD takes for a range of versions: one of that very name, or else the highest in the range.
func Select(ctx context.Context, network Network, repository, versions string) (string, error) {
	constraint, err := semver.NewConstraint(versions)
	if err != nil {
		return "", err
	}
	from, err := network.Repository(repository)
	if err != nil {
		return "", err
	}
	tags, err := highestFirst(ctx, network, from, repository)
	if err != nil || slices.Contains(tags, versions) {
		return versions, err
	}
	var chosen string
	var highest *semver.Version
	// Of equal versions, such as 1.0.0 and v1.0.0, Argo CD takes the first by name.
	for _, tag := range slices.Sorted(slices.Values(tags)) {
		if version, err := semver.NewVersion(strings.ReplaceAll(tag, "_", "+")); err == nil && constraint.Check(version) && (highest == nil || version.GreaterThan(highest)) {
			chosen, highest = tag, version
		}
	}
	if highest == nil {
		return "", refuse("give a range that one of them is in", "none of its %d tags is in that range", len(tags))
	} else if highest.Original() != chosen {
		return "", refuse("give that tag in place of the range", "the range selects %s, for which Argo CD asks with a + that no tag can hold", chosen)
	}
	return chosen, nil
}

// contentLayer returns the layer that Argo CD unpacks with its default settings. It passes over others, such as signatures.
func (m *manifest) contentLayer() (ocispec.Descriptor, error) {
	isChart := m.Config != nil && m.Config.MediaType == chartConfigType
	archives := slices.DeleteFunc(slices.Clone(m.Layers), func(layer ocispec.Descriptor) bool {
		isArchive := isZipped(layer) || strings.HasSuffix(layer.MediaType, "tar")
		return !isArchive || (isChart && layer.MediaType != chartLayer)
	})
	switch {
	case len(m.Layers) > maxLayers:
		return ocispec.Descriptor{}, refuse(repack, "it has %d layers, and Argo CD takes at most %d", len(m.Layers), maxLayers)
	case len(archives) != 1:
		return ocispec.Descriptor{}, refuse(repack, "it has %d layers that are archives, and Argo CD needs one", len(archives))
	case !slices.Contains([]string{ocispec.MediaTypeImageLayer, ocispec.MediaTypeImageLayerGzip, chartLayer}, archives[0].MediaType):
		return ocispec.Descriptor{}, refuse("publish it as "+ocispec.MediaTypeImageLayerGzip+"; ignore this if reposerver.oci.layer.media.types has its type",
			"its layer has the type %q, which Argo CD refuses by default", archives[0].MediaType)
	case archives[0].Size > maxSize:
		return ocispec.Descriptor{}, errTooLarge
	}
	return archives[0], nil
}

func isZipped(layer ocispec.Descriptor) bool {
	return strings.HasSuffix(layer.MediaType, "tar+gzip") || strings.HasSuffix(layer.MediaType, "tar.gzip")
}

// withoutFolder returns the files of a chart's archive, which must all lie in one folder.
func withoutFolder(archive filetree.Tree) (filetree.Tree, error) {
	files, folders := filetree.Tree{}, map[string]bool{}
	for name, file := range archive {
		folder, rest, _ := strings.Cut(name, "/")
		files[rest], folders[folder] = file, true
	}
	if len(folders) != 1 || files.Has("") {
		return nil, refuse("publish the chart with helm push", "its chart does not lie in one folder")
	}
	return files, nil
}
