package bundler

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/secrets"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// enabledKey is the value that switches a component, in overrides and in flags.
const enabledKey = "enabled"

// layer is one step of a component's values, and their state after it.
type layer struct {
	name   string
	values *values.Value
}

// applyValueFlags hands each component the value flags that name it.
func (j *job) applyValueFlags() {
	r := j.run
	for _, text := range r.ValueFiles {
		at := problem.Flag("values")
		component, name, found := strings.Cut(text, ":")
		if !found || name == "" {
			r.problems.Add(at, fmt.Sprintf("%q names no component and file", text), "write component:FILE")
			continue
		}
		p := j.find(component, at)
		file, err := input.Load(name, nil)
		if !r.problems.CollectAt(at, err) {
			continue
		}
		parsed, err := values.Parse(file.Name, file.Text, false)
		if r.problems.Collect(err) && p != nil {
			p.valueFiles = append(p.valueFiles, parsed)
			j.inputs.Record(fmt.Sprintf("values:%s:%d", p.Name, len(p.valueFiles)), filetree.Sum(file.Text))
		}
	}
	flags := map[values.Flag][]string{values.SetJSON: r.SetJSON, values.Set: r.Set, values.SetString: r.SetString, values.Unset: r.Unset}
	for _, flag := range []values.Flag{values.SetJSON, values.Set, values.SetString, values.Unset} {
		for _, text := range flags[flag] {
			settings, err := values.ParseSettings(flag, text)
			r.problems.Collect(err)
			j.addSettings(settings)
		}
	}
}

// addSettings takes the comma list of one flag.
func (j *job) addSettings(settings []values.Setting) {
	for i, setting := range settings {
		if i > 0 && setting.Flag != values.Unset && j.lookUp(setting.Component) == nil {
			// It may be the rest of a secret, so it is not repeated.
			j.run.problems.Add(settings[i-1].At(), "after a comma comes a setting for an unknown component", `correct its name, or write \, for a comma in the value`)
			return
		}
		if p := j.find(setting.Component, setting.At()); p != nil {
			j.run.problems.Collect(p.addSetting(setting))
		}
	}
}

func (p *part) addSetting(setting values.Setting) error {
	if setting.Flag == values.Unset || !slices.Equal(setting.Path, values.Keys(enabledKey)) {
		p.settings = append(p.settings, setting)
		return nil
	}
	on, err := strconv.ParseBool(setting.Value.Text())
	if err != nil {
		return problem.New(setting.At(), "enabled must be true or false", "write enabled=false to leave the component out")
	}
	p.setSwitch(on, setting.At())
	return nil
}

func (p *part) setSwitch(on bool, at problem.Position) {
	p.switched = values.Plain(strconv.FormatBool(on), values.Origin{At: at})
}

func (p *part) decideEnabled() {
	p.enabled = true
	for _, stated := range []*values.Value{values.Merge(p.Overrides, p.siteValues).Field(enabledKey), p.switched} {
		if on, ok := stated.Bool(); ok {
			p.enabled = on
		} else if stated != nil {
			p.job.run.problems.Add(stated.Origin().At, "enabled must be true or false", "write it without quotes")
		}
	}
}

// checkValuesAreUsed refuses values for a component without a chart, unless a template can read them.
func (p *part) checkValuesAreUsed() error {
	inline := values.Merge(p.Overrides, p.siteValues).Without(values.Keys(enabledKey))
	hasValues := p.ValuesFile != "" || inline.Len() > 0 || len(p.valueFiles)+len(p.settings) > 0
	if !hasValues || len(p.ManifestFiles)+len(p.PreManifestFiles) > 0 {
		return nil
	}
	at := p.Place.Position()
	if len(p.settings) > 0 {
		at = p.settings[0].At()
	}
	return problem.New(at, p.Name+" has values, but neither a chart nor manifestFiles that could use them", "remove the values; a kustomization is changed with patches")
}

// addValues gives a chart its values file.
func (p *part) addValues(d *draft) error {
	node := d.final.Node()
	// Encoding is the dearest step for a component, and clusters mostly have the same values.
	text, err := p.job.run.encoded.Do(yamldoc.Fingerprint(node), func() ([]byte, error) { return yamldoc.Encode("", node) })
	if d.Values = append([]byte(d.Marker), text...); err != nil || p.AllowSecrets {
		return err
	}
	return secrets.CheckValues(d.final, node)
}

// layers works out the component's values, from the weakest layer to the
// strongest. The last layer holds the result.
func (p *part) layers() ([]layer, error) {
	var problems problem.List
	var current *values.Value
	var layers []layer
	step := func(name string, next *values.Value, err error) {
		problems.CollectAt(p.Place.At("valuesFile"), err)
		current, layers = next, append(layers, layer{name: name, values: next})
	}
	merge := func(name string, upper *values.Value, err error) { step(name, values.Merge(current, upper), err) }

	if p.ValuesFile != "" {
		if base := path.Join("components", p.Name, "values.yaml"); path.Clean(p.ValuesFile) != base && p.job.inputs.Has(base) {
			parsed, err := p.job.readValues(base)
			merge("base values", parsed, err)
		}
		parsed, err := p.job.readValues(p.ValuesFile)
		merge("valuesFile", parsed, err)
	}
	merge("overrides", withoutOffSwitch(p.Overrides), nil)
	merge("site", withoutOffSwitch(p.siteValues), nil)
	for _, file := range p.valueFiles {
		merge("--values", file, nil)
	}
	// --unset comes after scheduling, so that it can remove the default tolerations.
	apply := func(unsetting bool) {
		for _, setting := range p.settings {
			if (setting.Flag == values.Unset) == unsetting {
				next, err := setting.Apply(current)
				step("--"+string(setting.Flag), next, err)
			}
		}
	}
	apply(false)
	scheduled, warnings, err := p.job.plan.Apply(current, p.entry)
	for _, warning := range warnings {
		p.warnings = append(p.warnings, p.Name+": "+warning)
	}
	step("scheduling", scheduled, err)
	apply(true)
	step("chart fix", p.quirk().Apply(current), nil)
	return layers, problems.Err()
}

// withoutOffSwitch keeps enabled: false from a component that was turned on again.
func withoutOffSwitch(v *values.Value) *values.Value {
	if on, ok := v.Field(enabledKey).Bool(); ok && !on {
		return v.Without(values.Keys(enabledKey))
	}
	return v
}

func (j *job) readValues(name string) (*values.Value, error) {
	file, err := j.inputs.Read(name)
	if err != nil {
		return nil, err
	}
	return j.run.valueFiles.Do(file.Name, func() (*values.Value, error) { return values.Parse(file.Name, file.Text, file.FromData) })
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
