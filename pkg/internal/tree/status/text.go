package status

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/aicr-bundler/aicr/pkg/internal/markup"
)

// Text lays the report out for a terminal. A cause stays on one line, for grep and for CI's summaries.
func (r Report) Text() string {
	var out strings.Builder
	columns := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, "APPLICATION\tWAVE\tSYNC\tHEALTH\tCOMMIT\tSTATE")
	for _, app := range r.Applications {
		wave := ""
		if app.Parent != "" {
			wave = strconv.Itoa(app.Wave)
		}
		cells := []string{strings.Repeat("  ", app.depth) + app.Name, wave, app.Sync, app.Health, short(app.Commit), app.standing()}
		for i, cell := range cells {
			cells[i] = markup.Printable(cmp.Or(cell, "-"))
		}
		fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	_ = columns.Flush() // a strings.Builder takes everything
	fmt.Fprintf(&out, "\n%s\n", r.summary())
	for _, stuck := range r.Stuck {
		fmt.Fprintln(&out, markup.Printable(stuck.String()))
		if stuck.Next != "" {
			fmt.Fprintln(&out, "  next:", markup.Printable(stuck.Next))
		}
	}
	for _, warning := range r.Warnings {
		fmt.Fprintln(&out, "warning:", markup.Printable(warning))
	}
	return out.String()
}

func (a Application) standing() string {
	switch {
	case a.WaitsFor == "":
		return string(a.State)
	case a.State == waiting:
		return "waits for " + a.WaitsFor
	}
	return string(a.State) + ", waits for " + a.WaitsFor
}

func (r Report) summary() string {
	counts := map[State]int{}
	for _, app := range r.Applications {
		counts[app.State]++
	}
	text := fmt.Sprintf("%d of %s done", counts[done], markup.Count(len(r.Applications), "Application"))
	if r.Commit != "" {
		text += " at " + short(r.Commit)
	}
	if counts[held] > 0 {
		text += fmt.Sprintf(", %d held", counts[held])
	}
	return text
}

func (s Stuck) String() string {
	text := s.Application + ": "
	if s.Wave != nil {
		text = fmt.Sprintf("wave %d, %s", *s.Wave, text)
	}
	if s.Object != nil {
		text += s.Object.Kind + " " + s.Object.Name + ": "
	}
	return text + s.Cause
}

// progress returns lines of which only those change that have news.
func (r Report) progress() []string {
	var lines []string
	for _, app := range r.Applications {
		if app.WaitsFor == "" {
			lines = append(lines, app.Name+": "+app.standing())
		}
	}
	lines = append(lines, r.summary())
	for _, stuck := range r.Stuck {
		lines = append(lines, stuck.String())
	}
	return lines
}
