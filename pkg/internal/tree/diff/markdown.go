package diff

import (
	"fmt"
	"math"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/markup"
)

// maxMarkdown, in bytes, leaves room in a comment on GitHub, which holds 65,536 characters.
const maxMarkdown = 60_000

// Gate is what aicr check adds to the Markdown of a comparison.
type Gate struct {
	// Verdict is the page's title, and Lead what follows that.
	Verdict, Lead string
	// Findings are the items of a list that follows the hazards.
	Findings []string
}

// Markdown lays a report out for a pull request, with each patch folded away. The gate may be zero.
func (l Layout) Markdown(r *Report, gate Gate) string {
	var page page
	l.CountsNewClusters = true
	if gate.Verdict != "" {
		page.top = "## " + gate.Verdict + "\n\n" + gate.Lead
	}
	if !r.isEmpty() && gate.Verdict != "" {
		page.top += "**" + r.headline() + "**\n"
	} else if !r.isEmpty() {
		page.top = "## " + r.headline() + "\n"
	}
	if unused := r.aboutUnused(); unused != "" {
		page.top = strings.TrimRight(page.top, "\n") + "\n\n" + markup.Text(unused) + "\n"
	}
	summary := page.add(nil, headings, "\n### Applications\n\n")
	for _, app := range r.repeatedApplications() {
		item := page.add(summary, summaryItems, fmt.Sprintf("- %s: %s\n", markup.Code(l.where(app.applications, app.clusters)), app.item.Counts))
		for _, detail := range app.item.details() {
			page.add(item, summaryDetails, "  - "+detail[0]+" "+markup.Code(detail[1])+"\n")
		}
	}
	hazards := page.add(nil, headings, "\n### Hazards\n\n")
	for _, hazard := range r.repeatedHazards() {
		label, text := hazard.item.outcome()
		page.add(hazards, hazardItems, fmt.Sprintf("- **%s**: %s\\\n  %s.\\\n  **%s:** %s.\n", hazard.item.Name, markup.Code(l.subject(hazard)),
			markup.Text(capitalized(l.message(hazard))), capitalized(label), markup.Text(strings.TrimRight(text, ". \n"))))
	}
	findings := page.add(nil, headings, "\n### New findings\n\n")
	for _, finding := range gate.Findings {
		page.add(findings, findingItems, finding)
	}
	gaps := page.add(nil, headings, "\n### Not compared\n\n")
	for _, remark := range r.NotCompared {
		page.add(gaps, gapItems, "- "+markup.Code(remark)+"\n")
	}
	for _, set := range l.clusterSets(r) {
		heading := page.add(nil, headings, "\n### "+markup.Text(capitalized(l.heading(set)))+"\n\n")
		for _, change := range set.shown {
			l.addChange(&page, heading, change)
		}
	}
	limit := maxMarkdown
	if l.Full {
		limit = math.MaxInt
	}
	return strings.TrimSpace(page.fit(limit)+"\n"+r.closing()) + "\n"
}

func (l Layout) addChange(page *page, heading *piece, change *repeated[Change]) {
	label, item, patch := capitalized(string(change.item.Action))+":", removedItems, changedPatches
	switch change.item.Action {
	case Removed:
		label = "**" + label + "**"
	case Changed:
		item = changedItems
	case Added:
		item, patch = addedItems, addedPatches
	case Prunable, Left:
	}
	line := page.add(heading, item, fmt.Sprintf("- %s %s (%s)\n", label, markup.Code(change.item.Object.String()), markup.Text(l.owner(change))))
	if change.item.Patch != "" {
		page.add(line, patch, l.folded(change.item.Patch))
	}
}

func (l Layout) folded(patch string) string {
	const mostLines = 200
	if lines := strings.SplitAfter(patch, "\n"); !l.Full && len(lines)-1 > mostLines {
		patch = strings.Join(lines[:mostLines], "") + fmt.Sprintf("... and %s, which --full shows\n", markup.Count(len(lines)-1-mostLines, "more line"))
	}
	var out strings.Builder
	for line := range strings.Lines("<details><summary>diff</summary>\n\n" + markup.Block("diff", patch) + "\n</details>\n") {
		out.WriteString(strings.TrimRight("  "+line, " \n") + "\n")
	}
	return out.String()
}

// capitalized takes text that starts with a word of our own.
func capitalized(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
