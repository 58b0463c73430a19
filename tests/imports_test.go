package tests

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

const module = "github.com/aicr-bundler/aicr/"

func goList(t *testing.T, args ...string) []string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...)
	command.Dir = fixture.Root()
	out, err := command.Output()
	require.NoError(t, err)
	return strings.Split(strings.TrimSpace(strings.ReplaceAll(string(out), module, "")), "\n")
}

func TestImportsPointDown(t *testing.T) {
	t.Parallel()
	allowed := map[string][]string{
		"cmd/aicr":                       {"pkg/cli"},
		"pkg/cli":                        {"pkg/bundler", "pkg/bundler/deployer/argocd", "pkg/recipe"},
		"pkg/bundler":                    {"pkg/recipe", "pkg/bundler/localformat", "pkg/bundler/deployer/argocd", "pkg/bundler/deployer/helm", "pkg/bundler/deployer/terraform"},
		"pkg/bundler/deployer/argocd":    {"pkg/bundler/localformat"},
		"pkg/bundler/deployer/helm":      {"pkg/bundler/localformat"},
		"pkg/bundler/deployer/terraform": {},
		"pkg/bundler/localformat":        {},
		"pkg/recipe":                     {},
	}
	for _, line := range goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./cmd/...", "./pkg/...") {
		fields := strings.Fields(line)
		if !strings.HasPrefix(fields[0], "pkg/internal/") {
			assert.Contains(t, allowed, fields[0], "a package outside pkg/internal is a promise for good")
		}
		public := slices.DeleteFunc(fields[1:], func(name string) bool {
			return strings.HasPrefix(name, "pkg/internal/") || (!strings.HasPrefix(name, "pkg/") && !strings.HasPrefix(name, "tests/"))
		})
		assert.ElementsMatch(t, allowed[fields[0]], public, fields[0])
	}
}

// Each of these would add to every command's start-up time.
func TestHeavyPackagesStayOut(t *testing.T) {
	t.Parallel()
	linked := goList(t, "-deps", "./cmd/aicr")
	require.Contains(t, linked, "helm.sh/helm/v3/pkg/engine")
	for _, name := range []string{"action", "cli", "downloader", "getter", "kube", "repo"} {
		assert.NotContains(t, linked, "helm.sh/helm/v3/pkg/"+name)
	}
}
