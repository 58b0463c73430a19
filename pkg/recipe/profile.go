package recipe

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/config/profile"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// profileSpec is a choice between ways to set the same values.
type profileSpec struct {
	Name        string                  `yaml:"name"`
	Description string                  `yaml:"description"`
	Default     string                  `yaml:"default"`
	Values      map[string]profileValue `yaml:"values"`
	Place       yamldoc.Place           `yaml:"-"`
}

type profileValue struct {
	Advertiser           string       `yaml:"advertiser"`
	Constraints          []*yaml.Node `yaml:"constraints"`
	ReadinessConstraints *yaml.Node   `yaml:"readinessConstraints"`
	Components           []struct {
		Name      string        `yaml:"name"`
		Optional  bool          `yaml:"optional"`
		Overrides *values.Value `yaml:"overrides"`
		Place     yamldoc.Place `yaml:"-"`
	} `yaml:"componentRefs"`
}

// declaredProfile returns the one profile of the overlays, or nil.
func declaredProfile(applied []*overlay) (declared *profileSpec, err error) {
	for _, o := range applied {
		if next := o.Spec.Profile; next != nil && declared != nil {
			err = problem.New(next.Place.Position(), fmt.Sprintf("a recipe can have one profile, and %s declares one too", declared.Place.Position()), "remove one, or keep the overlays apart by their criteria")
		}
		declared = cmp.Or(declared, o.Spec.Profile)
	}
	return declared, err
}

// choose returns the name of the value that choice, which is name=value or empty, asks for.
func (p *profileSpec) choose(choice string) (string, error) {
	name, value, at := p.Name, p.Default, p.Place.At("default")
	if choice != "" {
		var err error
		if name, value, err = profile.ParseChoice(choice); err != nil {
			return "", err
		}
		at = problem.Position{}
	}
	if p.Name == "" {
		return "", problem.New(p.Place.Position(), "the profile has no name", "set name")
	}
	if name != p.Name {
		return "", problem.New(at, fmt.Sprintf("unknown profile %q", name), problem.Suggest(name, []string{p.Name}))
	}
	if _, known := p.Values[value]; !known {
		return "", problem.New(at, fmt.Sprintf("the profile %s has no value %q", p.Name, value), problem.Suggest(value, slices.Sorted(maps.Keys(p.Values))))
	}
	return value, nil
}

// addProfile lays a value of the profile over all else.
func (c *composition) addProfile(p *profileSpec, choice string) (*profile.Selected, error) {
	name, err := p.choose(choice)
	if err != nil {
		return nil, err
	}
	var problems problem.List
	chosen := p.Values[name]
	paths := chosen.paths()
	for _, other := range slices.Sorted(maps.Keys(p.Values)) {
		if !maps.EqualFunc(paths, p.Values[other].paths(), slices.Equal) {
			problems.Add(p.Place.Field("values").At(other), fmt.Sprintf("the values %s and %s of the profile %s set different paths", name, other, p.Name), "let each value set the same ones")
		}
	}
	selected := &profile.Selected{Name: p.Name, Value: name, Advertiser: chosen.Advertiser, OwnedPaths: map[string][]string{}}
	for _, ref := range chosen.Components {
		component, exists := c.components[ref.Name]
		if !exists || c.rules.OffSwitch(component.Overrides) != nil {
			if !ref.Optional {
				problems.Add(ref.Place.At("name"), fmt.Sprintf("the profile %s sets values of %s, which the recipe does not deploy", p.Name, ref.Name), "add the component, or mark it optional: true here")
			}
			continue
		}
		component.Overrides = values.Merge(component.Overrides, ref.Overrides)
		c.components[ref.Name] = component
		owned := slices.Clone(paths[ref.Name])
		if !ref.Optional {
			owned = append(owned, profile.Presence)
		}
		selected.OwnedPaths[ref.Name] = slices.Compact(slices.Sorted(slices.Values(owned)))
	}
	c.addConstraints(chosen.Constraints)
	return selected, problems.Err()
}

// paths returns, by component and sorted, the paths that the value sets.
func (v profileValue) paths() map[string][]string {
	paths := map[string][]string{}
	for _, ref := range v.Components {
		for path := range ref.Overrides.Leaves() {
			paths[ref.Name] = append(paths[ref.Name], path.String())
		}
		slices.Sort(paths[ref.Name])
	}
	return paths
}
