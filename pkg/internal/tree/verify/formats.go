package verify

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
)

// Text returns the report for a terminal. With full, it lists every cause.
func (r Report) Text(full bool) string {
	return List(Causes(r.Findings), !r.isLoose, full) + r.summary()
}

// Place returns the Application, the file and the line.
func (f Finding) Place() string {
	return f.Application + ": " + problem.Position{File: f.File, Line: f.Line}.String()
}

// GitHub returns the report for the log of a workflow.
func (r Report) GitHub(dir string) string {
	return Annotations(dir, r.Findings) + markup.Inert(r.summary())
}

// Annotations returns findings as commands of a GitHub workflow, with paths from the top of the repository that holds dir.
// Each message names its place, since GitHub keeps only ten annotations of a kind, and its log shows nothing else of the rest.
func Annotations(dir string, findings []Finding) string {
	top, _, _ := git.Locate(dir) // outside a repository, paths stay as they are
	var out strings.Builder
	for _, f := range findings {
		annotation := markup.Annotation{
			Level: string(f.Severity), Title: f.Rule + " in " + f.Application, Line: f.Line,
			Message: fmt.Sprintf("%s: %s [%s]\nfix: %s", f.Place(), f.Message, f.Rule, f.Remedy),
		}
		if f.onDisk != "" {
			annotation.File = pathFrom(top, f.onDisk)
		}
		out.WriteString(annotation.String())
	}
	return out.String()
}

func pathFrom(top, name string) string {
	// A path that cannot be resolved is not below top.
	absolute, _ := filepath.Abs(name)
	resolved, _ := filepath.EvalSymlinks(absolute)
	if relative, err := filepath.Rel(top, resolved); top != "" && err == nil && filepath.IsLocal(relative) {
		name = relative
	}
	return filepath.ToSlash(name)
}

func (r Report) summary() string {
	var out strings.Builder
	fmt.Fprintf(&out, "checked %s and %s", markup.Count(r.Applications-r.ApplicationsNotChecked, "Application"), markup.Count(r.Objects-r.ObjectsNotChecked, "object"))
	var left []string
	if r.ApplicationsNotChecked > 0 {
		left = append(left, markup.Count(r.ApplicationsNotChecked, "Application"))
	}
	if r.ObjectsNotChecked > 0 {
		left = append(left, markup.Count(r.ObjectsNotChecked, "object"))
	}
	if len(left) > 0 {
		out.WriteString(", but not " + strings.Join(left, " and "))
	}
	out.WriteString("\n")
	if kinds := slices.Sorted(maps.Keys(r.KindsNotChecked)); len(kinds) > 0 {
		out.WriteString(markup.Wrap("  ", "no schema for "+markup.Printable(markup.Abridged(kinds, 12))+"; --snapshot or --crds adds CRDs"))
	}
	for _, line := range r.Lines() {
		out.WriteString(markup.Wrap("  ", "not checked: "+line))
	}
	fmt.Fprintf(&out, "%s: %s, %s", markup.Count(r.Applications, "Application"), markup.Count(r.Errors, "error"), markup.Count(r.Warnings, "warning"))
	if len(r.Accepted) > 0 {
		fmt.Fprintf(&out, ", %d accepted", len(r.Accepted))
	}
	if r.unchecked != "" {
		out.WriteString("; " + r.unchecked)
	} else if r.NotChecked > 0 {
		fmt.Fprintf(&out, ", %d not checked", r.NotChecked)
	}
	return out.String() + "\n"
}
