package yamldoc

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSyntaxErrorsNameTheLineAndNoValue(t *testing.T) {
	t.Parallel()
	const head, tail = "a: 1\n---\nb: 2\n", "y: 1\nz: 2\n"
	const look = "\n  fix: check the indentation, quotes, commas and brackets on this line and the one before"
	for text, want := range map[string]string{
		"d: *hunter2\n":                    "4: not valid YAML: a * starts an alias, and no anchor has that name\n  fix: quote the text if it is a value, or define the anchor with & further up",
		"d: \x1b[0m\n":                     "4: not valid YAML: the line has a control character\n  fix: remove it, or write it as an escape within double quotes",
		"d: \"one\n  two\n  C:\\q\"\n":     "6: not valid YAML: found unknown escape character\n  fix: write \\\\ for a backslash, or use single quotes",
		"d: |\n  one\n  two\n\tthree\n":    "7: not valid YAML: the line is indented with a tab\n  fix: indent with spaces",
		"d: 'open\n":                       "4: not valid YAML: a quote is not closed\n  fix: close it",
		"d: \"open\ne: 1\nf: \"x\"\n":      "6: not valid YAML: did not find expected key\n  fix: check that the quote on line 4 is closed",
		"d: [1, 2\n":                       "4: not valid YAML: did not find expected ',' or ']'" + look,
		"d: ]\n":                           "4: not valid YAML: did not find expected node content" + look,
		"d: [\n  1,\n  'a' 'b',\n  4]\n":   "6: not valid YAML: did not find expected ',' or ']'" + look,
		"d:\n    e: 1\n    f: 2\n  g: 3\n": "7: not valid YAML: did not find expected key" + look,
		"d: e: f\n":                        "4: not valid YAML: mapping values are not allowed in this context" + look,
		"d\n":                              "4: not valid YAML: could not find expected ':'" + look,

		"---\n{\n\t\"a\": [{\n\t\t\"b\": 1,\n\t\t\"c\": \"x\"\n\t\t\"d\": 2\n\t}]\n}\n---\n": "8: not valid YAML: did not find expected ',' or '}'\n" +
			"  fix: check the quotes, commas and brackets on this line and the next",
	} {
		_, err := Parse("f", []byte(head+text+tail), Standard)
		assert.EqualError(t, err, "f:"+want, "%q", text)
	}
}
