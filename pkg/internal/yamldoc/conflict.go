package yamldoc

import (
	"bytes"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

const conflictMessage, conflictRemedy = "the line is a marker of a Git merge conflict", "resolve the conflict, and remove its markers"

// conflictMarker returns the character that a line repeats if it is one of Git's markers, and otherwise 0.
func conflictMarker(line []byte) byte {
	const length = 7
	if len(line) < length || bytes.IndexByte([]byte("<|=>"), line[0]) < 0 || bytes.Count(line[:length], line[:1]) != length {
		return 0
	}
	if rest := bytes.TrimRight(line[length:], "\r\n"); len(rest) > 0 && (rest[0] != ' ' || line[0] == '=') {
		return 0
	}
	return line[0]
}

// CheckConflict refuses a text in which Git has left a conflict. Some are valid YAML.
func CheckConflict(name string, text []byte) error {
	if !bytes.Contains(text, []byte("<<<<<<<")) {
		return nil
	}
	number, start := 0, 0
	for line := range bytes.Lines(text) {
		number++
		if marker := conflictMarker(line); marker == '<' && start == 0 {
			start = number
		} else if marker == '>' && start > 0 {
			return problem.New(problem.Position{File: name, Line: start}, conflictMessage, conflictRemedy)
		}
	}
	return nil
}

// IsConflict reports whether err is CheckConflict's, even if it has come back from a worker as mere text.
func IsConflict(err error) bool { return strings.Contains(err.Error(), conflictMessage) }

// Sides returns a text with each of Git's conflicts settled one way, and the other.
func Sides(text []byte) (ours, theirs []byte) {
	within := byte('>')
	for line := range bytes.Lines(text) {
		if marker := conflictMarker(line); marker != 0 {
			within = marker
			continue
		}
		if within == '<' || within == '>' {
			ours = append(ours, line...)
		}
		if within == '=' || within == '>' {
			theirs = append(theirs, line...)
		}
	}
	return ours, theirs
}
