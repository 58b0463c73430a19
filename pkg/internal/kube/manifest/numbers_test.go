package manifest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

func printed(t *testing.T, value, actions string) (string, error) {
	t.Helper()
	given, err := values.Parse("v.yaml", []byte("v: "+value), false)
	require.NoError(t, err)
	objects, err := Render("m.yaml", []byte(head+"out: '{{ $v := .Values.a.v }}"+actions+"'\n"), Context{Component: "a", Values: given})
	if err != nil {
		return "", err
	}
	return yamldoc.Scalar(objects[0].Place.Node, "out"), nil
}

func TestNumbersPrintAsWritten(t *testing.T) {
	for _, number := range []string{"012345670123", "089", "0x1F", "0o17", "0b11", "1_000", "+5", "00", "-0", "0.0", "580.10", "1e3", "123456789012345678901234567890", "7"} {
		got, err := printed(t, number, `{{ $v }} {{ toString $v }} {{ toYaml $v }} {{ printf "%v" $v }} {{ $v | default 1 }}`)
		require.NoError(t, err)
		assert.Equal(t, strings.TrimSpace(strings.Repeat(number+" ", 5)), got)
	}
}

func TestWrittenNumbersStillCount(t *testing.T) {
	for _, c := range []struct{ value, actions, want string }{
		{"0x10", "{{ eq $v 16 }} {{ $v | lt 5 }} {{ if gt .Values.a.v 16 }}a{{ else if $v }}b{{ end }}", "true true b"},
		{"0.0", "{{ if $v }}a{{ end }}{{ with $v }}b{{ end }}{{ not $v }} {{ or $v 2 }}", "true 2"},
		{"010", "{{ with $v }}{{ . }}{{ end }} {{ or .Values.a.unset $v }} {{ if .Values.a.unset }}a{{ end }}", "010 010 "},
		{"0x2", `{{ range $v }}a{{ end }} {{ trunc $v "abc" }}`, "aa ab"},
		{"0644", `{{ printf "%d %s %q %o %06d" $v $v $v $v $v }}`, `0644 0644 "0644" 644 000644`},
		{"1.10", "{{ gt $v 1.0 }} {{ eq $v 1.1 }} {{ $v | lt 1.5 }}", "true true false"},
		{"580.10", `{{ eq $v "580.10" }} {{ printf "%.1f" $v }}`, "true 580.1"},
	} {
		got, err := printed(t, c.value, c.actions)
		require.NoError(t, err)
		assert.Equal(t, c.want, got)
	}
}

// Each of these would take gigabytes in one call.
func TestPrintingIsRefusedBeforeItIsTried(t *testing.T) {
	const long = `{{ $a := printf "%999999d" 1 }}`
	for _, actions := range []string{
		`{{ printf "` + strings.Repeat("%999999[1]d", 50_000) + `" 1 }}`,
		`{{ printf "` + strings.Repeat("%[1]*[1]d", 50_000) + `" 999999 }}`,
		`{{ printf "%999999v" $v }}`,
		long + `{{ printf "` + strings.Repeat("%[1]s", 50_000) + `" $a }}`,
		long + "{{ print" + strings.Repeat(" $a", 50_000) + " }}",
	} {
		_, err := printed(t, "["+strings.Repeat("1,", 50_000)+"]", actions)
		assert.ErrorContains(t, err, "it makes more than the limit of 16 MiB of text")
	}
}
