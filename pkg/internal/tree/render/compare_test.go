package render

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyADifferenceCostsMoreRenders(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		// Each Helm must be asked for just these values, in turn.
		helm3, helm4        []string
		isUnstable, differs bool
	}{
		"alike":          {[]string{"a"}, []string{"a"}, false, false},
		"alike as data":  {[]string{"a"}, []string{"'a'"}, false, false},
		"unstable":       {[]string{"a", "c"}, []string{"b"}, true, false},
		"different":      {[]string{"a", "a"}, []string{"b", "b"}, false, true},
		"chance at play": {[]string{"a", "a"}, []string{"b", "a"}, false, false},
	} {
		renders := func(values *[]string) func() Attempt {
			return func() Attempt {
				require.NotEmpty(t, *values, name)
				parsed, err := New(Options{}).Parse("", []byte("{apiVersion: v1, kind: A, metadata: {name: a}, spec: "+(*values)[0]+"}"))
				*values = (*values)[1:]
				return Attempt{Objects: from(parsed, ""), Err: err}
			}
		}
		first := renders(&c.helm3)()
		assert.Equal(t, c.differs, compare(&first, renders(&c.helm3), renders(&c.helm4)) != nil, name)
		assert.Equal(t, c.isUnstable, first.Objects[0].Again != nil, name)
		assert.Empty(t, append(c.helm3, c.helm4...), name)
	}
}
