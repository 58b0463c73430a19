package render

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/worker"
)

// proofRenders is how many renders of each Helm must bear out a difference. Chance does best with
// two equally likely outcomes, and then passes for a difference less than once in 500,000 times.
const proofRenders = 10

// compare marks what is unstable in Helm 3's first render, and returns nil unless Helm 4's differs in more than that.
// A difference counts if every render of Helm 4 shows it, and none of Helm 3. So each render
// can only rule one out, and once none is left, as after two renders of most charts, there are no more.
func compare(first *Attempt, helm3, helm4 func() Attempt) *Comparison {
	unmarked := Attempt{Objects: slices.Clone(first.Objects), Err: first.Err}
	var suspects map[sign]bool
	// A kustomization is built from one render of each Helm: from Helm 3's that
	// shows the most of chance, and from Helm 4's that shows the least.
	var closest Attempt
	var found changeList
	var most, least int
	for round := 1; ; round++ {
		other := helm4()
		if errors.Is(other.Err, worker.ErrStopped) {
			first.Err = other.Err
			return nil
		}
		changed := changes(unmarked, other)
		shown := changed.signs()
		if round == 1 {
			suspects = shown
		}
		if round == 1 || len(shown) < least {
			closest, found, least = other, changed, len(shown)
		}
		if maps.DeleteFunc(suspects, func(s sign, _ bool) bool { return !shown[s] }); len(suspects) == 0 {
			return nil
		} else if round == proofRenders {
			return &Comparison{Attempt: closest, Differences: found.having(func(s sign) bool { return suspects[s] })}
		}
		again := helm3()
		if again.Err != nil && (first.Err == nil || errors.Is(again.Err, worker.ErrStopped)) {
			first.Err = again.Err
			return nil
		}
		byChance := changes(unmarked, again).signs()
		if first.Err == nil && len(byChance) >= most {
			first.Mark(again)
			most = len(byChance)
		}
		if maps.DeleteFunc(suspects, func(s sign, _ bool) bool { return byChance[s] }); len(suspects) == 0 {
			return nil
		}
	}
}

// sign is one way in which a render departs from the first. It is equal in all renders that depart so.
type sign struct {
	only                helmchart.Helm
	file, object, field string
	// line, of a text, is one that is gone, or a bare line break if the number of lines has changed.
	line string
}

// sign stands for the change as a whole. An object that the first render lacks may have another name each time.
func (c change) sign() sign {
	s := sign{only: c.Only, file: c.File}
	if c.Object != nil {
		if s.object = c.Object.Kind; c.Only != helmchart.Helm4 {
			s.object += "/" + c.Object.Namespace + "/" + c.Object.Name
		}
	}
	return s
}

// signsAt has one for the field and, so that a random line of a text hides no other, one for each line.
func (c change) signsAt(field fields.Difference) []sign {
	s := c.sign()
	s.field = field.Path.String()
	signs := []sign{s}
	old, wasText := field.Old.(string)
	current, isText := field.New.(string)
	if !wasText || !isText {
		return signs
	}
	if s.line = "\n"; strings.Count(old, "\n") != strings.Count(current, "\n") {
		signs = append(signs, s)
	}
	left := map[string]int{}
	for line := range strings.SplitSeq(current, "\n") {
		left[line]++
	}
	for s.line = range strings.SplitSeq(old, "\n") {
		if left[s.line]--; left[s.line] < 0 {
			signs = append(signs, s)
		}
	}
	return signs
}

func (l changeList) signs() map[sign]bool {
	all := map[sign]bool{}
	for _, c := range l {
		if c.Only != "" {
			all[c.sign()] = true
		}
		for _, field := range c.values {
			for _, s := range c.signsAt(field) {
				all[s] = true
			}
		}
	}
	return all
}

// having returns the differences, and of those the fields, that have a sign which counts.
func (l changeList) having(counts func(sign) bool) (found []helmchart.Difference) {
	for _, c := range l {
		for _, field := range c.values {
			if slices.ContainsFunc(c.signsAt(field), counts) {
				c.Fields = append(c.Fields, field.Path)
			}
		}
		if len(c.Fields) > 0 || (c.Only != "" && counts(c.sign())) {
			found = append(found, c.Difference)
		}
	}
	return found
}
