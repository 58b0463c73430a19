package recipe

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// mixin is a piece that overlays of different chains can share. It adds, and never replaces.
type mixin struct {
	Kind       string   `yaml:"kind"`
	APIVersion string   `yaml:"apiVersion"`
	Metadata   metadata `yaml:"metadata"`
	Spec       struct {
		Constraints []*yaml.Node `yaml:"constraints"`
		Components  []Component  `yaml:"componentRefs"`
	} `yaml:"spec"`
	Place yamldoc.Place `yaml:"-"`
}

func (m *mixin) file() string { return m.Place.File }

// addMixins applies those that the overlays name, in order and each once.
func (c *Catalog) addMixins(to *composition, applied []*overlay) error {
	var problems problem.List
	seen := map[string]bool{}
	for _, o := range applied {
		for i, name := range o.Spec.Mixins {
			if m := c.mixins[name]; len(c.mixins) == 0 {
				problems.Add(o.Place.Field("spec").AtItem("mixins", i), fmt.Sprintf("unknown mixin %q: the data has no file of kind %s", name, mixinKind),
					"add one, or give --data the folder that holds both overlays and mixins")
			} else if m == nil {
				problems.Add(o.Place.Field("spec").AtItem("mixins", i), fmt.Sprintf("unknown mixin %q", name), problem.Suggest(name, slices.Sorted(maps.Keys(c.mixins))))
			} else if !seen[name] {
				problems.Collect(c.addMixin(to, m))
			}
			seen[name] = true
		}
	}
	return problems.Err()
}

func (c *Catalog) addMixin(to *composition, m *mixin) error {
	var problems problem.List
	for i, constraint := range m.Spec.Constraints {
		if name := yamldoc.Scalar(constraint, "name"); to.constraints[name] != nil {
			problems.Add(m.Place.Field("spec").AtItem("constraints", i), fmt.Sprintf("the constraint %s is set already, and a mixin cannot replace it", name), "remove one of the two")
		}
	}
	to.addConstraints(m.Spec.Constraints)
	for _, component := range m.Spec.Components {
		present, exists := to.components[component.Name]
		allowed := c.registry[component.Name].MixinPaths
		if exists {
			problems.Collect(component.checkOnlyAdds())
		} else if len(allowed) > 0 && component.ValuesFile != "" {
			problems.Add(component.Place.At("valuesFile"), "the component registry limits what a mixin may set of "+component.Name+", so it cannot have a valuesFile here", "use overrides")
		}
		if exists || len(allowed) > 0 {
			problems.Collect(component.checkOverrides(allowed, present.Overrides))
		}
		to.add(component)
	}
	return problems.Err()
}

// checkOnlyAdds refuses the fields by which a mixin would make another thing of a component that is there.
func (c *Component) checkOnlyAdds() error {
	adding := []string{"name", "namespace", "dependencyRefs", "overrides", "preManifestFiles", "rawPreManifestFiles", "manifestFiles", "rawManifestFiles"}
	var problems problem.List
	for key, value := range yamldoc.Entries(c.Place.Node) {
		if isBlank := value.Value == "" && len(value.Content) == 0; !isBlank && !slices.Contains(adding, key.Value) && !strings.HasPrefix(key.Value, "x-") {
			problems.Add(c.Place.At(key.Value), fmt.Sprintf("a mixin cannot set %s of %s, which is in the recipe already", key.Value, c.Name), "set it in an overlay")
		}
	}
	return problems.Err()
}

func (c *Component) checkOverrides(allowed []string, present *values.Value) error {
	var problems problem.List
	for path, value := range c.Overrides.Leaves() {
		if !slices.ContainsFunc(allowed, func(dotted string) bool { return slices.Equal(values.Dotted(dotted), path) }) {
			problems.Add(value.Origin().At, fmt.Sprintf("a mixin cannot set %s:%s", c.Name, path), "set it in an overlay, or list it under mixinSafeOverridePaths in the registry")
			continue
		}
		for taken, other := range present.Leaves() {
			if path.Overlaps(taken) {
				problems.Add(value.Origin().At, fmt.Sprintf("%s:%s is set at %s, and a mixin cannot replace it", c.Name, taken, other.Origin().At), "remove one of the two")
			}
		}
	}
	return problems.Err()
}
