package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Flags holds the values of flags, by name.
type Flags map[string][]string

// Taken is the settings that a run takes from the file.
type Taken []Setting

// Beside returns what a section adds to the flags that are given. A flag takes
// the place of its key, a whole list included, which the warnings tell of.
func (f File) Beside(section Section, given Flags) (taken Taken, warnings []string) {
	var displaced []string
	for _, r := range section.rows() {
		if given[r.flag] != nil {
			displaced = append(displaced, r.displaces...)
		}
	}
	lost := map[string][]Setting{}
	for _, s := range f.settings {
		typed, isGiven := given[s.Flag()]
		switch {
		case !s.row.isIn(section), s.row.shape == lacking, slices.Contains(displaced, s.Flag()), s.isOverriddenBy(given):
		case !isGiven:
			taken = append(taken, s)
		case (s.row.shape == list || s.row.shape == labels) && !s.row.isForOneRun && !slices.Contains(s.row.items(typed), s.Value):
			lost[s.Flag()] = append(lost[s.Flag()], s)
		}
	}
	for _, r := range section.rows() {
		if items := lost[r.flag]; items != nil {
			warnings = append(warnings, fmt.Sprintf("%s: --%s replaces all of %s, so this run goes without %s of the file; to add to it, edit the file",
				items[0].At, r.flag, r.name(), markup.Count(len(items), "item")))
		}
	}
	return taken, warnings
}

// Check refuses the settings of a section that are AICR's alone.
func (f File) Check(section Section) error {
	var problems problem.List
	for _, s := range f.settings {
		if remedy, _ := Instead(s.Flag()); s.row.shape == lacking && s.row.isIn(section) {
			problems.Add(s.At, "spec."+s.row.key+" is not supported", remedy)
		}
	}
	return problems.Err()
}

// CheckComposed refuses to take a recipe that the file's own recipe section has yet to write.
func (f File) CheckComposed(taken Taken) error {
	isOutput := func(s Setting) bool { return s.row.key == recipeOutput }
	for _, s := range taken {
		if s.row.key != bundleInput || !slices.ContainsFunc(f.settings, isOutput) {
			continue
		}
		if _, err := os.Stat(s.Value); errors.Is(err, fs.ErrNotExist) && s.Value != "-" {
			return problem.New(s.At, s.Value+" has not been composed yet", "run aicr recipe --config "+markup.Shell(s.At.File)+" first")
		}
	}
	return nil
}

// items returns the values of a flag as the file lists them.
func (r row) items(typed []string) []string {
	if r.shape != labels {
		return typed
	}
	items := strings.Split(strings.Join(typed, ","), ",")
	for i, item := range items {
		items[i] = strings.TrimSpace(item)
	}
	return items
}

// valueFlags are --set and its kin. Some are stronger than others, which must not let the file win over a flag.
func valueFlags() []string { return []string{"set", "set-string", "set-json", "set-file", "unset"} }

// targetsOf returns each component:path in a value of --set or its kin.
func targetsOf(flag, value string) []string {
	var targets []string
	for _, setting := range parseValue(flag, value) {
		targets = append(targets, setting.Component+":"+setting.Path.String())
	}
	return targets
}

func parseValue(flag, value string) []values.Setting {
	if !slices.Contains(valueFlags(), flag) {
		return nil
	}
	if lead, _ := afterTarget(value); flag == "set-file" {
		flag, value = string(values.Unset), strings.TrimSuffix(lead, "=")
	}
	parsed, _ := values.ParseSettings(values.Flag(flag), value) // the run reports what is wrong with it
	return parsed
}

// isOverriddenBy reports whether flags set all the values that s does.
func (s Setting) isOverriddenBy(given Flags) bool {
	targets := targetsOf(s.Flag(), s.Value)
	return len(targets) > 0 && !slices.ContainsFunc(targets, func(target string) bool { return !given.sets(target) })
}

func (f Flags) sets(target string) bool {
	return slices.ContainsFunc(valueFlags(), func(flag string) bool {
		return slices.ContainsFunc(f[flag], func(value string) bool { return slices.Contains(targetsOf(flag, value), target) })
	})
}

// Locate turns a position that names a flag into the line of the file that stood in for it.
func (t Taken) Locate(position string) string {
	flag, target, hasTarget := strings.Cut(position, " ")
	var found []Setting
	for _, s := range t {
		if "--"+s.Flag() == flag && (!hasTarget || slices.Contains(targetsOf(s.Flag(), s.Value), target)) {
			found = append(found, s)
		}
	}
	switch {
	case len(found) == 0:
		return position
	case hasTarget:
		return found[len(found)-1].At.String() + ": " + target
	}
	return found[0].At.String() + ": " + found[0].row.name()
}

// Relocate is Locate for the problems in err. It also answers AICR's --set deployer:key, which names no component.
func (t Taken) Relocate(err error) error {
	problems, isBadInput := errors.AsType[problem.List](err)
	if !isBadInput {
		return err
	}
	problems = slices.Clone(problems)
	for i, p := range problems {
		if _, key, isAICRs := strings.Cut(p.At.File, " deployer:"); isAICRs && strings.HasPrefix(p.Message, "unknown component") {
			problems[i].Message, problems[i].Remedy = "AICR's deployer: prefix is not supported", insteadOfDeployerKey(key)
		}
		problems[i].At.File = t.Locate(problems[i].At.File)
	}
	return problems
}
