package verify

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

// Acceptance is the user's decision to live with some findings. In Application, Object and Field, * stands for any text.
type Acceptance struct {
	Place       yamldoc.Place `yaml:"-"`
	Rule        string        `yaml:"rule"`
	Application string        `yaml:"application"`
	Object      string        `yaml:"object"`
	Field       string        `yaml:"field"`
	Reason      string        `yaml:"reason"`

	_ struct{} `mistake:"check" remedy:"write rule"`
}

// LoadAcceptances reads the file at name, if that is not empty.
func LoadAcceptances(name string) ([]Acceptance, error) {
	if name == "" {
		return nil, nil
	}
	file, err := input.Load(name, nil)
	if err != nil {
		return nil, err
	}
	place, err := yamldoc.ParseOne(file.Name, file.Text, yamldoc.Kubernetes)
	if err != nil {
		return nil, err
	}
	var document struct {
		Accepted []Acceptance `yaml:"accepted"`
	}
	if err := yamldoc.Decode(place, &document); err != nil {
		return nil, err
	}
	var problems problem.List
	for i, a := range document.Accepted {
		if a.Rule == "" || a.Application == "" || strings.TrimSpace(a.Reason) == "" {
			problems.Add(place.AtItem("accepted", i), "an acceptance needs a rule, an application and a reason",
				"write it like {rule: clear-secret, application: web, reason: only a test password}")
		}
	}
	return document.Accepted, problems.Err()
}

func (a Acceptance) covers(finding Finding) bool {
	return a.Rule == finding.Rule && matches(a.Application, finding.Application) &&
		(a.Object == "" || matches(a.Object, finding.Object)) && (a.Field == "" || matches(a.Field, finding.Field))
}

// matches knows only *, since a field's path is full of brackets.
func matches(pattern, text string) bool {
	return application.Matcher(strings.ReplaceAll(glob.QuoteMeta(pattern), `\*`, "*"))(text)
}

// accept gives each accepted finding its reason, and adds a warning for each acceptance that is of no use.
func accept(findings []Finding, acceptances []Acceptance) []Finding {
	var unused []Finding
	for _, acceptance := range acceptances {
		isUsed := false
		for i := range findings {
			if acceptance.covers(findings[i]) {
				findings[i].Reason, isUsed = acceptance.Reason, true
			}
		}
		if at := acceptance.Place.Position(); !isUsed {
			unused = append(unused, Finding{
				Severity: Warning, Rule: unusedAcceptance, Application: acceptance.Application, File: at.File, Line: at.Line, onDisk: at.File,
				Message: fmt.Sprintf("this acceptance of %s matches no finding", acceptance.Rule), Remedy: "remove it, or correct what it names",
			})
		}
	}
	return slices.Concat(findings, unused)
}
