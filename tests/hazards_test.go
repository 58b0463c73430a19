package tests

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// findings returns diff's hazards as "name object-or-application", and its restarts as "restart object".
func (w *workspace) findings(args ...string) (found []string) {
	w.t.Helper()
	type object struct{ Kind, Name string }
	var report struct {
		Hazards []struct {
			Name, Application, Remedy string
			Object                    *object
		}
		Applications []struct{ Restarts []object }
	}
	got := w.try(append([]string{"diff", "--format=json", "--fail-on=any"}, args...)...)
	require.NoError(w.t, json.Unmarshal([]byte(got.stdout), &report), got.stderr)
	assert.Equal(w.t, min(len(report.Hazards), 1), got.code, got.stderr)
	for _, hazard := range report.Hazards {
		assert.NotEmpty(w.t, hazard.Remedy)
		if hazard.Object != nil {
			hazard.Application = hazard.Object.Kind
		}
		found = append(found, hazard.Name+" "+hazard.Application)
	}
	for _, app := range report.Applications {
		for _, workload := range app.Restarts {
			found = append(found, "restart "+workload.Kind)
		}
	}
	return found
}

// sides splits text in which «old|new» marks what changes.
func sides(text string) (old, current string) {
	for {
		before, rest, found := strings.Cut(text, "«")
		if old, current = old+before, current+before; !found {
			return old, current
		}
		var both string
		both, text, _ = strings.Cut(rest, "»")
		left, right, _ := strings.Cut(both, "|")
		old, current = old+left, current+right
	}
}

func workload(kind, annotations, spec string) string {
	return fmt.Sprintf("{apiVersion: apps/v1, kind: %s, metadata: {name: a, annotations: {%s}}, spec: {%s}}", kind, annotations, spec)
}

func poolDefinition(version, spec string) string {
	return "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: pools.example.com}, spec: {group: example.com, " +
		"scope: Namespaced, names: {kind: Pool, plural: pools}, versions: [" + version +
		"{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, " + spec + "}}}}}]}}\n---\n"
}

