// Package upgrades reads a catalogue's upgrade records, and judges a component's move from one version to another by them.
package upgrades

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Verdict is what the records say of a move. It is empty if they say nothing.
type Verdict string

// The verdicts, from the mildest.
const (
	Safe    Verdict = "safe"
	Manual  Verdict = "manual"
	Blocked Verdict = "blocked"
)

func (v Verdict) rank() int { return slices.Index([]Verdict{Safe, Manual, Blocked}, v) }

// Records are those of one component, as a bundle's provenance keeps them.
type Records struct {
	Component string `yaml:"component"`
	// Version is the one that the bundle has.
	Version string `yaml:"version,omitempty"`
	// StepLimit is minor or major if no upgrade may skip one of those.
	StepLimit   string       `yaml:"stepLimit,omitempty"`
	Transitions []Transition `yaml:"transitions,omitempty"`
	// Replaces has in From the component that this one takes over from.
	Replaces *Transition `yaml:"replaces,omitempty"`
}

// Transition is a move from any version in one range to any in another.
type Transition struct {
	From    string  `yaml:"from"`
	To      string  `yaml:"to,omitempty"`
	Verdict Verdict `yaml:"verdict"`
	// Skips lists the lowest versions of the other transitions that this one may pass.
	Skips []string `yaml:"skips,omitempty"`
	// IsStop is true if no upgrade may pass To, though it is safe. Via names a version that a blocked move must stop at.
	IsStop bool   `yaml:"requiredStop,omitempty"`
	Via    string `yaml:"via,omitempty"`

	Summary      string `yaml:"summary,omitempty"`
	Precondition string `yaml:"precondition,omitempty"`
	// Steps are those for one deployer.
	Steps          []string `yaml:"steps,omitempty"`
	IsIrreversible bool     `yaml:"irreversible,omitempty"`
}

// written is a transition, or what a component replaces, in the catalogue's file.
type written struct {
	yamldoc.Open
	Component    string     `yaml:"component"`
	From         string     `yaml:"from"`
	To           string     `yaml:"to"`
	Verdict      string     `yaml:"verdict"`
	Skips        []string   `yaml:"skips"`
	RequiredStop *yaml.Node `yaml:"requiredStop"`
	Summary      string     `yaml:"summary"`
	Precondition string     `yaml:"precondition"`
	Reversible   *bool      `yaml:"reversible"`
	Groups       []group    `yaml:"stepsByDeployer"`
	// ReversibleNotes is only here so as not to be taken for a slip.
	ReversibleNotes string `yaml:"reversibleNotes"`
}

// group has the steps for some deployers or, if it names none, for the rest.
type group struct {
	yamldoc.Open
	Deployers []string `yaml:"deployers"`
	Steps     []struct {
		yamldoc.Open
		Description string `yaml:"description"`
		Reason      string `yaml:"reason"`
	} `yaml:"steps"`
}

// Parse reads a file of records, and keeps the steps of the first of deployers that has any of its own.
func Parse(file input.File, deployers ...string) (Records, error) {
	place, err := yamldoc.ParseOne(file.Name, file.Text, yamldoc.Standard)
	if err != nil {
		return Records{}, err
	}
	var document struct {
		yamldoc.Open
		StepLimit   string    `yaml:"stepLimit"`
		Transitions []written `yaml:"transitions"`
		Replaces    *written  `yaml:"replaces"`
	}
	if err := problem.Join(input.CheckHeader(place, "ComponentUpgrades"), yamldoc.Decode(place, &document)); err != nil {
		return Records{}, err
	}
	var problems problem.List
	read := func(w written, at yamldoc.Place) Transition {
		if Verdict(w.Verdict).rank() < 0 {
			problems.Add(at.At("verdict"), fmt.Sprintf("unknown verdict %q", w.Verdict), "write safe, manual or blocked")
		}
		return w.transition(deployers)
	}
	records := Records{StepLimit: document.StepLimit}
	if !slices.Contains([]string{"", "minor", "major"}, records.StepLimit) {
		problems.Add(place.At("stepLimit"), fmt.Sprintf("unknown step limit %q", records.StepLimit), "write minor or major")
	}
	for i, w := range document.Transitions {
		at := place.Field("transitions").Item(i)
		records.Transitions = append(records.Transitions, read(w, at))
		if _, err := records.spanOf(records.Transitions[i]); err != nil {
			problems.Add(at.Position(), err.Error(), `write from and to like ">=1.2.0 <2.0.0"`)
		}
	}
	if w := document.Replaces; w != nil {
		w.From = w.Component
		records.Replaces = new(read(*w, place.Field("replaces")))
	}
	return records, problems.Err()
}

func (w written) transition(deployers []string) Transition {
	t := Transition{
		From: w.From, To: w.To, Verdict: Verdict(w.Verdict), Skips: w.Skips,
		Summary: oneLine(w.Summary), Precondition: oneLine(w.Precondition), IsIrreversible: w.Reversible != nil && !*w.Reversible,
	}
	if w.RequiredStop != nil {
		var isSwitch bool
		if t.IsStop, isSwitch = yamldoc.Bool(w.RequiredStop); !isSwitch {
			t.Via = w.RequiredStop.Value
		}
	}
	chosen := slices.IndexFunc(w.Groups, func(g group) bool { return len(g.Deployers) == 0 })
	for _, deployer := range slices.Backward(deployers) {
		if i := slices.IndexFunc(w.Groups, func(g group) bool { return slices.Contains(g.Deployers, deployer) }); i >= 0 {
			chosen = i
		}
	}
	for i := 0; chosen >= 0 && i < len(w.Groups[chosen].Steps); i++ {
		step := w.Groups[chosen].Steps[i]
		if step.Reason != "" {
			step.Description += " Reason: " + step.Reason
		}
		t.Steps = append(t.Steps, oneLine(step.Description))
	}
	return t
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
