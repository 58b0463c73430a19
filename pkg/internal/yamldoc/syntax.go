package yamldoc

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// syntaxProblem turns the parser's error into the line and the cause that a
// person needs. It quotes none of the text, which may be a secret.
func (c chunk) syntaxProblem(name string, err error) error {
	lines := slices.Collect(bytes.Lines(c.text))
	message, remedy := causeOf(err), "check the indentation, quotes, commas and brackets on this line and the one before"
	// The parser names the line where a block began, or none at all. To find the
	// very line takes some twenty parses, which a huge document is spared.
	const mostSearched = 1 << 20
	line, isHuge := 1, len(c.text) > mostSearched
	if isHuge {
		_, _ = fmt.Sscanf(err.Error(), "yaml: line %d:", &line) // without one, the document's first
		line = min(line, len(lines))
	} else {
		line = firstLineWith(lines, err)
	}
	switch marker := slices.IndexFunc(lines, func(text []byte) bool { return conflictMarker(text) != 0 }); {
	case marker >= 0:
		line, message, remedy = marker+1, conflictMessage, conflictRemedy
	case strings.HasPrefix(message, "unknown anchor"):
		message, remedy = "a * starts an alias, and no anchor has that name", "quote the text if it is a value, or define the anchor with & further up"
	case strings.HasPrefix(message, "exceeded max depth"):
		message, remedy = nestedTooDeep()
	case strings.HasPrefix(message, "control characters"):
		message, remedy = "the line has a control character", "remove it, or write it as an escape within double quotes"
	case strings.Contains(message, "escape"):
		remedy = `write \\ for a backslash, or use single quotes`
	case bytes.HasPrefix(bytes.TrimSpace(c.text), []byte("{")): // meant as JSON, which may be indented with tabs
		remedy = "check the quotes, commas and brackets on this line and the next"
	case !isHuge:
		if cause, mend := invisibleFault(lines[line-1]); cause != "" {
			message, remedy = cause, mend
		} else if cause, mend := invisibleFault(lines[max(line-2, 0)]); cause != "" {
			line, message, remedy = line-1, cause, mend
		} else if before := errorIn(lines[:line-1]); before != nil && causeOf(before) == openQuote {
			remedy = fmt.Sprintf("check that the quote on line %d is closed", c.firstLine+firstLineWith(lines[:line-1], before)-1)
		} else if message == openQuote {
			message, remedy = "a quote is not closed", "close it"
		}
	}
	return problem.New(problem.Position{File: name, Line: c.firstLine + line - 1}, notYAML+message, remedy)
}

const notYAML = "not valid YAML: "

// openQuote is the parser's word for a text that ends within quotes.
const openQuote = "found unexpected end of stream"

func causeOf(err error) string {
	return regexp.MustCompile(`^(yaml: )?(line \d+: )?`).ReplaceAllString(err.Error(), "")
}

func errorIn(lines [][]byte) error {
	_, err := parseYAML(bytes.Join(lines, nil))
	return err
}

// firstLineWith returns the length of the shortest start of lines that fails with err, as all of them do.
func firstLineWith(lines [][]byte, err error) int {
	return 1 + sort.Search(len(lines)-1, func(i int) bool {
		found := errorIn(lines[:i+1])
		return found != nil && found.Error() == err.Error()
	})
}

// checkPasted returns the syntax errors in text that have one of the causes of invisibleFault.
func checkPasted(name string, text []byte) error {
	if !bytes.ContainsFunc(text, isInvisible) && !bytes.Contains(text, []byte("\t")) && !bytes.Contains(text, []byte("```")) {
		return nil
	}
	var problems problem.List
	_, err := Parse(name, text, Lenient)
	problems.Collect(err)
	problems = slices.DeleteFunc(problems, func(p problem.Problem) bool { return !strings.HasPrefix(p.Message, notYAML+"the line ") })
	return problems.Err()
}

func invisibleFault(line []byte) (cause, remedy string) {
	switch line = bytes.TrimLeft(line, " "); {
	case bytes.HasPrefix(line, []byte("\t")):
		return "the line is indented with a tab", "indent with spaces"
	case bytes.ContainsFunc(line, isInvisible):
		if found := misplacedIn(strings.TrimSuffix(strings.TrimPrefix(string(line), "- "), "\n"), true); found != 0 {
			name, remedy := describeInvisible(found)
			return "the line has " + name, remedy
		}
	case bytes.HasPrefix(line, []byte("```")):
		return "the line is a Markdown fence", "remove it"
	}
	return "", ""
}
