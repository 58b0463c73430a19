// Package recipe reads, checks and orders recipes, and composes them from overlays.
package recipe

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/config/generation"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/config/criteria"
	"github.com/aicr-bundler/aicr/pkg/internal/config/registry"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

const (
	recipeKind    = "RecipeResult"
	typeHelm      = "Helm"
	typeKustomize = "Kustomize"
	maxComponents = 10_000
)

// Recipe is a set of components and their order. The fields that are YAML nodes
// are AICR's, and have no effect on what a bundle deploys but for the profile in Metadata.
type Recipe struct {
	Kind            string             `yaml:"kind" examples:"RecipeResult"`
	APIVersion      string             `yaml:"apiVersion,omitempty" examples:"aicr.nvidia.com/v1alpha1" doc:"aicr.nvidia.com/v1alpha1, or for the meaning that AICR has since 1.0, a version of aicr.run."`
	Metadata        *yaml.Node         `yaml:"metadata,omitempty"`
	Criteria        *criteria.Criteria `yaml:"criteria,omitempty" doc:"What the recipe is for. It decides which of the registry's validations apply."`
	Constraints     *yaml.Node         `yaml:"constraints,omitempty"`
	Components      []Component        `yaml:"componentRefs" required:"true" doc:"What to deploy."`
	DeploymentOrder []string           `yaml:"deploymentOrder,omitempty" doc:"Component names in order. Without it, dependencyRefs and then file order decide."`
	Validation      *yaml.Node         `yaml:"validation,omitempty"`
	Configuration   *yaml.Node         `yaml:"configuration,omitempty"`

	Place yamldoc.Place `yaml:"-"`
}

// Component is a Helm chart, a kustomization or a set of manifests.
type Component struct {
	Name                string               `yaml:"name" required:"true" doc:"Names the folder, the Application and by default the Helm release."`
	ReleaseName         string               `yaml:"releaseName,omitempty" doc:"Names the Helm release, if one already runs under another name than the component's."`
	Namespace           string               `yaml:"namespace,omitempty" doc:"Where it is deployed. A chart must have one."`
	Chart               string               `yaml:"chart,omitempty" doc:"The chart's name in its repository; by default the component's."`
	Type                string               `yaml:"type" examples:"Helm Kustomize" doc:"Helm (the default) or Kustomize."`
	Source              string               `yaml:"source" doc:"A Helm repository, oci://host/parent, or with path and tag a Git repository."`
	Version             string               `yaml:"version,omitempty" doc:"The chart's exact version."`
	Tag                 string               `yaml:"tag,omitempty" doc:"The Git tag or commit."`
	ValuesFile          string               `yaml:"valuesFile,omitempty" doc:"A Helm values file."`
	Overrides           *values.Value        `yaml:"overrides,omitempty" doc:"Values that win over valuesFile. enabled: false leaves the component out."`
	Patches             []string             `yaml:"patches,omitempty" doc:"Strategic merge patches for a Kustomize component."`
	DependencyRefs      []string             `yaml:"dependencyRefs,omitempty" doc:"Components that must come first."`
	PreManifestFiles    []string             `yaml:"preManifestFiles,omitempty" doc:"Manifest templates to apply before the chart."`
	RawPreManifestFiles []string             `yaml:"rawPreManifestFiles,omitempty" doc:"Like preManifestFiles, but taken verbatim."`
	ManifestFiles       []string             `yaml:"manifestFiles,omitempty" doc:"Manifest templates to apply after the chart, or by themselves."`
	RawManifestFiles    []string             `yaml:"rawManifestFiles,omitempty" doc:"Like manifestFiles, but taken verbatim."`
	Path                string               `yaml:"path,omitempty" doc:"The folder of the chart or kustomization: in Git, or local if there is no source."`
	ArgoCD              application.Override `yaml:"argocd,omitempty" doc:"Settings for the component's Applications."`
	OwnsCRDs            *bool                `yaml:"ownsCRDs,omitempty" doc:"With false, the CRDs in the chart's crds folder belong to someone else, and are never upgraded. It wins over the registry."`
	AllowSecrets        bool                 `yaml:"allowSecrets,omitempty" doc:"Let secrets, and files that Git ignores, into the bundle."`

	Cleanup            *yaml.Node `yaml:"cleanup,omitempty"`
	ExpectedResources  *yaml.Node `yaml:"expectedResources,omitempty"`
	HealthCheckAsserts *yaml.Node `yaml:"healthCheckAsserts,omitempty"`
	HealthCheckSkip    *yaml.Node `yaml:"healthCheckSkip,omitempty"`

	_ struct{} `mistake:"enabled" remedy:"to leave a component out, write overrides: {enabled: false}"`

	Place yamldoc.Place `yaml:"-"`
	// versionFrom, tagFrom and ownsCRDsFrom are set where a later overlay or the registry gave the field.
	versionFrom, tagFrom, ownsCRDsFrom yamldoc.Place
}