// The rules themselves are held against the API server, and the sync options against Argo CD, in tests/e2e.
func TestHazardsOfObjects(t *testing.T) {
	t.Parallel()
	const (
		options  = "argocd.argoproj.io/sync-options: "
		selector = "selector: {matchLabels: {app: «a|b»}}"
		image    = "template: {spec: {containers: [{name: a, image: «a|b»}]}}"
		claims   = "volumeClaimTemplates: [{spec: {resources: {requests: {storage: «1Gi|2Gi»}}}}]"
		pool     = "{apiVersion: example.com/v1, kind: Pool, metadata: {name: a}, spec: "
		ignoring = "syncOptions: [RespectIgnoreDifferences=true]}, ignoreDifferences: [{group: apps, kind: StatefulSet, "
	)
	job := func(annotations string) string {
		return "{apiVersion: batch/v1, kind: Job, metadata: {name: a, annotations: {" + annotations + "}}, spec: {" + image + "}}"
	}
	for name, c := range map[string]struct{ objects, policy, want string }{
		"selector":               {objects: workload("Deployment", "", selector+", "+image), want: "immutable Deployment"},
		"image":                  {objects: workload("DaemonSet", "", image), want: "restart DaemonSet"},
		"image, on delete":       {objects: workload("DaemonSet", "", "updateStrategy: {type: OnDelete}, "+image)},
		"image, no replicas":     {objects: workload("Deployment", "", "replicas: 0, "+image)},
		"default spelt out":      {objects: workload("Deployment", "", "template: {spec: {containers: [{name: a}]«|, dnsPolicy: ClusterFirst»}}")},
		"label of a Pod":         {objects: workload("Deployment", "", "template: {metadata: {labels: {helm.sh/chart: a-«1|2»}}}"), want: "restart Deployment"},
		"wrong type":             {objects: workload("Deployment", "", "replicas: many, "+selector)},
		"forced workload":        {objects: workload("Deployment", options+"Force=true", selector), want: "recreate Deployment, restart Deployment"},
		"force not needed":       {objects: workload("Deployment", options+"Force=true", image), want: "restart Deployment"},
		"Job":                    {objects: job(""), want: "immutable Job"},
		"forced Job":             {objects: job(options + "'Force=true, Replace=true'")},
		"hook":                   {objects: job("helm.sh/hook: post-upgrade")},
		"hook gone on success":   {objects: job("helm.sh/hook: post-upgrade, helm.sh/hook-delete-policy: hook-succeeded")},
		"hook that stays":        {objects: job("helm.sh/hook: post-upgrade, helm.sh/hook-delete-policy: hook-failed"), want: "immutable Job"},
		"hook at deletion":       {objects: job("helm.sh/hook: post-delete, helm.sh/hook-delete-policy: hook-failed")},
		"hook no more":           {objects: job("«argocd.argoproj.io/hook: Sync|»"), want: "immutable Job"},
		"claims":                 {objects: workload("StatefulSet", "", claims), want: "immutable StatefulSet"},
		"claims under a pointer": {objects: workload("StatefulSet", "", claims), policy: ignoring + "jsonPointers: [/spec/volumeClaimTemplates]}]"},
		"claims under jq":        {objects: workload("StatefulSet", "", claims), policy: ignoring + "jqPathExpressions: ['.spec.volumeClaimTemplates[]?.spec']}]"},
		"another field ignored":  {objects: workload("StatefulSet", "", claims), policy: ignoring + "jsonPointers: [/spec/replicas]}]", want: "immutable StatefulSet"},
		"namespace":              {objects: "«{apiVersion: v1, kind: Namespace, metadata: {name: a}}|»", want: "namespace Namespace"},
		"namespace kept":         {objects: "«{apiVersion: v1, kind: Namespace, metadata: {name: a, annotations: {" + options + "Prune=false}}}|»"},
		"CRD":                    {objects: "«" + poolDefinition("", "") + "|»", want: "crd CustomResourceDefinition"},
		"version":                {objects: poolDefinition("{name: v1beta1, served: «true|false»}, ", ""), want: "crd CustomResourceDefinition"},
		"unserved version":       {objects: poolDefinition("«{name: v1beta1, served: false}, |»", "")},
		"unused field":           {objects: poolDefinition("", "properties: {a: {type: string}«, b: {type: string}|»}") + pool + "{a: x, unknown: x}}"},
		"field given up":         {objects: poolDefinition("", "properties: {«a|b»: {type: string}}") + pool + "{«a|b»: x}}"},
		"field now free":         {objects: poolDefinition("", "«properties: {a: {type: string}}|x-kubernetes-preserve-unknown-fields: true»") + pool + "{a: x}}"},
		"used field": {
			objects: poolDefinition("", "additionalProperties: {type: array, items: {type: object, properties: {«a|b»: {type: string}}}}") + pool + "{any: [{a: x}]}}",
			want:    "crd CustomResourceDefinition",
		},
		"transition rule": {
			objects: poolDefinition("", "properties: {a: {type: integer, x-kubernetes-validations: [{rule: self == oldSelf}]}}") + pool + "{a: «1|2»}}",
			want:    "immutable Pool",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newComparison(t, configMap("other", "a: b")+"---\n"+c.objects, "syncPolicy: {automated: {prune: true}, "+cmp.Or(c.policy, "}"))
			assert.Equal(t, c.want, strings.Join(w.findings("old", "new", "--root=root.yaml"), ", "))
		})
	}
}

