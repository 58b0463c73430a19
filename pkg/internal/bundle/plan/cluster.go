package plan

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/aicr-bundler/aicr/pkg/internal/config/generation"
	"github.com/aicr-bundler/aicr/pkg/internal/config/profile"
	"github.com/aicr-bundler/aicr/pkg/internal/config/quirks"
	"github.com/aicr-bundler/aicr/pkg/internal/config/registry"
	"github.com/aicr-bundler/aicr/pkg/internal/config/scheduling"
	"github.com/aicr-bundler/aicr/pkg/internal/config/site"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/constraint"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/source/upgrades"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

// Cluster is what one bundle is made from.
type Cluster struct {
	// Entry is the cluster's entry in the site file, and nil outside a site.
	Entry *site.Cluster
	// Dir is the bundle's folder, from the output folder.
	Dir string
	// Input names, for the marker line and the README, what the bundle is made from.
	Input    string
	Selected bool

	Recipe *recipe.Recipe
	// Rules say what the recipe means.
	Rules  generation.Rules
	Inputs *input.Folders
	// Components are in deployment order, and include the disabled ones.
	Components []*Component
	Images     Images
	Quirks     quirks.Table

	byName     map[string]*Component
	catalogue  string
	registry   registry.Registry
	scheduling *scheduling.Plan
	valueFiles *valueFiles
	records    *parallel.Memo[[2]string, upgrades.Records]
	profile    profile.Selected
	facts      quirks.Cluster
	metrics    Metrics
	remarks    Remarks
}

func (c *Cluster) warn(warning string) { c.remarks.Warnings = append(c.remarks.Warnings, warning) }

func (c *Cluster) deploys(name string) bool { return c.byName[name] != nil && c.byName[name].Enabled }

// Enabled returns the components to deploy, in order.
func (c *Cluster) Enabled() []*Component {
	return slices.DeleteFunc(slices.Clone(c.Components), func(component *Component) bool { return !component.Enabled })
}

// Find returns the component with a name or an alias. Its error has no position.
func (c *Cluster) Find(name string) (*Component, error) {
	if component := c.byName[name]; component != nil {
		return component, nil
	}
	for _, component := range c.Components {
		if slices.Contains(component.entry.Aliases, name) {
			return component, nil
		}
	}
	return nil, problem.New(problem.Position{}, fmt.Sprintf("unknown component %q", name), problem.Suggest(name, slices.Sorted(maps.Keys(c.byName))))
}

// SystemPlacement returns a Pod spec with the node selector and the tolerations that the user has given for system Pods.
func (c *Cluster) SystemPlacement() (pod corev1.PodSpec, err error) {
	var entry registry.Entry
	entry.NodeScheduling.System = registry.NodeClass{SelectorPaths: []string{"nodeSelector"}, TolerationPaths: []string{"tolerations"}}
	placed, _, err := c.scheduling.Apply(nil, scheduling.Target{Entry: entry})
	if written, isSet := placed.Go().(map[string]any); isSet && err == nil {
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(written, &pod)
	}
	return pod, err
}

// Check finds what is wrong with the enabled components taken together.
func (c *Cluster) Check() (Remarks, error) {
	var problems problem.List
	enabled := c.Enabled()
	found, err := c.validate(enabled)
	problems.Collect(err)
	warnings := slices.Concat(c.remarks.Warnings, c.passedOver(enabled), found.Warnings)
	if len(enabled) == 0 {
		problems.Add(c.Recipe.Place.At("componentRefs"), "every component is disabled", "enable one")
	}
	entries := make([]registry.Entry, len(enabled))
	for i, component := range enabled {
		entries[i] = component.entry
		for _, name := range component.DependencyRefs {
			if dependency := c.byName[name]; dependency != nil && c.isMissed(dependency) {
				warnings = append(warnings, fmt.Sprintf("%s depends on %s, which is disabled; the cluster must get it some other way", component.Name, name))
			}
		}
		if block := component.ArgoCD; block.Cluster != "" && c.Entry == nil {
			problems.Add(block.Place.At("cluster"), component.Name+" names a cluster, and there are clusters only in a site", "pass --site, or use destination")
		}
	}
	problems.Collect(checkReleases(enabled))
	for _, at := range c.scheduling.Unused(entries) {
		if len(c.registry) == 0 {
			problems.Add(at, "there is no registry.yaml to say where in the values this belongs",
				"put one beside the recipe, or pass --data, which takes the recipes/ folder of an AICR checkout")
		} else {
			warnings = append(warnings, at.String()+" has no effect: the component registry has no path for it in any of these components")
		}
	}
	return Remarks{Warnings: warnings, Notes: slices.Concat(c.remarks.Notes, found.Notes)}, problems.Err()
}

// isMissed reports whether a dependency is left out, and not because the cluster is known to do without it.
func (c *Cluster) isMissed(dependency *Component) bool {
	isMet := c.Rules.ExcludedIsMet && (dependency.decidedBy == nil || c.Rules.OffSwitch(dependency.Overrides) != nil)
	return !dependency.Enabled && !isMet
}

// checkReleases refuses a releaseName under which one component would replace another's release.
func checkReleases(components []*Component) error {
	type release struct {
		cluster         application.Target
		namespace, name string
	}
	var problems problem.List
	owners := map[release]string{}
	for _, c := range components {
		names := []string{c.Name + "-pre", c.Name + "-post"}
		if c.ReleaseName == "" {
			names = append(names, c.Name)
		}
		for _, name := range names {
			owners[release{c.ArgoCD.Destination, c.Namespace, name}] = c.Name
		}
	}
	for _, c := range components {
		if c.ReleaseName == "" {
			continue
		}
		key := release{c.ArgoCD.Destination, c.Namespace, c.ReleaseName}
		if owner, taken := owners[key]; taken {
			problems.Add(c.Place.At("releaseName"), fmt.Sprintf("%s already needs the release name %s in that namespace", owner, c.ReleaseName), "change releaseName or namespace")
		}
		owners[key] = c.Name
	}
	return problems.Err()
}

// Constraints returns those of the recipe.
func (c *Cluster) Constraints() (all []constraint.Constraint) {
	for _, item := range yamldoc.Items(c.Recipe.Constraints) {
		if name := yamldoc.Scalar(item, "name"); name != "" {
			all = append(all, constraint.Constraint{Name: name, Value: yamldoc.Scalar(item, "value")})
		}
	}
	return all
}
