package oci

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// survey settles what is to be copied, and writes nothing. What must not be copied gives a problem.
// Docker Hub limits the GETs of manifests, so the source is asked for none that the destination has.
func (t *transfer) survey(ctx context.Context) (err error) {
	if t.before, err = held(ctx, t.Network, t.to, t.name, t.what); err != nil {
		return t.writeFailure(err)
	}
	// A disk may have lost blobs, and a dry run tells the size of every image.
	isCurrent, isNameEnough := t.isCurrent(ctx), t.registry != "" && !t.DryRun
	if isCurrent && isNameEnough && len(t.Platforms) == 0 {
		return nil
	}
	whole, err := t.readWhole(ctx, isCurrent)
	if err == nil {
		err = t.checkPlatforms(ctx, whole)
	}
	if t.root = whole; err == nil && t.Source.Digest == "" {
		t.root, err = whole.narrowed(t.Platforms, func(ocispec.Descriptor) bool { return false })
	}
	if err != nil {
		return t.readFailure(err)
	}
	if t.before != "" && !t.isNamed() && !t.Force {
		if err := t.keepWhatIsThere(ctx, whole); err != nil {
			return t.writeFailure(err)
		}
	}
	if t.isNamed() && isNameEnough {
		t.root = nil
		return nil
	}
	return t.readFailure(t.root.readChildren(ctx, t.Network, content.FetcherFunc(t.fetchSmall), t.what))
}

// isCurrent reports whether the destination's name holds what the source's does.
func (t *transfer) isCurrent(ctx context.Context) bool {
	if t.before == "" || t.Source.Digest != "" {
		return t.before != "" && t.before == t.Source.Digest
	}
	// A fault shows again at the GET, which also serves a registry whose HEAD states no digest.
	described, err := t.from.Resolve(ctx, t.reference)
	return err == nil && described.Digest.String() == t.before
}

// readWhole returns the manifest that the source has under the image's name.
func (t *transfer) readWhole(ctx context.Context, isCurrent bool) (*manifest, error) {
	if isCurrent {
		if there, err := readManifest(ctx, t.Network, t.to, t.name, t.what); err == nil && there.self.Digest.String() == t.before {
			return there, nil
		}
	}
	whole, err := readManifest(ctx, t.Network, t.from, t.reference, t.what)
	if err == nil && t.Source.Digest != "" && whole.self.Digest.String() != t.Source.Digest {
		err = fmt.Errorf("it has the digest %s", whole.self.Digest)
	}
	return whole, err
}

// fetchSmall gets a manifest or a configuration, from the destination if an earlier run left it there.
func (t *transfer) fetchSmall(ctx context.Context, described ocispec.Descriptor) (io.ReadCloser, error) {
	if t.before != "" && t.From == "" {
		if text, err := content.FetchAll(ctx, t.to, described); err == nil {
			return io.NopCloser(bytes.NewReader(text)), nil
		}
	}
	return t.from.Fetch(ctx, described)
}

func (t *transfer) checkPlatforms(ctx context.Context, whole *manifest) error {
	if len(t.Platforms) == 0 {
		return nil
	}
	offered, err := t.platformsOf(ctx, whole)
	lacking := slices.DeleteFunc(slices.Clone(t.Platforms), func(wanted string) bool {
		return slices.ContainsFunc(offered, func(platform string) bool { return isFor(wanted, platform) })
	})
	if err != nil || len(offered) == 0 || len(lacking) == 0 {
		return err
	}
	return problem.New(problem.Flag("platform"), fmt.Sprintf("%s is not built for %s, only for %s", t.Source, strings.Join(lacking, " or "), strings.Join(offered, ", ")),
		"choose an image that is; or if no such node runs it, leave out --platform, which copies all that each image has")
}

// keepWhatIsThere sees to it that each node pulls from a taken tag what it did before. The tag may only gain platforms.
func (t *transfer) keepWhatIsThere(ctx context.Context, whole *manifest) (err error) {
	there := whole
	if t.before != whole.self.Digest.String() {
		there, err = readManifest(ctx, t.Network, t.to, t.name, t.what)
	}
	switch {
	case errors.Is(err, ErrDamaged):
		return t.refuse("is damaged")
	case err != nil:
		return err
	case len(whole.lacks(there)) == 0:
		t.root, err = whole.narrowed(t.Platforms, there.has)
		t.keepsName = err == nil && t.root.self.Digest != there.self.Digest && len(there.lacks(t.root)) == 0
		return err
	case len(there.lacks(t.root)) == 0:
		t.keepsName = true
		return nil
	}
	staying := namesOf(t.root.images())
	if lost := slices.DeleteFunc(namesOf(there.images()), func(name string) bool { return slices.Contains(staying, name) }); len(lost) > 0 && len(staying) > 0 {
		return t.refuse("holds other bytes, and would lose " + strings.Join(lost, ", "))
	}
	return t.refuse("holds other bytes")
}

func (t *transfer) refuse(reason string) error {
	tag := t.Mirror.String()
	if t.To != "" {
		tag = t.name + " in " + t.To
	}
	return problem.New(problem.Position{}, fmt.Sprintf("%s %s\n  there: %s\n  new:   %s", tag, reason, t.before, t.root.self.Digest),
		"name the image by its digest, or pass --force to move the tag, which each node that pulls it will then run")
}

func (t *transfer) readFailure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("reading it from %s: %w", cmp.Or(t.From, t.Source.Registry), err)
}

func (t *transfer) writeFailure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("copying it to %s: %w", cmp.Or(t.To, t.Mirror.Name()), err)
}
