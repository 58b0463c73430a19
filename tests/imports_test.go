package tests

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

const (
	module        = "github.com/aicr-bundler/aicr/"
	deployerTable = "pkg/internal/deployers"
)

func goList(t *testing.T, args ...string) []string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...)
	command.Dir = fixture.Root()
	out, err := command.Output()
	require.NoError(t, err)
	return strings.Split(strings.TrimSpace(strings.ReplaceAll(string(out), module, "")), "\n")
}

const upkeep = "pkg/internal/upkeep"

// layerOf returns the group of a package within pkg/internal, "leaf" for one in no
// group but the table and upkeep, and otherwise the package itself, with any deployer's as one.
func layerOf(name string) string {
	if rest, isInternal := strings.CutPrefix(name, "pkg/internal/"); isInternal && name != deployerTable && name != upkeep {
		if group, _, inGroup := strings.Cut(rest, "/"); inGroup {
			return group
		}
		return "leaf"
	}
	if strings.HasPrefix(name, "pkg/bundler/deployer/") {
		return "deployer"
	}
	return name
}

func TestImportsPointDown(t *testing.T) {
	t.Parallel()
	const bundler, localformat, recipe = "pkg/bundler", "pkg/bundler/localformat", "pkg/recipe"
	base := func(more ...string) []string { return append(more, "config", "source", "kube", "leaf") }
	mayImport := map[string][]string{
		"cmd/aicr":    {"pkg/cli"},
		"pkg/cli":     base(bundler, upkeep, deployerTable, "deployer", recipe, "tree"),
		bundler:       base(deployerTable, "deployer", localformat, recipe, "bundle", "tree"),
		upkeep:        base("bundle"),
		deployerTable: base("deployer", "bundle"),
		"deployer":    base("deployer", localformat, "bundle"),
		"bundle":      base(localformat, recipe, "bundle"),
		localformat:   base(),
		recipe:        base(),
		"tree":        base("tree"),
		"config":      base(),
		"source":      {"source", "kube", "leaf"},
		"kube":        {"kube", "leaf"},
		"leaf":        {"leaf"},
	}
	for _, line := range goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./cmd/...", "./pkg/...") {
		name, imports, _ := strings.Cut(line, " ")
		allowed, isKnown := mayImport[layerOf(name)]
		assert.True(t, isKnown, "%s has no place in the design, and outside pkg/internal it would be a promise for good", name)
		for imported := range strings.FieldsSeq(imports) {
			if strings.HasPrefix(imported, "pkg/") || strings.HasPrefix(imported, "tests/") {
				assert.Contains(t, allowed, layerOf(imported), "%s imports %s", name, imported)
			}
		}
	}
}

// Reading goes one way, and a report sees only the model.
func TestReadingImportsPointDown(t *testing.T) {
	t.Parallel()
	const tree = "pkg/internal/tree/"
	mayImport := map[string]string{
		"appset": "", "schema": "", "checkout": "", "render": "",
		"model":    "checkout",
		"resolve":  "appset checkout render model",
		"roots":    "appset checkout model resolve",
		"walk":     "appset checkout render model resolve roots",
		"projects": "model",
		"rollout":  "model projects",
		"inspect":  "model", "images": "model", "status": "model", "verify": "model projects rollout schema", "diff": "model projects schema",
		"check":    "diff model verify",
		"treetest": "checkout render model walk",
	}
	for _, line := range goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./"+tree+"...") {
		name, imports, _ := strings.Cut(strings.TrimPrefix(line, tree), " ")
		require.Contains(t, mayImport, name, "it has no place in the order of reading")
		for imported := range strings.FieldsSeq(imports) {
			if step, isOfReading := strings.CutPrefix(imported, tree); isOfReading {
				assert.Contains(t, strings.Fields(mayImport[name]), step, "%s imports %s", name, step)
			}
		}
	}
}

// Each of these would add to every command's start-up time.
func TestHeavyPackagesStayOut(t *testing.T) {
	t.Parallel()
	linked := goList(t, "-deps", "./cmd/aicr")
	assert.NotContains(t, linked, "pkg/internal/tree/treetest")
	for _, helm := range []string{"helm.sh/helm/v3/pkg/", "helm.sh/helm/v4/pkg/"} {
		require.Contains(t, linked, helm+"engine")
		for _, name := range []string{"action", "cli", "downloader", "getter", "kube", "registry", "repo", "repo/v1"} {
			assert.NotContains(t, linked, helm+name)
		}
	}
}
