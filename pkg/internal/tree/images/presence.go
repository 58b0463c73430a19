package images

import (
	"cmp"
	"context"
	"errors"
	"net"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/image"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/source/oci"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// Lacking asks the registries for the images of a tree, once for each, and returns the uses of those that were not found.
// It passes over the images that the base has too. The base may be nil.
func Lacking(ctx context.Context, network oci.Network, tree, base *model.Tree) ([]model.ImageUse, error) {
	listing, err := Find(tree, nil)
	var earlier Listing
	if base != nil && len(base.Units) > 0 && err == nil {
		earlier, err = Find(base, nil)
	}
	isOld := map[string]bool{}
	for _, use := range earlier.uses {
		isOld[use.Image] = true
	}
	uses := slices.DeleteFunc(listing.uses, func(use model.ImageUse) bool { return isOld[use.Image] || isNeverPulled(use.Object(), use.Field) })
	var answers parallel.Memo[image.Reference, bool]
	// A registry that is down is not waited for once for each of its images.
	var outages parallel.Memo[string, bool]
	parallel.Limited(parallel.Downloads*2, len(uses), func(i int) error {
		use := &uses[i]
		ref, isValid := image.Parse(use.Image)
		if !isValid || use.Doubt != "" {
			use.IsThere = use.Doubt == "" // another rule tells of what is no reference
			return nil
		}
		ask := func() (bool, error) {
			return answers.Do(ref, func() (bool, error) { return oci.Has(ctx, network, ref.Name(), cmp.Or(ref.Digest, ref.Tag, "latest")) })
		}
		if _, use.Err = outages.Do(ref.Registry, func() (bool, error) {
			if _, err := ask(); errors.As(err, new(*net.OpError)) {
				return true, err
			}
			return false, nil
		}); use.Err == nil {
			use.IsThere, use.Err = ask()
		}
		return nil
	})
	return slices.DeleteFunc(uses, func(use model.ImageUse) bool { return use.IsThere }), errors.Join(err, ctx.Err())
}

// isNeverPulled is true for an image that must be on the node already.
func isNeverPulled(object model.Object, field string) bool {
	container, isImage := strings.CutSuffix(field, ".image")
	return isImage && object.MayHold("Never") && object.Whole().Fields().Text(strings.NewReplacer("[", ".", "]", "").Replace(container)+".imagePullPolicy") == "Never"
}
