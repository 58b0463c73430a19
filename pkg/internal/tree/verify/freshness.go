package verify

import (
	"cmp"
	"errors"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/config/origins"
	"github.com/aicr-bundler/aicr/pkg/internal/config/settings"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// OutOfDate is the rule for a bundle that its inputs would not give.
const OutOfDate = "out-of-date"

// Freshness is what came of making the bundle again from a settings file, without writing it. The zero value says nothing.
type Freshness struct {
	SettingsFile string
	// Differing lists the files that would be written or removed, as far as they may be named.
	Differing []string
	// Unsaved lists the flags with which the bundle was made, and which the settings file lacks.
	Unsaved []string
	// AllowsUnsaved takes such flags for the user's choice, and so for a reason not to judge.
	AllowsUnsaved bool
	// Err is bad input, or whatever else kept the bundle from being made.
	Err error
	// Origins lead from the bundle's files to what the user wrote, as far as the run got.
	Origins *origins.Map
}

func staleBundle(r *reporter) {
	f := r.options.Freshness
	at := problem.Position{File: f.SettingsFile}
	add := func(at problem.Position, finding Finding) {
		finding.Cluster, finding.Application = r.tree.Units[0].Cluster, r.tree.Units[0].Name
		finding.File, finding.Line, finding.onDisk = at.File, at.Line, at.File
		if finding.Rule == "" {
			finding.Rule, finding.Severity = r.row.ID, r.row.Severity
		}
		*r.found = append(*r.found, placedFinding{Finding: finding})
	}
	const unknown = "not checked: whether the bundle is up to date, since "
	unsaved := "it was made with " + strings.Join(f.Unsaved, ", ") + ", which " + f.SettingsFile + " lacks"
	const save = "run aicr bundle with those flags and --save-config, or without them"
	switch problems, isBadInput := errors.AsType[problem.List](f.Err); {
	case f.Err == nil && len(f.Differing) == 0:
	case len(f.Unsaved) > 0 && f.AllowsUnsaved:
		add(at, Finding{Rule: NotChecked, Severity: Warning, Message: unknown + unsaved, Remedy: save})
	case isBadInput:
		for _, p := range problems {
			if p.At.File == "" {
				p.At = at
			}
			add(p.At, Finding{Message: "the bundle cannot be made from its inputs: " + p.Message, Remedy: p.Remedy})
		}
	case f.Err != nil:
		message, remedy := problem.Split(f.Err)
		add(at, Finding{Rule: NotChecked, Severity: Warning, Unfetched: true, Message: unknown + message, Remedy: cmp.Or(remedy, "see that aicr bundle --check works here")})
	case len(f.Unsaved) > 0:
		add(at, Finding{Message: "the bundle is not what its inputs give: " + unsaved, Remedy: save})
	default:
		remedy := regenerate
		if f.SettingsFile != settings.FileName {
			remedy += " with --config " + markup.Shell(f.SettingsFile)
		}
		add(at, Finding{Message: "the bundle is out of date: aicr bundle would change " + markup.FirstFew(f.Differing), Remedy: remedy + ", and commit the result"})
	}
}
