package plan

import (
	"bytes"
	"path/filepath"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/config/generation"
	"github.com/aicr-bundler/aicr/pkg/internal/config/registry"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

// choice is a profile that the user asks for, as name=value, and where.
type choice struct {
	profile string
	at      problem.Position
}

// loadRecipe reads a recipe or an overlay. It returns nil for one that cannot be read at all.
func (l *loader) loadRecipe(name string, at problem.Position, chosen choice) *Cluster {
	file, err := input.Load(name, l.Stdin)
	if !l.problems.CollectAt(at, err) {
		return nil
	}
	if isOverlay(file) {
		return l.loadOverlay(name, file, chosen)
	}
	parsed, err := recipe.Parse(file.Name, file.Text)
	if l.problems.Collect(err); parsed == nil {
		return nil
	}
	return l.newCluster(parsed, filetree.Sum(file.Text), filepath.Dir(name), chosen)
}

func isOverlay(file input.File) bool {
	const kind = "RecipeMetadata"
	if !bytes.Contains(file.Text, []byte(kind)) {
		return false
	}
	place, _ := yamldoc.ParseOne(file.Name, file.Text, yamldoc.Standard) // recipe.Parse reports the fault
	return yamldoc.Scalar(place.Node, "kind") == kind
}

// loadOverlay composes an overlay with the data folders or, if there are none, with the folder that it lies in.
func (l *loader) loadOverlay(name string, file input.File, chosen choice) *Cluster {
	dir, layers := filepath.Dir(name), l.DataDirs
	if len(layers) == 0 && name == file.Name {
		if absolute, err := filepath.Abs(dir); err == nil && filepath.Base(absolute) == "overlays" {
			dir = filepath.Join(dir, "..")
		}
		layers = []string{dir}
	}
	return l.compose(layers, recipe.Query{File: file.Name, Text: file.Text, Profile: chosen.profile}, problem.Position{File: file.Name}, dir)
}

// compose makes a cluster from overlays. Its own files are looked for in dir.
func (l *loader) compose(layers []string, query recipe.Query, at problem.Position, dir string) *Cluster {
	catalog, err := l.catalogs.Do(strings.Join(layers, "\x00"), func() (*recipe.Catalog, error) { return recipe.LoadLayers(layers...) })
	if !l.problems.Collect(err) {
		return nil
	}
	composed, warnings, err := catalog.Compose(query)
	if !l.problems.CollectAt(at, err) {
		return nil
	}
	text, err := yamldoc.Encode("", composed)
	l.problems.Collect(err)
	cluster := l.newCluster(composed, filetree.Sum(text), dir, choice{})
	if cluster != nil {
		cluster.remarks.Warnings = warnings
	}
	return cluster
}

func (l *loader) newCluster(parsed *recipe.Recipe, recipeSum, recipeDir string, chosen choice) *Cluster {
	inputs, err := input.Open(l.DataDirs, recipeDir)
	if !l.problems.Collect(err) {
		return nil
	}
	inputs.Record("recipe", recipeSum)
	cluster := &Cluster{
		Recipe: parsed, Rules: generation.Of(parsed.APIVersion), Inputs: inputs, Quirks: l.quirks,
		registry: l.loadRegistry(inputs), valueFiles: l.valueFiles, records: &l.records, byName: map[string]*Component{},
	}
	if len(l.DataDirs) > 0 {
		cluster.catalogue = l.DataDirs[0]
	}
	l.problems.CollectAt(chosen.at, cluster.readProfile(chosen.profile))
	parsed.Fill(cluster.registry)
	ordered, err := parsed.Ordered()
	l.problems.Collect(err)
	for _, stated := range ordered {
		component := &Component{Component: stated, entry: cluster.registry[stated.Name]}
		component.pin.Version, component.pin.Place = stated.Pin()
		component.pin.InData = l.isData(component.pin.Place.File, parsed)
		if stated.Shape().IsChart() {
			component.Quirk = l.quirks.Charts[component.ChartName()]
		}
		if cluster.Rules.Derives {
			component.derivation = l.quirks.Components[stated.Name]
		} else {
			component.entry = component.entry.WithoutAdditions()
		}
		cluster.Components, cluster.byName[stated.Name] = append(cluster.Components, component), component
	}
	return cluster
}

func (l *loader) loadRegistry(inputs *input.Folders) (loaded registry.Registry) {
	// Each cluster reads the files, so that they are among its inputs.
	files, err := inputs.ReadLayers(registry.FileName)
	if len(files) > 0 {
		loaded, err = l.registries.Do(files[0].Name, func() (registry.Registry, error) { return registry.Load(inputs) })
	}
	l.problems.Collect(err)
	return loaded
}
