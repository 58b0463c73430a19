package values

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWhereIsTheLineOfTheKeyThatWon(t *testing.T) {
	t.Parallel()
	lower, err := Parse("lower.yaml", []byte("a:\n  b: 1\nlist:\n  - x\n  - y\n"), false)
	require.NoError(t, err)
	upper, err := Parse("upper.yaml", []byte("\n\na:\n  c:\n    d: 1\n"), false)
	require.NoError(t, err)
	for path, want := range map[string]string{"a.b": "lower.yaml:2", "a.c": "upper.yaml:4", "list.1": "lower.yaml:5", "list.2": "", "a.b.c": ""} {
		assert.Equal(t, want, Merge(lower, upper).Where(strings.Split(path, ".")).String(), path)
	}
}
