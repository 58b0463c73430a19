package settings

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFindTakesTheFileThatIsAboutAFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		".git/HEAD":         "",
		"aicr.yaml":         "spec: {bundle: {output: {target: gpu}}}",
		"team/aicr.yaml":    "spec: {bundle: {output: {target: deep/out}}}",
		"by-hand/aicr.yaml": "spec: {check: {kubeVersion: 1.33}}",
		"apps/aicr.yaml":    "{apiVersion: argoproj.io/v1alpha1, kind: Application}",
		"broken/aicr.yaml":  "spec: [",
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
	for dir, want := range map[string]string{
		"gpu": "aicr.yaml", ".": "aicr.yaml", "gpu/001-web": "", "before": "", "team/deep/out": "team/aicr.yaml", "team/other": "",
		"by-hand": "by-hand/aicr.yaml", "apps": "", "broken/out": "broken/aicr.yaml", "oci://registry.example.com/gpu:1": "",
	} {
		assert.Equal(t, filepath.FromSlash(want), Find(dir), dir)
	}
}
