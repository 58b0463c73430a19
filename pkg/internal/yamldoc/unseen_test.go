package yamldoc

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

func complaintOf(text string) string {
	decoded, err := Text("f", []byte(text))
	if err == nil {
		_, err = Parse("f", decoded, Kubernetes)
	}
	if err == nil {
		return ""
	}
	message, _ := problem.Split(err)
	return message
}

func TestWhatCannotBeSeenIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"a:\n\u00a0\u00a0b: 1":           "f:2: the key has a no-break space (U+00A0)",
		"a:\n\u3000b: 1":                 "f:2: the key has an ideographic space (U+3000)",
		"a: 1\n\ufeffb: 2":               "f:2: the key has a byte order mark (U+FEFF)",
		"a: 1\n\ufeff# b\nc: 2":          "f:2: not valid YAML: the line has a byte order mark",
		"im\u00adage: 1":                 "f:1: the key has a soft hyphen (U+00AD)",
		"a:\n  b:\u00a01":                "f:2: the value has a no-break space (U+00A0)",
		"a:\n  -\u2009b":                 "f:2: the value has a thin space (U+2009)",
		"a: false\u00a0":                 "f:1: the value has a no-break space (U+00A0)",
		"a: false\u00a0# off":            "f:1: the value has a no-break space (U+00A0)",
		"a: 1\n<<<<<<< x\n>>>>>>> y\n":   "f:2: the line is a marker of a Git merge conflict",
		"a: 1\n=======\nb: 2\n":          "f:2: not valid YAML: the line is a marker of a Git merge conflict",
		"'\u00a0a': \"\u00a0\"":          "",
		"a: Note:\u00a0ten\u00a0nodes":   "",
		"a: |\n  \u00a0b\n  <<<<<<< x\n": "",
		"\u0645\u200c\u062e: 1":          "",
		"a: 1\n---\n\ufeffb: 2\n":        "",
	} {
		assert.Equal(t, want, complaintOf(text), "%q", text)
	}
}

func TestAnotherParserIsNotLeftToBlameTheWrongThing(t *testing.T) {
	for text, want := range map[string]string{
		"a:\n  - b:\u00a0c\n    d: 1\n": "f:2: not valid YAML: the line has a no-break space",
		"a:\n\tb: 1\n":                  "f:2: not valid YAML: the line is indented with a tab",
	} {
		message, _ := problem.Split(CheckUnseen("f", []byte(text)))
		assert.Equal(t, want, message)
	}
	assert.NoError(t, CheckUnseen("f", []byte("a: [\t")), "other faults are that parser's to find")
}

func TestSalvageFindsADocumentBehindAnyMarker(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("a: 1\r\n---\r\nkind: b\r\n")
	require.NoError(t, err)
	for _, text := range []string{
		wide, "a: 1\r\n---\r\nkind: b", "a: 1\r---\rkind: b", "a: 1\u0085---\u0085kind: b", "a: 1\u2028---\u2028kind: b", "a: 1\n\ufeff---\nkind: b",
		"a: [\n---\nkind: b", "a: \xff\n---\nkind: b", "a: 1\n---#c\nkind: b", "{a: 1, a: 2, [c]: 3, kind: b}", "{\"kind\": \"b\"}\n{}",
	} {
		roots, err := Salvage("f", []byte(text))
		require.NoError(t, err)
		require.NotEmpty(t, roots, "%q", text)
		assert.Equal(t, "b", Scalar(roots[len(roots)-1], "kind"), "%q", text)
	}
}

func TestLimitsHoldForAWholeFile(t *testing.T) {
	list := func(items int) string { return "[" + strings.Repeat("a,", items) + "]\n" }
	assert.Empty(t, complaintOf(list(maxEntries-1)))
	assert.Equal(t, "f:1: has more than the limit of 500000 keys, values and list items", complaintOf(list(maxEntries)))
	assert.Equal(t, "f: has more than the limit of 500000 keys, values and list items", complaintOf(strings.Repeat(list(1000)+"---\n", 500)))
	assert.Equal(t, "f: has more than the limit of 4000000 of the characters ,:?-[{", complaintOf(list(maxPunctuation)))
	aliased := "a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 10) + "]\n---\n"
	assert.Empty(t, complaintOf(aliased))
	assert.Equal(t, "f: aliases expand past the limit of 16 MiB", complaintOf(aliased+aliased))
}
