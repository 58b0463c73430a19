package markup_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/markup"
)

func TestInertTextGivesNoCommand(t *testing.T) {
	for text, want := range map[string]string{
		"a\x1b[2J\r\u009b\n\tb":   `a\u001b[2J\u000d\u009b` + "\n\tb",
		"a\n \u00a0::notice::b\n": "a\n \u00a0\\::notice::b\n",
		"a ##[error]b ##vso[c]":   `a ##\[error]b ##vso\[c]`,
		"::1 localhost\na::b::c":  "::1 localhost\na::b::c",
	} {
		assert.Equal(t, want, markup.Inert(text))
		assert.Equal(t, want, markup.Inert(want), "a second time")
	}
}

func TestInertJSONKeepsItsValue(t *testing.T) {
	const text = "\u009b\x7f ##[error]"
	document, err := json.Marshal(text)
	require.NoError(t, err)
	inert := markup.InertJSON(string(document))
	assert.Equal(t, inert, markup.Inert(inert))
	var value string
	require.NoError(t, json.Unmarshal([]byte(inert), &value))
	assert.Equal(t, text, value)
}
