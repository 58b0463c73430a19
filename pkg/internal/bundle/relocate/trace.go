package relocate

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/image"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
)

// Which values make an image is not guessed from their names. Each word in
// the values that could be part of one gets a mark of its own, the chart is
// rendered, and the marks are read off the images.

const markStart, markEnd = "aicrmark", "x"

// piece is a word in a value.
type piece struct {
	path values.Path
	// value is the whole text, in which word begins at start.
	value, word string
	start       int
}

// maker is one way in which the values make an image.
type maker struct {
	image  string
	pieces []piece
	// leading counts the pieces with which the image starts, with only slashes between them.
	leading int
}

// eachScalar visits the scalars and nulls below v, with the last two keys above each.
func eachScalar(v *values.Value, path values.Path, parent, key string, visit func(path values.Path, parent, key string, v *values.Value)) {
	for name, field := range v.Fields() {
		if name != "" {
			eachScalar(field, slices.Concat(path, values.Keys(name)), key, name, visit)
		}
	}
	for i, item := range v.Items() {
		eachScalar(item, slices.Concat(path, values.Path{}.UnderIndex(i)), parent, key, visit)
	}
	if v.IsScalar() || v.IsNull() {
		visit(path, parent, key, v)
	}
}

func isImageKey(parent, key string) bool {
	return containsAny(key, "image", "repo", "registry", "hub") || (containsAny(parent, "image") && !containsAny(key, "tag", "version", "policy", "secret"))
}

// candidates returns the words that are part of an image which is to move.
func (c chart) candidates() (pieces []piece) {
	var moving []string
	for _, seen := range c.before {
		if target, _ := c.Mirrors.Apply(seen.Image); target != seen.Image {
			moving = append(moving, seen.Image)
		}
	}
	eachScalar(values.Merge(c.defaults, c.own), nil, "", "", func(path values.Path, parent, key string, v *values.Value) {
		for start, word := range image.Words(v.Text()) {
			// A bare word is mostly a name, and the chart may compare or look up that.
			isLikely := strings.ContainsAny(word, "./:") || (word == v.Text() && isImageKey(parent, key)) || strings.HasSuffix(strings.TrimRight(v.Text()[:start], ` "'`), "image:")
			if isLikely && !strings.HasPrefix(word, "/") && slices.ContainsFunc(moving, func(written string) bool { return image.IsPartOf(word, written) }) {
				pieces = append(pieces, piece{path: path, value: v.Text(), word: word, start: start})
			}
		}
	})
	return pieces
}

// trace finds the makers of the chart's images. If the chart does not render with marks, the
// words that start an image must do, and the proof shows whether they were the right ones.
func (c chart) trace(ctx context.Context) (makers []maker) {
	pieces := c.candidates()
	marked := make([]string, len(pieces))
	for i, p := range pieces {
		marked[i] = markStart + strconv.Itoa(i) + markEnd + p.word
	}
	objects, err := c.render(ctx, rewrite(pieces, marked), true)
	if err != nil {
		for _, seen := range c.before {
			for _, p := range pieces {
				if strings.HasPrefix(seen.Image, p.word) {
					makers = append(makers, maker{image: seen.Image, pieces: []piece{p}, leading: 1})
				}
			}
		}
		return makers
	}
	mark := regexp.MustCompile(markStart + `(\d+)` + markEnd)
	for _, seen := range c.sight(objects) {
		m, next := maker{image: mark.ReplaceAllString(seen.Image, "")}, 0
		for _, at := range mark.FindAllStringSubmatchIndex(seen.Image, -1) {
			i, err := strconv.Atoi(seen.Image[at[2]:at[3]])
			if err != nil || i >= len(pieces) {
				continue
			}
			if at[0] == next && m.leading == len(m.pieces) {
				m.leading, next = m.leading+1, at[1]+len(strings.TrimRight(pieces[i].word, "/"))+len("/")
			}
			m.pieces = append(m.pieces, pieces[i])
		}
		makers = append(makers, m)
	}
	return makers
}

// respell returns the settings that the makers ask for. Where two disagree, the first wins and the proof finds the other.
func (c chart) respell(makers []maker) []Setting {
	var pieces []piece
	var words []string
	for _, m := range makers {
		target, _ := c.Mirrors.Apply(m.image)
		if target == m.image {
			continue
		}
		parts := make([]string, m.leading)
		for i := range parts {
			parts[i] = m.pieces[i].word
		}
		changed, _ := image.Respell(parts, m.image, target)
		for i, word := range changed {
			p := m.pieces[i]
			if word != p.word && !slices.ContainsFunc(pieces, func(other piece) bool { return other.start == p.start && slices.Equal(other.path, p.path) }) {
				pieces, words = append(pieces, p), append(words, word)
			}
		}
	}
	return rewrite(pieces, words)
}

// rewrite returns a setting for each value that has one of the pieces, with words in their places.
func rewrite(pieces []piece, words []string) (settings []Setting) {
	order := make([]int, len(pieces))
	for i := range order {
		order[i] = i
	}
	// From the end of each value, so that the starts of the other pieces stay true.
	slices.SortStableFunc(order, func(a, b int) int { return pieces[b].start - pieces[a].start })
	for _, i := range order {
		p := pieces[i]
		n := slices.IndexFunc(settings, func(s Setting) bool { return slices.Equal(s.Path, p.path) })
		if n < 0 {
			n, settings = len(settings), append(settings, Setting{Path: p.path, Text: p.value})
		}
		settings[n].Text = settings[n].Text[:p.start] + words[i] + settings[n].Text[p.start+len(p.word):]
	}
	return settings
}
