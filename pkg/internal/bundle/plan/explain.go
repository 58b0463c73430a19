package plan

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Change is a layer that changed one value.
type Change struct {
	// Name is the layer's, and Origin the value's file and line or its flag.
	Name, Origin string
	// Value is YAML, and empty if the layer removed the value.
	Value string
	// Withheld is true, and Value empty, if the value may hold text of a private file.
	Withheld bool
}

// LastLayer returns a component's values with the layer that needs its chart.
type LastLayer func(*Cluster, *Component, *values.Value) (*values.Value, error)

// Explain follows the value at target, which is component:path, in the one selected cluster.
// The image mirror's layer comes from relocate, and is left out if that is nil.
func (p *Plan) Explain(ctx context.Context, target string, relocate LastLayer) (changes []Change, isEnabled bool, err error) {
	name, path, err := values.ParseTarget(target)
	selected := p.Selected()
	if err != nil || len(selected) == 0 { // Load has said why there is none
		return nil, false, err
	} else if len(selected) > 1 {
		return nil, false, problem.New(problem.Flag("cluster"), "values differ from cluster to cluster", "name one with --cluster")
	}
	cluster := selected[0]
	component, err := cluster.Find(name)
	if err != nil {
		return nil, false, err
	}
	stacked, private, err := p.stackOf(ctx, cluster, component)
	if err != nil {
		return nil, false, err
	}
	layers := stacked.layers
	if relocate != nil {
		relocated, err := relocate(cluster, component, stacked.Values)
		if err != nil && len(private) > 0 {
			return nil, false, problem.New(problem.Flag("image-mirror"), "fails for "+component.Name+", and the message is withheld since Git ignores a file of its values", trustRemedy)
		} else if err != nil {
			return nil, false, err
		}
		layers = append(layers, layer{"image mirror", relocated})
	}
	if switches := cluster.switchLayers(component); switches != nil && slices.Equal(path, values.Keys(enabledKey)) {
		layers = switches
	}
	changes, err = changesAt(layers, path, private)
	for i := range changes {
		changes[i].Origin = p.Short(changes[i].Origin)
	}
	return changes, component.Enabled, err
}

// switchLayers returns the layers that turn the component on or off, which its values do not show.
func (c *Cluster) switchLayers(component *Component) []layer {
	last := "--set"
	if c.Entry != nil {
		last = "site"
	}
	var layers []layer
	steps := []layer{{"overrides", cmp.Or(c.Rules.OffSwitch(component.Overrides), component.Overrides.Field(enabledKey))}}
	for _, upper := range component.siteLayers {
		steps = append(steps, layer{upper.name, upper.values.Field(enabledKey)})
	}
	for _, step := range append(steps, layer{last, component.switched}) {
		if step.values != nil {
			layers = append(layers, layer{step.name, (*values.Value)(nil).With(values.Keys(enabledKey), step.values)})
		}
	}
	return layers
}

func changesAt(layers []layer, path values.Path, private map[string]bool) ([]Change, error) {
	var changes []Change
	var before *values.Value
	for _, step := range layers {
		switch after := step.values.Get(path); after {
		case before:
		case nil:
			changes, before = append(changes, Change{Name: step.name}), nil
		default:
			text, err := yamldoc.Encode("", after.Node())
			if err != nil {
				return nil, err
			}
			change := Change{Name: step.name, Origin: after.Origin().At.String()}
			// These two layers make their values from others.
			isComputed := step.name == "derived" || step.name == "image mirror"
			if change.Withheld = comesFrom(after, private) || (isComputed && len(private) > 0); !change.Withheld {
				change.Value = strings.TrimSuffix(string(text), "\n")
			}
			changes, before = append(changes, change), after
		}
	}
	return changes, nil
}
