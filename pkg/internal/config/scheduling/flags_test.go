package scheduling

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzParseTaint(f *testing.F) {
	for _, seed := range []string{"a=b:NoSchedule", "example.com/a:NoExecute", "a=:PreferNoSchedule", "a=b=c:NoSchedule", ":"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if parsed, err := parseTaint(text); err == nil {
			require.Equal(t, strings.Replace(text, "=:", ":", 1), strings.TrimSuffix(parsed.key+"="+parsed.value, "=")+":"+parsed.effect)
		}
	})
}
