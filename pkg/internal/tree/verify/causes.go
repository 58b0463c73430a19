package verify

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// Cause is the findings that differ only in where they are. The first stands for all.
type Cause []Finding

var indexes = regexp.MustCompile(`\[\d+\]`)

// Causes groups findings, errors first.
func Causes(findings []Finding) (causes []Cause) {
	type key struct {
		severity      Severity
		rule, message string
	}
	places := map[key]int{}
	for _, f := range findings {
		message := cmp.Or(f.cause, f.Message)
		if f.Object != "" {
			message = strings.Replace(message, f.Object, "", 1)
		} else if f.Rule == NotChecked {
			message = model.SharedReason(message)
		}
		id := key{f.Severity, f.Rule, indexes.ReplaceAllString(message, "")}
		if _, isKnown := places[id]; !isKnown {
			places[id], causes = len(causes), append(causes, nil)
		}
		causes[places[id]] = append(causes[places[id]], f)
	}
	slices.SortStableFunc(causes, func(a, b Cause) int { return cmp.Compare(a[0].Severity, b[0].Severity) })
	return causes
}

// Others counts the places beside the first and names a few, or is empty.
func (c Cause) Others() string {
	if len(c) == 1 {
		return ""
	}
	var places []string
	for _, f := range c[1:] {
		place := f.Place()
		if place == c[0].Place() && f.Object != "" {
			place = f.Object
		}
		if !slices.Contains(places, place) && len(places) < 3 {
			places = append(places, place)
		}
	}
	lead := ": "
	if len(places) < len(c)-1 {
		lead = ", such as "
	}
	return "also in " + markup.Count(len(c)-1, "more place") + lead + strings.Join(places, ", ")
}

// Text returns the cause as indented lines. Several that are not checked for one reason get a single one.
func (c Cause) Text() string {
	f := c[0]
	if f.Rule == NotChecked && len(c) > 1 {
		var names []string
		for _, each := range c {
			names = append(names, each.Application)
		}
		return markup.Printable(fmt.Sprintf("  %s[%s] %s, in %s: %s", f.Severity, f.Rule, model.SharedReason(f.Message), markup.Count(len(c), "place"), markup.FirstFew(slices.Compact(names)))) + "\n"
	}
	return fmt.Sprintf("  %s[%s] %s\n", f.Severity, f.Rule, markup.Printable(f.Place())) + markup.Wrap("    ", f.Message) + markup.Wrap("    ", c.Others()) + markup.Wrap("    ", "fix: "+f.Remedy)
}

// mostLines is as many as a list of causes may take, so that a report with its summary stays within 200.
const mostLines = 185

// List returns causes as text, each under its cluster if byCluster. Unless full, it keeps to mostLines
// by listing only the first few of each rule: fewer of the warnings first, and then of the errors.
func List(causes []Cause, byCluster, full bool) string {
	texts := make([]string, len(causes))
	for i, cause := range causes {
		texts[i] = cause.Text()
	}
	most := map[Severity]int{Error: len(causes), Warning: len(causes)}
	text := list(causes, texts, most, byCluster)
	for _, step := range []struct {
		severity Severity
		least    int
	}{{Warning, 1}, {Error, 3}, {Warning, 0}, {Error, 1}} {
		for !full && strings.Count(text, "\n") > mostLines && most[step.severity] > step.least {
			most[step.severity] = min(most[step.severity], mostLines) - 1
			text = list(causes, texts, most, byCluster)
		}
	}
	return text
}

func list(causes []Cause, texts []string, most map[Severity]int, byCluster bool) string {
	var out strings.Builder
	var cluster string
	var cut []string
	listed, left := map[string]int{}, map[string]int{}
	for i, cause := range causes {
		f := cause[0]
		rule := fmt.Sprintf("%s[%s]", f.Severity, f.Rule)
		if listed[rule]++; listed[rule] > most[f.Severity] && (f.Rule != NotChecked || listed[rule] > max(most[f.Severity], 10)) {
			if left[rule] == 0 {
				cut = append(cut, rule)
			}
			left[rule] += len(cause)
			continue
		}
		if byCluster && f.Cluster != cluster {
			cluster = f.Cluster
			fmt.Fprintf(&out, "cluster %s\n", markup.Printable(cluster))
		}
		out.WriteString(texts[i])
	}
	for i, rule := range cut {
		cut[i] = fmt.Sprint(left[rule], " of ", rule)
	}
	if len(cut) > 0 {
		out.WriteString(markup.Wrap("", "Only --full lists the rest: "+strings.Join(cut, ", ")+"."))
	}
	return out.String()
}
