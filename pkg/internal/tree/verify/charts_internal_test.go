package verify

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
)

func TestAdviceOnAnUnknownValueNamesTheLikeliestSlip(t *testing.T) {
	t.Parallel()
	for want, value := range map[string]helmchart.UnknownValue{
		`did you mean "driver.version"?`: {Path: []string{"driver", "versions"}, Nearest: "version", Elsewhere: []string{"versions"}},
		"move it to a.size or b.size":    {Path: []string{"size"}, Nearest: "sides2", Elsewhere: []string{"a.size", "b.size"}},
		"already belong to gpu-operator": {Path: []string{"gpu-operator"}, Nearest: "operator"},
		"a dot in a key does not nest":   {Path: []string{"driver.version"}},
		"check its name and its place":   {Path: []string{"a"}},
	} {
		assert.Contains(t, adviceOn(value, "gpu-operator"), want)
	}
}
