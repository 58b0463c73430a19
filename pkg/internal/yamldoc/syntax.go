package yamldoc

import (
	"bytes"
	"regexp"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// syntaxProblem turns the parser's error into the line and the cause that a person needs.
func (c chunk) syntaxProblem(name string, err error) error {
	message, line := strings.TrimPrefix(err.Error(), "yaml: "), 1
	if match := regexp.MustCompile(`^line (\d+): (.*)`).FindStringSubmatch(message); match != nil {
		line, _ = strconv.Atoi(match[1])
		message = match[2]
	}
	lines := bytes.SplitAfter(c.text, []byte("\n"))
	// For these the parser names the line where the block began. The fault is
	// on the last line of the shortest text that has it.
	if message == "did not find expected key" || message == "did not find expected '-' indicator" {
		line = min(sort.Search(len(lines), func(count int) bool {
			_, prefixErr := parseYAML(bytes.Join(lines[:count], nil))
			return prefixErr != nil && prefixErr.Error() == err.Error()
		}), len(lines)-1)
	}
	remedy := "check the indentation and the quotes on this line and the one before"
	for i := max(line-2, 0); i < min(line+1, len(lines)); i++ {
		if cause, mend := invisibleFault(bytes.TrimLeft(lines[i], " ")); cause != "" {
			line, message, remedy = i+1, cause, mend
			break
		}
	}
	return problem.New(problem.Position{File: name, Line: c.firstLine + line - 1}, "not valid YAML: "+message, remedy)
}

func invisibleFault(line []byte) (cause, remedy string) {
	switch {
	case bytes.HasPrefix(line, []byte("\t")):
		return "the line is indented with a tab", "indent with spaces"
	case bytes.HasPrefix(line, []byte("\u00a0")) || bytes.Contains(line, []byte(":\u00a0")):
		return "the line has a no-break space", "replace it with a plain space"
	case bytes.HasPrefix(line, []byte("```")):
		return "the line is a Markdown fence", "remove it"
	}
	return "", ""
}

// quoteBareTags quotes the scalars that have the tag "!", which makes them
// strings to Helm and Kubernetes. The parser here drops that tag.
func quoteBareTags(root *yaml.Node, text string) {
	if !mayHaveBareTag(text) {
		return
	}
	lines := strings.Split(strings.NewReplacer("\u0085", "\n", "\u2028", "\n", "\u2029", "\n").Replace(text), "\n")
	Visit(root, func(node *yaml.Node) {
		if node.Kind != yaml.ScalarNode || node.Style != 0 || node.Line > len(lines) || !strings.Contains(lines[node.Line-1], "!") {
			return
		}
		line := []rune(lines[node.Line-1])
		rest := string(line[min(node.Column-1, len(line)):])
		if node.Anchor != "" {
			rest = strings.TrimLeft(strings.TrimPrefix(rest, "&"+node.Anchor), " \t")
		}
		if strings.HasPrefix(rest, "!") && node.Value != "<<" {
			node.Style, node.Tag = yaml.DoubleQuotedStyle, "!!str"
		}
	})
}

// mayHaveBareTag looks for "!" by itself or in its long form, "!<!>".
func mayHaveBareTag(text string) bool {
	for found := true; found; {
		if _, text, found = strings.Cut(text, "!"); found && (text == "" || text[0] <= ' ' || text[0] > '~' || text[0] == '<') {
			return true
		}
	}
	return false
}
