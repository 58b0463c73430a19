package helmchart

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

func TestUnknownValues(t *testing.T) {
	t.Parallel()
	const slip, novel, version = "driver: {vesrion: 2}", "driver: {colour: red}", "{{ .Values.driver.version }}"
	const found = "driver.vesrion? version"
	for _, c := range []struct{ template, values, want string }{
		{version, slip, found},
		{version, novel, "driver.colour?"},
		{version, "driver: {colour: null}", ""},
		{version, "drivers: {}", "drivers? driver"},
		{version, "global: {any: 1}", ""},
		{"{{ .Values.driver.colour }}", novel, ""},
		{"{{ if and .Values.driver (not .Values.driver) }}{{ end }}", slip, found},
		{"{{ with .Values.driver }}{{ .version }}{{ end }}", slip, found},
		{"{{ with .Values.driver }}{{ .colour }}{{ end }}", novel, ""},
		{"{{ with .Values.driver }}{{ toYaml . }}{{ end }}", slip, ""},
		{"{{ range $k, $v := .Values.driver }}{{ $k }}{{ end }}", slip, ""},
		{"{{ $d := .Values.driver | default dict }}{{ $d.colour }}", "driver: {colour: red, vesrion: 2}", found},
		{`{{ index .Values "driver" "colour" }}{{ (.Values.driver).size }}`, "driver: {colour: red, size: 1, vesrion: 2}", found},
		{`{{ index .Values.driver .Release.Name }}`, slip, ""},
		{`{{ dig "extra" "a" "" .Values.AsMap }}`, "extra: {a: 1}", ""},
		{`{{ define "d" }}{{ $.colour }}{{ end }}{{ include "d" .Values.driver }}`, "driver: {colour: red, vesrion: 2}", found},
		{`{{ define "d" }}{{ toJson . }}{{ end }}{{ template "d" .Values.driver }}`, slip, ""},
		{`{{ define "d" }}{{ include "d" .below }}{{ end }}{{ include "d" .Values.driver }}`, slip, found},
		{`{{ define "d" }}{{ .root.Values.driver.colour }}{{ end }}{{ include "d" (dict "root" $) }}`, novel, ""},
		{`{{ include (print "d") .Values.driver }}`, slip, ""},
		{"{{ toYaml .Values }}", "colour: red", ""},
		{"{{ toYaml .Values }}", slip, found},
		{"{{ toYaml .Values | sha256sum }}", novel, "driver.colour?"},
		{"{{ tpl .Values.text . }}", "{text: '{{ .Values.mine.a }}', mine: {a: 1}}", ""},
		{"", "driver: {declared: 1}", ""},
		{"", "part: {enabled: true, size: 2, labels: {a: b}, global: {a: b}}", ""},
		{"", "part: {szie: 2}", "part.szie? size"},
		{"{{ .Values.part.colour }}", "part: {colour: red}", ""},
	} {
		files := filetree.Tree{}
		for name, text := range map[string]string{
			"Chart.yaml":                  "{apiVersion: v2, name: c, version: 1.0.0, dependencies: [{name: sub, alias: part, condition: part.enabled}]}",
			"values.yaml":                 "driver: {version: 1}",
			"values.schema.json":          `{"properties": {"driver": {"properties": {"declared": {}}}}}`,
			"templates/a.yaml":            c.template,
			"charts/sub/Chart.yaml":       "{apiVersion: v2, name: sub, version: 1.0.0}",
			"charts/sub/values.yaml":      "size: 1",
			"charts/sub/templates/a.yaml": "{{ toYaml .Values.labels }}",
		} {
			files.Add(name, []byte(text))
		}
		inputs, err := InputsOf(files)
		require.NoError(t, err)
		var values map[string]any
		require.NoError(t, yaml.Unmarshal([]byte(c.values), &values))
		var got []string
		for _, value := range inputs.Unknown(values) {
			got = append(got, strings.TrimSpace(strings.Join(value.Path, ".")+"? "+value.Nearest))
		}
		assert.Equal(t, c.want, strings.Join(got, ", "), "%s with %s", c.template, c.values)
	}
}

func TestAValueAtTheWrongDepthIsToldItsPlace(t *testing.T) {
	t.Parallel()
	files := filetree.Tree{}
	for name, text := range map[string]string{
		"Chart.yaml":             "{apiVersion: v2, name: c, version: 1.0.0, dependencies: [{name: sub, alias: db}]}",
		"values.yaml":            "{debug: false, driver: {version: 1, manager: {version: 2, env: []}, on1: 1}, toolkit: {version: 3, on1: 1}, a: {on1: 1}, b: {on1: 1}}",
		"charts/sub/Chart.yaml":  "{apiVersion: v2, name: sub, version: 1.0.0}",
		"charts/sub/values.yaml": "size: 1",
	} {
		files.Add(name, []byte(text))
	}
	inputs, err := InputsOf(files)
	require.NoError(t, err)
	for text, want := range map[string][]string{
		"driver: {env: []}":     {"driver.manager.env"},
		"driver: {debug: true}": {"debug"},
		"version: 1":            {"driver.version", "toolkit.version"},
		"size: 2":               {"db.size"},
		"toolkit: {env: []}":    nil,
		"on1: 2":                nil,
	} {
		var values map[string]any
		require.NoError(t, yaml.Unmarshal([]byte(text), &values))
		unknown := inputs.Unknown(values)
		require.Len(t, unknown, 1, text)
		assert.Equal(t, want, unknown[0].Elsewhere, text)
	}
}
