package recipe

import (
	"cmp"
	"maps"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/config/generation"
	"github.com/aicr-bundler/aicr/pkg/internal/config/profile"
	"github.com/aicr-bundler/aicr/pkg/internal/config/registry"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// composition is a recipe in the making.
type composition struct {
	rules       generation.Rules
	constraints map[string]*yaml.Node
	components  map[string]Component
}

func (c *composition) add(over Component) {
	c.components[over.Name] = c.components[over.Name].merged(over, c.rules)
}

func (c *composition) addConstraints(constraints []*yaml.Node) {
	for _, constraint := range constraints {
		if constraint != nil {
			c.constraints[yamldoc.Scalar(constraint, "name")] = constraint
		}
	}
}

// compose merges overlays, the later winning, and then their mixins and their profile into a recipe.
func (c *Catalog) compose(applied []*overlay, query Criteria, choice string) (*Recipe, error) {
	merged := &composition{rules: rulesOf(applied), constraints: map[string]*yaml.Node{}, components: map[string]Component{}}
	names, phases := &yaml.Node{Kind: yaml.SequenceNode}, map[string]*yaml.Node{}
	for _, o := range applied {
		names.Content = append(names.Content, yamldoc.String(o.Metadata.Name))
		merged.addConstraints(o.Spec.Constraints)
		for name, phase := range yamldoc.Entries(o.Spec.Validation) {
			phases[name.Value] = phase
		}
		for _, component := range o.Spec.Components {
			merged.add(component)
		}
	}
	declared, err := declaredProfile(applied)
	if err := problem.Join(err, c.addMixins(merged, applied)); err != nil {
		return nil, err
	}
	recipe := &Recipe{Kind: recipeKind, APIVersion: merged.rules.APIVersion, Criteria: &query, Validation: mapping(phases)}
	about := map[string]*yaml.Node{"appliedOverlays": names}
	if declared != nil {
		selected, err := merged.addProfile(declared, choice)
		if err != nil {
			return nil, err
		}
		recipe.APIVersion, about[profile.MetadataKey] = merged.rules.WithProfile, new(yaml.Node)
		if err := about[profile.MetadataKey].Encode(selected); err != nil {
			return nil, err
		}
	} else if choice != "" {
		return nil, problem.New(problem.Position{}, "the overlays that apply have no profile to set to "+choice, "leave the profile out, or check the criteria")
	}
	recipe.Metadata = mapping(about)
	if err := merged.complete(recipe, c.registry); err != nil {
		return nil, err
	}
	return recipe, nil
}

// complete gives the recipe its constraints, its components and their order.
func (c *composition) complete(recipe *Recipe, defaults registry.Registry) error {
	if len(c.components) == 0 {
		return problem.New(problem.Position{}, "the overlays that apply have no components", "check the criteria, or add an overlay named base")
	}
	if len(c.constraints) > 0 {
		recipe.Constraints = &yaml.Node{Kind: yaml.SequenceNode}
		for _, name := range slices.Sorted(maps.Keys(c.constraints)) {
			recipe.Constraints.Content = append(recipe.Constraints.Content, c.constraints[name])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.components)) {
		recipe.Components = append(recipe.Components, c.components[name])
	}
	recipe.Fill(defaults)
	ordered, err := recipe.Ordered()
	for _, component := range ordered {
		recipe.DeploymentOrder = append(recipe.DeploymentOrder, component.Name)
	}
	return err
}

func mapping(fields map[string]*yaml.Node) *yaml.Node {
	if len(fields) == 0 {
		return nil
	}
	node := &yaml.Node{Kind: yaml.MappingNode}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		node.Content = append(node.Content, yamldoc.String(name), fields[name])
	}
	return node
}

// merged lays over on c. What over sets wins, overrides merge deeply, and
// lists of manifests add up.
func (c Component) merged(over Component, rules generation.Rules) Component {
	if c.Place.Node == nil {
		return over
	}
	if over.Version != "" {
		c.versionFrom = over.Place.Field("version")
	}
	if over.Tag != "" {
		c.tagFrom = over.Place.Field("tag")
	}
	if over.OwnsCRDs != nil {
		c.OwnsCRDs, c.ownsCRDsFrom = over.OwnsCRDs, over.Place.Field("ownsCRDs")
	}
	c.ReleaseName = cmp.Or(over.ReleaseName, c.ReleaseName)
	c.Namespace, c.Chart, c.Type = cmp.Or(over.Namespace, c.Namespace), cmp.Or(over.Chart, c.Chart), cmp.Or(over.Type, c.Type)
	c.Source, c.Version, c.Tag = cmp.Or(over.Source, c.Source), cmp.Or(over.Version, c.Version), cmp.Or(over.Tag, c.Tag)
	c.ValuesFile, c.Path, c.AllowSecrets = cmp.Or(over.ValuesFile, c.ValuesFile), cmp.Or(over.Path, c.Path), over.AllowSecrets || c.AllowSecrets
	c.Overrides = values.Merge(c.Overrides, over.Overrides)
	if len(over.Patches) > 0 {
		c.Patches = over.Patches
	}
	c.DependencyRefs = rules.Dependencies(c.DependencyRefs, over.DependencyRefs)
	c.PreManifestFiles = generation.Union(c.PreManifestFiles, over.PreManifestFiles)
	c.RawPreManifestFiles = generation.Union(c.RawPreManifestFiles, over.RawPreManifestFiles)
	c.ManifestFiles = generation.Union(c.ManifestFiles, over.ManifestFiles)
	c.RawManifestFiles = generation.Union(c.RawManifestFiles, over.RawManifestFiles)
	if over.ArgoCD.Place.Node != nil {
		c.ArgoCD = over.ArgoCD
	}
	c.Cleanup, c.HealthCheckSkip = onceOn(c.Cleanup, over.Cleanup), onceOn(c.HealthCheckSkip, over.HealthCheckSkip)
	c.ExpectedResources, c.HealthCheckAsserts = cmp.Or(over.ExpectedResources, c.ExpectedResources), cmp.Or(over.HealthCheckAsserts, c.HealthCheckAsserts)
	return c
}

// onceOn merges a switch that an overlay can turn on but not off.
func onceOn(lower, upper *yaml.Node) *yaml.Node {
	if upper != nil {
		if on, _ := yamldoc.Bool(upper); on {
			return upper
		}
	}
	return lower
}
