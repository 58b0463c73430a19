//go:build e2e

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// twins are two bundles that differ in one mistake. Each has a component for each of its texts,
// in that order. In a text, NAME is the name of the bundle and of its namespace, and REPO the repository.
type twins struct {
	stuck, mended []string
	// rule is that of verify's only error, and symptom what Argo CD or Kubernetes says of the stuck one.
	rule, symptom string
	// inOneWave puts the components side by side, and live is on the cluster beforehand.
	inOneWave bool
	live      string
}

func flow(apiVersion, kind, metadata, fields string) string {
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {name: %s}, %s}\n", apiVersion, kind, metadata, fields)
}

func podTemplate(pod, container string) string {
	return "template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: web, " + container + "}], " + pod + "}}"
}

func webWith(pod, container string) string {
	return flow("apps/v1", "Deployment", "web", "spec: {selector: {matchLabels: {app: web}}, "+podTemplate(pod, container)+"}")
}

func hookAs(account, phase string) string {
	return flow("batch/v1", "Job", "as-"+account+", annotations: {argocd.argoproj.io/hook: "+phase+"}", "spec: {"+podTemplate("restartPolicy: Never, serviceAccountName: "+account, "")+"}")
}

func probeCRD(versions ...string) string {
	for i, version := range versions {
		versions[i] = fmt.Sprintf("{name: %s, served: true, storage: %t, schema: {openAPIV3Schema: {type: object}}}", version, i == 0)
	}
	return flow("apiextensions.k8s.io/v1", "CustomResourceDefinition", "probes.NAME.example.com",
		"spec: {group: NAME.example.com, scope: Namespaced, names: {kind: Probe, plural: probes}, versions: ["+strings.Join(versions, ", ")+"]}")
}

// comesLate returns twins of which the stuck one has the provider after its user.
func comesLate(rule, user, provider, symptom string) twins {
	return twins{stuck: []string{user, provider}, mended: []string{provider, user}, rule: rule, symptom: symptom}
}

// isRefused returns twins that have a rule, and then a Deployment that breaks it or keeps it.
func isRefused(rule, breaking, keeping, symptom string) twins {
	return twins{stuck: []string{rule, breaking}, mended: []string{rule, keeping}, rule: "not-admitted", symptom: symptom}
}

