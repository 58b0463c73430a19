package apply_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
)

func TestIgnoreDifferencesMeansTheSameForDriftAndForASync(t *testing.T) {
	version := func(first, second string) fields.Object {
		return fields.Object{"a/b": int64(1), "items": []any{map[string]any{"name": "x", "v": first}, map[string]any{"name": "y", "v": second}}}
	}
	policy := argoCD("RespectIgnoreDifferences=true")
	policy.Ignores = []application.IgnoreDifference{{
		Kind: "Wid*", JSONPointers: []string{"/a~1b", "/missing"}, JQPathExpressions: []string{`.items[] | select(.name == "x") | .v`, "no such thing"},
	}}
	widget, other := object("Widget", ""), object("Other", "")
	assert.False(t, policy.Drifts(t.Context(), widget, version("1", "1"), version("2", "1")))
	assert.True(t, policy.Drifts(t.Context(), widget, version("1", "1"), version("1", "2")))
	assert.True(t, policy.Drifts(t.Context(), other, version("1", "1"), version("2", "1")))
	assert.Equal(t, []fields.Path{{"a/b"}, {"items", "0", "v"}}, policy.Kept(t.Context(), widget, version("1", "1")))
	assert.Empty(t, policy.Kept(t.Context(), other, version("1", "1")))
	policy.Ignores[0].JQPathExpressions = []string{`.items[] | select(.name == "y")`}
	assert.Equal(t, []fields.Path{{"a/b"}, {"items", "1"}}, policy.Kept(t.Context(), widget, version("1", "1")), "the other items are not kept")
	policy.Sync.SyncOptions = nil
	assert.Empty(t, policy.Kept(t.Context(), widget, version("1", "1")))
}

func TestASecretsStringDataIsComparedAsData(t *testing.T) {
	policy := argoCD()
	policy.Ignores = []application.IgnoreDifference{{Kind: "Secret", JSONPointers: []string{"/data/key"}}}
	secret := func(text string) fields.Object { return fields.Object{"stringData": map[string]any{"key": text}} }
	assert.False(t, policy.Drifts(t.Context(), object("Secret", ""), secret("a"), secret("b")))
}
