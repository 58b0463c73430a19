package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/markup"
)

// priority orders the pieces of a page by how much a reviewer needs them.
type priority int

const (
	hazardItems priority = iota
	findingItems
	gapItems
	summaryItems
	removedItems
	summaryDetails
	changedItems
	changedPatches
	addedItems
	addedPatches
	// headings come only with a piece below them.
	headings
)

// piece is text that is printed whole or not at all, and never without its parent.
type piece struct {
	text     string
	priority priority
	parent   *piece
	isKept   bool
}

// page is a document from which the least needed pieces can be left out.
type page struct {
	top    string
	pieces []*piece
}

func (p *page) add(parent *piece, priority priority, text string) *piece {
	p.pieces = append(p.pieces, &piece{text: text, priority: priority, parent: parent})
	return p.pieces[len(p.pieces)-1]
}

// fit returns the page in less than limit bytes, with a last line on what is missing.
func (p *page) fit(limit int) string {
	const roomForLastLine = 600
	room := limit - len(p.top) - roomForLastLine
	var missing [headings]int
	// Short pieces go first, so that one huge patch does not displace many. Findings come with their errors first.
	for _, piece := range slices.SortedStableFunc(slices.Values(p.pieces), func(a, b *piece) int {
		if a.priority == findingItems && b.priority == findingItems {
			return 0
		}
		return cmp.Or(cmp.Compare(a.priority, b.priority), len(a.text)-len(b.text))
	}) {
		if piece.priority == headings {
			break
		}
		if cost := piece.cost(); cost > room {
			missing[piece.priority]++
		} else {
			room -= cost
			piece.keep()
		}
	}
	var out strings.Builder
	out.WriteString(p.top)
	for _, piece := range p.pieces {
		if piece.isKept {
			out.WriteString(piece.text)
		}
	}
	return out.String() + lastLine(missing)
}

func (p *piece) cost() int {
	if p == nil || p.isKept {
		return 0
	}
	return len(p.text) + p.parent.cost()
}

func (p *piece) keep() {
	for ; p != nil; p = p.parent {
		p.isKept = true
	}
}

func lastLine(missing [headings]int) string {
	nouns := [headings]string{
		hazardItems: "hazard", findingItems: "finding", gapItems: "not-checked line", summaryItems: "changed Application", summaryDetails: "version or restart line",
		removedItems: "outgoing object", changedItems: "changed object", changedPatches: "diff", addedItems: "added object", addedPatches: "new manifest",
	}
	var parts []string
	for priority, count := range missing {
		if count > 0 {
			parts = append(parts, markup.Count(count, nouns[priority]))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return "\n**Left out to fit a comment:** " + strings.Join(parts, ", ") + ". `--full` prints everything.\n"
}