// Parse reads a recipe from YAML or JSON; name is for messages. Where the
// faults leave something to go on with, it returns the recipe beside the
// error, so that a caller can report further problems in the same run.
func Parse(name string, data []byte) (*Recipe, error) {
	text, err := yamldoc.Text(name, data)
	if err != nil {
		return nil, err
	}
	place, err := yamldoc.ParseOne(name, text, yamldoc.Standard)
	if err != nil {
		return nil, err
	}
	if err := input.CheckHeader(place, recipeKind); err != nil {
		return nil, err
	}
	recipe := &Recipe{Place: place}
	var problems problem.List
	problems.Collect(yamldoc.Decode(place, recipe))
	problems.Collect(recipe.Criteria.CheckStated(place.Field("criteria"), nil))
	switch count := len(recipe.Components); {
	case count == 0:
		problems.Add(place.At("componentRefs"), "the recipe has no components", "list them under componentRefs; aicr init writes an example")
		return nil, problems.Err()
	case count > maxComponents:
		return nil, problem.New(place.At("componentRefs"), fmt.Sprintf("%d components are more than the limit of %d", count, maxComponents), "split the recipe")
	}
	for i := range recipe.Components {
		recipe.Components[i].Place = place.Field("componentRefs").Item(i)
	}
	return recipe, problems.Err()
}

// Fill completes the components from the registry.
func (r *Recipe) Fill(defaults registry.Registry) {
	for i := range r.Components {
		c := &r.Components[i]
		entry := defaults[c.Name]
		c.fill(entry)
		hasNothing := c.Shape() == ManifestsOnly && !c.hasManifests()
		if len(c.ManifestFiles) == 0 && (hasNothing || r.rules().Derives) {
			c.ManifestFiles = slices.Clone(entry.ManifestFiles)
		}
	}
}

func (r *Recipe) rules() generation.Rules { return generation.Of(r.APIVersion) }

func (c *Component) fill(entry registry.Entry) {
	switch {
	case strings.EqualFold(c.Type, typeKustomize), c.Type == "" && entry.Kustomize.Source != "":
		c.Type = typeKustomize
		if c.Path == "" || c.Source != "" || c.Tag != "" {
			if c.Tag == "" {
				c.tagFrom = entry.Place.Field("kustomize").Field("defaultTag")
			}
			c.Source, c.Tag, c.Path = cmp.Or(c.Source, entry.Kustomize.Source), cmp.Or(c.Tag, entry.Kustomize.Tag), cmp.Or(c.Path, entry.Kustomize.Path)
		}
	case strings.EqualFold(c.Type, typeHelm), c.Type == "":
		c.Type, c.Namespace = typeHelm, cmp.Or(c.Namespace, entry.Helm.Namespace)
		if c.Path == "" && !c.declaresNoSource() {
			if c.Version == "" {
				c.versionFrom = entry.Place.Field("helm").Field("defaultVersion")
			}
			c.Source, c.Version = cmp.Or(c.Source, entry.Helm.Repository), cmp.Or(c.Version, entry.Helm.Version)
			if c.Chart == "" && entry.Helm.Chart != "" {
				c.Chart = path.Base(entry.Helm.Chart)
			}
		}
	}
	c.Source = strings.TrimRight(c.Source, "/")
	if c.OwnsCRDs == nil && entry.OwnsCRDs != nil && !*entry.OwnsCRDs && c.Shape().IsChart() {
		c.OwnsCRDs, c.ownsCRDsFrom = entry.OwnsCRDs, entry.Place.Field("ownsCRDs")
	}
}

// CRDsDisownedAt returns where ownsCRDs: false is stated for a component that Fill has completed, or nil.
func (c *Component) CRDsDisownedAt() *problem.Position {
	if c.OwnsCRDs == nil || *c.OwnsCRDs {
		return nil
	}
	return new(cmp.Or(c.ownsCRDsFrom, c.Place.Field("ownsCRDs")).Position())
}

// declaresNoSource is true for manifests with source: "", which is how AICR
// writes a manifest-only component.
func (c *Component) declaresNoSource() bool {
	return c.Source == "" && yamldoc.Lookup(c.Place.Node, "source") != nil && c.hasManifests()
}

func (c *Component) hasManifests() bool {
	return len(c.PreManifestFiles)+len(c.RawPreManifestFiles)+len(c.ManifestFiles)+len(c.RawManifestFiles) > 0
}
