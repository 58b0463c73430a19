package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/image"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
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

// checkImages holds the images of an object against the allowed registries.
func (v *verifier) checkImages(app *walk.App, object walk.Object, mentions []image.Mention) {
	for _, mention := range mentions {
		finding := Finding{Field: mention.Field, Message: fmt.Sprintf("%s: %s: ", v.name(app, object), mention.Field)}
		switch ref, isImage := image.Parse(mention.Image); {
		case !isImage:
			finding.Severity, finding.Rule, finding.Remedy = Warning, notChecked, "find out which image this comes to in the cluster"
			finding.Message += fmt.Sprintf("the registry of %q, since %s", mention.Image, mention.Doubt)
		case slices.ContainsFunc(v.AllowedRegistries, ref.IsUnder):
			continue
		default:
			finding.Severity, finding.Rule, finding.Remedy = Error, "image-registry", "make the bundle with --image-mirror, or allow "+ref.Registry
			finding.Message += mention.Image + " is not in " + strings.Join(v.AllowedRegistries, " or ")
		}
		v.addAbout(app, object, finding)
	}
}
