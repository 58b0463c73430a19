//go:build unix

package tools_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/internal/tools"
)

// isolate leaves the test with an empty cache, and with only these shell scripts on PATH.
func isolate(t *testing.T, scripts map[string]string) (bin string) {
	t.Helper()
	bin = t.TempDir()
	for name, body := range scripts {
		require.NoError(t, os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+body+"\n"), 0o755)) //nolint:gosec // a program
	}
	t.Setenv("PATH", bin)
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	return bin
}

func TestPathTakesOnlyASuitableVersionFromPATH(t *testing.T) {
	for _, c := range []struct {
		program tools.Program
		prints  string
		suits   bool
	}{
		{tools.Helm("3.19.0"), "v3.19.0+g3d8990f", true},
		{tools.Helm("3.19.0"), "v3.19.1+g3d8990f", false},
		{tools.Helm("3.19.0"), "v4.2.0", false},
		{tools.Kubectl(), "Client Version: v1.34.9", true},
		{tools.Kubectl(), "Client Version: v1.340.0", false},
		{tools.Kubectl(), "Client Version: v1.20.2, not 1.34.3", false},
	} {
		t.Run(c.prints, func(t *testing.T) {
			bin := isolate(t, map[string]string{c.program.Name: "echo '" + c.prints + "'"})
			path, err := c.program.Path(t.Context())
			if c.suits {
				require.NoError(t, err)
				assert.Equal(t, filepath.Join(bin, c.program.Name), path)
			} else {
				assert.ErrorContains(t, err, "or install micromamba")
			}
		})
	}
}

func TestPathRepeatsOnlyAFailedInstallation(t *testing.T) {
	bin := isolate(t, map[string]string{"micromamba": `/bin/mkdir -p "$5"; echo run >>"$0.log"; [ -e "$0.works" ]`})
	_, err := tools.Helm3(t.Context())
	require.ErrorContains(t, err, "kubernetes-helm=3.19.0")

	require.NoError(t, os.WriteFile(filepath.Join(bin, "micromamba.works"), nil, 0o644))
	cache, err := os.UserCacheDir()
	require.NoError(t, err)
	for range 2 {
		path, err := tools.Helm3(t.Context())
		require.NoError(t, err)
		assert.Equal(t, filepath.Join(cache, "aicr-tools", "kubernetes-helm-3.19.0", "bin", "helm"), path)
	}
	log, err := os.ReadFile(filepath.Join(bin, "micromamba.log"))
	require.NoError(t, err)
	assert.Equal(t, "run\nrun\n", string(log))
}
