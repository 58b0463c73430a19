package overview

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/aicr-bundler/aicr/pkg/internal/markup"
)

// Table lays the rows out for a terminal. Sources go below their row, which
// keeps lines short without cutting anything.
func Table(rows []Row) string {
	var aligned strings.Builder
	columns := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, "APPLICATION\tWAVE\tCLUSTER\tNAMESPACE\tSYNC\tORIGIN")
	for _, row := range rows {
		cells := []string{strings.Repeat("  ", row.Depth) + row.Name, row.wave(), cmp.Or(row.Cluster, "-"), cmp.Or(row.Namespace, "-"), row.SyncPolicy, row.origin()}
		for i, cell := range cells {
			cells[i] = markup.Printable(cell)
		}
		fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	_ = columns.Flush() // a strings.Builder takes everything
	lines := slices.Collect(strings.Lines(aligned.String()))

	var table strings.Builder
	table.WriteString(lines[0])
	for i, row := range rows {
		table.WriteString(lines[i+1])
		for _, detail := range row.details() {
			table.WriteString(strings.Repeat("  ", row.Depth) + "  · " + markup.Printable(detail) + "\n")
		}
		for _, remark := range row.Remarks {
			table.WriteString(markup.Wrap(strings.Repeat("  ", row.Depth)+"  ! ", remark))
		}
	}
	return table.String()
}

func (r Row) wave() string {
	if r.IsRoot {
		return "-"
	}
	return strconv.Itoa(r.Wave)
}

func (r Row) details() []string {
	const fitsOnALine = 92
	var details []string
	if r.ApplicationSet != "" {
		details = append(details, "from the ApplicationSet "+r.ApplicationSet)
	}
	for _, source := range r.Sources {
		what, where := source.what(), source.Repository+" @ "+cmp.Or(source.Revision, "HEAD")
		if len(what)+len(where)+len(" in ") <= fitsOnALine-2*r.Depth {
			details = append(details, what+" in "+where)
		} else {
			details = append(details, what, "  in "+where)
		}
		for _, file := range source.ValueFiles {
			details = append(details, "  values "+file)
		}
	}
	return details
}

// Markdown lays the rows out as a Markdown table.
func Markdown(rows []Row) string {
	var table strings.Builder
	table.WriteString("| Wave | Application | Repository | Revision | Path or chart | Value files | Cluster | Namespace | Sync |\n" +
		"|---|---|---|---|---|---|---|---|---|\n")
	for _, row := range rows {
		source := row.Sources[0]
		cells := []string{
			row.Name, source.Repository, source.Revision, cmp.Or(source.Chart, source.Path), strings.Join(source.ValueFiles, ", "), row.Cluster, row.Namespace,
		}
		table.WriteString("| " + row.wave())
		for _, cell := range cells {
			table.WriteString(" | " + markup.Cell(cell))
		}
		table.WriteString(" | " + row.SyncPolicy + " |\n")
	}
	return table.String()
}

// Mermaid draws each parent with an arrow to its first wave, and each wave
// with an arrow to the next.
func Mermaid(rows []Row) string {
	var diagram strings.Builder
	diagram.WriteString("flowchart TD\n")
	type siblings struct {
		before, current []int
		wave            int
	}
	levels := []siblings{{}}
	for i, row := range rows {
		where := markup.Mermaid(strings.TrimSuffix(row.Cluster+" / "+row.Namespace, " / "))
		fmt.Fprintf(&diagram, "  a%d[\"%s<br>%s\"]\n", i, markup.Mermaid(row.Name), where)
		level := &levels[row.Depth]
		if len(level.current) > 0 && row.Wave != level.wave {
			level.before, level.current = level.current, nil
		}
		level.current, level.wave = append(level.current, i), row.Wave
		for _, from := range level.before {
			fmt.Fprintf(&diagram, "  a%d -->|wave %d| a%d\n", from, row.Wave, i)
		}
		levels = append(levels[:row.Depth+1], siblings{before: []int{i}})
	}
	return diagram.String()
}
