package input

import (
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
		remedy := "name a file of kind " + kind
		if flag := map[string]string{"Site": "site", "RecipeResult": "recipe", "AICRConfig": "config"}[found]; flag != "" {
			remedy = "pass it with --" + flag
		} else if _, isSlip := problem.Nearest(found, []string{kind}); isSlip {
			remedy = "write kind: " + kind
		}
		problems.Add(place.At("kind"), fmt.Sprintf("this file is of kind %q, not %s", found, kind), remedy)
	}
	known := []string{APIVersion, "aicr.run/v1alpha2", "aicr.run/v1alpha3", "aicr.run/v1beta1", "aicr.run/v1beta2", "aicr.run/v1"}
	if found := yamldoc.Scalar(place.Node, "apiVersion"); found != "" && !slices.Contains(known, found) {
		problems.Add(place.At("apiVersion"), fmt.Sprintf("unknown apiVersion %q", found), problem.Suggest(found, known))
	}
	return problems.Err()
}
