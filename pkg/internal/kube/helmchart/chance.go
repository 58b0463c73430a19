package helmchart

import (
	"crypto/rand"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"unicode"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

// Chance is what in a chart's text may make one render differ from the next. Most random values show only in a render: see Output.
type Chance struct {
	// ReadsClock is true if now is called, so that two renders within a second can agree by chance.
	ReadsClock bool
	// MayVary is true if a function is called that depends on the time, on its zone, on the order of a map, or on a random source that a render cannot watch.
	MayVary bool
}

// ChanceIn looks through a chart's files, or values, any of which may go through tpl.
func ChanceIn(files filetree.Tree) (chance Chance) {
	varying := strings.Fields("now ago date dateInZone date_in_zone htmlDate htmlDateInZone toDate mustToDate durationRound randInt shuffle uuidv4 genPrivateKey")
	orderless := strings.Fields("sortAlpha len has empty")
	for name, data := range AllFiles(files) {
		if IsInCRDsFolder(name) || strings.HasSuffix(name, "NOTES.txt") || strings.HasSuffix(name, ".md") {
			continue
		}
		eachAction(string(data), func(words []string) {
			hasAny := func(names ...string) bool {
				return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(names, word) })
			}
			// A map's keys and values come in any order. Charts that keep values in a variable mostly print each as an object, where order means nothing.
			isUnsorted := (hasAny("keys") || (hasAny("values") && words[0][0] != '$')) && !hasAny(orderless...)
			chance.ReadsClock = chance.ReadsClock || hasAny("now")
			chance.MayVary = chance.MayVary || isUnsorted || hasAny(varying...)
		})
	}
	return chance
}

// eachAction visits the names, variables and fields of each action, outside comments. A string may be a template too.
// It takes any text, such as YAML or JSON that holds templates, and errs towards finding too many words.
func eachAction(text string, visit func(words []string)) {
	isOfWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_.$", r) }
	var words []string
	for _, text, _ = strings.Cut(text, "{{"); text != ""; {
		quoted, _ := strconv.QuotedPrefix(text) // empty where no string starts
		switch rest := strings.TrimLeftFunc(text, isOfWord); {
		case len(rest) < len(text):
			words, text = append(words, text[:len(text)-len(rest)]), rest
		case quoted != "":
			eachAction(quoted, visit)
			text = text[len(quoted):]
		case strings.HasPrefix(text, "}}"):
			visit(words)
			words = words[:0]
			_, text, _ = strings.Cut(text, "{{")
		case text[0] == '\n' && strings.HasPrefix(strings.TrimLeft(text[1:], " "), "#"): // the braces were in a comment of YAML
			words = words[:0]
			_, text, _ = strings.Cut(text, "{{")
		case strings.HasPrefix(text, "/*"):
			_, text, _ = strings.Cut(text, "*/")
		case text[0] == '\\':
			text = text[min(2, len(text)):]
		default:
			text = text[1:]
		}
	}
}

// watchedSource notes whether anything is read from it.
type watchedSource struct {
	io.Reader
	wasRead atomic.Bool
}

func (w *watchedSource) Read(buffer []byte) (int, error) {
	w.wasRead.Store(true)
	return w.Reader.Read(buffer)
}

// draws reports whether work reads the process's random source, as Helm's functions for passwords and certificates do.
// Helm 3 lets nobody wrap those functions. Only a worker may call this, since it does one thing at a time.
func draws(work func()) bool {
	source := &watchedSource{Reader: rand.Reader}
	rand.Reader = source
	defer func() { rand.Reader = source.Reader }()
	work()
	return source.wasRead.Load()
}
