package input

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// APIVersion is the version of AICR's formats that aicr writes.
const APIVersion = "aicr.nvidia.com/v1alpha1"

// CheckHeader accepts a document of the given kind under any known version of
// AICR's formats. A file typed by hand may leave out both fields.
func CheckHeader(place yamldoc.Place, kind string) error {
	var problems problem.List
	if found := yamldoc.Scalar(place.Node, "kind"); found != "" && found != kind {
		problems.Add(place.At("kind"), fmt.Sprintf("this file is of kind %q, not %s", found, kind),
			cmp.Or(map[string]string{"Site": "pass it with --site", "RecipeResult": "pass it with --recipe"}[found], "name a file of kind "+kind))
	}
	known := []string{APIVersion, "aicr.run/v1alpha2", "aicr.run/v1alpha3", "aicr.run/v1beta1", "aicr.run/v1beta2", "aicr.run/v1"}
	if found := yamldoc.Scalar(place.Node, "apiVersion"); found != "" && !slices.Contains(known, found) {
		problems.Add(place.At("apiVersion"), fmt.Sprintf("unknown apiVersion %q", found), problem.Suggest(found, known))
	}
	return problems.Err()
}
