package bundler

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/argocd"
	"github.com/aicr-bundler/aicr/pkg/internal/config/registry"
	"github.com/aicr-bundler/aicr/pkg/internal/config/scheduling"
	"github.com/aicr-bundler/aicr/pkg/internal/config/site"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

// job makes one bundle from one recipe.
type job struct {
	run      *run
	recipe   *recipe.Recipe
	cluster  *site.Cluster // nil outside a site
	inputs   *input.Folders
	registry registry.Registry
	plan     *scheduling.Plan
	argo     argocd.Settings
	pins     *fetch.Pins

	// all holds every component in deployment order, and parts the enabled ones.
	all, parts []*part
	byName     map[string]*part
	warnings   []string
}

func (r *run) newJob(parsed *recipe.Recipe, recipeSum, recipeDir string, cluster *site.Cluster) *job {
	inputs, err := input.Open(r.DataDir, recipeDir)
	if !r.problems.Collect(err) {
		return nil
	}
	inputs.Record("recipe", recipeSum)
	j := &job{run: r, recipe: parsed, cluster: cluster, inputs: inputs, argo: r.argo, byName: map[string]*part{}}
	j.loadRegistry()
	parsed.Fill(j.registry)
	ordered, err := parsed.Ordered()
	r.problems.Collect(err)
	for _, component := range ordered {
		p := &part{job: j, Component: component, entry: j.registry[component.Name]}
		j.all, j.byName[component.Name] = append(j.all, p), p
	}

	layers := []scheduling.Flags{r.Scheduling}
	if cluster != nil {
		layers = append(layers, cluster.Scheduling)
		j.applyCluster()
	}
	j.plan, err = scheduling.Parse(layers...)
	r.problems.Collect(err)
	j.applyValueFlags()
	for _, p := range j.all {
		if p.decideEnabled(); p.enabled {
			j.parts = append(j.parts, p)
		}
	}
	return j
}

func (j *job) loadRegistry() {
	if !j.inputs.Has(registry.FileName) {
		return
	}
	file, err := j.inputs.Read(registry.FileName)
	if err == nil {
		j.registry, err = j.run.registries.Do(file.Name, func() (registry.Registry, error) { return registry.Load(j.inputs) })
	}
	j.run.problems.Collect(err)
}

// dir returns the bundle's folder, from the output folder.
func (j *job) dir() string {
	if j.cluster == nil {
		return "."
	}
	return path.Join(clustersDir, j.cluster.Name)
}

// input names, for the marker line and the README, what the bundle is made from.
func (j *job) input() string {
	switch {
	case j.cluster == nil:
		return "the recipe"
	case j.cluster.Recipe != "" && !filepath.IsAbs(j.cluster.Recipe):
		return fmt.Sprintf("the cluster %s in %s or its recipe %s", j.cluster.Name, j.run.siteName(), j.cluster.Recipe)
	}
	return fmt.Sprintf("the cluster %s in %s", j.cluster.Name, j.run.siteName())
}

// check finds what is wrong with the bundle as a whole.
func (j *job) check() {
	r := j.run
	if len(j.parts) == 0 {
		r.problems.Add(j.recipe.Place.At("componentRefs"), "every component is disabled", "enable one")
	}
	entries := make([]registry.Entry, len(j.parts))
	for i, p := range j.parts {
		entries[i] = p.entry
		warnings, err := j.plan.Validate(p.entry, j.recipe.Criteria)
		j.warnings = append(j.warnings, warnings...)
		r.problems.Collect(err)
		for _, name := range p.DependencyRefs {
			if dependency := j.byName[name]; dependency != nil && !dependency.enabled {
				j.warnings = append(j.warnings, fmt.Sprintf("%s depends on %s, which is disabled; the cluster must get it some other way", p.Name, name))
			}
		}
		p.checkArgoCD()
	}
	for _, at := range j.plan.Unused(entries) {
		if len(j.registry) == 0 {
			r.problems.Add(at, "there is no registry.yaml to say where in the values this belongs",
				"put one beside the recipe, or pass --data, which takes the recipes/ folder of an AICR checkout")
		} else {
			j.warnings = append(j.warnings, at.String()+" has no effect: the registry has no path for it in any of these components")
		}
	}
}

func (j *job) report(result *Result) {
	cluster, prefix := "", ""
	if j.cluster != nil {
		cluster, prefix = j.cluster.Name, j.cluster.Name+": "
	}
	warnings := slices.Clone(j.warnings)
	for _, p := range j.parts {
		warnings = append(warnings, p.warnings...)
		for _, note := range p.notes {
			result.Notes = append(result.Notes, prefix+note)
		}
		for _, folder := range p.folders {
			result.Folders = append(result.Folders, Folder{Cluster: cluster, Dir: folder.Dir, Wave: folder.Wave, Shape: p.shapeOf(folder), Held: p.ArgoCD.Held})
		}
	}
	for _, warning := range warnings {
		result.Warnings = append(result.Warnings, prefix+warning)
	}
}

// lookUp returns the component with a name or an alias, or nil.
func (j *job) lookUp(name string) *part {
	if p := j.byName[name]; p != nil {
		return p
	}
	if i := slices.IndexFunc(j.all, func(p *part) bool { return slices.Contains(p.entry.Aliases, name) }); i >= 0 {
		return j.all[i]
	}
	return nil
}

// find is lookUp, and reports a name that is unknown.
func (j *job) find(name string, at problem.Position) *part {
	p := j.lookUp(name)
	if p == nil {
		j.run.problems.Add(at, fmt.Sprintf("unknown component %q", name), problem.Suggest(name, sortedKeys(j.byName)))
	}
	return p
}
