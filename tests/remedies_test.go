package tests

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// troubledFiles are the inputs of a bundle with all that verify and diff can find, before or after a change.
func troubledFiles(t *testing.T, isAfter bool, charts string) fixture.Files {
	t.Helper()
	pick := func(before, after string) string { return map[bool]string{false: before, true: after}[isAfter] }
	object := func(apiVersion, kind, name, fields string) string {
		return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata: {name: %s}\n%s\n", apiVersion, kind, name, fields)
	}
	chart := func(name, template string) fixture.Files {
		return fixture.Files{name + "/Chart.yaml": "{apiVersion: v2, name: " + name + ", version: 1.0.0}", name + "/templates/all.yaml": template}
	}
	const pods = "template: {spec: {containers: [{name: c, image: other.example.com/i, envFrom: [{configMapRef: {name: late}}]}] } }"
	const nodePort = "spec: {type: NodePort, ports: [{port: 80, nodePort: 30080}]}"
	leaving := object("v1", "Namespace", "gone", "") + object("v1", "PersistentVolumeClaim", "data", "spec: {}") + "---\n" + widgetCRD("{type: object}")
	return merged(
		chart("faulty", object("v1", "Secret", "s", "stringData: {a: b}")+object("v1", "Service", "s", "spec: {ports: [{port: 0, nam: a}]}")+object("batch/v1beta1", "CronJob", "c", "")+
			object("example.com/v1", "Widget", "w", "")+object("apps/v1", "DaemonSet", "d", "spec: {"+pods+"}")+
			object("v1", "ConfigMap", "twice", "data: {a: b, a: b, 1: c}")+object("v1", "ConfigMap", "twice", "")+object("v1", "ConfigMap", "far, namespace: nowhere", "")+
			object("v1", "ConfigMap", "'', generateName: a-", "")+object("v1", "ConfigMap", "argocd-cm, labels: {app.kubernetes.io/part-of: argocd}", "data: {resource.exclusions: a}")+
			"---\n"+strings.NewReplacer("idget", "adget").Replace(widgetCRD("{type: object}"))+object("example.com/v1", "Wadget", "w", "")+object("other.example.com/v1", "Thing", "t", "spec: null")),
		fixture.Files{"faulty/crds/map.yaml": object("v1", "ConfigMap", "among-crds", ""), "faulty/noise": noise(800_000)},
		chart("changing", job("name: in-chart", pick("", "completions: 2, "))+object("apps/v1", "StatefulSet", "s", "spec: {serviceName: "+pick("a", "b")+", "+pods+"}")+
			object("apps/v1", "Deployment", "d", "spec: {selector: {matchLabels: {a: "+pick("a", "b")+"} }, "+pods+"}")+
			object("v1", "PersistentVolumeClaim", "renewed, annotations: {helm.sh/hook: pre-upgrade}", "spec: {}")+object("v1", "ConfigMap", "twice", "")+
			object("v1", "ConfigMap", "unhooked, annotations: {"+pick("helm.sh/hook: pre-install", "")+"}", "")),
		chart("renamed", job("name: last, annotations: {helm.sh/hook: pre-delete}", "")+object("v1", "Service", "kept", "")),
		chart("unfit", object("v1", "Namespace", "strict, labels: {pod-security.kubernetes.io/enforce: baseline}", "")+
			object("v1", "Namespace", "loose, labels: {pod-security.kubernetes.io/enforce: none}", "")+
			object("v1", "Pod", "open, namespace: strict, annotations: {helm.sh/hok: a}", "spec: {hostPID: true, priorityClassName: none, serviceAccountName: late, containers: [{name: c, image: A B, envFrom: [{configMapRef: {name: stayng}}]}]}")+
			object("v1", "ConfigMap", "dropped, annotations: {helm.sh/hook: pre-instal}", "")+object("v1", "ConfigMap", "staying, namespace: strict", "")+object("v1", "ServiceAccount", "late, namespace: strict, annotations: {helm.sh/hook: post-install}", "")+
			object("v1", "Service", "a", nodePort)+object("v1", "Service", "b", nodePort)+object("rbac.authorization.k8s.io/v1", "Role", "r", "rules: [{apiGroups: [''], resources: [pod], verbs: [get]}]")),
		chart("gpus", object("nvidia.com/v1", "ClusterPolicy", "p", "spec: {driver: {version: "+pick("a", "b")+"} }")),
		fixture.Files{"gpus/Chart.yaml": "{apiVersion: v2, name: gpus, version: " + pick("2.0.0", "1.0.0") + "}", "gpus/crds/a.yaml": fixture.CRD("nvidia.com", "v1", "ClusterPolicy", "clusterpolicies")},
		chart("broken", "{{ if .Values.editedValue }}{{ fail `no` }}{{ end }}"), chart("edited", "# {{ .password }}"), chart("edited/charts/sub", ""),
		fixture.Files{
			"edited/Chart.yaml":            "{apiVersion: v2, name: edited, version: 1.0.0, dependencies: [{name: sub, version: 7.7.7}]}",
			"edited/charts/sub/Chart.yaml": "{apiVersion: v2, name: sub, version: 7.7.7}",
			"late.yaml":                    object("v1", "ConfigMap", "late", "") + job("name: wrapped", pick("", "completions: 2, ")) + pick(leaving, ""),
			"stored.yaml":                  widgetCRD("{type: object}") + "\nstatus: {storedVersions: [v0]}\n",
			"moving.yaml":                  object("v1", "Service", "moving", ""), "staying.yaml": object("v1", "ConfigMap", "staying", ""),
			"cluster.yaml": "{kind: ClusterSnapshot, formatVersion: 1, version: v1.34.3, pools: [{count: 1, taints: [{key: a, effect: NoSchedule}]}]}",
			"recipe.yaml": `constraints: [{name: K8s.server.version, value: ">= 1.35"}]
componentRefs:
  - {name: faulty, namespace: shop, path: faulty, allowSecrets: true, overrides: {unknown: 1}}
  - {name: changing, namespace: shop, path: changing, rawPreManifestFiles: [staying.yaml` + pick("", ", moving.yaml") + `]}
  - {name: late, namespace: shop, rawManifestFiles: [late.yaml` + pick(", moving.yaml", "") + `]}
  - {name: ` + pick("first", "second") + `, namespace: shop, path: renamed}
  - {name: relocated, namespace: ` + pick("here", "there") + `, path: renamed}
  - {name: bumped, namespace: shop, source: "` + charts + `", chart: web, version: ` + pick("1.0.0", "2.0.0") + `, overrides: {` + pick("old", "new") + `: true}}
  - {name: gpus, namespace: shop, path: gpus}
  - {name: unfit, namespace: shop, path: unfit}
  - {name: broken, namespace: shop, path: broken, overrides: {toBeEdited: true}}
  - {name: edited, namespace: to-be-invalid, path: edited}
  - {name: long, namespace: shop, path: broken, releaseName: to-be-long}
  - {name: far, namespace: shop, source: "` + charts + `", chart: web, version: 8.8.8}`,
		})
}

