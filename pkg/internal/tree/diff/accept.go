package diff

import (
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/config/accept"
)

// Accept gives each accepted hazard its reason, and returns the entries for hazards that the report does not have.
func (r *Report) Accept(list accept.List) (unused []*accept.Entry) {
	ledger := list.Ledger()
	for i, hazard := range r.Hazards {
		subject := accept.Subject{Hazard: hazard.Name, Application: hazard.Application}
		if hazard.Object != (Object{}) {
			subject.Object = hazard.Object.String()
		}
		r.Hazards[i].Reason = ledger.Reason(subject)
	}
	return slices.DeleteFunc(ledger.Unused(), func(entry *accept.Entry) bool { return entry.Hazard == "" })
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
