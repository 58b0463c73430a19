package tests

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

func TestUnknownRegistryFieldsAreNamed(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, fixture.Files{
		"recipe.yaml": "componentRefs: [{name: web, " + someChart + "}, {name: db, " + someChart + "}, {name: idle, " + someChart + ", overrides: {enabled: false}}]",
		"registry.yaml": `policies: {}
x-anchors: {}
components:
  - name: web
    displayName: Web
    healthCheck: {anything: 1}
    needsReboot: true
    nodeScheduling: {system: {affinityPaths: [a]}}
    validations: [{function: CheckA, appliesWith: [b]}]
  - {name: db, validations: [{function: CheckB}, {function: CheckC}, {function: CheckD, severity: error}]}
  - {name: idle, needsReboot: true}
  - {name: absent, needsReboot: true}`,
	})
	const unknown = " is unknown and has no effect, though it may have one in AICR; see what it does there, and set that yourself"
	assert.Equal(t, []string{
		"web: the component registry's field needsReboot (registry.yaml:7)" + unknown,
		"web: the component registry's field nodeScheduling.system.affinityPaths (registry.yaml:8)" + unknown,
		"web: the component registry's field validations.appliesWith (registry.yaml:9)" + unknown,
		"the component registry's field policies (registry.yaml:1)" + unknown,
		"the component registry's validations that exist only in AICR were not run for web (CheckA), db (3); if you changed values of these, let AICR bundle the same input once",
	}, said("warning", w.bundle()))
}

func TestTheRegistrysDemands(t *testing.T) {
	t.Parallel()
	const registry = `components:
  - name: db
    storageClassPaths: [disk.class]
    sharedStorageClassPaths: [share.class]
    requiredValues: [cluster.id]
    installTimeSecretPaths: [auth.token]
    nodeScheduling:
      system: {requireNodeSelector: true, nodeSelectorPaths: [selector]}
      accelerated: {requireNodeSelectorIfStorageClassSet: true, nodeSelectorPaths: [gpuSelector]}`
	w := newWorkspace(t, fixture.Files{"registry.yaml": registry})
	run := func(code int, more string, flags ...string) outcome {
		w.write(fixture.Files{"recipe.yaml": laterGroup + "componentRefs: [{name: db, " + someChart + more + "}]"})
		return w.exits(code, bundleArgs(flags...)...)
	}
	got := run(2, "", "--storage-class", "fast", "--set", "db:auth.token=hunter22")
	assert.Equal(t, []string{
		"registry.yaml:8: db requires a node selector, and has none at selector",
		"registry.yaml:9: db requires a node selector, and has none at gpuSelector",
		"recipe.yaml:2: db requires a value at cluster.id",
		"--set db:auth.token: the component registry marks db:auth.token as a credential, which would be committed",
	}, said("error", got))
	assert.NotContains(t, got.stderr, "hunter22")
	assert.Equal(t, []string{"registry.yaml:8: db requires a node selector, and has none at selector"},
		said("error", run(2, "", "--set", "db:cluster.id=0", "--system-node-selector", "a=b", "--set-json", "db:selector=null")))
	assert.Equal(t, []string{`--storage-class: "Fast Disks" is not the name of a StorageClass`},
		said("error", run(2, ", overrides: {selector: {}, gpuSelector: {}, cluster: {id: a}}", "--storage-class", "Fast Disks")))

	run(0, ", allowSecrets: true, overrides: {selector: {}, cluster: {id: a}, auth: {token: t}}")
	run(0, ", overrides: {disk: {class: slow}, cluster: {id: a}}", "--system-node-selector", "a=b", "--accelerated-node-selector", "c=d",
		"--storage-class", "fast", "--shared-storage-class", "nfs", "--set", "db:share.class=mine")
	assert.Equal(t, parse(t, "{cluster: {id: a}, disk: {class: fast}, share: {class: mine}, selector: {a: b}, gpuSelector: {c: d}}"), valuesByFolder(w)["db"])
}

