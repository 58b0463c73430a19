// Package verify finds what will go wrong, or is likely to, when Argo CD
// deploys a tree of Applications.
package verify

import (
	"cmp"
	"context"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

// Severity is Error or Warning.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// notChecked is the rule for what could not be looked into.
const notChecked = "not-checked"

// Report is the outcome of a run. Its JSON form is that of aicr verify.
type Report struct {
	Applications int `json:"applications"`
	Errors       int `json:"errors"`
	Warnings     int `json:"warnings"`
	// NotChecked counts the warnings that say something could not be looked into.
	NotChecked int `json:"notChecked"`
	// Findings are grouped by cluster, errors first.
	Findings []Finding `json:"findings"`
}

// Finding is one breach of a rule.
type Finding struct {
	Severity    Severity `json:"severity"`
	Rule        string   `json:"rule"`
	Cluster     string   `json:"cluster"`
	Application string   `json:"application"`
	File        string   `json:"file"`
	Message     string   `json:"message"`
	Remedy      string   `json:"remedy"`
}

type verifier struct {
	tree     *walk.Tree
	findings []Finding
}

// Run checks a tree that was walked with DetectUnstable.
func Run(ctx context.Context, tree *walk.Tree) Report {
	v := verifier{tree: tree, findings: []Finding{}}
	v.checkFiles(ctx)
	for _, app := range tree.Apps {
		v.checkFields(app)
		v.checkSpec(app)
		v.checkRendering(app)
		v.checkTakenFiles(app)
		v.checkObjects(app)
	}
	v.checkOwners()
	v.checkOrder()
	v.checkProjects()

	seen := map[Finding]bool{}
	v.findings = slices.DeleteFunc(v.findings, func(f Finding) bool {
		repeat := seen[f]
		seen[f] = true
		return repeat
	})
	slices.SortStableFunc(v.findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Severity, b.Severity))
	})
	report := Report{Applications: len(tree.Apps), Findings: v.findings}
	for _, finding := range v.findings {
		if finding.Severity == Error {
			report.Errors++
		} else if report.Warnings++; finding.Rule == notChecked {
			report.NotChecked++
		}
	}
	return report
}

// report adds a finding about file, which is by default the Application's own.
func (v *verifier) report(severity Severity, rule string, app *walk.App, file, message, remedy string) {
	v.findings = append(v.findings, Finding{
		Severity: severity, Rule: rule, Cluster: app.Cluster(), Application: app.Name,
		File: v.tree.Checkout.Display(cmp.Or(file, app.Definition.File)), Message: message, Remedy: remedy,
	})
}
