package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
)

// ValueFlags are the flags that set values, as typed.
type ValueFlags struct {
	// Files are component:FILE, SetFile component:path=FILE, Unset component:path, and the others component:path=value.
	Files, SetFile, SetJSON, Set, SetString, Unset []string
}

// applyValueFlags hands each component the flags that name it.
func (c *Cluster) applyValueFlags(flags ValueFlags) error {
	var problems problem.List
	for _, text := range flags.Files {
		problems.CollectAt(problem.Flag("values"), c.addValueFile(text))
	}
	for _, text := range flags.SetFile {
		problems.CollectAt(problem.Flag(string(values.SetFile)), c.addFileSetting(text))
	}
	texts := map[values.Flag][]string{values.SetJSON: flags.SetJSON, values.Set: flags.Set, values.SetString: flags.SetString, values.Unset: flags.Unset}
	for _, flag := range []values.Flag{values.SetJSON, values.Set, values.SetString, values.Unset} {
		for _, text := range texts[flag] {
			settings, err := values.ParseSettings(flag, text)
			problems.Collect(err)
			problems.Collect(c.addSettings(settings))
		}
	}
	return problems.Err()
}

func (c *Cluster) addValueFile(text string) error {
	componentName, name, found := strings.Cut(text, ":")
	if !found || name == "" {
		return problem.New(problem.Position{}, fmt.Sprintf("%q names no component and file", text), "write component:FILE")
	}
	component, unknown := c.Find(componentName)
	file, err := input.Load(name, nil)
	if err != nil {
		return problem.Join(unknown, err)
	}
	parsed, err := values.Parse(file.Name, file.Text, false)
	if err := problem.Join(unknown, err); err != nil {
		return err
	}
	component.valueFiles = append(component.valueFiles, parsed)
	component.flagFiles = append(component.flagFiles, file.Name)
	c.Inputs.Record(fmt.Sprintf("values:%s:%d", component.Name, len(component.valueFiles)), filetree.Sum(file.Text))
	return nil
}

func (c *Cluster) addFileSetting(text string) error {
	setting, name, err := values.ParseFileSetting(text)
	if err != nil {
		return err
	}
	file, err := input.Load(name, nil)
	if err == nil {
		err = setting.ReadValue(file.Name, file.Text)
	}
	if err != nil {
		return problem.At(setting.At(), err)
	}
	c.Inputs.Record(fmt.Sprintf("set-file:%s:%s", setting.Component, setting.Path), filetree.Sum(file.Text))
	if component, err := c.Find(setting.Component); err == nil {
		component.flagFiles = append(component.flagFiles, file.Name)
	}
	return c.addSettings([]values.Setting{setting})
}

// addSettings takes the comma list of one flag.
func (c *Cluster) addSettings(settings []values.Setting) error {
	var problems problem.List
	var previous problem.Position
	for i, setting := range settings {
		component, err := c.Find(setting.Component)
		if err != nil && i > 0 && setting.Flag != values.Unset {
			// It may be the rest of a secret, so it is not repeated.
			problems.Add(previous, "after a comma comes a setting for an unknown component", `correct its name, or write \, for a comma in the value`)
			break
		}
		if previous = setting.At(); problems.CollectAt(setting.At(), err) {
			problems.Collect(component.addSetting(setting))
		}
	}
	return problems.Err()
}

func (c *Component) addSetting(setting values.Setting) error {
	if setting.Flag == values.Unset || !slices.Equal(setting.Path, values.Keys(enabledKey)) {
		c.settings = append(c.settings, setting)
		return nil
	}
	on, err := strconv.ParseBool(setting.Value.Text())
	if err != nil {
		return problem.New(setting.At(), "enabled must be true or false", "write enabled=false to leave the component out")
	}
	c.setSwitch(on, setting.At())
	return nil
}
