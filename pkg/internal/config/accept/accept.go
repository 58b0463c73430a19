// Package accept reads the file in which users list the findings and hazards that they have decided to live with.
package accept

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Subject is a finding, which has a Rule, or a hazard.
type Subject struct{ Rule, Hazard, Application, Object, Field string }

// Entry accepts the subjects that are like its own. In Application, Object and Field, * stands for any text.
type Entry struct {
	Place       yamldoc.Place `yaml:"-"`
	Rule        string        `yaml:"rule"`
	Hazard      string        `yaml:"hazard"`
	Application string        `yaml:"application"`
	Object      string        `yaml:"object"`
	Field       string        `yaml:"field"`
	Reason      string        `yaml:"reason"`

	_ struct{} `mistake:"check" remedy:"write rule"`
}

// List holds the entries of a file. The zero value accepts nothing.
type List struct {
	Entries []*Entry
	// matchers are by rule or hazard, and by the Application and the object where those are not patterns.
	matchers map[Subject][]matcher
}

type matcher struct {
	entry                      *Entry
	application, object, field func(string) bool
}

// Load reads the file at name, if that is not empty. Its entries may name the given hazards.
func Load(name string, hazards []string) (List, error) {
	if name == "" {
		return List{}, nil
	}
	file, err := input.Load(name, nil)
	if err != nil {
		return List{}, problem.At(problem.Flag("accept"), err)
	}
	place, err := yamldoc.ParseOne(file.Name, file.Text, yamldoc.Kubernetes)
	if err != nil {
		return List{}, err
	}
	var document struct {
		Accepted []Entry `yaml:"accepted"`
	}
	if err := yamldoc.Decode(place, &document); err != nil {
		return List{}, err
	}
	var problems problem.List
	for i, e := range document.Accepted {
		switch at := place.AtItem("accepted", i); {
		case (e.Rule == "") == (e.Hazard == "") || e.Application == "" || strings.TrimSpace(e.Reason) == "":
			problems.Add(at, "an acceptance needs a rule or a hazard, an application and a reason",
				"write it like {rule: clear-secret, application: web, reason: only a test password}")
		case slices.Contains(hazards, e.Rule):
			problems.Add(at, e.Rule+" is a hazard, not a rule", "write hazard: "+e.Rule)
		case e.Hazard != "" && !slices.Contains(hazards, e.Hazard):
			problems.Add(at, fmt.Sprintf("there is no hazard %q", e.Hazard), problem.Suggest(e.Hazard, hazards))
		case e.Hazard != "" && e.Field != "":
			problems.Add(at, "a hazard has no field", "remove it, or narrow the entry with object")
		}
	}
	return Of(document.Accepted...), problems.Err()
}

// Of returns the list of some entries.
func Of(entries ...Entry) List {
	list := List{matchers: map[Subject][]matcher{}}
	for _, entry := range entries {
		key := Subject{Rule: entry.Rule, Hazard: entry.Hazard}
		if !strings.Contains(entry.Application, "*") {
			key.Application = entry.Application
		}
		if !strings.Contains(entry.Object, "*") {
			key.Object = entry.Object
		}
		list.Entries = append(list.Entries, &entry)
		list.matchers[key] = append(list.matchers[key], matcher{&entry, pattern(entry.Application), pattern(entry.Object), pattern(entry.Field)})
	}
	return list
}

// pattern knows only *, since a field's path is full of brackets. An empty one matches all.
func pattern(text string) func(string) bool {
	if !strings.Contains(text, "*") {
		return func(other string) bool { return text == "" || text == other }
	}
	return application.Matcher(strings.ReplaceAll(glob.QuoteMeta(text), `\*`, "*"))
}

// Ledger hands out the reasons of a list, and remembers which of its entries were of use.
type Ledger struct {
	list List
	used map[*Entry]bool
}

// Ledger returns one in which no entry has been used.
func (l List) Ledger() Ledger { return Ledger{l, map[*Entry]bool{}} }

// Reason returns why a subject is accepted, or "". An entry that names its Application, and then its object, wins over a pattern.
func (l Ledger) Reason(s Subject) (reason string) {
	for _, key := range []Subject{{}, {Object: s.Object}, {Application: s.Application}, {Application: s.Application, Object: s.Object}} {
		key.Rule, key.Hazard = s.Rule, s.Hazard
		for _, m := range l.list.matchers[key] {
			if m.application(s.Application) && m.object(s.Object) && m.field(s.Field) {
				reason, l.used[m.entry] = m.entry.Reason, true
			}
		}
	}
	return reason
}

// Unused returns the entries that have accepted nothing.
func (l Ledger) Unused() []*Entry {
	return slices.DeleteFunc(slices.Clone(l.list.Entries), func(entry *Entry) bool { return l.used[entry] })
}
