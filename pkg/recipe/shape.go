package recipe

import (
	"cmp"

	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Shape says what a component's main part is, and where it comes from.
type Shape int

// The shapes of a component.
const (
	ManifestsOnly Shape = iota
	RepositoryChart
	GitChart
	LocalChart
	GitKustomization
	LocalKustomization
)

// Shape returns the shape of a component that Fill has completed.
func (c *Component) Shape() Shape {
	switch {
	case c.Type == typeKustomize && c.Source != "":
		return GitKustomization
	case c.Type == typeKustomize:
		return LocalKustomization
	case c.Source != "" && c.Path != "":
		return GitChart
	case c.Source != "":
		return RepositoryChart
	case c.Path != "":
		return LocalChart
	}
	return ManifestsOnly
}

// IsChart reports whether the main part is a Helm chart.
func (s Shape) IsChart() bool { return s == RepositoryChart || s == GitChart || s == LocalChart }

// Pin returns the chart's version or the Git tag of a component that Fill has
// completed, and the scalar that states it. Local files have neither.
func (c *Component) Pin() (string, yamldoc.Place) {
	switch shape := c.Shape(); {
	case shape == RepositoryChart && c.Version != "":
		return c.Version, cmp.Or(c.versionFrom, c.Place.Field("version"))
	case (shape == GitChart || shape == GitKustomization) && c.Tag != "":
		return c.Tag, cmp.Or(c.tagFrom, c.Place.Field("tag"))
	}
	return "", yamldoc.Place{}
}
