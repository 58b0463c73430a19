package bundler

import (
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Layer is a step that changed a value.
type Layer struct {
	// Name is the kind of step, and Origin its file and line or its flag.
	Name, Origin string
	// Value is the value after the step, as YAML; it is empty if the step removed it.
	Value string
}

// Explanation says how a value came about.
type Explanation struct {
	// Layers are those that set it, from the weakest to the one that won.
	Layers []Layer
	// Disabled is true if the bundle leaves the component out.
	Disabled bool
}

// Explain follows the value at target, which is component:path. It reads only
// the options that bear on values; for a site, Clusters must name one cluster.
func Explain(options Options, target string) (*Explanation, error) {
	component, path, err := values.ParseTarget(target)
	if err != nil {
		return nil, err
	}
	r, err := newRun(options)
	if r != nil {
		defer r.close()
	}
	if err != nil {
		return nil, err
	}
	jobs := r.selected()
	if len(jobs) > 1 {
		r.problems.Add(problem.Flag("cluster"), "values differ from cluster to cluster", "name one with --cluster")
	}
	var layers []layer
	var explanation Explanation
	if len(jobs) == 1 {
		if p := jobs[0].find(component, problem.Position{}); p != nil {
			layers, err = p.layers()
			r.problems.Collect(err)
			if switches := p.switchLayers(); switches != nil && slices.Equal(path, values.Keys(enabledKey)) {
				layers = switches
			}
			explanation.Disabled = !p.enabled
		}
	}
	if err := r.problems.Err(); err != nil {
		return nil, err
	}
	explanation.Layers, err = changesAt(layers, path)
	return &explanation, err
}

// switchLayers returns the layers that turn the component on or off, which its values do not show.
func (p *part) switchLayers() []layer {
	last := "--set"
	if p.job.cluster != nil {
		last = "site"
	}
	var layers []layer
	for _, step := range []layer{{"overrides", p.Overrides.Field(enabledKey)}, {"site", p.siteValues.Field(enabledKey)}, {last, p.switched}} {
		if step.values != nil {
			layers = append(layers, layer{step.name, (*values.Value)(nil).With(values.Keys(enabledKey), step.values)})
		}
	}
	return layers
}

// changesAt relies on a layer sharing whatever it leaves alone.
func changesAt(layers []layer, path values.Path) ([]Layer, error) {
	var changes []Layer
	var before *values.Value
	for _, step := range layers {
		switch after := step.values.Get(path); after {
		case before:
		case nil:
			changes, before = append(changes, Layer{Name: step.name}), nil
		default:
			text, err := yamldoc.Encode("", after.Node())
			if err != nil {
				return nil, err
			}
			changes = append(changes, Layer{Name: step.name, Origin: after.Origin().At.String(), Value: strings.TrimSuffix(string(text), "\n")})
			before = after
		}
	}
	return changes, nil
}

// Components returns the sorted names of the components in the recipe or site,
// as far as it can be read.
func Components(options Options) []string {
	r, _ := newRun(options) // the names of a faulty recipe are still of use
	if r == nil {
		return nil
	}
	defer r.close()
	names := map[string]bool{}
	for _, j := range r.selected() {
		for _, p := range j.all {
			names[p.Name] = true
		}
	}
	return sortedKeys(names)
}