func rolloutTwins() map[string]twins {
	account := func(name string) string { return flow("v1", "ServiceAccount", name, "") }
	storage := func(mode string) string {
		return flow("storage.k8s.io/v1", "StorageClass", "NAME", "provisioner: kubernetes.io/no-provisioner, volumeBindingMode: "+mode) +
			flow("v1", "PersistentVolume", "NAME", "spec: {storageClassName: NAME, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /data}}")
	}
	child := func(project string) string {
		return flow("argoproj.io/v1alpha1", "Application", "NAME-child, namespace: argocd", "spec: {project: "+project+
			", source: {repoURL: 'REPO', targetRevision: main, path: child}, destination: {name: in-cluster, namespace: NAME}, syncPolicy: {automated: {}}}")
	}
	nodePort := func(name string, port int) string {
		return flow("v1", "Service", name, fmt.Sprintf("spec: {type: NodePort, ports: [{port: 80, nodePort: %d}]}", port))
	}
	probe := func(annotations string) string {
		return flow("NAME.example.com/v1", "Probe", "probe, annotations: {"+annotations+"}", "")
	}
	claim := flow("v1", "PersistentVolumeClaim", "data", "spec: {storageClassName: NAME, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}")
	project := flow("argoproj.io/v1alpha1", "AppProject", "NAME, namespace: argocd",
		"spec: {sourceRepos: ['*'], destinations: [{server: '*', namespace: '*'}], clusterResourceWhitelist: [{group: '*', kind: '*'}]}")
	policy := flow("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "NAME", "spec: {validations: [{expression: '!has(object.spec.hostname)', message: no hostname}], "+
		"matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}}") +
		flow("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding", "NAME",
			"spec: {policyName: NAME, validationActions: [Deny], matchResources: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: NAME}}}}")
	web, mounting := webWith("", ""), webWith("volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]", "volumeMounts: [{name: data, mountPath: /data}]")
	const guard = `{{ if not (.Capabilities.APIVersions.Has "NAME.example.com/v1") }}{{ fail "it needs probes" }}{{ end }}` + "\n"
	const secondWave, unknownKind = "argocd.argoproj.io/sync-wave: '1'", "synchronization tasks are not valid"
	return map[string]twins{
		"crd":       comesLate("late-crd", probe(""), probeCRD("v1"), unknownKind),
		"api":       comesLate("late-crd", guard+account("a"), probeCRD("v1"), "it needs probes"),
		"namespace": comesLate("missing-namespace", account("a, namespace: NAME-far"), flow("v1", "Namespace", "NAME-far", ""), `namespaces "NAME-far" not found`),
		"priority":  comesLate("late-need", webWith("priorityClassName: NAME", ""), flow("scheduling.k8s.io/v1", "PriorityClass", "NAME", "value: 1"), "no PriorityClass with name NAME"),
		"runtime":   comesLate("late-need", webWith("runtimeClassName: NAME", ""), flow("node.k8s.io/v1", "RuntimeClass", "NAME", "handler: runc"), `RuntimeClass "NAME" not found`),
		"claim":     comesLate("late-need", mounting, storage("Immediate")+claim, `persistentvolumeclaim "data" not found`),
		"class":     comesLate("late-need", claim, storage("Immediate"), `storageclass.storage.k8s.io "NAME" not found`),
		"project":   comesLate("late-need", child("NAME"), project, "project NAME which does not exist"),
		"first-pod": {
			stuck: []string{storage("WaitForFirstConsumer") + claim, mounting}, mended: []string{storage("WaitForFirstConsumer"), claim + mounting},
			rule: "late-need", symptom: "waiting for first consumer",
		},
		"hook": {
			stuck: []string{account("a") + hookAs("a", "PreSync")}, mended: []string{account("a") + hookAs("a", "Sync")}, rule: "late-need", symptom: `serviceaccount "a" not found`,
		},
		"circle": {
			stuck:  []string{account("a") + hookAs("b", "PreSync"), account("b") + hookAs("a", "PreSync")},
			mended: []string{account("a") + hookAs("b", "PreSync"), account("b") + hookAs("a", "Sync")},
			rule:   "late-need", symptom: `serviceaccount "a" not found`, inOneWave: true,
		},
		"dry-run": {
			stuck:  []string{child("default") + probe(secondWave)},
			mended: []string{child("default") + probe(secondWave+", argocd.argoproj.io/sync-options: SkipDryRunOnMissingResource=true")},
			rule:   "late-crd", symptom: unknownKind,
		},
		"security": isRefused(flow("v1", "Namespace", "NAME, labels: {pod-security.kubernetes.io/enforce: baseline}", ""), webWith("hostPID: true", ""), web, "violates PodSecurity"),
		"range": isRefused(flow("v1", "LimitRange", "most", "spec: {limits: [{type: Container, max: {memory: 1Gi}}]}"),
			webWith("", "resources: {limits: {memory: 2Gi}}"), web, "maximum memory usage per Container is 1Gi"),
		"quota":     isRefused(flow("v1", "ResourceQuota", "cpu", "spec: {hard: {requests.cpu: '1'}}"), web, webWith("", "resources: {limits: {cpu: '1'}}"), "must specify requests.cpu"),
		"policy":    isRefused(policy, webWith("hostname: web", ""), web, "no hostname"),
		"node-port": {stuck: []string{nodePort("a", 30400), nodePort("b", 30400)}, mended: []string{nodePort("a", 30401), nodePort("b", 30402)}, rule: "node-port", symptom: "already allocated"},
		"stored": {
			live: probeCRD("v1alpha1"), stuck: []string{probeCRD("v1")}, mended: []string{probeCRD("v1", "v1alpha1")}, rule: "stored-version", symptom: "status.storedVersions",
		},
	}
}

// roll commits a bundle of the texts and applies its root. It returns the severity and the rule of each of verify's findings.
func (c twins) roll(t *testing.T, argo *lab.ArgoCD, name string, texts []string) (g *gitOps, findings []string) {
	t.Helper()
	g = newGitOps(t, argo, name)
	fill := strings.NewReplacer("NAME", name, "REPO", g.repo.URL).Replace
	files := fixture.Files{}
	var components []component
	for i, text := range texts {
		part := component{Name: fmt.Sprint(name, "-", i), Namespace: name, Path: fmt.Sprint("chart", i)}
		files[part.Path+"/Chart.yaml"], files[part.Path+"/templates/all.yaml"] = "{apiVersion: v2, name: part, version: 1.0.0}", fill(text)
		if i > 0 && !c.inOneWave {
			part.DependsOn = []string{components[i-1].Name}
		}
		components = append(components, part)
	}
	fixture.Files{"child/crd.yaml": fill(probeCRD("v1"))}.Write(t, g.repo.Dir)
	g.commit(t, writeRecipe(t, files, components...), "--parallel")

	verify := []string{"verify", g.dir(), "--format=json"}
	if c.live != "" {
		argo.Apply(t, fill(c.live))
		fixture.Files{"crds.yaml": argo.Kubectl(t, "get", "crd", fill("probes.NAME.example.com"), "--output=yaml")}.Write(t, g.shell.Dir)
		verify = append(verify, "--crds="+filepath.Join(g.shell.Dir, "crds.yaml"))
	}
	var report struct {
		Findings []struct{ Severity, Rule string }
	}
	result := g.shell.Try(t, "aicr", verify...)
	require.NoError(t, json.Unmarshal([]byte(result.Stdout), &report), result.Stderr)
	for _, finding := range report.Findings {
		findings = append(findings, finding.Severity+" "+finding.Rule)
	}
	g.applyRoot(t)
	return g, findings
}

// complaints returns what Argo CD says of the root and all below it, and the events of the bundle's namespace.
func (g *gitOps) complaints(t *testing.T) string {
	t.Helper()
	said := g.argo.Kubectl(t, "get", "events", "--namespace="+g.root, "--output=jsonpath={.items[*].message}")
	for queue := []string{g.root}; len(queue) > 0; queue = queue[1:] {
		app, _ := g.argo.Application(t, queue[0])
		said, queue = said+fmt.Sprintln(app.Status.Conditions, app.Status.OperationState.Message), append(queue, app.Children()...)
	}
	return said
}

func TestVerifyTellsWhatSticks(t *testing.T) {
	t.Parallel()
	argo := startPatchedArgoCD(t)
	argo.BindClaims(t)
	for name, c := range rolloutTwins() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stuck, ofStuck := c.roll(t, argo, name+"-stuck", c.stuck)
			mended, ofMended := c.roll(t, argo, name+"-mended", c.mended)
			require.Equal(t, []string{"error " + c.rule}, ofStuck)
			require.Empty(t, ofMended)

			// The stuck one was applied first, and so has had more time than its twin needed.
			mended.awaitSettled(t)
			lab.Await(t, "the symptom shows", func() error {
				if said := stuck.complaints(t); !strings.Contains(said, strings.ReplaceAll(c.symptom, "NAME", stuck.root)) {
					return errors.New(said)
				}
				return nil
			})
			root, _ := argo.Application(t, stuck.root)
			assert.NotEqual(t, "Succeeded/Healthy", root.Status.OperationState.Phase+"/"+root.Status.Health.Status)
		})
	}
}
