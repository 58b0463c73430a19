//go:build e2e

package e2e

import (
	"encoding/base64"
	"errors"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// movingRecipe has a ConfigMap for each way of changing releases, before or after the change.
func movingRecipe(t *testing.T, isAfter bool) string {
	t.Helper()
	pick := func(before, after string) string { return map[bool]string{false: before, true: after}[isAfter] }
	kept := func(name string) string {
		return strings.Replace(configMap(name, "a"), "}", ", annotations: {helm.sh/resource-policy: keep}}", 1)
	}
	moving := configMap("annotated", "a") + "---\n" + kept("kept") + "---\n" + pick(kept("no-longer-kept"), configMap("no-longer-kept", "a"))
	return writeRecipe(t, merged(under("holder", chartOf(configMap("suspended", "a"))), under("store", chartOf(configMap("reinstalled", "a"))), fixture.Files{
		"early.yaml": configMap("early", "a") + pick("", "---\n"+moving), "late.yaml": configMap("late", "a") + pick("---\n"+moving, ""),
		"store/Chart.yaml": "{apiVersion: v2, name: " + pick("one", "other") + ", version: 1.0.0}",
	}),
		component{Name: "early", Namespace: "shop", Manifests: []string{"early.yaml"}},
		component{Name: "late", Namespace: "shop", Manifests: []string{"late.yaml"}, DependsOn: []string{"early"}},
		component{Name: pick("old", "new"), Namespace: "shop", Path: "holder"}, component{Name: "store", Namespace: "shop", Path: "store"})
}

func TestFluxDeletesWhatDiffSaysUnlessItsStepsAreTaken(t *testing.T) {
	t.Parallel()
	f := newFluxOps(t)
	f.push(t, movingRecipe(t, false), "--parallel")
	f.awaitSettled(t)
	before, after, bundle := f.ObjectsIn(t, "shop").UIDs(), movingRecipe(t, true), filepath.Join(f.repo.Dir, "gitops")
	f.shell.Run(t, "aicr", "bundle", "--deployer=flux", "--recipe="+after, "--output="+bundle, "--repo-path=gitops", "--parallel")
	var said string
	for _, hazard := range runDiff(t, f.shell, bundle, "--base=HEAD", "--offline").Hazards {
		said += hazard.Message + "; " + hazard.Remedy + "\n"
	}
	assert.Regexp(t, `from late \(ConfigMap shop/annotated, ConfigMap shop/no-longer-kept\).*kubectl annotate -n NAMESPACE KIND NAME helm.sh/resource-policy=keep`, said)
	assert.Contains(t, said, "its chart name changes from one to other, so Flux uninstalls the release and installs it anew, which deletes ConfigMap shop/reinstalled;")

	shell, step := f.Shell(t), func(pattern string) []string { return strings.Fields(regexp.MustCompile(pattern).FindString(said)) }
	f.Kubectl(t, "annotate", "--namespace=shop", "ConfigMap", "annotated", "helm.sh/resource-policy=keep")
	shell.Run(t, "flux", step(`suspend helmrelease \w+`)...)
	f.pushFiles(t, nil)
	assert.NotContains(t, f.awaitSettled(t), "old")
	f.Kubectl(t, step(`delete secret .*`)...)
	current := f.ObjectsIn(t, "shop").UIDs()
	for name, stays := range map[string]bool{"annotated": true, "kept": true, "suspended": true, "no-longer-kept": false, "reinstalled": false} {
		key := "ConfigMap shop/" + name
		require.Contains(t, before, key)
		assert.Equal(t, stays, before[key] == current[key], name)
	}
}

func TestFluxRefusesWhatVerifySays(t *testing.T) {
	t.Parallel()
	f := newFluxOps(t)
	files := merged(
		under("key", chartOf("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: key\n  labels:\n    a: b\n    a: b\n")),
		under("number", chartOf("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: number\ndata:\n  9000: a\n")),
		under("date", chartOf("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: date\ndata:\n  a: 2030-01-31\n")),
		under("object", chartOf(configMap("object", "a")+"---\n"+configMap("object", "a"))),
		under("kind", chartOf(crd("Kind", "One.")+"---\n{apiVersion: example.com/v1, kind: Kind, metadata: {name: one} }")),
		under("large", chartOf(configMap("large", "a"))), fixture.Files{"large/filling": string(noise(0, 790_000))},
		under("full", chartOf(configMap("full", base64.StdEncoding.EncodeToString(noise(1, 100_000))))),
		fixture.Files{"full/filling": string(noise(0, 552_000)), "full/crds/ignored.yaml": configMap("ignored", "a")})
	reasons := map[string]string{"key": "already defined", "number": "unsupported type", "date": "succeeded", "object": "already registered", "kind": "no matches for kind", "large": "Too long", "full": "succeeded"}
	var components []component
	for name := range reasons {
		components = append(components, component{Name: name, Namespace: "shop", Path: name})
	}
	f.push(t, writeRecipe(t, files, components...), "--parallel")
	lab.Await(t, "each release is installed or refused", func() error {
		releases := f.List(t, "helmrelease")
		for name, reason := range reasons {
			if message := releases[name].Ready().Message; !strings.Contains(message, reason) {
				return errors.New(name + ": " + message)
			}
		}
		return nil
	})
	found := release{shell: f.shell}.verify(t, filepath.Join(f.repo.Dir, "gitops"))
	for _, rule := range []string{"error repeated-key", "error repeated-object", "error templated-crd", "error oversized-release", "warning ignored-object", "error unquoted", "warning unquoted"} {
		assert.Contains(t, found, rule)
	}
	assert.NotContains(t, f.ObjectsIn(t, "shop").Keys(), "ConfigMap shop/ignored")
	assert.Equal(t, "2030-01-31T00:00:00Z", f.Kubectl(t, "get", "configmap/date", "--namespace=shop", "--output=jsonpath={.data.a}"))
	assertSize(t, "with Flux", sizeIn(t, found["warning oversized-release"]), f.Shell(t), "shop", "full")
}
