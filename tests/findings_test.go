package tests

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

func job(metadata, spec string) string {
	return "---\napiVersion: batch/v1\nkind: Job\nmetadata: {" + metadata + "}\n" +
		"spec: {" + spec + "template: {spec: {restartPolicy: Never, containers: [{name: c, image: i}]}}}\n"
}

// syncRules are about what Argo CD does with objects that are valid by themselves.
func syncRules() []rule {
	const inObject, inTemplate = " two two/object.yaml", " two chart/templates/cm.yaml"
	const creating, kept = "CreateNamespace=true", "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: kept}\n"
	const namespace = "apiVersion: v1\nkind: Namespace\nmetadata: {name: %s}\n"
	const elsewhere = "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: a, namespace: %s}\n"
	oneInWave := fixture.Files{"apps/one.yaml": strings.Replace(app("one", 7, "source: {OWN, path: one}"), "'7'", "'@@'", 1)}
	ignoring := func(entry, template string) fixture.Files {
		return merged(two("source: {OWN, path: chart}, ignoreDifferences: [{"+entry+"}]"), fixture.Files{"chart/templates/cm.yaml": template})
	}
	random := configMap("c", "a.b: x{{ randAlpha 20 }}\n  c: d")
	const withData = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData:\n"
	secretFrom := func(maker string) fixture.Files {
		return merged(twoHolding("", "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec: {containers: [{name: c, image: i, envFrom: [{secretRef: {name: key}}]}]}\n"),
			fixture.Files{"one/maker.yaml": maker})
	}
	return []rule{
		{"empty on purpose", merged(two("source: {OWN, path: two}, syncPolicy: {automated: {allowEmpty: @@}}"), fixture.Files{"two/README": ""}), "false", "true", "error renders-nothing two apps/two.yaml"},
		{"bad destination namespace", two("source: {OWN, path: chart}, destination: {name: remote, namespace: @@}"), "My_Apps", "my-apps", "error destination two apps/two.yaml"},
		{"object twice", twoHolding("", kept+"---\n"+strings.Replace(kept, "kept", "@@", 1)), "kept, namespace: apps", "kept, namespace: other", "warning repeated-object" + inObject},
		{
			"hooks with one prefix", twoHolding("", kept+job("generateName: a-, annotations: {argocd.argoproj.io/hook: PostSync}", "")+job("generateName: a-, annotations: {helm.sh/hook: '@@'}", "")),
			"post-install,post-upgrade", "pre-install,pre-upgrade", "error repeated-object" + inObject,
		},
		{"prefix without a hook", twoHolding("", kept+job("generateName: a-, annotations: {@@: Sync}", "")), "other", "argocd.argoproj.io/hook", "error invalid-object" + inObject},
		{"Job with a TTL", twoHolding("", kept+job("name: a, annotations: {@@: Sync}", "ttlSecondsAfterFinished: 0, ")), "other", "argocd.argoproj.io/hook", "warning expiring-job" + inObject},
		{"Job that is replaced", twoHolding("Replace=true", job("name: a, annotations: {argocd.argoproj.io/sync-options: @@=true}", "")), "Prune", "Force", "warning sync-options" + inObject},
		{
			"force with server-side apply", twoHolding("ServerSideApply=true", job("name: a, annotations: {argocd.argoproj.io/sync-options: 'Force=true@@'}", "")),
			"", ",Replace=true", "error sync-options" + inObject,
		},
		{"namespace that nothing creates", twoHolding(creating, fmt.Sprintf(elsewhere, "@@")), "other", "kube-system", "warning missing-namespace" + inObject},
		{"namespaces are someone else's", twoHolding("@@", fmt.Sprintf(elsewhere, "other")), creating, "Prune=true", "warning missing-namespace" + inObject},
		{
			"namespace in a later wave", merged(merged(twoHolding(creating, fmt.Sprintf(elsewhere, "other")), oneInWave), fixture.Files{"one/space.yaml": fmt.Sprintf(namespace, "other")}),
			"1", "0", "warning missing-namespace" + inObject,
		},
		{
			"Namespace over managed labels", merged(two("source: {OWN, path: two}, syncPolicy: {managedNamespaceMetadata: {labels: {tier: gold}}}"),
				fixture.Files{"two/object.yaml": fmt.Sprintf(namespace, "apps, labels: {tier: @@}")}), "tin", "gold", "warning lost-namespace-metadata" + inObject,
		},
		{"ignored by pointer", ignoring("kind: ConfigMap, jsonPointers: [/missing, /data/@@]", random), "c", "a.b", "warning unstable-render" + inTemplate},
		{"ignored by jq", ignoring(`group: '*', kind: '*', jqPathExpressions: ['.data["@@"]']`, random), "c", "a.b", "warning unstable-render" + inTemplate},
		{"ignored in another object", ignoring("kind: ConfigMap, name: @@, jsonPointers: [/data]", random), "d", "c", "warning unstable-render" + inTemplate},
		{"ignored in a Secret", ignoring("kind: Secret, jsonPointers: [/@@]", withData+"  a: x{{ randAlpha 20 }}\n"), "type", "data/a", "warning unstable-render" + inTemplate},
		{
			"script in a Secret", merged(two("source: {OWN, path: chart}"), fixture.Files{"chart/templates/cm.yaml": withData + "  run.sh: |\n    #!/bin/sh\n    echo @@\n"}),
			"hunter2", "{{ .Release.Name }}", "warning clear-secret" + inTemplate,
		},
		{
			"late ExternalSecret", secretFrom("apiVersion: external-secrets.io/v1\nkind: ExternalSecret\nmetadata: {name: key}\nspec: {target: {@@}}\n"),
			"", "name: other", "warning late-config" + inObject,
		},
		{"late SealedSecret", secretFrom("apiVersion: bitnami.com/v1alpha1\nkind: SealedSecret\nmetadata: {name: @@}\n"), "key", "other", "warning late-config" + inObject},
		{"late Certificate", secretFrom("apiVersion: cert-manager.io/v1\nkind: Certificate\nmetadata: {name: c}\nspec: {secretName: @@}\n"), "key", "other", "warning late-config" + inObject},
		{
			"value that holds an anchor", merged(two("source: {OWN, path: chart, helm: {valueFiles: [/values/chart.yaml]}}"), fixture.Files{"values/chart.yaml": "common: {a: &a hi}\ntext: @@\n"}),
			"hi", "*a", "warning unknown-value two values/chart.yaml",
		},
		{"extension key", two("source: {OWN, path: chart, helm: {values: '@@shared: 1'}}"), "", "x-", "warning unknown-value two apps/two.yaml"},
	}
}

