package helmchart

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

func TestBracesInACommentStartNoAction(t *testing.T) {
	t.Parallel()
	assert.Zero(t, ChanceIn(filetree.Tree{"values.yaml": {Data: []byte("# escape {{ in\n  # the date\na: '{{ .Release.Name }}'")}}))
}

func TestWhatMakesARenderVaryIsSeenInItsTextOrAsItRuns(t *testing.T) {
	t.Parallel()
	for template, want := range map[string]string{
		`now, a date {{ "now" }} {{/* now */}} {{ .Values.date }} {{ $date := 1 }}`: "",
		`{{ if false }}{{ randAlphaNum 9 }}{{ genCA "a" 1 }}{{ end }}`:              "",
		"{{ list \"a\"\n  (now) | len }}":                                           "clock",
		`{{ .Release.Time | date "2006" }}`:                                         "text",
		"{{`{\"legend\": \"{{pod}}\", \"to\": \"now\"}`}}":                          "",
		`{{ tpl "{{ list \"}\" now | len }}" . }}`:                                  "clock",
		`{{ keys .Values | sortAlpha }} {{- $all := values .Values }}`:              "",
		`{{ keys .Values | join "," }}`:                                             "text",
		`{{ range values .Values }}{{ end }}`:                                       "text",
		`{{ date "15:04" now}}`:                                                     "clock",
		`{{ randInt 0 2 }}`:                                                         "text",
		`{{ uuidv4 }}`:                                                              "text",
		`{{ randAlpha 1 }}`:                                                         "drawn",
		`{{ randAscii 1 | b64enc }}`:                                                "drawn",
		`{{ randNumeric 1 }}`:                                                       "drawn",
		`{{ randBytes 1 }}`:                                                         "drawn",
		`{{ bcrypt "a" }}`:                                                          "drawn",
		`{{ htpasswd "a" "b" }}`:                                                    "drawn",
		`{{ encryptAES "a" "b" }}`:                                                  "drawn",
		`{{ (genCA "a" 1).Cert | b64enc }}`:                                         "drawn",
		`{{ tpl (print "{{ randAlpha" "Num 1 }}") . }}`:                             "drawn",
	} {
		files := filetree.Tree{}
		files.Add("Chart.yaml", []byte("{apiVersion: v2, name: c, version: 1.0.0}"))
		files.Add("templates/a.yaml", []byte("a: '"+template+"'"))
		for _, helm := range []Helm{Helm3, Helm4} {
			output, err := RenderWatched(t.Context(), files, Release{Name: "a", Helm: helm})
			require.NoError(t, err, template)
			chance := ChanceIn(files)
			assert.Equal(t, [3]bool{want == "clock", want == "clock" || want == "text", want == "drawn"}, [3]bool{chance.ReadsClock, chance.MayVary, output.HasDrawn}, template)
		}
	}
}
