package verify

import (
	"cmp"
	"fmt"
	"regexp"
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
				"make the bundle with --image-mirror, or pass --allowed-registry "+ref.Registry)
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

var ofContainer = regexp.MustCompile(`[cC]ontainers\[\d+\]\.image$`)

// lackingImages has proof only for a container. What an operator is told of, it may never pull.
func lackingImages(r *reporter) {
	for _, use := range r.options.LackingImages {
		o := object{Object: use.Object(), unit: use.Unit}
		name := nameOf(o.unit, o.Object)
		finding := Finding{
			Object: name, Field: use.Field, mayChange: o.MayChange,
			Message: name + " has the image " + use.Image + ", which its registry does not have", Remedy: "correct the name or the tag, or push the image first",
		}
		switch {
		case use.Doubt != "":
			reason, _, _ := strings.Cut(use.Doubt, "; pass")
			finding.Rule, finding.Severity, finding.cause = NotChecked, Warning, reason
			finding.Message, finding.Remedy = "not checked: whether the image "+use.Image+" exists, since "+reason, "find out which image this comes to in the cluster"
		case use.Err != nil:
			reason, remedy := problem.Split(use.Err)
			ref, _ := image.Parse(use.Image)
			finding.Rule, finding.Severity, finding.Unfetched, finding.cause = NotChecked, Warning, true, ref.Registry+reason
			finding.Message, finding.Remedy = "not checked: whether the image "+use.Image+" exists: "+reason, cmp.Or(remedy, "run again")
		case !ofContainer.MatchString(use.Field) && !isTurnedOn(o, use.Field):
			finding.Severity, finding.Message = Warning, finding.Message+"; it fails once something runs that"
		}
		r.addAt(o.unit, r.objectPlace(o, use.Field), finding)
	}
}

// isTurnedOn is true for the image of a part of a custom resource that says it is enabled.
func isTurnedOn(o object, field string) bool {
	whole := o.Whole().Fields()
	return whole.Get(field+".enabled") == true || whole.Get(strings.TrimSuffix(field, ".image")+".enabled") == true
}
