package plan

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/config/quirks"
	"github.com/aicr-bundler/aicr/pkg/internal/config/scheduling"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// valueFiles holds parsed values files by name.
type valueFiles = parallel.Memo[string, *values.Value]

// layer is one step of a component's values, and their state after it. It
// shares whatever it leaves alone with the layer before.
type layer struct {
	name   string
	values *values.Value
}

// Resolved is what a component's chart and templates get.
type Resolved struct {
	Values *values.Value
	// Omitted are files among its manifests that the values switch off.
	Omitted []string
	// Files are the files that its values come from.
	Files []string
	Remarks
}

// Remarks are for the user: a warning asks for a step, and a note does not.
type Remarks struct {
	Warnings, Notes []string
}

// Resolve works out a component's values and holds them against what the
// registry demands. Beside an error it returns them as far as it got.
func (c *Cluster) Resolve(component *Component) (Resolved, error) {
	s := c.stack(component)
	if len(s.problems) == 0 {
		s.problems.Collect(s.target.CheckSelectors(s.Values))
		s.problems.Collect(component.checkRequired(s.Values, s.missing))
	}
	return s.Resolved, s.problems.Err()
}

// stack is the layers of one component's values, as far as they are laid.
type stack struct {
	Resolved
	component *Component
	target    scheduling.Target
	layers    []layer
	// ofFiles are the values before any flag that names a path.
	ofFiles *values.Value
	// missing are paths that a rule for the component requires.
	missing  []string
	problems problem.List
}

func (c *Cluster) stack(component *Component) *stack {
	s := &stack{component: component, target: scheduling.Target{Entry: component.entry, Rules: c.Rules}}
	addFile := func(layer, name string) {
		parsed, err := c.readValues(name)
		s.addOrigins(parsed)
		s.add(layer, c.Rules.Merge(s.Values, parsed), err)
	}
	if component.ValuesFile != "" {
		if base := baseValues(component.Name); !c.Inputs.Has(base) {
			s.problems.Collect(c.checkNotRenamed(component))
		} else if path.Clean(component.ValuesFile) != base {
			addFile("base values", base)
		}
		addFile("valuesFile", component.ValuesFile)
	}
	s.add("overrides", c.Rules.Merge(s.Values, s.withoutOffSwitches(component.Overrides)), nil)
	stated := s.Values

	// A composed recipe is often ignored for being generated, and its overrides are the catalogue's.
	if yamldoc.Lookup(c.Recipe.Place.Node, "metadata", "appliedOverlays") == nil {
		s.addOrigins(component.Overrides)
	}
	for _, upper := range component.siteLayers {
		s.addOrigins(upper.values)
		s.addExplicit(upper.name, s.withoutOffSwitches(upper.values))
	}
	s.Files = append(s.Files, component.flagFiles...)
	for _, file := range component.valueFiles {
		s.addExplicit("--values", file)
	}
	s.ofFiles = s.Values
	s.addFlags(c.Rules.EarlyFlags, values.Setting.Apply)
	s.addScheduling(c.scheduling)
	s.addFlags(c.Rules.LateFlags, values.Setting.Patch)
	s.addDerived(component.derivation.Derive(component.Name, s.Values, c.facts))
	if server := component.entry.Telemetry.Server; server != nil {
		scoped, err := c.metrics.apply(s.Values, server)
		s.add("telemetry", scoped, err)
	}
	// --unset comes this late so that it can remove what aicr adds.
	s.addFlags([]values.Flag{values.Unset}, values.Setting.Apply)
	s.problems.Collect(c.checkLocks(component, stated, s.Values))
	s.add("chart fix", component.Quirk.Apply(s.Values), nil)
	return s
}

func baseValues(component string) string { return path.Join("components", component, "values.yaml") }

// checkNotRenamed is for a component that has no base values. It refuses one whose valuesFile
// or releaseName shows that it was written for another name, under which it would have them.
func (c *Cluster) checkNotRenamed(component *Component) error {
	file := path.Clean(component.ValuesFile)
	var former []string
	if below, ok := strings.CutPrefix(file, "components/"); ok {
		folder, _, _ := strings.Cut(below, "/")
		former = append(former, folder)
	}
	if component.ReleaseName != "" && c.byName[component.ReleaseName] == nil {
		former = append(former, component.ReleaseName)
	}
	for _, name := range former {
		if lost := baseValues(name); lost != file && c.Inputs.Has(lost) {
			return problem.New(component.Place.At("valuesFile"),
				fmt.Sprintf("%s would not get the base values in %s, which are found by the component's name", component.Name, lost),
				fmt.Sprintf("name the component %s, or copy that file to %s beside the recipe; an empty file there does without them", name, baseValues(component.Name)))
		}
	}
	return nil
}

func (s *stack) add(name string, next *values.Value, err error) {
	s.problems.CollectAt(s.component.Place.At("valuesFile"), err)
	s.Values, s.layers = next, append(s.layers, layer{name: name, values: next})
}

// addOrigins notes the files that set the top keys of v.
func (s *stack) addOrigins(v *values.Value) {
	for _, field := range v.Fields() {
		if name := field.Origin().At.File; name != input.StdinName && !slices.Contains(s.Files, name) {
			s.Files = append(s.Files, name)
		}
	}
}

func (s *stack) addExplicit(name string, upper *values.Value) {
	s.target.Explicit = values.Merge(s.target.Explicit, upper)
	s.add(name, values.Merge(s.Values, upper), nil)
}

func (s *stack) addFlags(flags []values.Flag, apply func(values.Setting, *values.Value) (*values.Value, error)) {
	for _, flag := range flags {
		for _, setting := range s.component.settings {
			if setting.Flag != flag {
				continue
			}
			next, err := apply(setting, s.Values)
			if s.add("--"+string(flag), next, err); setting.Value != nil {
				s.target.Explicit = s.target.Explicit.With(setting.Path, setting.Value)
			}
		}
	}
}

func (s *stack) addScheduling(plan *scheduling.Plan) {
	s.target.Inline = values.Merge(s.component.Overrides, s.target.Explicit)
	scheduled, warnings, err := plan.Apply(s.Values, s.target)
	for _, warning := range warnings {
		s.Warnings = append(s.Warnings, s.component.Name+": "+warning)
	}
	s.add("scheduling", scheduled, err)
}

func (s *stack) addDerived(derived quirks.Derived) {
	s.Omitted, s.missing = derived.Omitted, derived.Missing
	s.Warnings, s.Notes = slices.Concat(s.Warnings, derived.Warnings), derived.Notes
	s.add("derived", derived.Values, nil)
}

// withoutOffSwitches keeps enabled: false and its kin from a component that was turned on again.
func (s *stack) withoutOffSwitches(v *values.Value) *values.Value {
	for _, key := range s.target.Rules.Switches {
		if on, ok := v.Field(key).Bool(); ok && !on {
			v = v.Without(values.Keys(key))
		}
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
