package tests

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/bundler"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

func TestEveryDeployersBundleReadsTheSame(t *testing.T) {
	t.Parallel()
	for mode, vendoring := range map[string][]string{"upstream": {"--parallel"}, "vendored": {"--vendor-charts"}} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			w, kustomization, mirrors := everyShape(t)
			// The bundles keep the recipe's addresses, and helmfile and Flux give this one a scheme.
			mirrors = append(mirrors, "--chart-mirror", strings.Replace(mirrors[len(mirrors)-1], "git@git.example.com:", "ssh://git@git.example.com/", 1))
			common := slices.Concat([]string{"bundle", "-r", "recipe.yaml"}, forOneCluster(), kustomization, vendoring)
			if mode == "vendored" {
				common = append(common, mirrors...)
			}
			read := func(args ...string) string { return w.exits(0, append(args, mirrors...)...).stdout }
			place := []string{"--repo", repoURL, "--repo-path", "clusters/prod"}
			// The comments of render name files by their path in the repository, which not every tool knows.
			render := func(dir string) string {
				return strings.ReplaceAll(read("render", dir, "web"), "from clusters/prod/", "from ")
			}
			w.exits(0, slices.Concat(common, place, []string{"-d", "argocd", "-o", "argocd"})...)
			w.exits(0, slices.Concat(common, place, []string{"-d", "argocd", "-o", "prefixed", "--argocd-name-prefix", "prod-"})...)
			for _, deployer := range bundler.Deployers() {
				if deployer == "argocd" {
					continue
				}
				w.exits(0, slices.Concat(common, place, []string{"-d", deployer, "-o", deployer})...)
				assert.Equal(t, "No object changes.\n", read("diff", "argocd", deployer), deployer)
				assert.Equal(t, "No object changes.\n", read("diff", deployer, "prefixed"), deployer)
				assert.Equal(t, render("argocd"), render(deployer), deployer)
				assert.Equal(t, read("images", "argocd"), read("images", deployer), deployer)
			}
		})
	}
}

func TestTerraformSiteReadsAsArgoCDs(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, fixture.Read(t, filepath.Join(fixture.Root(), "docs", "examples", "site")))
	for _, deployer := range []string{"argocd", "argocd-terraform"} {
		w.exits(0, "bundle", "--site", "site.yaml", "-d", deployer, "-o", deployer)
	}
	assert.Equal(t, "No object changes.\n", w.exits(0, "diff", "argocd", "argocd-terraform").stdout)
	assert.Equal(t, w.exits(0, "images", "argocd").stdout, w.exits(0, "images", "argocd-terraform").stdout)
	w.exits(0, "verify", "argocd-terraform", "--strict")
}
