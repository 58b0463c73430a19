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

func TestValuesAddedByHandShowInADiff(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, fixture.Files{
		"recipe.yaml":            "componentRefs: [{name: web, namespace: apps, path: web, overrides: {size: small, colour: red}}, {name: own, namespace: own, rawManifestFiles: [own.yaml]}]",
		"own.yaml":               "{apiVersion: v1, kind: Namespace, metadata: {name: own}}", // for which aicr gives Flux a post-renderer
		"web/Chart.yaml":         "{apiVersion: v2, name: web, version: 1.0.0}",
		"web/templates/map.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {{ toJson .Values }} }",
	})
	for deployer, edit := range map[string]struct{ file, old, now string }{
		"flux":     {"001-web/helmrelease.yaml", "  valuesFrom:\n", "  values: {size: large}\n  valuesFrom:\n"},
		"helmfile": {"helmfile.yaml", "bundle-values.yaml\n", "bundle-values.yaml\n      - mine.yaml\n"},
	} {
		w.exits(0, "bundle", "-r", "recipe.yaml", "-d", deployer, "-o", deployer)
		w.exits(0, "bundle", "-r", "recipe.yaml", "-d", deployer, "-o", deployer+"-large", "--set", "web:size=large")
		file := deployer + "/" + edit.file
		w.write(fixture.Files{file: strings.Replace(readFile(t, w.path(file)), edit.old, edit.now, 1), deployer + "/mine.yaml": "size: large"})
		assert.Equal(t, "No object changes.\n", w.exits(0, "diff", deployer, deployer+"-large").stdout, deployer)
	}

	const file = "flux/001-web/helmrelease.yaml"
	w.write(fixture.Files{file: strings.Replace(readFile(t, w.path(file)), "  valuesFrom:\n", "  valuesFrom:\n    - {kind: Secret, name: mine}\n", 1)})
	assert.Equal(t, []string{file + ": the values of mine are not in the bundle"}, said("error", w.exits(2, "render", "flux")))

	for file, edit := range map[string]struct{ before, added, says string }{
		"flux-large/001-web/helmrelease.yaml": {"  valuesFrom:\n", "  postRenderers: [{kustomize: {}}]\n", "it has postRenderers or valuesFiles of its own"},
		"helmfile-large/helmfile.yaml":        {"    values:\n", "    set: [{name: size, value: huge}]\n", "web has values or patches beside its values files"},
	} {
		w.write(fixture.Files{file: strings.Replace(readFile(t, w.path(file)), edit.before, edit.added+edit.before, 1)})
		bundle, _, _ := strings.Cut(file, "/")
		assert.Equal(t, []string{file + ": " + edit.says + ", which aicr cannot follow"}, said("error", w.exits(2, "render", bundle)))
	}
}
