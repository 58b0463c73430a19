package diff

import (
	"fmt"
	"iter"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/markup"
)

func byCluster(changes []Change) iter.Seq2[string, []Change] {
	return func(yield func(string, []Change) bool) {
		for len(changes) > 0 {
			cluster, end := changes[0].Object.Cluster, 1
			for end < len(changes) && changes[end].Object.Cluster == cluster {
				end++
			}
			if !yield(cluster, changes[:end]) {
				return
			}
			changes = changes[end:]
		}
	}
}

func summary(changes []Change) string {
	counts := map[Kind]int{}
	for _, change := range changes {
		counts[change.Kind]++
	}
	return fmt.Sprintf("%d removed, %d changed, %d added", counts[Removed], counts[Changed], counts[Added])
}

func (c Change) owner() string {
	switch {
	case c.MovedFrom != "":
		return "moves from " + c.MovedFrom + " to " + c.Application
	case c.Stays:
		return c.Application + "; Argo CD will leave it in the cluster"
	case c.HiddenBy != "":
		return c.Application + "; Argo CD may leave it in the cluster, since the AppProject " + c.HiddenBy + " no longer allows it"
	}
	return c.Application
}

// Text lays changes out for a terminal. An added object is named, and not shown.
func Text(changes []Change) string {
	var out strings.Builder
	for cluster, changes := range byCluster(changes) {
		fmt.Fprintf(&out, "cluster %s: %s\n", markup.Printable(cluster), summary(changes))
		for _, change := range changes {
			label := map[Kind]string{Removed: "REMOVED", Changed: "changed", Added: "added  "}[change.Kind]
			fmt.Fprintf(&out, "  %s  %s\n", label, markup.Printable(fmt.Sprintf("%s (%s)", change.Object, change.owner())))
			if change.Kind == Changed {
				for line := range strings.Lines(change.Patch) {
					out.WriteString("    " + line)
				}
			}
		}
	}
	return out.String()
}

// Markdown lays changes out for a pull request, with each patch folded away.
func Markdown(changes []Change) string {
	const mostLines = 200
	var out strings.Builder
	for cluster, changes := range byCluster(changes) {
		fmt.Fprintf(&out, "### Cluster %s: %s\n\n", markup.Code(cluster), summary(changes))
		for _, change := range changes {
			if change.Kind == Removed {
				fmt.Fprintf(&out, "- **Removed:** %s (%s)\n", markup.Code(change.Object.String()), markup.Text(change.owner()))
				continue
			}
			fmt.Fprintf(&out, "- %s: %s (%s)\n", map[Kind]string{Changed: "Changed", Added: "Added"}[change.Kind], markup.Code(change.Object.String()), markup.Text(change.owner()))
			lines := strings.SplitAfter(change.Patch, "\n")
			if len(lines) > mostLines {
				lines = append(lines[:mostLines], fmt.Sprintf("... and %d more lines\n", len(lines)-1-mostLines))
			}
			if change.Patch != "" {
				for line := range strings.Lines("<details><summary>diff</summary>\n\n" + markup.Block("diff", strings.Join(lines, "")) + "\n</details>\n") {
					out.WriteString(strings.TrimRight("  "+line, " \n") + "\n")
				}
			}
		}
		out.WriteString("\n")
	}
	return out.String()
}
