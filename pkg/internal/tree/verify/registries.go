package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/image"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// ParseRegistries reads the prefixes of --allowed-registry.
func ParseRegistries(given []string) ([]string, error) {
	prefixes := make([]string, len(given))
	for i, text := range given {
		var ok bool
		if prefixes[i], ok = image.ParsePrefix(text); !ok {
			return nil, problem.New(problem.Flag("allowed-registry"), "this is not a registry's host, with or without a path", "write it like registry.example.com/mirror, with no scheme, login or tag")
		}
	}
	return prefixes, nil
}

func foreignImages(r *reporter, o object) {
	allowed := r.options.AllowedRegistries
	for _, mention := range o.images {
		if ref, isImage := image.Parse(mention.Image); isImage && !slices.ContainsFunc(allowed, ref.IsUnder) {
			r.reportField(o, mention.Field, fmt.Sprintf(": %s: %s is not in %s", mention.Field, mention.Image, strings.Join(allowed, " or ")),
				"make the bundle with --image-mirror, or allow "+ref.Registry)
		}
	}
}

func unreadImages(r *reporter, o object) {
	for _, mention := range o.images {
		if _, isImage := image.Parse(mention.Image); !isImage {
			r.reportField(o, mention.Field, fmt.Sprintf(": %s: the registry of %q, since %s", mention.Field, mention.Image, mention.Doubt),
				"find out which image this comes to in the cluster")
		}
	}
}
