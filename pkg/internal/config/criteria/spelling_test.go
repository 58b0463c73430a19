package criteria

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

func TestAFileMayStateNewCriteriaButNoSlips(t *testing.T) {
	own := func(string) []string { return []string{"metal", "metals"} }
	for meant, stated := range map[string]Criteria{
		"gke": {Service: "gek"}, "eks": {Service: "EKSS"}, "metal": {Service: "meatl"},
		"training": {Intent: "traning"}, "ubuntu": {OS: "ubunto"}, "h100": {Accelerator: "h010"},
	} {
		require.ErrorContains(t, stated.CheckStated(yamldoc.Place{}, own), `did you mean "`+meant+`"`)
	}
	for _, stated := range []Criteria{
		{}, {Service: "GKE", OS: Any}, {Service: "metals"}, {Service: "rke", OS: "fcos", Accelerator: "h200"},
		{Service: "okd", OS: "rhcos", Accelerator: "gh200"}, {Accelerator: "l40s"}, {Accelerator: "a1000", OS: "ubuntu2"},
	} {
		assert.NoError(t, stated.CheckStated(yamldoc.Place{}, own), stated)
	}
}
