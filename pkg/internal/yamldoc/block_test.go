package yamldoc

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/yamltest"
)

// takesShortcut fails the test if readBlock returns anything but the library's tree.
func takesShortcut(t *testing.T, text string) bool {
	t.Helper()
	got := readBlock(text)
	if got == nil {
		return false
	}
	want, err := parseYAML([]byte(text))
	require.NoError(t, err, "%q", text)
	for _, root := range []*yaml.Node{got, want} {
		Visit(root, func(node *yaml.Node) { node.HeadComment, node.LineComment, node.FootComment = "", "", "" })
	}
	require.Equal(t, want, got, "%q", text)
	return true
}

func generated() []string {
	return []string{
		"# head\n\nkind: A\nmetadata:\n  name: a.b/c\n  # note\n  labels: {}\n",
		"a:\n- b: 1\n  c:\n    - 1.10\n    - 'two'\n-   d: \"x y\"\n-\n  - null\ne:\n",
		"a: 'it''s\n  ^one'\nb: ^a#b$\nc: |+\n  x\n\n",
		"a: one\n  two, [three]\n  - four\nb: http://c:1/d\n",
		"a: |\n  one\n\n    two\n  \t# three\n     \n\nb: |-\n   é\n # note\nc: >+\n  x\n\n",
		"a: \"one\\\n  \\ two\"\n\"y\": 'it''s'\n$ref: [&x 1, *x]\nb: c # d\n",
		"  - a\n  - - b\n",
	}
}

func TestTheShortcutReadsWhatGeneratorsWrite(t *testing.T) {
	t.Parallel()
	for _, text := range generated() {
		assert.True(t, takesShortcut(t, text), "%q", text)
	}
}

func TestTheShortcutLeavesTheRestToTheLibrary(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"", "text\n", "a: 1", "a: 1\r\n", "a: \xff\n", "a: 1\n\tb: 2\n", "a: b: c\n", "a:\n    b: 1\n  c: 2\n", "a: 1\n- b\n",
		"a: &x 1\nb: *x\n", "a: [1,\nb]\n", "a: 1\n? b\n: c\n", "a: 1\n---\nb: 2\n", "a: 'b\nc: d'\n", " - ? x\n - \n",
		"a: \"x\\n\n" + strings.Repeat(" ", 1_000_001) + "y\"\n", "a:\n b:\n  " + strings.Repeat("- ", 9999) + "x\n", strings.Repeat("- {}\n", 100),
	} {
		assert.Nil(t, readBlock(text), "%.80q", text)
	}
}

// Lines are drawn at random, so most documents are broken in some small way.
func TestTheShortcutNeverDiffersFromTheLibrary(t *testing.T) {
	t.Parallel()
	leads := []string{"a:", "a:", "b: ", "b: ", "c:  ", "- ", "- d: ", "-", "", "", "'e': ", "<<: ", "? ", "\t"}
	values := []string{
		"", "", "", "x", "x", "1", "x y", "x ", "x:", "x: y", "# x", "x #y", "|", "|", "|-", "|+", "|2", ">", "'x'", "'x", "x'", "''", "'x''y'", "^x", "x#y", `"x"`, `x"`, `"x\`,
		"[", "]", "{}", "&p x", "*p", "!", "- x", "\t", "\tx", "---", "...", "? x", "?", "%x", "é",
	}
	random, taken := rand.New(rand.NewPCG(1, 0)), 0 //nolint:gosec // repeatable on purpose
	for range 100_000 {
		var text strings.Builder
		for i := range 1 + random.IntN(5) {
			text.WriteString(strings.Repeat(" ", min(i, 1)*random.IntN(4)) + leads[random.IntN(len(leads))] + values[random.IntN(len(values))] + "\n")
		}
		if takesShortcut(t, text.String()) {
			taken++
		}
	}
	for seed := range uint64(2000) {
		takesShortcut(t, yamltest.New(seed).Map("", 3))
	}
	assert.Greater(t, taken, 5000)
}

func FuzzReadBlock(f *testing.F) {
	for _, text := range generated() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { takesShortcut(t, text) })
}
