package appset_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/appset"
)

func TestOnlyAnEmptyListSaysThatThereIsNoCluster(t *testing.T) {
	t.Parallel()
	name := filepath.Join(t.TempDir(), "clusters.yaml")
	for text, confirms := range map[string]bool{"[]": true, "{apiVersion: v1, kind: List, items: []}": true, "": false, " \n": false, "# none\n": false, "---\nnull\n": false, "{}": false} {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
		_, err := appset.LoadClusters(name)
		assert.Equal(t, confirms, err == nil, "%q: %v", text, err)
	}
}
