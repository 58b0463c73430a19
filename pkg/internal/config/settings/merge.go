package settings

import (
	"errors"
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

// Beside returns what a section adds to the flags that are given. A flag takes the place of its
// key, but adds to a list, where it replaces only the items that concern the same value, source or label.
func (f File) Beside(section Section, given Flags) (taken Taken) {
	var displaced []string
	for _, r := range section.rows() {
		if given[r.flag] != nil {
			displaced = append(displaced, r.displaces...)
		}
	}
	typed := given.Items()
	for _, s := range f.settings {
		_, s.isJoined = given[s.Flag()]
		isReplaced := s.isJoined && (!s.row.isList() || s.row.isForOneRun)
		if !s.row.isIn(section) || s.row.shape == lacking || slices.Contains(displaced, s.Flag()) || isReplaced {
			continue
		}
		for _, s.Value = range s.entries(typed, given[s.Flag()]) {
			if s.isAmong(given[s.Flag()]) || !s.isOverriddenBy(typed) {
				taken = append(taken, s)
			}
		}
	}
	return taken
}

// entries returns the setting's items. One that sets several values is taken apart if a typed flag replaces some of them.
func (s Setting) entries(typed []Item, sameFlag []string) []string {
	if slices.Contains(valueFlags(), s.Flag()) && s.Flag() != "set-file" && !s.isAmong(sameFlag) {
		parts := values.SplitSettings(values.Flag(s.Flag()), s.Value)
		if slices.ContainsFunc(parts, func(part string) bool { return Setting{row: s.row, Value: part}.isOverriddenBy(typed) }) {
			return parts
		}
	}
	return s.row.items([]string{s.Value})
}

// Join returns the items of a list: the file's, and after them those of typed that it lacks.
func (t Taken) Join(flag string, typed []string) (joined []string) {
	own := slices.DeleteFunc(slices.Clone(t), func(s Setting) bool { return s.Flag() != flag })
	for _, s := range own {
		joined = append(joined, s.Value)
	}
	for _, value := range own[0].row.items(typed) {
		if !slices.ContainsFunc(own, func(s Setting) bool { return s.isAmong([]string{value}) }) {
			joined = append(joined, value)
		}
	}
	return joined
}

// Without returns the settings that drops do not name, and those that they do.
func (t Taken) Without(drops Drops) (kept, dropped Taken, err error) {
	var problems problem.List
	for _, s := range t {
		items := s.row.itemsOf([]string{s.Value})
		switch rest := slices.DeleteFunc(slices.Clone(items), drops.Has); {
		case len(rest) == len(items):
			kept = append(kept, s)
		case len(rest) == 0:
			dropped = append(dropped, s)
		default:
			problems.Add(s.At, "this item holds several settings, and --drop names only some", "take them out by hand")
		}
	}
	return kept, dropped, problems.Err()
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
	return splitAtCommas(typed)
}

func splitAtCommas(typed []string) []string {
	if len(typed) == 0 {
		return nil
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

// isAmong reports whether one of a flag's values says the same as s.
func (s Setting) isAmong(typed []string) bool {
	canonical := func(value string) string {
		return s.row.withPath(value, func(path string) string { return relate(".", path) })
	}
	return slices.ContainsFunc(s.row.items(typed), func(value string) bool { return canonical(value) == canonical(s.Value) })
}

// isOverriddenBy reports whether typed items give all that an item of a list does another value.
func (s Setting) isOverriddenBy(typed []Item) bool {
	label := func(item Item) string { return strings.Split(item.Value, "=")[0] }
	items := s.row.itemsOf([]string{s.Value})
	return s.row.isList() && len(items) > 0 && !slices.ContainsFunc(items, func(own Item) bool {
		return !slices.ContainsFunc(typed, func(other Item) bool {
			return other.replaces(own) && (!own.IsOneOfMany() || (s.row.shape == labels && label(other) == label(own)))
		})
	})
}

// Behind returns the setting of the file that stood in for the flag that a position names.
func (t Taken) Behind(position string) (found Setting, isFound bool) {
	flag, target, hasTarget := strings.Cut(position, " ")
	for _, s := range t {
		if "--"+s.Flag() == flag && ((!hasTarget && !s.isJoined && !isFound) || slices.Contains(targetsOf(s.Flag(), s.Value), target)) {
			found, isFound = s, true
		}
	}
	return found, isFound
}

// PlaceOf returns the line that gave a flag a value, or else the flag.
func (t Taken) PlaceOf(flag, value string) problem.Position {
	if i := slices.IndexFunc(t, func(s Setting) bool { return s.Flag() == flag && s.Value == value }); i >= 0 {
		return t[i].At
	}
	return problem.Flag(flag)
}

// Locate turns a position that names a flag into the line of the file that stood in for it.
func (t Taken) Locate(position string) string {
	setting, isFound := t.Behind(position)
	if !isFound {
		return position
	} else if _, target, hasTarget := strings.Cut(position, " "); hasTarget {
		return setting.At.String() + ": " + target
	}
	return setting.At.String() + ": " + setting.row.name()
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