func TestHazardsOfApplications(t *testing.T) {
	t.Parallel()
	chart := func(version, condition, more string) fixture.Chart {
		return fixture.NewChart(t, "web", version, fixture.Files{
			"templates/config.yaml": configMap("{{ .Release.Name }}", "a: b") + more,
			"templates/claim.yaml":  "{{ if and .Values.stores (" + condition + ") }}\n{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}}\n{{ end }}\n",
			"templates/worker.yaml": "{{ if " + condition + " }}\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: '{{ .Release.Name }}'}}\n{{ end }}\n",
		})
	}
	_, url := serveCharts(t, chart("1.0.0", ".Values.worker", `{{ if .Values.strict }}{{ fail "hunter2" }}{{ end }}`), chart("2.0.0", "or .Values.workers .Values.worker", ""))
	web := func(fields string) string { return "{source: '" + url + "', " + fields + "}" }
	const cascade, same = "--argocd-cascade-delete ", "namespace: a, version: 1.0.0, overrides: {worker: true}"
	renamedValue := web("name: web, namespace: a, version: «1|2».0.0, overrides: {«worker|workers»: true}")
	for name, c := range map[string]struct{ components, flags, want string }{
		"prefix":              {web("name: web, " + same), "«|--argocd-name-prefix=p-»", ""},
		"prefix with cascade": {web("name: web, " + same), cascade + "«|--argocd-name-prefix=p-»", "recreate p-web"},
		"root with cascade":   {web("name: web, " + same), cascade + "--app-name=«a|b»", "recreate b, orphan a"},
		"component":           {web("name: «web|site», chart: web, " + same), "", "recreate site"},
		"namespace":           {web("name: web, namespace: «a|b», version: 1.0.0"), "", "recreate web"},
		"cluster":             {web("name: web, " + same), "--argocd-destination-name=«a|b»", "recreate web"},
		"workload moves": {
			"{name: a, namespace: a, manifestFiles: [stay.yaml«, move.yaml|»]}«|, {name: b, namespace: a, manifestFiles: [move.yaml]}»", "", "recreate b",
		},
		"renamed value":       {renamedValue, "", "version-skew web"},
		"skew prunes a claim": {web("name: web, namespace: a, version: «1|2».0.0, overrides: {stores: true, «worker|workers»: true}"), "", "data PersistentVolumeClaim, version-skew web"},
		"old chart fails":     {web("name: web, namespace: a, version: «1|2».0.0, overrides: {strict: «false|true»}"), "", "version-skew web"},
		"both values":         {web("name: web, namespace: a, version: «1|2».0.0, overrides: {worker: true«|, workers: true»}"), "", ""},
		"removal is wanted":   {web("name: web, namespace: a, version: «1|2».0.0, overrides: {worker: «true|false»}"), "", ""},
		"vendored":            {renamedValue, "--vendor-charts", ""},
		"pinned":              {renamedValue, "--revision=«v1|v2»", "manual Application"},
		"renumbered":          {"«|{name: first, namespace: a, manifestFiles: [stay.yaml]}, »" + renamedValue, "", ""},
		"ordered":             {renamedValue, "--argocd-ordered-upgrades", ""},
		"ordered too late":    {renamedValue, "«|--argocd-ordered-upgrades»", "version-skew web"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, fixture.Files{"stay.yaml": configMap("stay", "a: b"), "move.yaml": workload("StatefulSet", "", "")})
			oldComponents, components := sides("componentRefs: [" + c.components + "]")
			oldFlags, flags := sides(c.flags)
			for dir, side := range map[string][2]string{"old": {oldComponents, oldFlags}, "new": {components, flags}} {
				w.write(fixture.Files{"recipe.yaml": side[0]})
				w.exits(0, append([]string{"bundle", "-r", "recipe.yaml", "-d", "argocd", "--repo", repoURL, "-o", dir}, strings.Fields(side[1])...)...)
			}
			assert.Equal(t, c.want, strings.Join(w.findings("old", "new"), ", "))
			assert.NotContains(t, w.try("diff", "old", "new").stdout, "hunter2")
		})
	}
}

func TestHazardsOfEachDeployersRemovals(t *testing.T) {
	t.Parallel()
	const both = "data PersistentVolumeClaim, hook store"
	for flags, want := range map[string]struct{ emptied, removed string }{
		"helm":             {"data PersistentVolumeClaim", ""},
		"flux":             {"data PersistentVolumeClaim", both},
		"argocd-terraform": {"data PersistentVolumeClaim", "hook store"},
		"argocd-terraform --argocd-cascade-delete": {"data PersistentVolumeClaim", both},
	} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, fixture.Files{
				"recipe.yaml":      "componentRefs: [{name: store, namespace: a, path: store}, {name: other, namespace: a, manifestFiles: [other.yaml]}]",
				"other.yaml":       configMap("other", "a: b"),
				"store/Chart.yaml": "{apiVersion: v2, name: store, version: 1.0.0}",
				"store/templates/all.yaml": configMap("store", "a: b") + "---\n{apiVersion: batch/v1, kind: Job, metadata: {name: a, annotations: {helm.sh/hook: pre-delete}}}\n" +
					"{{ if not .Values.empty }}\n---\n{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}}\n{{ end }}\n",
			})
			for dir, setting := range map[string]string{"old": "empty=false", "emptied": "empty=true", "removed": "enabled=false"} {
				w.exits(0, append([]string{"bundle", "-r", "recipe.yaml", "--offline", "--repo", repoURL, "-o", dir, "--set", "store:" + setting, "-d"}, strings.Fields(flags)...)...)
			}
			assert.Equal(t, want.emptied, strings.Join(w.findings("old", "emptied", "--offline"), ", "))
			assert.Equal(t, want.removed, strings.Join(w.findings("old", "removed", "--offline"), ", "))
		})
	}
}
