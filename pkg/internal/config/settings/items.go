package settings

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Item is the least that a run can name or forget: the value of a flag, or one entry of a list.
type Item struct {
	Flag string
	// Subject is what an entry concerns: component:path for --set and its kin, a component for --values, or a mirror's FROM.
	Subject string
	// Value has a placeholder such as FILE2 in place of a path, which differs from machine to machine.
	Value string
}

// Items returns the settings of aicr bundle that are not for one run, in the order of the file's keys.
func (f Flags) Items() (items []Item) {
	for _, r := range Bundle.rows() {
		if !r.isForOneRun {
			items = append(items, r.itemsOf(f[r.flag])...)
		}
	}
	return items
}

func (r row) itemsOf(typed []string) (items []Item) {
	if r.hasCommas {
		typed = splitAtCommas(typed)
	}
	paths := map[string]int{}
	for _, text := range typed {
		if text == "" { // as from a variable that is not set
			continue
		} else if slices.Contains(valueFlags(), r.flag) {
			for _, setting := range parseValue(r.flag, text) {
				items = append(items, ValueItem(r.flag, setting.Component+":"+setting.Path.String(), setting.Value))
			}
			continue
		}
		item := Item{Flag: r.flag, Value: text}
		if subject, value, found := strings.Cut(text, r.subjectEnd); found && r.subjectEnd != "" {
			item.Subject, item.Value = strings.TrimRight(subject, "/"), strings.TrimRight(value, "/")
		}
		if r.path != nil {
			paths[item.Subject]++
			item = PathItem(r.flag, item.Subject, paths[item.Subject])
		}
		items = append(items, item)
	}
	return items
}

// PathItem returns the item for the nth path, from 1, that a flag gives for subject.
func PathItem(flag, subject string, n int) Item {
	item := Item{Flag: flag, Subject: subject, Value: "FILE"}
	if flag == "data" {
		item.Value = "DIR"
	}
	if n > 1 {
		item.Value += fmt.Sprint(n)
	}
	return item
}

// ValueItem returns the item with which --set or one of its kin gives component:path a value.
func ValueItem(flag, subject string, value *values.Value) Item {
	switch {
	case flag == "set-file":
		return PathItem(flag, subject, 1)
	case value == nil:
		return Item{Flag: flag, Subject: subject}
	case flag != "set-json" && value.IsScalar():
		return Item{Flag: flag, Subject: subject, Value: value.Text()}
	}
	text, _ := json.Marshal(value.Go()) // what JSON cannot hold, such as .inf, is left for the user to fill in
	return Item{Flag: "set-json", Subject: subject, Value: string(text)}
}

// IsValue reports whether the item is of --set or its kin.
func (i Item) IsValue() bool { return slices.Contains(valueFlags(), i.Flag) }

// IsOneOfMany reports whether other items may hold beside this one, for the same flag and subject.
func (i Item) IsOneOfMany() bool {
	return !i.IsValue() && rowOf(i.Flag).isList() && rowOf(i.Flag).subjectEnd != "="
}

// Concerns reports whether i speaks of all that other does, whatever their values.
func (i Item) Concerns(other Item) bool {
	switch rest, isAbove := strings.CutPrefix(other.Subject, i.Subject); {
	case i.IsValue() && other.IsValue():
		return isAbove && (rest == "" || rest[0] == '.' || rest[0] == '[')
	case i.Flag == other.Flag:
		return i.Subject == other.Subject || i.Subject == "*"
	}
	return i.Subject+other.Subject == "" && slices.Contains(rowOf(i.Flag).displaces, other.Flag)
}

// replaces is Concerns, but that a map or a file leaves alone the values below it that it is not known to hold.
func (i Item) replaces(other Item) bool {
	if !i.Concerns(other) || i.Subject == other.Subject {
		return i.Concerns(other)
	} else if !i.IsValue() || i.Flag == "set-file" {
		return false
	}
	_, above, _ := values.ParseTarget(i.Subject) // both were printed from paths
	_, below, _ := values.ParseTarget(other.Subject)
	value, _ := values.Parse("", []byte(i.Value), false) // it fails for all but a map
	return i.Flag != "set-json" || !strings.HasPrefix(i.Value, "{") || value.Get(below[len(above):]) != nil
}

// Drop returns the flag that drops the item, as it is typed in a shell.
func (i Item) Drop() string {
	return "--drop " + markup.Shell(strings.TrimSuffix(i.Flag+"="+i.Subject, "="))
}

// String returns the item as it is typed in a shell.
func (i Item) String() string {
	switch r := rowOf(i.Flag); {
	case r.shape == boolean:
		return "--" + i.Flag
	case i.Flag == "unset":
		return "--unset " + markup.Shell(i.Subject)
	case i.Flag == "set" || i.Flag == "set-string":
		i.Value = strings.NewReplacer(`\`, `\\`, `,`, `\,`, `{`, `\{`).Replace(i.Value)
		fallthrough
	default:
		return "--" + i.Flag + " " + markup.Shell(i.Subject+r.subjectEnd+i.Value)
	}
}

// Drops are the values of --drop. Each is a flag's name, or that and =SUBJECT for a part of a list.
type Drops []string

// Has reports whether the item is dropped.
func (d Drops) Has(item Item) bool {
	return slices.ContainsFunc(d, func(drop string) bool {
		flag, subject, hasSubject := strings.Cut(strings.TrimPrefix(drop, "--"), "=")
		return (!hasSubject && flag == item.Flag) || (hasSubject && Item{Flag: flag, Subject: subject}.Concerns(item))
	})
}

// Check refuses a name that no setting has.
func (d Drops) Check() error {
	var problems problem.List
	for _, drop := range d {
		switch flag, _, hasSubject := strings.Cut(strings.TrimPrefix(drop, "--"), "="); {
		case rowOf(flag).key == "" || flag == "":
			problems.Add(problem.Flag("drop"), fmt.Sprintf("there is no setting %q", flag),
				problem.Suggest(flag, Bundle.Flags())+" For one value, write set=COMPONENT:PATH")
		case flag == "values" && strings.Contains(drop, ":"):
			problems.Add(problem.Flag("drop"), "a component's --values are dropped together", "write --drop values=COMPONENT, and pass again the files that stay")
		case hasSubject && rowOf(flag).subjectEnd == "":
			problems.Add(problem.Flag("drop"), "--"+flag+" is dropped as a whole", "write --drop "+flag)
		}
	}
	return problems.Err()
}
