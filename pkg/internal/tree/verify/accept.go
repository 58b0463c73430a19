package verify

import (
	"fmt"

	"github.com/aicr-bundler/aicr/pkg/internal/config/accept"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// accepted gives each accepted finding its reason. If all of the tree was looked at, it adds a warning for each acceptance of a rule that is of no use.
func accepted(findings []Finding, tree *model.Tree, options Options) []Finding {
	ledger := options.Acceptances.Ledger()
	for i, f := range findings {
		findings[i].Reason = ledger.Reason(accept.Subject{Rule: f.Rule, Application: f.Application, Object: f.Object, Field: f.Field})
	}
	for _, entry := range ledger.Unused() {
		if at := entry.Place.Position(); entry.Rule != "" && !tree.IsPartial && !options.IsPart {
			findings = append(findings, Finding{
				Severity: Warning, Rule: unusedAcceptance, Application: entry.Application, File: at.File, Line: at.Line, onDisk: at.File,
				Message: fmt.Sprintf("this acceptance of %s matches no finding", entry.Rule), Remedy: "remove it, or correct what it names",
			})
		}
	}
	return findings
}
