package plan

import (
	"path/filepath"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/config/site"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/naming"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

// Pin is the chart version or Git tag that a cluster gets of a component.
type Pin struct {
	Version string
	// Place is the scalar that decides it. Its Node is nil if there is no version, as for local files.
	Place yamldoc.Place
	// InData is true for a scalar in an overlay or a registry under --data, which is not the user's to edit.
	InData bool
}

// Pin returns the component's version in its cluster, and where that is set.
func (c *Component) Pin() Pin { return c.pin }

// isData reports whether file lies in a data folder. The file that the user names is their own wherever it lies.
func (l *loader) isData(file string, named *recipe.Recipe) bool {
	return file != "" && file != named.Place.File && slices.ContainsFunc(l.DataDirs, func(dir string) bool {
		below, err := filepath.Rel(dir, file)
		return err == nil && filepath.IsLocal(below)
	})
}

// applyPins takes the version from the first of the pins that has one for the component.
func (c *Component) applyPins(strongestFirst ...site.Pins) error {
	for _, pins := range strongestFirst {
		if version, pinned := pins.Versions[c.Name]; pinned {
			c.pin = Pin{Version: version, Place: pins.Place.Field("versions").Field(c.Name)}
			return problem.At(c.pin.Place.Position(), c.setVersion(version))
		}
	}
	return nil
}

func (c *Component) setVersion(version string) (err error) {
	switch c.Shape() {
	case recipe.RepositoryChart:
		if err = helmchart.CheckExact(c.Name, version, address.IsOCI(c.Source)); err == nil {
			c.Version = version
		}
	case recipe.GitChart, recipe.GitKustomization:
		if err = naming.CheckRevision(version); err == nil {
			c.Tag, c.Version = version, ""
		}
	default:
		err = problem.New(problem.Position{}, c.Name+" comes from local files, which have no version", "remove this version")
	}
	return err
}
