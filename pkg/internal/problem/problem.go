// Package problem describes bad input: where it is, what is wrong and how to
// mend it. An error that holds a List makes the CLI exit 2.
package problem

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Position is a line of a file, a whole file (Line 0) or a flag.
type Position struct {
	File string
	Line int
}

// Flag is the position of a command-line flag.
func Flag(name string) Position { return Position{File: "--" + name} }

// IsFlag reports whether the position is a flag's, perhaps with what the flag sets.
func (p Position) IsFlag() bool { return strings.HasPrefix(p.File, "--") }

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Problem is one fault in the user's input.
type Problem struct {
	At      Position
	Message string
	Remedy  string
}

func (p Problem) String() string {
	text := p.Message
	if p.At.File != "" {
		text = p.At.String() + ": " + text
	}
	if p.Remedy != "" {
		text += remedyLead + p.Remedy
	}
	return text
}

// List collects problems so that one run reports them all.
type List []Problem //nolint:errname // it is mostly used as a collection, and reads as problem.List

// New returns an error that holds one problem.
func New(at Position, message, remedy string) error {
	return List{{At: at, Message: message, Remedy: remedy}}
}

// At gives a position to the problems in err that have none.
func At(at Position, err error) error {
	var problems List
	problems.CollectAt(at, err)
	return problems.Err()
}

// Add records a problem.
func (l *List) Add(at Position, message, remedy string) {
	*l = append(*l, Problem{At: at, Message: message, Remedy: remedy})
}

// Collect records the problems in err and reports whether err was nil. An
// error of another kind becomes a problem without a position.
func (l *List) Collect(err error) bool { return l.CollectAt(Position{}, err) }

// CollectAt is Collect, with a position for the problems that have none.
func (l *List) CollectAt(at Position, err error) bool {
	if err == nil {
		return true
	}
	var found List
	if !errors.As(err, &found) {
		found = List{{Message: err.Error()}}
	}
	for _, p := range found {
		if p.At.File == "" && at.File != "" {
			p.At = at
		}
		*l = append(*l, p)
	}
	return false
}

// Err returns the list as an error, or nil if it is empty. The problems of one
// file come together, by line and without repeats.
func (l *List) Err() error {
	if len(*l) == 0 {
		return nil
	}
	seen, files := make(map[Problem]bool, len(*l)), map[string]int{}
	distinct := slices.DeleteFunc(slices.Clone(*l), func(p Problem) bool {
		repeat := seen[p]
		seen[p], files[p.At.File] = true, cmp.Or(files[p.At.File], len(files)+1)
		return repeat
	})
	slices.SortStableFunc(distinct, func(a, b Problem) int { return cmp.Or(files[a.At.File]-files[b.At.File], a.At.Line-b.At.Line) })
	return distinct
}

func (l List) Error() string {
	lines := make([]string, len(l))
	for i, p := range l {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

// Is reports whether err is about bad input.
func Is(err error) bool {
	var list List
	return errors.As(err, &list)
}

// All returns the errors of steps that only read the input as one List, or nil.
func All(errs ...error) error {
	var problems List
	for _, err := range errs {
		problems.Collect(err)
	}
	return problems.Err()
}

// Join combines the errors of steps that ran side by side. The result is a
// List only if all of them are about bad input.
func Join(errs ...error) error {
	var problems List
	var failures []error
	for _, err := range errs {
		if Is(err) {
			problems.Collect(err)
		} else if err != nil {
			failures = append(failures, err)
		}
	}
	if len(failures) == 0 {
		return problems.Err()
	}
	if err := problems.Err(); err != nil {
		failures = append(failures, errors.New(err.Error()))
	}
	return errors.Join(failures...)
}

// Remedied returns err if it is about bad input already, and otherwise makes it so.
func Remedied(err error, remedy string) error {
	if err == nil || Is(err) {
		return err
	}
	return New(Position{}, err.Error(), remedy)
}
