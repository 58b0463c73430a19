package plan

import (
	"path"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// valueFiles holds parsed values files by name.
type valueFiles = parallel.Memo[string, *values.Value]

// layer is one step of a component's values, and their state after it. It
// shares whatever it leaves alone with the layer before.
type layer struct {
	name   string
	values *values.Value
}

// Values returns what a component's chart and templates get. Beside an error
// it returns the values as far as they could be worked out.
func (c *Cluster) Values(component *Component) (final *values.Value, warnings []string, err error) {
	layers, warnings, err := c.layers(component)
	return layers[len(layers)-1].values, warnings, err
}

func (c *Cluster) layers(component *Component) (layers []layer, warnings []string, err error) {
	var problems problem.List
	var current *values.Value
	step := func(name string, next *values.Value, err error) {
		problems.CollectAt(component.Place.At("valuesFile"), err)
		current, layers = next, append(layers, layer{name: name, values: next})
	}
	merge := func(name string, upper *values.Value, err error) { step(name, values.Merge(current, upper), err) }

	if component.ValuesFile != "" {
		if base := path.Join("components", component.Name, "values.yaml"); path.Clean(component.ValuesFile) != base && c.Inputs.Has(base) {
			parsed, err := c.readValues(base)
			merge("base values", parsed, err)
		}
		parsed, err := c.readValues(component.ValuesFile)
		merge("valuesFile", parsed, err)
	}
	merge("overrides", withoutOffSwitch(component.Overrides), nil)
	merge("site", withoutOffSwitch(component.siteValues), nil)
	for _, file := range component.valueFiles {
		merge("--values", file, nil)
	}
	// --unset comes after scheduling, so that it can remove the default tolerations.
	apply := func(unsetting bool) {
		for _, setting := range component.settings {
			if (setting.Flag == values.Unset) == unsetting {
				next, err := setting.Apply(current)
				step("--"+string(setting.Flag), next, err)
			}
		}
	}
	apply(false)
	scheduled, remarks, err := c.scheduling.Apply(current, component.entry)
	for _, remark := range remarks {
		warnings = append(warnings, component.Name+": "+remark)
	}
	step("scheduling", scheduled, err)
	apply(true)
	step("chart fix", component.Quirk.Apply(current), nil)
	return layers, warnings, problems.Err()
}

// withoutOffSwitch keeps enabled: false from a component that was turned on again.
func withoutOffSwitch(v *values.Value) *values.Value {
	if on, ok := v.Field(enabledKey).Bool(); ok && !on {
		return v.Without(values.Keys(enabledKey))
	}
	return v
}

func (c *Cluster) readValues(name string) (*values.Value, error) {
	file, err := c.Inputs.Read(name)
	if err != nil {
		return nil, err
	}
	return c.valueFiles.Do(file.Name, func() (*values.Value, error) { return values.Parse(file.Name, file.Text, file.FromData) })
}
