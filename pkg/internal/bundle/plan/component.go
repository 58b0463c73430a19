package plan

import (
	"cmp"
	"path"
	"strconv"

	"github.com/aicr-bundler/aicr/pkg/internal/config/generation"
	"github.com/aicr-bundler/aicr/pkg/internal/config/quirks"
	"github.com/aicr-bundler/aicr/pkg/internal/config/registry"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

// enabledKey is the value that switches a component, in overrides and in flags.
const enabledKey = "enabled"

// Component is a recipe's component, with what the site and the flags say of it.
type Component struct {
	*recipe.Component
	Enabled bool
	Quirk   quirks.Quirk

	entry      registry.Entry
	derivation quirks.Component
	pin        Pin
	// siteValues are all that a site or the file of --overrides gives it, and siteLayers the same one by one.
	siteValues *values.Value
	siteLayers []layer
	valueFiles []*values.Value
	settings   []values.Setting
	// flagFiles are the files that flags name for it.
	flagFiles []string
	// switched is set by a flag or a site's list, and wins over the recipe.
	switched *values.Value
	// decidedBy is the switch that Enabled comes from, if there is one.
	decidedBy *values.Value
}

// ChartName returns the name of the component's chart.
func (c *Component) ChartName() string {
	if c.Chart == "" && c.Path != "" {
		return path.Base(c.Path)
	}
	return cmp.Or(c.Chart, c.Name)
}

// Release returns the name of the Helm release of the component's main part.
func (c *Component) Release() string { return cmp.Or(c.ReleaseName, c.Name) }

// TakesNodeSelector reports whether the selector for GPU nodes reaches the component.
func (c *Component) TakesNodeSelector() bool {
	return len(c.entry.NodeScheduling.Accelerated.SelectorPaths) > 0
}

func (c *Component) setSwitch(on bool, at problem.Position) {
	c.switched = values.Plain(strconv.FormatBool(on), values.Origin{At: at})
}

func (c *Component) decideEnabled(rules generation.Rules) error {
	var problems problem.List
	c.Enabled = true
	inline := values.Merge(c.Overrides, c.siteValues)
	for _, stated := range []*values.Value{inline.Field(enabledKey), rules.OffSwitch(inline), c.switched} {
		if on, ok := stated.Bool(); ok {
			c.Enabled, c.decidedBy = on, stated
		} else if stated != nil {
			problems.Add(stated.Origin().At, "enabled must be true or false", "write it without quotes")
		}
	}
	return problems.Err()
}

// CheckValuesAreUsed refuses values for a component without a chart, unless a template can read them.
func (c *Component) CheckValuesAreUsed(rules generation.Rules) error {
	inline := values.Merge(c.Overrides, c.siteValues)
	for _, key := range rules.Switches {
		inline = inline.Without(values.Keys(key))
	}
	hasValues := c.ValuesFile != "" || inline.Len() > 0 || len(c.valueFiles)+len(c.settings) > 0
	if !hasValues || len(c.ManifestFiles)+len(c.PreManifestFiles) > 0 {
		return nil
	}
	at := c.Place.Position()
	if len(c.settings) > 0 {
		at = c.settings[0].At()
	}
	return problem.New(at, c.Name+" has values, but neither a chart nor manifestFiles that could use them", "remove the values; a kustomization is changed with patches")
}
