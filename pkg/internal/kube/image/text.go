package image

import (
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Words yields where each run of the characters of an image's name starts in text, and the run.
func Words(text string) iter.Seq2[int, string] {
	isInName := func(b byte) bool {
		return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' || strings.IndexByte("._-:/@", b) >= 0
	}
	return func(yield func(int, string) bool) {
		for start, end := 0, 0; start < len(text); start = end + 1 {
			for end = start; end < len(text) && isInName(text[end]); {
				end++
			}
			if end > start && !yield(start, text[start:end]) {
				return
			}
		}
	}
}

// isUnmistakable is true for a host, a path and a version, unless they make a taint.
func isUnmistakable(word string) bool {
	if !hasHost(word) || !hasVersion(word) || strings.HasPrefix(word, ".") {
		return false
	}
	ref, ok := Parse(word)
	return ok && !slices.Contains([]string{"NoSchedule", "PreferNoSchedule", "NoExecute"}, ref.Tag)
}

// announcesImage is true for a flag, a variable or a key such as --agent-image, RELATED_IMAGE_AGENT or image:.
func announcesImage(label string) bool {
	label = strings.ToLower(strings.TrimSuffix(label, ":"))
	return strings.HasSuffix(label, "image") || strings.HasPrefix(label, "related_image_")
}

// words finds images in free text. Each word is labelled by the one before it, and the first by label.
func (s search) words(node *yaml.Node, field, label string) {
	var rewritten strings.Builder
	done := 0
	for start, word := range Words(node.Value) {
		mention, isImage := Mention{Image: word, Field: field}, isUnmistakable(word)
		isWhole := start+len(word) == len(node.Value) || !strings.ContainsAny(node.Value[start+len(word):][:1], "${")
		if !isImage && announcesImage(label) && (hasHost(word) || hasVersion(word)) && !strings.HasPrefix(word, ".") {
			if _, isImage = Parse(word); !hasVersion(word) {
				mention.Doubt = noTag
			}
		}
		if label = word; !isImage {
			continue
		} else if !isWhole {
			mention.Doubt = "a variable completes it"
		}
		if target := s.visit(mention); target != word {
			rewritten.WriteString(node.Value[done:start] + target)
			done = start + len(word)
		}
	}
	if done > 0 {
		node.Value = rewritten.String() + node.Value[done:]
	}
}

// text looks at a string outside containers, which may be an image, or a whole manifest that names some.
func (s search) text(node *yaml.Node, field string) {
	const maxDepth = 4
	if isUnmistakable(node.Value) {
		s.whole(node, field)
		return
	}
	if !strings.ContainsAny(node.Value, "\n{") || !strings.Contains(strings.ToLower(node.Value), "image") {
		return
	}
	// After a comment JSON is read as YAML too, which gives its nodes columns.
	documents, err := yamldoc.Parse(field, []byte("#\n"+node.Value), yamldoc.Lenient)
	if s.depth++; err != nil || s.depth > maxDepth || slices.ContainsFunc(documents, func(d yamldoc.Document) bool { return d.Root.Kind == yaml.ScalarNode }) {
		s.words(node, field, "") // a script or a template
		return
	}
	s.isSettings = true
	var edits []edit
	for _, document := range documents {
		before := map[*yaml.Node]string{}
		yamldoc.Visit(document.Root, func(inner *yaml.Node) { before[inner] = inner.Value })
		s.node(document.Root, field)
		for inner, old := range before {
			if inner.Value != old {
				edits = append(edits, edit{line: inner.Line - 1, column: inner.Column, old: old, replacement: inner.Value})
			}
		}
	}
	if len(edits) > 0 {
		node.Value = applyEdits(node.Value, edits)
	}
}

// edit replaces a scalar in the text that it was parsed from, which so keeps its format and its comments.
type edit struct {
	line, column     int
	old, replacement string
}

func applyEdits(text string, edits []edit) string {
	lines := strings.SplitAfter(text, "\n")
	slices.SortFunc(edits, func(a, b edit) int { return slices.Compare([]int{b.line, b.column}, []int{a.line, a.column}) })
	for _, e := range slices.Compact(edits) {
		if e.line < 1 || e.line > len(lines) {
			continue
		}
		line := []rune(lines[e.line-1])
		column := min(max(e.column-1, 0), len(line))
		lines[e.line-1] = string(line[:column]) + strings.Replace(string(line[column:]), e.old, e.replacement, 1)
	}
	return strings.Join(lines, "")
}
