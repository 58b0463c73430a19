package recipe

import (
	"cmp"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// compose merges overlays, the later winning, into a recipe.
func (c *Catalog) compose(applied []*overlay, query Criteria) (*Recipe, error) {
	names := &yaml.Node{Kind: yaml.SequenceNode}
	constraints, phases := map[string]*yaml.Node{}, map[string]*yaml.Node{}
	components := map[string]Component{}
	for _, o := range applied {
		names.Content = append(names.Content, yamldoc.String(o.Metadata.Name))
		for _, constraint := range o.Spec.Constraints {
			if constraint != nil {
				constraints[yamldoc.Scalar(constraint, "name")] = constraint
			}
		}
		for name, phase := range yamldoc.Entries(o.Spec.Validation) {
			phases[name.Value] = phase
		}
		for _, component := range o.Spec.Components {
			components[component.Name] = components[component.Name].merged(component)
		}
	}
	if len(components) == 0 {
		return nil, problem.New(problem.Position{}, "the overlays that apply have no components", "check the criteria, or add an overlay named base")
	}

	recipe := &Recipe{Kind: recipeKind, APIVersion: input.APIVersion, Criteria: &query}
	recipe.Metadata = mapping(map[string]*yaml.Node{"appliedOverlays": names})
	recipe.Validation = mapping(phases)
	if len(constraints) > 0 {
		recipe.Constraints = &yaml.Node{Kind: yaml.SequenceNode}
		for _, name := range slices.Sorted(maps.Keys(constraints)) {
			recipe.Constraints.Content = append(recipe.Constraints.Content, constraints[name])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(components)) {
		recipe.Components = append(recipe.Components, components[name])
	}
	recipe.Fill(c.registry)
	ordered, err := recipe.Ordered()
	if err != nil {
		return nil, err
	}
	for _, component := range ordered {
		recipe.DeploymentOrder = append(recipe.DeploymentOrder, component.Name)
	}
	return recipe, nil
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
func (c Component) merged(over Component) Component {
	if c.Place.Node == nil {
		return over
	}
	if over.Version != "" {
		c.versionFrom = over.Place.Field("version")
	}
	if over.Tag != "" {
		c.tagFrom = over.Place.Field("tag")
	}
	c.ReleaseName = cmp.Or(over.ReleaseName, c.ReleaseName)
	c.Namespace, c.Chart, c.Type = cmp.Or(over.Namespace, c.Namespace), cmp.Or(over.Chart, c.Chart), cmp.Or(over.Type, c.Type)
	c.Source, c.Version, c.Tag = cmp.Or(over.Source, c.Source), cmp.Or(over.Version, c.Version), cmp.Or(over.Tag, c.Tag)
	c.ValuesFile, c.Path, c.AllowSecrets = cmp.Or(over.ValuesFile, c.ValuesFile), cmp.Or(over.Path, c.Path), over.AllowSecrets || c.AllowSecrets
	c.Overrides = values.Merge(c.Overrides, over.Overrides)
	if len(over.Patches) > 0 {
		c.Patches = over.Patches
	}
	if len(over.DependencyRefs) > 0 {
		c.DependencyRefs = over.DependencyRefs
	}
	c.PreManifestFiles = union(c.PreManifestFiles, over.PreManifestFiles)
	c.RawPreManifestFiles = union(c.RawPreManifestFiles, over.RawPreManifestFiles)
	c.ManifestFiles = union(c.ManifestFiles, over.ManifestFiles)
	c.RawManifestFiles = union(c.RawManifestFiles, over.RawManifestFiles)
	if over.ArgoCD.Place.Node != nil {
		c.ArgoCD = over.ArgoCD
	}
	c.Cleanup, c.HealthCheckSkip = onceOn(c.Cleanup, over.Cleanup), onceOn(c.HealthCheckSkip, over.HealthCheckSkip)
	c.ExpectedResources, c.HealthCheckAsserts = cmp.Or(over.ExpectedResources, c.ExpectedResources), cmp.Or(over.HealthCheckAsserts, c.HealthCheckAsserts)
	return c
}

func union(first, second []string) []string {
	result := slices.Clone(first)
	for _, item := range second {
		if !slices.Contains(result, item) {
			result = append(result, item)
		}
	}
	return result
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
