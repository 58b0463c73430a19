package values

import (
	"encoding/json"
	"maps"
	"strconv"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
	"github.com/aicr-bundler/aicr/pkg/internal/yamltest"
)

// asHelmReads is what Helm makes of a values file.
func asHelmReads(t *testing.T, text []byte) map[string]any {
	t.Helper()
	read := map[string]any{}
	require.NoError(t, yaml.Unmarshal(text, &read), "%s", text)
	return read
}

func written(t *testing.T, v *Value) []byte {
	t.Helper()
	text, err := yamldoc.Encode("", v.Node())
	require.NoError(t, err)
	return text
}

// helmMerge is Helm's rule for two -f files.
func helmMerge(lower, upper map[string]any) map[string]any {
	merged := maps.Clone(lower)
	for key, value := range upper {
		under, lowerIsMap := merged[key].(map[string]any)
		if over, isMap := value.(map[string]any); isMap && lowerIsMap {
			value = helmMerge(under, over)
		}
		merged[key] = value
	}
	return merged
}

func TestMergedFileMeansWhatItsFilesMeant(t *testing.T) {
	for seed := range uint64(1000) {
		generator := yamltest.New(seed)
		var merged *Value
		want := map[string]any{}
		for range 3 {
			text := []byte(generator.Map("", 3))
			parsed, err := Parse("values.yaml", text, false)
			require.NoError(t, err, "seed %d:\n%s", seed, text)
			lower, before := merged, written(t, merged)
			merged, want = Merge(merged, parsed), helmMerge(want, asHelmReads(t, text))
			require.Equal(t, before, written(t, lower), "a merge changes neither side")
		}
		require.Equal(t, want, asHelmReads(t, written(t, merged)), "seed %d", seed)
	}
}

func TestMergeKeysFollowHelm(t *testing.T) {
	text := []byte("a: &a {x: 1, z: 1}\nb: &b {x: 2, w: 2}\nc: {z: 3, <<: [*a, *b], w: 3}\n")
	parsed, err := Parse("values.yaml", text, false)
	require.NoError(t, err)
	require.Equal(t, asHelmReads(t, text), asHelmReads(t, written(t, parsed)))
}

func FuzzParse(f *testing.F) {
	for seed := range uint64(20) {
		f.Add([]byte(yamltest.New(seed).Map("", 2)))
	}
	f.Add([]byte(`{"a": [1.0, "\ud83d", {"<<": null}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		text, err := yamldoc.Text("", data)
		if err != nil {
			return
		}
		parsed, err := Parse("", text, false)
		if err != nil {
			return
		}
		got := asHelmReads(t, written(t, parsed))
		// Helm reads only a first document, and refuses some that are fine here.
		var want map[string]any
		if yaml.Unmarshal(text, &want) == nil && want != nil {
			require.Equal(t, want, got)
		}
	})
}

func FuzzSettings(f *testing.F) {
	for _, seed := range []string{"a:b=1", `a:b\.c[0].d={1,x},e:f=p,q`, "a:b=580.10", `a:b={"c":[1]},a:d=null`, "a:b,c:d[1]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, flag := range []Flag{Set, SetString, SetJSON, Unset} {
			settings, _ := ParseSettings(flag, text)
			for _, setting := range settings {
				again, err := parsePath(setting.Path.String())
				require.NoError(t, err)
				require.Equal(t, setting.Path, again)
				if applied, err := setting.Apply(nil); err == nil {
					asHelmReads(t, written(t, applied))
				}
			}
		}
	})
}

// Whatever --set makes of a text, Helm prints the same text again.
func FuzzSetPrintsBack(f *testing.F) {
	for _, seed := range []string{"580.10", "0123", "1e3", "-0", "0.5", "inf", "NaN", "0x10", "1_000", "+5", "9007199254740993", "no", "~", "1:30", "<<", "=", " a\n", "2024-01-01"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		value := String(text, Origin{})
		if printsBack(text) {
			value = Plain(text, Origin{})
		}
		read := asHelmReads(t, written(t, new(Value).With(Keys("v"), value)))["v"]
		if number, isNumber := read.(float64); isNumber {
			require.Equal(t, text, strconv.FormatFloat(number, 'f', -1, 64))
		} else if _, isText := read.(string); isText {
			require.Equal(t, text, read)
		} else {
			printed, err := json.Marshal(read)
			require.NoError(t, err)
			require.Equal(t, text, string(printed))
		}
	})
}