func noise(length int) string {
	data := make([]byte, length)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return string(data)
}

// namesFor returns those of the findings and hazards that the manual lists for all deployers, or for one that runs Helm.
func namesFor(t *testing.T, deployer string) (names []string) {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(fixture.Root(), "docs", "user", "findings.md"))
	require.NoError(t, err)
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z-]+)` .*\\| ([^|]+) \\|$").FindAllStringSubmatch(string(page), -1) {
		if row[2] == "all" || regexp.MustCompile(`(?i)\b`+deployer+`\b`).MatchString(row[2]) {
			names = append(names, row[1])
		}
	}
	require.NotEmpty(t, names)
	return names
}

func TestEachRemedyFitsItsDeployer(t *testing.T) {
	t.Parallel()
	const ofRoots, ofArgoCD = `\broots?\b|ordered.upgrades`, `|argo ?cd\b|argoproj|\bsync|\bwaves?\b|Application|finalizer|\bprun|=true|helm\.releaseName`
	gated := func(version, value string) fixture.Chart {
		return fixture.NewChart(t, "web", version, fixture.Files{"templates/a.yaml": "{{ if .Values." + value + " }}\n" + configMap("web", "a: b") + "\n{{ end }}"})
	}
	_, charts := serveCharts(t, gated("1.0.0", "old"), gated("2.0.0", "new"), gated("8.8.8", "none"))
	// No bundle has two units of one name or a kustomization of its own, a change of deployer must speak of both, and only Flux and Terraform uninstall.
	// The images here are of no loopback registry, and the remedy for one is the same for all.
	for deployer, c := range map[string]struct{ foreign, borrowed, cannotArise, alsoArises string }{
		"helm":             {ofRoots + ofArgoCD + `|flux|push|earlier commit`, "", "bad-path hook repeated-key", ""},
		"helmfile":         {ofRoots + ofArgoCD + `|flux|push|earlier commit|deploy\.sh`, "", "bad-path hook repeated-key", ""},
		"flux":             {ofRoots + ofArgoCD + `|take-ownership|deploy\.sh`, "argocd.syncOptions: [ServerSideApply=false]", "orphan", ""},
		"argocd-terraform": {ofRoots + `|flux|take-ownership`, "", "repeated-key", "version-skew"},
	} {
		t.Run(deployer, func(t *testing.T) {
			t.Parallel()
			w, seen := newWorkspace(t, nil), strings.Fields("duplicate-name manual unlisted-file missing-image "+c.cannotArise)
			hold := func(args ...string) {
				var report struct {
					Findings, Hazards []struct{ Rule, Name, Remedy string }
				}
				got := w.try(append(args, "--format=json")...)
				require.NoError(t, json.Unmarshal([]byte(got.stdout), &report), got.stderr)
				for _, said := range append(report.Findings, report.Hazards...) {
					seen = append(seen, said.Rule+said.Name)
					assert.NotRegexp(t, "(?i)"+c.foreign, strings.ReplaceAll(said.Remedy, c.borrowed, ""), said.Rule+said.Name)
				}
			}
			w.runGit("init -q", "remote add origin "+repoURL)
			bundle := []string{"bundle", "-r", "recipe.yaml", "-d", deployer, "-o", "out", "--parallel", "--allow-skew", "--save-config"}
			if !strings.HasPrefix(deployer, "helm") {
				bundle = append(bundle, "--repo", repoURL)
			}
			w.write(troubledFiles(t, false, charts))
			w.exits(0, bundle...)
			w.runGit("add .", "commit -qm before")
			hold("verify", "out", "--allowed-registry=registry.example.com")
			hold("verify", "out", "--crds=stored.yaml")
			hold("verify", "out", "--snapshot=cluster.yaml")
			w.write(troubledFiles(t, true, charts))
			w.exits(0, bundle...)
			hold("check", "out", "--base=HEAD")

			edit := strings.NewReplacer("toBeEdited", "editedValue", "to-be-invalid", "In_Valid", "to-be-long", strings.Repeat("a", 54),
				charts, charts+"/YOUR-ORG/YOUR-REPO", "8.8.8", "8.x", "sub, version: 7.7.7}]", "sub, version: 6.6.6}]")
			for name, text := range w.read("out") {
				w.write(fixture.Files{"out/" + name: edit.Replace(text)})
			}
			require.NoError(t, os.Remove(w.path("out/README.md")))
			w.write(fixture.Files{"out/.aicr-unfinished": "", "accepted.yaml": "accepted: [{rule: destination, application: none, reason: none}]", ".git/info/exclude": "moved/"})
			hold("verify", "out", "--offline", "--accept=accepted.yaml")
			require.NoError(t, os.Rename(w.path("out"), w.path("moved")))
			hold("verify", "moved", "--offline")
			unseen := slices.DeleteFunc(append(namesFor(t, deployer), strings.Fields(c.alsoArises)...), func(name string) bool { return slices.Contains(seen, name) })
			assert.Empty(t, unseen, "each needs a case here")
		})
	}
}