func TestWhatTheRegistryAdds(t *testing.T) {
	t.Parallel()
	const components = "criteria: {service: gke, nodes: 3}\ncomponentRefs:\n- {name: gpu, " + someChart + "}\n- {name: net, " + someChart + ", manifestFiles: [own.yaml]}"
	w := newWorkspace(t, fixture.Files{
		"recipe.yaml": laterGroup + components, "stock.yaml": configMap("stock", "a: b"), "own.yaml": configMap("own", "a: b"),
		"registry.yaml": `components:
  - name: gpu
    gkeCriticalPriority: true
    manifestFiles: [stock.yaml]
    argocd: {syncRetry: {whenComponents: [net], limit: 7, backoff: {duration: 30s, factor: 3, maxDuration: 3m}}}
  - {name: net, gkeCriticalPriority: true, manifestFiles: [stock.yaml]}`,
	})
	retry := func(name string) any {
		return dig(inFolders(w, "application.yaml")[name], "spec", "syncPolicy", "retry")
	}
	quotas := func() map[string]object { return inFolders(w, "templates/resourcequota-aicr-gke-critical-pods.yaml") }

	assert.Empty(t, said("warning", w.bundle()))
	assert.Equal(t, []string{"gpu-pre", "gpu", "gpu-post", "net", "net-post"}, folderOrder(w))
	assert.Equal(t, []string{"gpu-post"}, sortedKeys(inFolders(w, "templates/configmap-stock.yaml")))
	assert.Equal(t, map[string]object{"gpu-pre": parse(t, `{apiVersion: v1, kind: ResourceQuota, metadata: {name: aicr-gke-critical-pods, namespace: apps}, spec: {hard: {pods: "96"},
  scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [system-node-critical, system-cluster-critical]}]}}}`)}, quotas())
	assert.Equal(t, parse(t, "{limit: 7, backoff: {duration: 30s, factor: 3, maxDuration: 3m}}"), retry("gpu"))
	assert.Nil(t, retry("net"))

	w.bundle("--argocd-sync-retry-limit", "2", "--nodes", "10")
	assert.Equal(t, parse(t, "{limit: 2, backoff: {duration: 30s, factor: 3, maxDuration: 3m}}"), retry("gpu"))
	assert.Equal(t, "320", dig(quotas()["gpu-pre"], "spec", "hard", "pods"))
	w.bundle("--set", "net:enabled=false", "--drop", "nodes", "--drop", "argocd-sync-retry-limit")
	assert.Nil(t, retry("gpu"))
	w.write(fixture.Files{"recipe.yaml": laterGroup + strings.Replace(components, "gke", "eks", 1)})
	w.bundle("--drop", "set")
	assert.Empty(t, quotas())

	// An earlier recipe keeps its bytes, and is told what it goes without.
	w.write(fixture.Files{"recipe.yaml": earlierGroup + components})
	assert.Equal(t, []string{
		"gpu: the component registry has argocd.syncRetry and gkeCriticalPriority and manifestFiles, which a recipe gets only with apiVersion: aicr.run/v1",
		"net: the component registry has gkeCriticalPriority, which a recipe gets only with apiVersion: aicr.run/v1",
	}, said("warning", w.bundle()))
	assert.Equal(t, []string{"gpu", "net", "net-post"}, folderOrder(w))
	assert.Nil(t, retry("gpu"))

	w.write(fixture.Files{"registry.yaml": "components: [{name: gpu, argocd: {syncRetry: {limit: 0, backoff: {duration: soon}}}}]"})
	assert.Equal(t, []string{"registry.yaml:1: the retry's limit and factor must be at least 1", "registry.yaml:1: soon is not a duration"}, said("error", w.exits(2, bundleArgs()...)))
}

func TestTheRegistrysDigestHoldsForItsOwnVersion(t *testing.T) {
	t.Parallel()
	chart := fixture.NewChart(t, "web", "1.0.0", nil)
	_, url := serveCharts(t, chart, fixture.NewChart(t, "web", "2.0.0", nil))
	for _, c := range []struct {
		digest, version string
		code            int
	}{{chart.Digest(), "1.0.0", 0}, {"sha256:" + chart.Digest(), "1.0.0", 0}, {strings.Repeat("0", 64), "2.0.0", 0}, {strings.Repeat("0", 64), "1.0.0", 2}} {
		w := newWorkspace(t, fixture.Files{
			"recipe.yaml":   "componentRefs: [{name: web, namespace: a, version: " + c.version + "}]",
			"registry.yaml": `components: [{name: web, helm: {defaultRepository: "` + url + `", defaultVersion: 1.0.0, defaultDigest: "` + c.digest + `"}}]`,
		})
		if got := w.exits(c.code, bundleArgs("--vendor-charts", "--plain-http")...); c.code != 0 {
			assert.Equal(t, []string{"registry.yaml:1: the archive of web 1.0.0 has the digest sha256:" + chart.Digest() + ", which is not the component registry's"}, said("error", got))
		}
	}
}

func TestTelemetryScopesPrometheus(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, fixture.Files{
		"recipe.yaml": laterGroup + "componentRefs:\n- {name: prom, " + someChart + ", overrides: {spec: {namespaces: {}}}}\n- {name: adapter, " + someChart + "}\n" +
			"- {name: gpu, " + strings.Replace(someChart, "apps", "gpu", 1) + "}",
		"registry.yaml": `components:
  - {name: prom, telemetry: {promqlServer: {namespaceSelectorPaths: [spec.namespaces], monitorSelectorPaths: [spec.monitors], scrapeClassesPath: spec.classes}}}
  - {name: adapter, telemetry: {promql: {monitorsFrom: [gpu], series: [gpu_util]}}}`,
	})
	assert.Empty(t, said("warning", w.bundle("--runtime-metrics-series", "app_.*", "--runtime-metrics-namespace", "team")))
	assert.Equal(t, parse(t, `spec:
  namespaces: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [apps, gpu, team]}]}
  monitors: {matchExpressions: []}
  classes: [{name: aicr-promql-consumers, default: true, metricRelabelings: [{action: keep, sourceLabels: [__name__], regex: "^(?:(?:app_.*)|(?:gpu_util))$"}]}]`), valuesByFolder(w)["prom"])

	assert.Equal(t, []string{"prom keeps all series of the monitors in apps; --runtime-metrics-namespace adds a namespace"},
		said("note", w.exits(0, "bundle", "-r", "recipe.yaml", "-o", "unscoped", "--set", "adapter:enabled=false")))
	assert.NotContains(t, w.read("unscoped")["001-prom/bundle-values.yaml"], "keep")
	assert.Equal(t, []string{`--runtime-metrics-series: "(" is not a pattern for series`, "--set prom:spec.monitors.a: spec.monitors is derived from the component registry's telemetry"},
		said("error", w.exits(2, bundleArgs("--runtime-metrics-series", "(", "--set", "prom:spec.monitors.a=b")...)))
	assert.Equal(t, []string{"--runtime-metrics-series and --runtime-metrics-namespace have no effect: no component here is a telemetry.promqlServer"},
		said("warning", w.bundle("--set", "prom:enabled=false", "--runtime-metrics-series", "a", "--drop", "runtime-metrics-namespace")))
}
