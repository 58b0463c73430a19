// Package oci moves artifacts and images between registries and OCI layouts on a disk.
package oci

import (
	"context"
	"path/filepath"
	"strings"

	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// LayoutScheme starts the path of an OCI layout.
const LayoutScheme = "oci-layout:"

// Network reaches registries.
type Network interface {
	// Repository takes host/path.
	Repository(name string) (*remote.Repository, error)
	// Retry repeats a step while its failure may pass, and gives a lasting one a remedy.
	Retry(ctx context.Context, what string, step func() error) error
}

// Location is an artifact in a registry's Repository, which is host/path, or in the Layout at a path.
type Location struct {
	Repository, Layout string
	// Tag is empty if Digest is not.
	Tag, Digest string
}

// IsLocation reports whether text is meant as a location, and not as a folder.
func IsLocation(text string) bool {
	return address.IsOCI(text) || strings.HasPrefix(text, LayoutScheme)
}

// ParseLocation reads oci://HOST/REPO:TAG, oci://HOST/REPO@DIGEST or oci-layout:PATH[:TAG]. Its errors have no position.
func ParseLocation(text string) (Location, error) {
	if path, isLayout := strings.CutPrefix(text, LayoutScheme); isLayout {
		at := Location{Layout: path, Tag: "latest"}
		if colon := strings.LastIndexByte(path, ':'); colon >= len(filepath.VolumeName(path)) && !strings.ContainsAny(path[colon:], `/\`) {
			at.Layout, at.Tag = path[:colon], path[colon+1:]
		}
		if at.Layout == "" || (registry.Reference{Reference: at.Tag}).ValidateReferenceAsTag() != nil {
			return at, problem.New(problem.Position{}, "this is not a layout's path with a tag", "write it like oci-layout:out/bundle:v1")
		}
		return at, nil
	}
	ref, err := registry.ParseReference(strings.TrimPrefix(text, address.OCIScheme))
	if err != nil || ref.Reference == "" {
		// The text is left out, since it may hold a password.
		return Location{}, problem.New(problem.Position{}, "this is not a repository with a tag or a digest", "write it like oci://registry.example.com/platform/stack:v1, in lower case and without a login")
	}
	at := Location{Repository: ref.Registry + "/" + ref.Repository, Tag: ref.Reference}
	if ref.ValidateReferenceAsDigest() == nil {
		at.Tag, at.Digest = "", ref.Reference
	}
	return at, nil
}

func (l Location) String() string {
	text := address.OCIScheme + l.Repository
	if l.Layout != "" {
		text = LayoutScheme + l.Layout
	}
	if l.Digest != "" {
		return text + "@" + l.Digest
	}
	return text + ":" + l.Tag
}

// source is a repository or a layout, to read from.
type source interface {
	oras.ReadOnlyTarget
	registry.TagLister
}

func (l Location) openToRead(network Network) (source, error) {
	if l.Layout == "" {
		return network.Repository(l.Repository)
	}
	return readLayout(l.Layout)
}

func (l Location) openToWrite(ctx context.Context, network Network) (target oras.Target, release func(), err error) {
	if l.Layout == "" {
		target, err = network.Repository(l.Repository)
		return target, func() {}, err
	}
	return lockLayout(ctx, l.Layout)
}

// held returns the digest that a target has under a name, or "".
func held(ctx context.Context, network Network, target content.Resolver, name, what string) (digest string, err error) {
	err = network.Retry(ctx, what, func() error {
		described, err := target.Resolve(ctx, name)
		digest = described.Digest.String()
		return unlessNotFound(err)
	})
	return digest, err
}

// Has asks a repository, which is host/path, for the head of the manifest that has a tag or a digest.
func Has(ctx context.Context, network Network, repository, reference string) (bool, error) {
	asked, err := network.Repository(repository)
	if err != nil {
		return false, err
	}
	digest, err := held(ctx, network, asked, reference, repository)
	return digest != "", err
}

// checkUnmoved refuses a name that another writer has taken or moved since it held before, unless to wanted.
func checkUnmoved(ctx context.Context, network Network, target content.Resolver, name, what, before, wanted string) error {
	now, err := held(ctx, network, target, name, what)
	if err != nil || now == before || now == wanted || now == "" {
		return err
	}
	return problem.New(problem.Position{}, "another writer has moved the tag of "+what+" to "+now+" meanwhile", "run again, to compare with what is there now")
}
