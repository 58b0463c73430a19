// Package quirks knows what certain charts need in order to sync, for when
// their bytes are not at hand.
package quirks

import (
	_ "embed"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
)

//go:embed quirks.yaml
var table []byte

// Quirk is what one chart needs.
type Quirk struct {
	// Oversized is true for a chart with an object that needs server-side apply.
	Oversized    bool     `yaml:"oversized"`
	NoNullsUnder []string `yaml:"noNullsUnder"`
}

// Load returns the quirks by chart name.
func Load() (map[string]Quirk, error) {
	var quirks map[string]Quirk
	err := yaml.Unmarshal(table, &quirks)
	return quirks, err
}

// Apply returns the values as the chart needs them.
func (q Quirk) Apply(v *values.Value) *values.Value {
	path := values.Keys(q.NoNullsUnder...)
	if below := v.Get(path); len(path) > 0 && below.IsMap() {
		return v.With(path, below.WithoutNulls())
	}
	return v
}
