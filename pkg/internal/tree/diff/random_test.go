package diff

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyWhatIsRandomInATextIsMasked(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // the test must be repeatable
	from := func(first, count, length int) []byte {
		text := make([]byte, length)
		for i := range text {
			text[i] = byte(first + random.IntN(count)) //nolint:gosec // it is below 256
		}
		return text
	}
	for name, generate := range map[string]func() string{
		"letters": func() string { return string(from('a', 26, 8)) },
		"ASCII":   func() string { return string(from(' ', 95, 16)) },
		"base64":  func() string { return base64.StdEncoding.EncodeToString(from(0, 256, 16)) },
		"padding": func() string { return base64.StdEncoding.EncodeToString(from(0, 256, 60+random.IntN(3))) },
		"UUID":    func() string { return fmt.Sprintf("%x-%x-4%x", from(0, 256, 4), from(0, 256, 2), from(0, 256, 6)) },
		"certificate": func() string {
			return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: from(0, 256, 90+random.IntN(12))}))
		},
	} {
		for _, form := range []string{"id = %s\nreplicas = %d\n", `{"id":"%s","replicas":%d}`, "db://user:%s@host-%d/main", "--replicas=%[2]d --id=%[1]s", "%s-%d"} {
			side := func(setting int) renders[any] {
				return renders[any]{fmt.Sprintf(form, generate(), setting), fmt.Sprintf(form, generate(), setting)}
			}
			for range 100 {
				before, after := maskRandom(side(1), side(1))
				require.Equal(t, before, after, "%s in %s", name, form)
				before, after = maskRandom(side(1), side(0))
				require.NotEqual(t, before, after, "%s in %s", name, form)
			}
		}
	}
}

func TestWhatRendersShareByChanceIsNoChange(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		old, current  renders[any]
		before, after any
	}{
		{renders[any]{"7 * *", "7 * *"}, renders[any]{"31 * *", "9 * *"}, randomMask + " * *", randomMask + " * *"},
		{renders[any]{7, 7}, renders[any]{31, 9}, randomMask, randomMask},
		{renders[any]{"at 08:28:58", "at 08:28:59"}, renders[any]{"at 08:29:00", "at 08:29:01"}, "at " + randomMask, "at " + randomMask},
		{renders[any]{"a,b,c", "a,c,b"}, renders[any]{"b,a,c", "b,c,a"}, randomMask, randomMask},
		{renders[any]{"id=constant", "id=constant"}, renders[any]{"id=abc", "id=xyz"}, "id=constant", "id=" + randomMask},
		{renders[any]{"abc\n", "def\n"}, renders[any]{"ghi\nnew\n", "jkl\nnew\n"}, randomMask + "\n", randomMask + "\nnew\n"},
		{renders[any]{[]any{"abc"}, []any{"def"}}, renders[any]{[]any{"ghi", "new"}, []any{"jkl", "new"}}, []any{randomMask}, []any{randomMask, "new"}},
	} {
		before, after := maskRandom(c.old, c.current)
		assert.Equal(t, []any{c.before, c.after}, []any{before, after}, c.old)
	}
}
