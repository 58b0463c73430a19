package tests

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// onlyTheDeployer matches the diff of two bundles that differ in nothing else.
const onlyTheDeployer = `\ASummary: 0 Applications on 0 clusters, 0 workloads to restart, 1 hazard\n\n` +
	`hazard manual: .*\n  the deployer changes .*\n(  .*\n)+No object changes\.\n\z`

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
			// The comments of render name files by their path in the repository, which not every tool knows, and Flux reads a copy.
			render := func(dir string) string {
				return regexp.MustCompile(`from (clusters/prod/)?(flux-charts/web-\w+|002-web)?`).ReplaceAllString(read("render", dir, "web"), "from ")
			}
			w.exits(0, slices.Concat(common, place, []string{"-d", "argocd", "-o", "argocd"})...)
			w.exits(0, slices.Concat(common, place, []string{"-d", "argocd", "-o", "prefixed", "--argocd-name-prefix", "prod-"})...)
			offered := strings.Fields(w.exits(0, "__complete", "bundle", "--deployer", "").stdout) // and a word for the shell
			require.Contains(t, offered, "flux")
			for _, deployer := range offered[:len(offered)-1] {
				if deployer == "argocd" {
					continue
				}
				w.exits(0, slices.Concat(common, place, []string{"-d", deployer, "-o", deployer})...)
				assert.Regexp(t, onlyTheDeployer, read("diff", "argocd", deployer), deployer)
				assert.Regexp(t, onlyTheDeployer, read("diff", deployer, "prefixed"), deployer)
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
	assert.Regexp(t, onlyTheDeployer, w.exits(0, "diff", "argocd", "argocd-terraform").stdout)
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
}

func TestAHandEditThatIsNotFollowedLeavesItsReleaseUnchecked(t *testing.T) {
	t.Parallel()
	const helmRelease, state = "001-web/helmrelease.yaml", "helmfile.yaml"
	for _, c := range []struct{ deployer, file, after, added, names string }{
		{"flux", helmRelease, "  releaseName: web\n", "  suspend: true", ""},
		{"flux", helmRelease, "  postRenderers:\n", "    - kustomize: {images: [{name: a, newName: b}]}", "postRenderers"},
		{"flux", helmRelease, "  patches:\n", "          - {target: {kind: ConfigMap}, patch: mine}", "postRenderers"},
		{"flux", helmRelease, "  releaseName: web\n", "  commonMetadata: {labels: {a: b}}", "commonMetadata"},
		{"flux", helmRelease, "\nspec:\n", "  valuesFiles: [other.yaml]", "the HelmChart's valuesFiles"},
		{"flux", helmRelease, "  install:\n", "    disableHooks: true", "install.disableHooks"},
		{"flux", helmRelease, "  valuesFrom:\n", "    - {kind: Secret, name: mine}", "valuesFrom mine"},
		{"flux", helmRelease, "- kind: ConfigMap\n", "      targetPath: size", "valuesFrom.targetPath"},
		{"flux", "kustomization.yaml", "patches:\n", "  - path: mine.yaml", "the kustomization's patches"},
		{"flux", "order.yaml", "kind: HelmRelease\n", "spec: {values: {size: huge}}", "the kustomization's patches"},
		{"helmfile", state, "- name: web\n", "    atomic: true", ""},
		{"helmfile", state, "- name: web\n", "    set: [{name: size, value: huge}]", "set"},
		{"helmfile", state, "- name: web\n", "    installed: false", "installed"},
		{"helmfile", state, "    values:\n", "      - {size: huge}", "inline or templated values"},
		{"helmfile", state, "helmDefaults:\n", "  postRenderer: mine", "helmDefaults.postRenderer"},
		{"argocd-terraform", "main.tf", "helm {\n", "pass_credentials = true", ""},
		{"argocd-terraform", "main.tf", "helm {\n", `values = yamlencode({size = "huge"})`, "spec.source.helm.values"},
		{"argocd-terraform", "main.tf", "helm {\n", `parameter { name = "size" }`, "spec.source.helm.parameter"},
		{"argocd-terraform", "main.tf", "\"web\" {\n", "count = 0", "count"},
	} {
		t.Run(c.deployer+" "+strings.TrimSpace(c.added), func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, merged(sayingChart("web"), fixture.Files{"recipe.yaml": "componentRefs: [{name: web, namespace: apps, path: web, overrides: {text: hello}}]"}))
			for _, dir := range []string{"old", "new"} {
				w.exits(0, "bundle", "-r", "recipe.yaml", "-d", c.deployer, "-o", dir)
			}
			text := readFile(t, w.path("new/"+c.file))
			require.Contains(t, text, c.after)
			w.write(fixture.Files{"new/" + c.file: strings.Replace(text, c.after, c.after+c.added+"\n", 1)})
			if c.names == "" {
				assert.Equal(t, w.exits(0, "render", "old").stdout, w.exits(0, "render", "new").stdout)
				return
			}
			assert.Equal(t, "web: not checked: what comes of "+c.names+", which aicr neither writes nor follows", said("error", w.exits(3, "diff", "old", "new"))[0])
			assert.Contains(t, w.exits(1, "verify", "new").stdout, "error[file-changed]")
		})
	}
}

func TestAToolThatIgnoresWavesWaitsOnlyForDependencies(t *testing.T) {
	t.Parallel()
	for deployer, want := range map[string][]string{"helm": nil, "helmfile": nil, "flux": {"error late-crd user"}, "argocd-terraform": {"error late-crd user"}} {
		t.Run(deployer, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, fixture.Files{
				"map.yaml": mapSaying("between"), "user.yaml": "{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}}",
				"crd.yaml": "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com}, spec: {group: example.com, scope: Cluster, " +
					"names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}",
			})
			findings := func(code int, needs string) []string {
				w.write(fixture.Files{"recipe.yaml": "componentRefs: [{name: crd, namespace: a, rawManifestFiles: [crd.yaml]}, " +
					"{name: between, namespace: a, rawManifestFiles: [map.yaml], dependencyRefs: [" + needs + "]}, " +
					"{name: user, namespace: a, rawManifestFiles: [user.yaml], dependencyRefs: [between]}]"})
				w.exits(0, "bundle", "-r", "recipe.yaml", "-d", deployer, "-o", "bundle", "--parallel", "--repo", repoURL)
				return w.rules(code, "bundle")
			}
			assert.Equal(t, want, findings(len(want), ""))
			assert.Empty(t, findings(0, "crd"))
			if deployer == "argocd-terraform" {
				w.write(fixture.Files{"site.yaml": "clusters: [{name: a, recipe: recipe.yaml, destination: {name: a}, hold: [crd]}]"})
				w.exits(0, "bundle", "--site", "site.yaml", "-d", deployer, "-o", "held", "--repo", repoURL)
				assert.Empty(t, w.rules(0, "held"))
			}
		})
	}
}