func TestOrderedRootMustListAHandOwnedApplication(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, fixture.Files{"recipe.yaml": "componentRefs: [{name: a, namespace: a, manifestFiles: [a.yaml]}]", "a.yaml": configMap("a", "a: b")})
	w.bundle("--repo-path", "bundle", "--argocd-ordered-upgrades")
	w.write(fixture.Files{"bundle/mine/application.yaml": app("mine", 0, "source: {OWN, path: bundle/001-a}")})
	assert.Equal(t, []string{"error unlisted-file nvidia-stack mine/application.yaml"}, w.verdict("bundle"))
	w.bundle("--repo-path", "bundle", "--argocd-ordered-upgrades")
	assert.Empty(t, w.verdict("bundle"))
}

func TestInstalledCRDsAreNotLateAndAreOfferedToCharts(t *testing.T) {
	t.Parallel()
	crd := widgetCRD("{type: object}")
	w := newWorkspace(t, merged(merged(handWritten(), two("source: {OWN, path: chart}")), fixture.Files{
		"chart/templates/widget.yaml": "{{ if .Capabilities.APIVersions.Has \"example.com/v1/Widget\" }}\napiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w}\nsize: 1\n{{ end }}",
		"crds/crd.yaml":               crd,
	}))
	const dropped = "warning unknown-field two chart/templates/widget.yaml"
	assert.Empty(t, w.verdict(".", "--root=root.yaml"))
	assert.Equal(t, []string{dropped}, w.verdict(".", "--root=root.yaml", "--crds=crds"))
	w.write(fixture.Files{"one/crd.yaml": crd})
	assert.Equal(t, []string{dropped}, w.verdict(".", "--root=root.yaml"), "the chart leaves it out until then")
	w.write(fixture.Files{"chart/templates/widget.yaml": "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w}\nsize: 1\n"})
	assert.Equal(t, []string{dropped, "warning late-crd two chart/templates/widget.yaml"}, w.verdict(".", "--root=root.yaml"))
	assert.Equal(t, []string{dropped}, w.verdict(".", "--root=root.yaml", "--crds=crds"))
}
