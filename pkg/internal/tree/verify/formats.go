package verify

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
)

// Text returns the report for a terminal.
func (r Report) Text() string {
	var out strings.Builder
	cluster := ""
	for _, f := range r.Findings {
		if f.Cluster != cluster {
			fmt.Fprintf(&out, "cluster %s\n", markup.Printable(f.Cluster))
		}
		place := f.Application + ": " + f.File
		if cluster = f.Cluster; f.Line > 0 {
			place += ":" + strconv.Itoa(f.Line)
		}
		fmt.Fprintf(&out, "  %s[%s] %s\n", f.Severity, f.Rule, markup.Printable(place))
		out.WriteString(markup.Wrap("    ", f.Message) + markup.Wrap("    ", "fix: "+f.Remedy))
	}
	return out.String() + r.summary()
}

// GitHub returns the report as annotations of a workflow, with paths from the top of the repository that holds dir.
func (r Report) GitHub(ctx context.Context, dir string) string {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	top, _ := git.Repository{Dir: dir}.TopLevel(ctx) // outside a repository, paths stay as they are
	var out strings.Builder
	for _, f := range r.Findings {
		properties := "title=" + property.Replace(f.Rule+" in "+f.Application)
		if f.onDisk != "" {
			properties += ",file=" + property.Replace(pathFrom(top, f.onDisk))
		}
		if f.Line > 0 {
			properties += ",line=" + strconv.Itoa(f.Line)
		}
		fmt.Fprintf(&out, "::%s %s::%s\n", f.Severity, markup.Inert(properties), data.Replace(markup.Inert(f.Message+"\nfix: "+f.Remedy)))
	}
	return out.String() + markup.Inert(r.summary())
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
		out.WriteString(markup.Wrap("  ", "no schema for "+markup.Printable(strings.Join(kinds, ", "))+"; --crds adds CRDs"))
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
