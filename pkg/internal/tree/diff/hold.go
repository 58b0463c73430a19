package diff

import "github.com/aicr-bundler/aicr/pkg/internal/tree/model"

// Hold says how a site's hold bears on an Application. It is empty if there is none.
type Hold string

const (
	// Held is for one whose changes are put off.
	Held Hold = "held"
	// Released is for one whose hold ends. Its changes are all that was put off.
	Released Hold = "released"
	// ReleasedUnknown is for one whose hold ends, where the history does not tell what was put off.
	ReleasedUnknown Hold = "releasedUnknown"
)

func (p pair) hold() Hold {
	switch {
	case p.current.IsHeld():
		return Held
	case !p.old.IsHeld():
		return ""
	case p.old.HeldSince != "":
		return Released
	}
	return ReleasedUnknown
}

// putOff marks a change that waits for the end of its unit's hold. A parent applies the Application itself at once.
func (c *Change) putOff(unit *model.Unit) {
	if unit == nil || !unit.IsHeld() || (c.current != nil && c.current.isDefinition) {
		return
	}
	if c.Held, c.Restarts = true, false; c.Reason == "" {
		c.Reason = "held"
	} else {
		c.Reason = "held; " + c.Reason
	}
}

// aboutHold is empty without a hold.
func (a Application) aboutHold() string {
	const shortID = 12
	switch a.Hold {
	case Held:
		return "it is held: these changes arrive when the hold ends, or when someone syncs it"
	case Released:
		return "the hold ends: these changes are all that was put off since commit " + a.HeldSince[:shortID] + " began it"
	case ReleasedUnknown:
		const unknown = "the hold ends: all that was put off arrives too, and is unknown"
		if a.hasHistory {
			return unknown + "; fetch the history back to the hold's start, as git fetch --unshallow does"
		}
		return unknown + " without --base"
	}
	return ""
}

// UnknownHolds names the Applications whose hold ends, and for which it is unknown what then arrives.
func (r *Report) UnknownHolds() (names []string) {
	for _, app := range r.Applications {
		if app.Hold == ReleasedUnknown {
			names = append(names, app.Application)
		}
	}
	return names
}
