// Package yamltest makes awkward YAML for property tests.
package yamltest

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Generator makes the same YAML for the same seed.
type Generator struct{ *rand.Rand }

// New returns a generator.
func New(seed uint64) Generator { return Generator{rand.New(rand.NewPCG(seed, 0))} } //nolint:gosec // repeatable on purpose

func (g Generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// Map returns a block map at an indent, of at most depth levels.
func (g Generator) Map(indent string, depth int) string {
	keys := []string{"a", "b", "c", `"1"`, "on", "'y'", "0x10", "a.b/c", "---x", `"{{ k }}"`}
	var text strings.Builder
	for _, i := range g.Perm(len(keys))[:1+g.IntN(4)] {
		text.WriteString(indent + keys[i] + ":" + g.value(indent+"  ", depth))
	}
	return text.String()
}

func (g Generator) value(indent string, depth int) string {
	switch choice := g.IntN(8); {
	case choice < 3 && depth > 0:
		return "\n" + g.Map(indent, depth-1)
	case choice == 3 && depth > 0:
		return fmt.Sprintf("\n%s-%s%[1]s-%[3]s", indent, g.value(indent+"  ", depth-1), g.value(indent+"  ", 0))
	case choice == 4:
		lines := g.pick("x\n", "x\n\n\n", "x  \n", "x\n  more\n\nlast\n", "\nafter a blank\n", "--- {{ .x }}\n", "<no value>\n", "x\n\ttab\n", "x\u00a0\n")
		return " " + g.pick("|", "|-", "|+", ">", ">-", ">+") + "\n" + indent + strings.ReplaceAll(strings.TrimSuffix(lines, "\n"), "\n", "\n"+indent) + "\n"
	}
	return " " + g.pick(
		"", "~", "null", "yes", "'yes'", "Off", "n", "true", "1.10", `"1.10"`, "0755", "0o17", "1_000", "1e3", "12345678901234567890", "1:30", "2024-01-01",
		"text", "two words", "a <no value> b", `"{{ $labels.x }}"`, "'{{{ }}'", `"a\nb\t\u2028"`, `" padded "`, `""`, "[]", "{}", "[a, 1, ~]", "!!str 5", "=", "é😀", "x # comment",
	) + "\n"
}
