package values

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

func TestVersionsThatWouldBeMisread(t *testing.T) {
	// Each has what a chart, and what the cluster, would get instead of the text.
	for text, want := range map[string][2]string{
		"version: 580.10":    {"580.1", "580.1"},
		"driverVersion: 1.0": {"1", "1"},
		"image_tag: 0123":    {"83", "83"},
		"tag: 12e3":          {"12000", "12000"},
		"tag: 20240101":      {"2.0240101e+07", ""},
		"driver: 580.10":     {"580.1", ""},
		"versions: {a: 1.0}": {"1", "1"},
		"version: '580.10'":  {},
		"version: 580.1":     {},
		"version: 1.2.0":     {},
		"tag: 2024-01-01":    {},
		"ratio: 0.50":        {},
		"hashtag: 0.50":      {},
	} {
		place, err := yamldoc.ParseOne("values.yaml", []byte(text), yamldoc.Kubernetes)
		require.NoError(t, err)
		for _, reader := range []Reader{Chart, Cluster} {
			if err := reader.CheckVersions(place); want[reader] == "" {
				assert.NoError(t, err, text)
			} else {
				assert.ErrorContains(t, err, "would reach the cluster as "+want[reader]+"\n", text)
			}
		}
	}
}
