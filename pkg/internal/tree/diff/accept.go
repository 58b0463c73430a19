package diff

import (
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/config/accept"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
)

// Accept gives each accepted hazard its reason, and notes the entries for hazards that the report does not have.
func (r *Report) Accept(list accept.List) {
	ledger := list.Ledger()
	for i := range r.Hazards {
		r.Hazards[i].accept(ledger)
	}
	for _, entry := range ledger.Unused() {
		if entry.Hazard != "" {
			r.UnusedAcceptances = append(r.UnusedAcceptances, entry.Place.Position().String())
		}
	}
}

// accept takes a hazard of several objects for accepted only if each of them is.
func (h *Hazard) accept(ledger accept.Ledger) {
	reasonFor := func(object Object) string {
		subject := accept.Subject{Hazard: h.Name, Application: h.Application}
		if object != (Object{}) {
			subject.Object = object.String()
		}
		return ledger.Reason(subject)
	}
	var reasons []string
	if len(h.Objects) == 0 {
		reasons = append(reasons, reasonFor(h.Object))
	}
	for i, member := range h.Objects {
		if h.Objects[i].Reason = reasonFor(member.Object); !slices.Contains(reasons, h.Objects[i].Reason) {
			reasons = append(reasons, h.Objects[i].Reason)
		}
	}
	if !slices.Contains(reasons, "") {
		h.Reason = strings.Join(reasons, "; ")
	}
}

// unaccepted names the objects that are not accepted, if others are.
func (h Hazard) unaccepted() (names []string) {
	for _, member := range h.Objects {
		if member.Reason == "" {
			names = append(names, member.String())
		}
	}
	if len(names) == len(h.Objects) {
		return nil
	}
	return names
}

// aboutUnused is a sentence on the unused acceptances, or "".
func (r *Report) aboutUnused() string {
	if len(r.UnusedAcceptances) == 0 {
		return ""
	}
	return "Remove the unused acceptance of a hazard at " + markup.FirstFew(r.UnusedAcceptances) + ", or it will accept the next one too."
}

// AcceptedHazards counts those that have a reason.
func (r *Report) AcceptedHazards() (count int) {
	for _, hazard := range r.Hazards {
		if hazard.Reason != "" {
			count++
		}
	}
	return count
}
