package render

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/worker"
)

// scripted returns a Helm that takes the next of specs for each render, and for three of them makes no object.
func scripted(t *testing.T, specs *[]string) func() Attempt {
	t.Helper()
	return func() Attempt {
		require.NotEmpty(t, *specs)
		spec := (*specs)[0]
		*specs = (*specs)[1:]
		if err, isEmpty := map[string]error{"none": nil, "fails": errors.New("failed"), "stops": worker.ErrStopped}[spec]; isEmpty {
			return Attempt{Err: err}
		}
		parsed, err := New(Options{}).Parse("", []byte("{apiVersion: v1, kind: A, metadata: {name: a}, spec: "+spec+"}"))
		return Attempt{Objects: from(parsed, ""), Err: err}
	}
}

// times returns a spec that often, with the count in place of each #, and then the rest.
func times(n int, spec string, rest ...string) (specs []string) {
	for i := range n {
		specs = append(specs, strings.ReplaceAll(spec, "#", fmt.Sprint(i)))
	}
	return append(specs, rest...)
}

func TestOnlyADifferenceCostsMoreRenders(t *testing.T) {
	t.Parallel()
	const all = proofRenders
	for name, c := range map[string]struct {
		// Each Helm must be asked for just these values, in turn.
		helm3, helm4 []string
		isUnstable   bool
		differs      string
	}{
		"alike":                  {[]string{"a"}, []string{"a"}, false, ""},
		"alike as data":          {[]string{"a"}, []string{"'a'"}, false, ""},
		"unstable":               {[]string{"a", "c"}, []string{"b"}, true, ""},
		"unstable lines":         {[]string{`"a\nb"`, `"c\nd"`}, []string{`"e\nf"`}, true, ""},
		"different":              {times(all, "a"), times(all, "b"), false, "[spec]"},
		"unstable in Helm 4":     {times(all, "a"), times(all, "b#"), false, "[spec]"},
		"chance at play":         {[]string{"a", "a"}, []string{"b", "a"}, false, ""},
		"late chance in Helm 3":  {times(all-1, "a", "b"), times(all-1, "b"), true, ""},
		"late chance in Helm 4":  {times(all, "a"), times(all-1, "b", "a"), false, ""},
		"object by chance":       {times(3, "a", "none"), times(3, "none"), false, ""},
		"no object by chance":    {times(3, "none", "a"), times(3, "a"), false, ""},
		"failure by chance":      {times(3, "fails", "a"), times(3, "a"), false, ""},
		"dropped":                {times(all, "a"), times(all, "none"), false, "3[]"},
		"beside chance":          {times(all-1, "{a: 1, b: 1}", "{a: 1, b: 2}"), times(all, "{a: 2, b: 2}"), true, "[spec.a]"},
		"beside a random line":   {times(all, `"x#\na"`), times(all, `"y#\nb"`), true, "[spec]"},
		"new beside random line": {times(all, `"x#\na"`), times(all, `"y#\na\nb"`), true, "[spec]"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			first, differs := scripted(t, &c.helm3)(), ""
			if compared := compare(&first, scripted(t, &c.helm3), scripted(t, &c.helm4)); compared != nil {
				require.Len(t, compared.Differences, 1)
				differs = fmt.Sprintf("%s%s", compared.Differences[0].Only, compared.Differences[0].Fields)
			}
			assert.Equal(t, c.differs, differs)
			assert.Equal(t, c.isUnstable, slices.ContainsFunc(first.Objects, func(o Object) bool { return o.Again != nil }))
			assert.Empty(t, slices.Concat(c.helm3, c.helm4))
		})
	}
}

func TestARenderThatIsStoppedEndsTheComparison(t *testing.T) {
	t.Parallel()
	for _, c := range [][2][]string{{{"a"}, {"stops"}}, {{"a", "stops"}, {"b"}}, {{"fails", "stops"}, {"b"}}} {
		first := scripted(t, &c[0])()
		assert.Nil(t, compare(&first, scripted(t, &c[0]), scripted(t, &c[1])))
		assert.ErrorIs(t, first.Err, worker.ErrStopped)
	}
}

func TestTheRendersThatAreKeptShowNoChanceEither(t *testing.T) {
	t.Parallel()
	const random, rare = "{a: 1, b: x#, c: 1}", "{a: 1, b: z, c: 2}"
	helm3, helm4 := slices.Insert(times(proofRenders-1, random), 3, rare), times(proofRenders, "{a: 2, b: y#, c: 2}")
	first := scripted(t, &helm3)()
	compared := compare(&first, scripted(t, &helm3), scripted(t, &helm4))
	require.NotNil(t, compared)
	assert.Equal(t, compared.Differences, Differences(first, compared.Attempt))
}
