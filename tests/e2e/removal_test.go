//go:build e2e

package e2e

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// optionsCheckout has Applications that lose objects, that go, and whose Jobs get another image.
func optionsCheckout(url string, isOld bool) fixture.Files {
	const options, image = "argocd.argoproj.io/sync-options: ", "example.com/job:"
	object := func(name, annotation string) string {
		return fmt.Sprintf("---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, annotations: {%s}}}\n", name, annotation)
	}
	definition := func(name string) string {
		return fmt.Sprintf("---\n{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[1]s.example.com}, spec: {group: example.com, "+
			"scope: Cluster, names: {kind: Kind%[1]s, plural: %[1]s}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}\n", name)
	}
	job := func(name, annotation string) string {
		return fmt.Sprintf("---\n{apiVersion: batch/v1, kind: Job, metadata: {name: %s, annotations: {%s}}, "+
			"spec: {template: {spec: {restartPolicy: Never, containers: [{name: job, image: '%s%t'}]}}}}\n", name, annotation, image, isOld)
	}
	application := func(name, namespace, metadata, policy string) string {
		return fmt.Sprintf("---\n{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: %[1]s, namespace: argocd, %[4]s}, spec: {project: default, "+
			"source: {repoURL: '%[2]s', targetRevision: main, path: %[1]s}, destination: {name: in-cluster, namespace: %[3]s}, "+
			"syncPolicy: {automated: {prune: true}, retry: {limit: 1, backoff: {duration: 1s}}, %[5]s}}}\n", name, url, namespace, metadata, policy)
	}
	onlyNew := func(text string) string { return map[bool]string{false: text}[isOld] }
	const cascade, keep = "finalizers: [resources-finalizer.argocd.argoproj.io]", "helm.sh/resource-policy: keep"
	files := fixture.Files{
		"root.yaml": application("options", "argocd", "", ""),
		"options/all.yaml": application("pruning", "default", "", "") + application("emptied", "default", "", "") +
			application("refusing", "default", "", "syncOptions: [Force=true]") + application("forcing", "default", "", ""),
		"pruning/all.yaml": object("stays", "") + job("farewell", "helm.sh/hook: post-delete"), "emptied/all.yaml": "# nothing\n",
		"refusing/all.yaml": job("plain", "") + job("replaced", onlyNew(options+"Replace=true")) +
			job("forced-server-side", onlyNew(options+"'Force=true,ServerSideApply=true'")),
		"forcing/all.yaml": job("forced", options+"Force=true") + job("forced-replaced", options+"'Force=true,Replace=true'") +
			job("hooked", "argocd.argoproj.io/hook: PostSync"),
	}
	if isOld {
		files["options/all.yaml"] += application("cascading", "default", cascade, "") + application("orphaning", "default", "", "")
		files["pruning/all.yaml"] += object("pruned", "") + object("pruned-despite-keep", keep) + object("not-pruned", options+"Prune=false") +
			object("old-hook", "argocd.argoproj.io/hook: PreSync") + definition("unpruned")
		files["emptied/all.yaml"] = object("last", "")
		files["cascading/all.yaml"] = object("deleted", "") + object("kept", keep) + object("not-deleted", options+"Delete=false") + definition("undeleted")
		files["orphaning/all.yaml"] = object("orphan", "")
	}
	if lab.ArgoCDIsAtLeast("3.4.0") {
		files["options/all.yaml"] += application("sparing", "default", "", "syncOptions: [Prune=false]")
		files["sparing/all.yaml"] = object("sparing", onlyNew("changed: once"))
		if isOld {
			files["options/all.yaml"] += application("sparing-at-deletion", "default", cascade, "syncOptions: [Delete=false]")
			files["sparing/more.yaml"], files["sparing-at-deletion/all.yaml"] = object("spared", ""), object("spared-at-deletion", "")
		} else {
			files["sparing/more.yaml"] = "# nothing\n"
		}
	}
	return files
}

// awaitSyncs waits until the root and its children have synced the last commit, failed to, or declined to.
func (g *gitOps) awaitSyncs(t *testing.T) {
	t.Helper()
	head := g.repo.Head(t)
	hasTried := func(app lab.Application) bool {
		return (app.Status.OperationState.SyncResult.Include(head) || app.HasCondition("SyncError")) && !app.IsSyncing()
	}
	root := g.argo.AwaitApplication(t, g.root, "has synced", func(app lab.Application) bool { return hasTried(app) && app.Status.Sync.Status == "Synced" })
	for _, name := range root.Children() {
		g.argo.Refresh(t, name)
		g.argo.AwaitApplication(t, name, "has tried the commit", hasTried)
	}
}

func TestDiffKnowsWhatArgoCDRemovesAndRecreates(t *testing.T) {
	t.Parallel()
	g := newGitOps(t, lab.StartArgoCD(t), "options")
	g.folder = "."
	g.repo.Commit(t, optionsCheckout(g.repo.URL, true))
	g.argo.Kubectl(t, "apply", "-f", filepath.Join(g.dir(), "root.yaml"))
	g.awaitSyncs(t)
	before := g.argo.Objects(t).OfKind("ConfigMap", "CustomResourceDefinition", "Application")

	g.push(t, optionsCheckout(g.repo.URL, false))
	g.awaitSyncs(t)
	g.argo.Kubectl(t, "wait", "--for=delete", "--timeout=5m", "--namespace=default", "configmap/pruned", "configmap/pruned-despite-keep")
	after := g.argo.Objects(t)

	var gone, stuck, removed, refused []string
	for object := range maps.Values(before.Since(after)) {
		gone = append(gone, object.GetName())
	}
	for key, job := range after.OfKind("Job") {
		if strings.Contains(fmt.Sprint(after.Field(t, key, "spec", "template")), "job:true") {
			stuck = append(stuck, job.GetName())
		}
	}
	report := runDiff(t, g.shell, g.dir(), "--base=HEAD~", "--root=root.yaml")
	for _, change := range report.Changes {
		if change.Action == "removed" {
			removed = append(removed, change.Object.Name)
		}
	}
	for _, hazard := range report.Hazards {
		if hazard.Name == "immutable" {
			refused = append(refused, hazard.Object.Name)
		}
	}
	assert.Subset(t, gone, []string{"pruned", "deleted"})
	assert.ElementsMatch(t, gone, removed)
	assert.Contains(t, stuck, "plain")
	assert.ElementsMatch(t, stuck, slices.Compact(refused))

	// Renaming an Application runs its delete hook, even without cascade.
	const hook = "farewell"
	assert.NotContains(t, g.argo.Kubectl(t, "get", "jobs", "--namespace=default"), hook)
	g.push(t, fixture.Files{"options/all.yaml": strings.Replace(optionsCheckout(g.repo.URL, false)["options/all.yaml"], "name: pruning,", "name: renamed,", 1)})
	g.argo.Kubectl(t, "wait", "--for=create", "--timeout=5m", "--namespace=default", "job/"+hook)
	if hazards := runDiff(t, g.shell, g.dir(), "--base=HEAD~", "--root=root.yaml").Hazards; assert.Len(t, hazards, 1) {
		assert.Equal(t, "hook", hazards[0].Name)
		assert.Contains(t, hazards[0].Message, hook)
	}

	assertSameExclusions(t, g.argo) // last, since it changes argocd-cm
}
