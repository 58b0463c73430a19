package manifest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

func TestToYamlKeepsEveryText(t *testing.T) {
	const template = head + "spec:\n  {{- toYaml .Values.a | nindent 2 }}\n"
	for _, text := range []string{"a\nb", "a\nb\n", "\n#!/bin/sh\n", " a\nb", "\ta\nb", "a\n\n", "a\u2028b\nc", "a\r\nb", "\n", "a \n b\n"} {
		scalar := values.String(text, values.Origin{})
		given := values.Merge(nil, nil).With(values.Keys("list"), values.List([]*values.Value{scalar, scalar}, values.Origin{}))
		objects, err := Render("m.yaml", []byte(template), Context{Component: "a", Values: given})
		require.NoError(t, err, "%q", text)
		var got []string
		require.NoError(t, yamldoc.Lookup(objects[0].Place.Node, "spec", "list").Decode(&got))
		require.Equal(t, []string{text, text}, got)
	}
}
