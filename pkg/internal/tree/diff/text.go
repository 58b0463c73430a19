package diff

import (
	"fmt"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/markup"
)

// Text lays a report out for a terminal.
func (l Layout) Text(r *Report) string { return l.Summary(r) + l.Hazards(r) + l.Patches(r) }

// Summary is the first part of Text, and all of it if nothing changes.
func (l Layout) Summary(r *Report) string {
	unused := markup.Wrap("", r.aboutUnused())
	if r.isEmpty() {
		return r.closing() + unused
	}
	var out strings.Builder
	out.WriteString("Summary: " + r.headline() + "\n")
	for _, app := range r.repeatedApplications() {
		fmt.Fprintf(&out, "  %s: %s\n", markup.Printable(l.where(app.applications, app.clusters)), app.item.Counts)
		for _, detail := range app.item.details() {
			fmt.Fprintf(&out, "    %-8s  %s\n", detail[0], markup.Printable(detail[1]))
		}
	}
	return out.String() + unused
}

// Hazards is the second part of Text.
func (l Layout) Hazards(r *Report) string {
	var out strings.Builder
	for _, hazard := range r.repeatedHazards() {
		label, text := hazard.item.outcome()
		fmt.Fprintf(&out, "\nhazard %s: %s\n", hazard.item.Name, markup.Printable(l.subject(hazard)))
		out.WriteString(markup.Wrap("  ", l.message(hazard)+"\n"+label+": "+text))
	}
	return out.String()
}

// Annotations is Hazards for the log of a GitHub workflow.
func (l Layout) Annotations(r *Report) string {
	var out strings.Builder
	for _, hazard := range r.repeatedHazards() {
		label, text := hazard.item.outcome()
		annotation := markup.Annotation{Level: "error", Title: "hazard " + hazard.item.Name}
		if annotation.Message = fmt.Sprintf("%s: %s: %s\n%s: %s", annotation.Title, l.subject(hazard), l.message(hazard), label, text); hazard.item.Reason != "" {
			annotation.Level = "notice"
		}
		out.WriteString(annotation.String())
	}
	return out.String()
}

// Patches is the last part of Text.
func (l Layout) Patches(r *Report) string {
	if r.isEmpty() {
		return ""
	}
	var out strings.Builder
	for _, set := range l.clusterSets(r) {
		out.WriteString("\n" + markup.Printable(l.heading(set)) + "\n")
		for _, change := range set.shown {
			l.writeChange(&out, change)
		}
	}
	return out.String() + r.closing()
}

func (l Layout) writeChange(out *strings.Builder, change *repeated[Change]) {
	label := string(change.item.Action)
	if change.item.Action == Removed {
		label = strings.ToUpper(label)
	}
	fmt.Fprintf(out, "  %-7s  %s\n", label, markup.Printable(fmt.Sprintf("%s (%s)", change.item.Object, l.owner(change))))
	if change.item.Action == Changed || l.Full {
		for line := range strings.Lines(change.item.Patch) {
			out.WriteString("    " + line)
		}
	}
}
