package verify

import (
	"cmp"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// Severity is Error or Warning.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Report is the outcome of a run. Its JSON form is that of aicr verify.
type Report struct {
	Applications int `json:"applications"`
	Errors       int `json:"errors"`
	Warnings     int `json:"warnings"`
	// NotChecked counts the warnings that say something could not be looked into.
	NotChecked int `json:"notChecked"`
	Coverage
	// Findings are grouped by cluster, errors first.
	Findings []Finding `json:"findings"`
	// Accepted count neither as errors nor as warnings.
	Accepted []Finding `json:"accepted"`

	// unchecked says how many of how many Applications were not checked.
	unchecked string
	// isLoose is true if the clusters are made up.
	isLoose bool
}

// HasUnfetched reports whether something that could have been fetched was not, and that is not accepted.
func (r Report) HasUnfetched() bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Unfetched })
}

// Coverage says how much of the tree was checked.
type Coverage struct {
	// ApplicationsNotChecked did not render, or not wholly.
	ApplicationsNotChecked int `json:"applicationsNotChecked"`
	// Objects are all that a sync would apply, but for Applications.
	Objects int `json:"objects"`
	// ObjectsNotChecked have no schema at hand, and KindsNotChecked counts them by Kind.group.
	ObjectsNotChecked int            `json:"objectsNotChecked"`
	KindsNotChecked   map[string]int `json:"kindsNotChecked"`
	Unanswered
}

// Unanswered is what only more knowledge of the clusters could check.
type Unanswered struct {
	// Constraints are those of the recipes, and Kinds those that a snapshot lacks.
	Constraints []string `json:"constraintsNotChecked,omitempty"`
	Kinds       []string `json:"unknownOfCluster,omitempty"`
}

// Lines words each list that is not empty.
func (u Unanswered) Lines() (lines []string) {
	if len(u.Constraints) > 0 {
		lines = append(lines, "the recipe's constraints "+markup.Printable(markup.Abridged(u.Constraints, 12))+", which no snapshot answers")
	}
	if len(u.Kinds) > 0 {
		lines = append(lines, "what depends on "+markup.Printable(markup.Abridged(u.Kinds, 12))+", which a snapshot lacks")
	}
	return lines
}

// Finding is one breach of a rule.
type Finding struct {
	Severity    Severity `json:"severity"`
	Rule        string   `json:"rule"`
	Cluster     string   `json:"cluster"`
	Application string   `json:"application"`
	// Object is as in "Deployment namespace/name". Field is a path in it, or that of a chart's value.
	Object string `json:"object,omitempty"`
	Field  string `json:"field,omitempty"`
	// File is from the folder that is checked. For a generated file it is, if known, what that is made from: a file, from the working directory, or a flag.
	File    string `json:"file"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
	Remedy  string `json:"remedy"`
	// Unfetched marks what was not checked, but could be with a network, credentials or a warm cache.
	Unfetched bool `json:"unfetched,omitempty"`
	// NeedsConfirming marks a warning that means failure unless something holds that only the user can tell.
	NeedsConfirming bool `json:"-"`
	// Reason is why the finding was accepted.
	Reason string `json:"reason,omitempty"`

	// origin is the rule that made the finding. It differs from Rule where that says what the rule could not check.
	origin string
	// mayChange is as in model.Object.
	mayChange bool
	// cause, if set, takes the place of Message in telling which findings have one cause.
	cause string
	// onDisk is File from the current folder or, if that is in an upstream chart, the Application's file.
	onDisk string
}

func newReport(units []*model.Unit, coverage Coverage, findings []Finding) Report {
	report := Report{Applications: len(units), Coverage: coverage, Findings: []Finding{}, Accepted: []Finding{}, unchecked: model.Coverage(units)}
	report.isLoose = slices.ContainsFunc(units, func(unit *model.Unit) bool { return unit.IsLoose })
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Severity, b.Severity))
	})
	seen := map[Finding]bool{}
	for _, finding := range findings {
		if seen[finding] {
			continue
		}
		if seen[finding] = true; finding.Reason != "" {
			report.Accepted = append(report.Accepted, finding)
			continue
		}
		report.Findings = append(report.Findings, finding)
		if finding.Severity == Error {
			report.Errors++
		} else if report.Warnings++; finding.Rule == NotChecked {
			report.NotChecked++
		}
	}
	return report
}
