// Package quirks is the one place that knows charts and components by name:
// what certain charts need in order to sync, and what AICR derives for certain components.
package quirks

import (
	_ "embed"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

//go:embed quirks.yaml
var table []byte

// Table holds quirks by name.
type Table struct {
	Charts     map[string]Quirk     `yaml:"charts"`
	Components map[string]Component `yaml:"components"`
	Images     Images               `yaml:"images"`
	Ready      Readiness            `yaml:"ready"`
}

// Quirk is what one chart needs.
type Quirk struct {
	// Oversized is true for a chart with an object that needs server-side apply.
	Oversized    bool     `yaml:"oversized"`
	NoNullsUnder []string `yaml:"noNullsUnder"`
	// Makes lists its objects of the kinds that say when they are ready. An empty list says that it has none.
	Makes []Made `yaml:"makes"`
}

// Load returns the quirks.
func Load() (Table, error) { return decode[Table]("quirks.yaml", table) }

func decode[T any](name string, text []byte) (decoded T, err error) {
	place, err := yamldoc.ParseOne(name, text, yamldoc.Standard)
	if err == nil {
		err = yamldoc.Decode(place, &decoded)
	}
	return decoded, err
}

// Apply returns the values as the chart needs them.
func (q Quirk) Apply(v *values.Value) *values.Value {
	path := values.Keys(q.NoNullsUnder...)
	if below := v.Get(path); len(path) > 0 && below.IsMap() {
		return v.With(path, below.WithoutNulls())
	}
	return v
}
