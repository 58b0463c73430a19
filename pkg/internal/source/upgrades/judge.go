package upgrades

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// Judgement is what the records say of one move. Its transition is zero if they say nothing.
type Judgement struct {
	Transition
	// Stop is the range of versions to go to first, if the move is blocked and the records tell.
	Stop string
}

// span is a transition with its ranges parsed. A move crosses it if it starts below the floor of to, and ends at or above that.
type span struct {
	Transition
	from, to *semver.Constraints
	floor    *semver.Version
	// isAbove is true if the floor itself is not in to.
	isAbove bool
}

var lowerBound = regexp.MustCompile(`(?:^|[ ,])(>=|>|=|)(v?\d[^ ,]*)`)

func (r Records) spanOf(t Transition) (s span, err error) {
	to := regexp.MustCompile(`([<>=]) +`).ReplaceAllString(t.To, "$1")
	bound := lowerBound.FindStringSubmatch(to)
	if bound == nil {
		return s, fmt.Errorf("the range %q has no lowest version", t.To)
	}
	s.Transition, s.isAbove = t, bound[1] == ">"
	if s.floor, err = semver.NewVersion(bound[2]); err != nil {
		return s, fmt.Errorf("%q is no version", bound[2])
	}
	// Under a step limit, a range without a ceiling ends with the step.
	if r.StepLimit != "" && !strings.Contains(to, "<") {
		to += " <" + r.next(s.floor).String()
	}
	if s.from, err = parseRange(t.From); err == nil {
		s.to, err = parseRange(to)
	}
	return s, err
}

func parseRange(text string) (*semver.Constraints, error) {
	parsed, err := semver.NewConstraint(text)
	if err != nil {
		return nil, fmt.Errorf("%q is no range of versions", text)
	}
	parsed.IncludePrerelease = true
	return parsed, nil
}

// next returns the first version of the step after v's.
func (r Records) next(v *semver.Version) *semver.Version {
	if r.StepLimit == "major" {
		return semver.New(v.Major()+1, 0, 0, "", "")
	}
	return semver.New(v.Major(), v.Minor()+1, 0, "", "")
}

// crossed returns the spans between two versions, the lowest first.
func (r Records) crossed(from, to *semver.Version) (spans []span) {
	for _, t := range r.Transitions {
		s, err := r.spanOf(t)
		isReached := func(v *semver.Version) bool { return v.GreaterThan(s.floor) || (v.Equal(s.floor) && !s.isAbove) }
		if err == nil && !isReached(from) && isReached(to) {
			spans = append(spans, s)
		}
	}
	slices.SortStableFunc(spans, func(a, b span) int { return a.floor.Compare(b.floor) })
	return spans
}

func parseBoth(a, b string) (first, second *semver.Version, isRising bool) {
	first, firstErr := semver.NewVersion(a)
	second, secondErr := semver.NewVersion(b)
	return first, second, firstErr == nil && secondErr == nil && first.LessThan(second)
}

// Judge says nothing of a downgrade, nor of a move that leaves what the records cover without passing one that is not safe.
func (r Records) Judge(fromVersion, toVersion string) Judgement {
	from, to, isRising := parseBoth(fromVersion, toVersion)
	if !isRising {
		return Judgement{}
	}
	crossed := r.crossed(from, to)
	var direct *span
	for i, s := range crossed {
		if s.from.Check(from) && s.to.Check(to) && (direct == nil || s.Verdict.rank() > direct.Verdict.rank()) {
			direct = &crossed[i]
		}
	}
	stops := slices.DeleteFunc(slices.Clone(crossed), func(s span) bool {
		return (s.Verdict == Safe && !s.IsStop) || (direct != nil && direct.passes(s))
	})
	switch limit := r.next(from); {
	case direct != nil && direct.Verdict == Blocked:
		return direct.blocking(from, crossed)
	case direct != nil && len(stops) == 0:
		return Judgement{Transition: direct.Transition}
	case r.StepLimit != "" && !to.LessThan(r.next(limit)) && (len(stops) == 0 || !stops[0].floor.LessThan(r.next(limit))):
		return Judgement{Transition{Verdict: Blocked, Summary: "An upgrade may not skip a " + r.StepLimit + " version."}, ">=" + limit.String() + " <" + r.next(limit).String()}
	case len(stops) > 0:
		return stops[0].asFirstStop(from, to, crossed, len(stops) == 1)
	case len(crossed) > 0 && crossed[0].from.Check(from) && slices.ContainsFunc(crossed, func(s span) bool { return s.to.Check(to) }):
		return Judgement{Transition: crossed[len(crossed)-1].Transition}
	}
	return Judgement{}
}

// passes reports whether a move that s describes need not stop at another span.
func (s span) passes(other span) bool {
	return other.floor.Equal(s.floor) || slices.ContainsFunc(s.Skips, func(text string) bool {
		skipped, err := semver.NewVersion(text)
		return err == nil && skipped.Equal(other.floor)
	})
}

// blocking sends a move that s blocks as far as another record takes it.
func (s span) blocking(from *semver.Version, crossed []span) Judgement {
	stop := s.Via
	for _, other := range crossed {
		if s.Via == "" && other.Verdict != Blocked && other.floor.LessThan(s.floor) && other.from.Check(from) {
			stop = other.To
		}
	}
	return Judgement{s.Transition, stop}
}

// asFirstStop judges a move that no one record describes.
func (s span) asFirstStop(from, to *semver.Version, crossed []span, isOnly bool) Judgement {
	// Safe records may lead to where s starts.
	isReached := s.from.Check(from) || (crossed[0].floor.LessThan(s.floor) && crossed[0].from.Check(from))
	switch blocked := (Transition{Verdict: Blocked, Summary: s.Summary}); {
	case s.Verdict == Blocked:
		return s.blocking(from, crossed)
	case !isReached:
		return Judgement{blocked, s.From}
	case !isOnly || !s.to.Check(to):
		return Judgement{blocked, s.To}
	}
	return Judgement{Transition: s.Transition}
}

// Irreversible returns a transition that a downgrade would undo, and that the records say cannot be undone.
func (r Records) Irreversible(fromVersion, toVersion string) (Transition, bool) {
	if low, high, isRising := parseBoth(toVersion, fromVersion); isRising {
		for _, s := range r.crossed(low, high) {
			if s.IsIrreversible {
				return s.Transition, true
			}
		}
	}
	return Transition{}, false
}

// IsDowngrade reports whether both are versions, and the second is the lower.
func IsDowngrade(from, to string) bool {
	_, _, isRising := parseBoth(to, from)
	return isRising
}

// FirstStop returns the one of the published versions at which a blocked move has to stop first, or "".
func (r Records) FirstStop(from, to string, published []string) (stop string) {
	for {
		next := r.Judge(from, to).Newest(published)
		if !IsDowngrade(to, next) {
			return stop
		}
		stop, to = next, next
	}
}

// Newest returns the highest of versions in the judgement's Stop, or "".
func (j Judgement) Newest(versions []string) (newest string) {
	stop, err := semver.NewConstraint(j.Stop)
	for _, text := range versions {
		if v, invalid := semver.NewVersion(text); err == nil && invalid == nil && stop.Check(v) && (newest == "" || IsDowngrade(text, newest)) {
			newest = text
		}
	}
	return newest
}

// Instructions returns the precondition and the steps as numbered lines.
func (t Transition) Instructions() (lines []string) {
	if t.Precondition != "" {
		lines = append(lines, "Before you start: "+t.Precondition)
	}
	for i, step := range t.Steps {
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, step))
	}
	return lines
}
