package diff

import (
	"fmt"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/markup"
)

// Text lays a report out for a terminal.
func (l Layout) Text(r *Report) string {
	if r.isEmpty() {
		return r.closing()
	}
	var out strings.Builder
	out.WriteString("Summary: " + r.headline() + "\n")
	for _, app := range r.repeatedApplications() {
		fmt.Fprintf(&out, "  %s: %s\n", markup.Printable(l.where(app.applications, app.clusters)), app.item.Counts)
		for _, detail := range app.item.details() {
			fmt.Fprintf(&out, "    %-8s  %s\n", detail[0], markup.Printable(detail[1]))
		}
	}
	for _, hazard := range r.repeatedHazards() {
		fmt.Fprintf(&out, "\nhazard %s: %s\n", hazard.item.Name, markup.Printable(l.subject(hazard)))
		out.WriteString(markup.Wrap("  ", hazard.item.Message+"\nto do: "+hazard.item.Remedy))
	}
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
