package verify_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/verify"
)

func TestAnInvalidKeyOfASecretIsNotQuoted(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ data, want string }{
		{"stringData: {'login:hunter2': a}", "has an invalid key"},
		{"data: {'login hunter2': YQ==}", "has an invalid key"},
		{"stringData: {'login=hunter2': a, word: b}", "(word) is committed in the clear"},
	} {
		tree := treetest.Files{"root.yaml": application + "app\n", "app/secret.yaml": treetest.Object("v1", "Secret", "login", c.data)}.Walk(t)
		text := verify.Run(t.Context(), tree, verify.Options{}).Text(true)
		assert.Contains(t, text, c.want, c.data)
		assert.NotContains(t, text, "hunter2", c.data)
	}
}
