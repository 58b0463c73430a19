package check

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/verify"
)

// appOfApps has a root whose kustomization lists a folder for each of five Applications.
func appOfApps() files {
	const pruning = "syncPolicy: {automated: {prune: true}}"
	all := files{"root.yaml": treetest.App{Name: "root", Path: "env", Spec: pruning}.YAML(), "env/kustomization.yaml": "resources:\n"}
	for name := range strings.FieldsSeq("a b c d e") {
		all["env/kustomization.yaml"] += "- ../apps/" + name + "\n"
		all["apps/"+name+"/kustomization.yaml"] = "resources: [app.yaml]"
		all["apps/"+name+"/app.yaml"] = treetest.App{Name: name, Path: name, Metadata: "finalizers: [resources-finalizer.argocd.argoproj.io]", Spec: pruning}.YAML()
		all[name+"/claim.yaml"] = treetest.Object("v1", "PersistentVolumeClaim", name, "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}")
	}
	return all
}

func brief(findings []verify.Finding) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, fmt.Sprint(f.Severity, " ", f.Rule, " ", f.Application))
	}
	return strings.Join(lines, ", ")
}

func TestWhatMayNotBeDeployedFailsNothing(t *testing.T) {
	t.Parallel()
	broken := treetest.App{Name: "old", Path: "gone"}.YAML()
	verified := func(all files) string { return brief(verify.Run(t.Context(), all.Walk(t), verify.Options{}).Findings) }
	assert.Equal(t, "warning bad-path old", verified(appOfApps().With(files{"attic/old.yaml": broken})))
	assert.Equal(t, "error bad-path old", verified(files{"attic/old.yaml": broken, "root.yaml": treetest.App{Name: "a", Path: "a"}.YAML(), "a/a.yaml": treetest.ConfigMap("a")}))

	parent := files{"second.yaml": treetest.App{Name: "second", Path: "more"}.YAML(), "more/kustomization.yaml": "resources: [app.yaml, absent.yaml]", "more/app.yaml": broken}
	assert.Equal(t, "error render-failed second", verified(appOfApps().With(parent)), "it would create others if it rendered")

	listed := appOfApps().With(files{"attic/old.yaml": broken})
	delete(listed, "root.yaml")
	assert.Equal(t, "warning bad-path old", verified(listed), "one kustomization lists the others, and its Application is out of sight")
	delete(listed, "a/claim.yaml")
	assert.Equal(t, "error bad-path a, warning bad-path old", verified(listed))
	assert.Empty(t, verified(files{"m/a.yaml": treetest.ConfigMap("a"), "vendir.yml": "apiVersion: vendir.k14s.io/v1alpha1\nkind: Config\ndirectories: []\n"}))

	overlay := files{"attic/kustomization.yaml": "resources: [../apps/a, ../gone]"}
	assert.Equal(t, "warning render-failed attic", verified(appOfApps().With(overlay)))
	assert.Equal(t, Failed, judge(t, appOfApps(), appOfApps().With(overlay)).Verdict)

	assert.Equal(t, "error bad-path old", brief(judge(t, appOfApps(), appOfApps().With(files{"attic/old.yaml": broken})).Findings), "a change is no leftover")
	assert.Equal(t, "warning bad-path old", brief(judge(t, appOfApps(), appOfApps().With(files{"examples/old.yaml": broken})).Findings))
}

func TestARootWhoseApplicationsMostlyFailMayBeLeftOver(t *testing.T) {
	t.Parallel()
	second := func(paths ...string) files {
		all := files{"old.yaml": treetest.App{Name: "old", Path: "old"}.YAML()}
		for i, path := range paths {
			all["old/all.yaml"] += treetest.App{Name: fmt.Sprint("old-", i), Path: path}.YAML()
			all[fmt.Sprint("kept", i, "/a.yaml")] = treetest.ConfigMap(fmt.Sprint("kept-", i))
		}
		return all
	}
	errorsIn := func(all files) int {
		return strings.Count(brief(verify.Run(t.Context(), all.Walk(t), verify.Options{}).Findings), "error bad-path")
	}
	ruined := second("gone", "gone", "gone", "kept3")
	assert.Zero(t, errorsIn(appOfApps().With(ruined)))
	assert.Equal(t, Failed, judge(t, appOfApps(), appOfApps().With(ruined)).Verdict, "a change is no leftover")
	assert.Equal(t, 3, errorsIn(ruined), "it is the only root")
	assert.Equal(t, 6, errorsIn(appOfApps().With(second(slices.Repeat([]string{"gone"}, 6)...))), "it is the main root")
	assert.Equal(t, 2, errorsIn(appOfApps().With(second("gone", "gone"))), "too few fail")
	assert.Equal(t, 3, errorsIn(appOfApps().With(second("gone", "gone", "gone", "kept3", "kept4", "kept5"))), "as many work")
}

func TestABootstrapThatIsAppliedByHand(t *testing.T) {
	t.Parallel()
	unplaced := func(app treetest.App) string { return strings.Replace(app.YAML(), "namespace: argocd, ", "", 1) }
	all := files{
		"init/kustomization.yaml": "{resources: [../argo], secretGenerator: [{name: a, envs: [token.env]}]}", "init/token.env.example": "",
		"argo/kustomization.yaml": "{namespace: gitops, resources: [apps.yaml]}",
		"argo/apps.yaml":          unplaced(treetest.App{Name: "argo", Path: "argo"}) + unplaced(treetest.App{Name: "a", Path: "a"}),
		"a/a.yaml":                treetest.ConfigMap("a"),
	}
	assert.Equal(t, "warning not-checked init", brief(verify.Run(t.Context(), all.Walk(t), verify.Options{}).Findings))
}

func TestAnApplicationThatItsParentGivesUpIsRemoved(t *testing.T) {
	t.Parallel()
	retired := appOfApps()
	retired["env/kustomization.yaml"] = strings.Replace(retired["env/kustomization.yaml"], "- ../apps/e\n", "", 1)
	delete(retired, "e/claim.yaml")
	report := judge(t, appOfApps(), retired)
	assert.Empty(t, report.Findings)
	assert.Empty(t, report.Unchecked)
	assert.True(t, report.Has([]string{"data"}))
}

func TestFoldersThatNoApplicationRenders(t *testing.T) {
	t.Parallel()
	overlay := func(dir, object string) files {
		return files{dir + "/kustomization.yaml": "resources: [a.yaml]", dir + "/a.yaml": object}
	}
	plugin := files{"plugin.yaml": treetest.App{Name: "p", Path: "filled", Source: "plugin: {name: vault}"}.YAML()}
	verified := func(all files) string {
		return brief(verify.Run(t.Context(), appOfApps().With(plugin).With(all).Walk(t), verify.Options{}).Findings)
	}
	const unchecked = "warning not-checked p"
	assert.Equal(t, unchecked+", warning invalid-object filled", verified(overlay("filled", badService("a")).With(overlay("stray", badService("a")))))
	assert.Equal(t, unchecked, verified(overlay("filled", treetest.Object("v1", "Service", "a", "spec: {ports: [{port: '${PORT}'}]}"))))
	assert.Equal(t, unchecked, verified(overlay("filled", treetest.Object("v1", "Secret", "a", "data: {a: vault#a}"))))
	assert.Equal(t, unchecked+", warning render-failed filled", verified(treetest.Chart("filled", "{{ if }}")))

	base := appOfApps().With(overlay("stray", treetest.ConfigMap("a"))).With(overlay("untouched", badService("a")))
	report := judge(t, base, base.With(overlay("stray", badService("a"))))
	assert.Equal(t, "warning invalid-object stray", brief(report.Findings))
	assert.Equal(t, Passed, report.Verdict)
	assert.Zero(t, report.Known, "a folder that is not touched is not looked at")
}

func TestApplicationSetsOfOneNameAreForTwoArgoCDs(t *testing.T) {
	t.Parallel()
	set := func(name string) string {
		return treetest.Object("argoproj.io/v1alpha1", "ApplicationSet", "all, namespace: argocd", "spec: {generators: [{list: {elements: [{a: b}]}}], template: "+
			"{metadata: {name: "+name+"}, spec: {project: default, destination: {name: in-cluster, namespace: shop}, source: {repoURL: '"+treetest.Repo+"', path: leaf}}}}")
	}
	one := files{"east/set.yaml": set("east"), "leaf/a.yaml": treetest.ConfigMap("a")}
	two := one.With(files{"west/set.yaml": set("west")})
	assert.Equal(t, "warning duplicate-name west@west", brief(verify.Run(t.Context(), two.Walk(t), verify.Options{}).Findings))
	assert.Equal(t, Passed, judge(t, two, two.With(files{"leaf/b.yaml": treetest.ConfigMap("b")})).Verdict)
	assert.Equal(t, Failed, judge(t, one, two).Verdict, "a new definition may replace the first")
}

func TestEachOfTwoArgoCDsInOneFolderIsCompared(t *testing.T) {
	t.Parallel()
	const pruning = "syncPolicy: {automated: {prune: true}}"
	before := files{
		"roots/prod.yaml": treetest.App{Name: "root", Path: "a", Spec: pruning}.YAML(), "a/a.yaml": treetest.ConfigMap("a"),
		"roots/stage.yaml": treetest.App{Name: "root", Path: "b", Spec: pruning}.YAML(), "b/a.yaml": treetest.ConfigMap("a"),
	}
	assert.True(t, new(judge(t, before.With(files{"b/claim.yaml": appOfApps()["b/claim.yaml"]}), before)).Has([]string{"data"}))
}

func TestANameThatAChangeRepeatsIsNotPassed(t *testing.T) {
	t.Parallel()
	before := files{"m/a.yaml": treetest.ConfigMap("a"), "n/a.yaml": treetest.ConfigMap("b"), "o/a.yaml": treetest.ConfigMap("c")}
	for name, path := range map[string]string{"infra": "m", "teams": "n"} {
		before["roots/"+name+"/root.yaml"], before[name+"/a.yaml"] = treetest.App{Name: name, Path: name}.YAML(), treetest.App{Name: path, Path: path}.YAML()
	}
	namesake := treetest.App{Name: "m", Path: "o"}.YAML()
	for where, change := range map[string]files{
		"under a parent":     {"teams/b.yaml": namesake},
		"under a new parent": {"teams/b.yaml": treetest.App{Name: "sub", Path: "sub"}.YAML(), "sub/a.yaml": namesake},
		"as a root":          {"roots/new/root.yaml": namesake + treetest.App{Name: "other", Path: "p"}.YAML(), "p/a.yaml": treetest.ConfigMap("p")},
	} {
		assert.Equal(t, Incomplete, judge(t, before, before.With(change)).Verdict, where)
	}
	assert.Equal(t, []string{"roots/new/root.yaml: it changes, and no Application that is known renders it"},
		judge(t, before, before.With(files{"roots/new/root.yaml": namesake})).NotCompared, "it is taken for a copy that the parent replaces")
	secondArgoCD := files{"roots/west/root.yaml": treetest.App{Name: "infra", Path: "west"}.YAML(), "west/a.yaml": namesake}
	assert.Equal(t, Passed, judge(t, before, before.With(secondArgoCD)).Verdict)
}

func TestWhatArgoCDMayNeverSeeIsNotPassed(t *testing.T) {
	t.Parallel()
	project := func(namespace string) files {
		return files{"apps/project.yaml": treetest.Object("argoproj.io/v1alpha1", "AppProject", "team, namespace: "+namespace, "spec: {sourceRepos: ['*'], sourceNamespaces: ['a*'], destinations: [{name: '*', namespace: '*'}]}")}
	}
	guest := func(name string) files {
		return files{"apps/" + name + ".yaml": treetest.App{Name: name, Path: name, Metadata: "namespace: team"}.YAML(), name + "/a.yaml": treetest.ConfigMap(name)}
	}
	before := project("argocd").With(files{
		"root.yaml": treetest.App{Name: "root", Path: "apps"}.YAML(), "apps/a.yaml": treetest.App{Name: "a", Path: "a", Spec: "project: team"}.YAML(), "a/a.yaml": treetest.ConfigMap("a"),
	})
	for want, change := range map[string]files{"a": project("team"), "b": guest("b")} {
		report := judge(t, before, before.With(change))
		assert.Equal(t, "warning unwatched-namespace "+want, brief(report.Findings))
		assert.Equal(t, Incomplete, report.Verdict, want)
	}
	before = before.With(guest("b"))
	assert.Equal(t, Passed, judge(t, before, before.With(guest("c"))).Verdict, "the namespace has held Applications before")

	watching := func(namespaces string) files {
		return before.With(files{"apps/params.yaml": treetest.Object("v1", "ConfigMap", "argocd-cmd-params-cm, namespace: argocd", "data: {application.namespaces: "+namespaces+"}")})
	}
	assert.Equal(t, Incomplete, judge(t, watching("team"), watching("taem")).Verdict)

	unrendered := appOfApps().With(files{"argocd/values.yaml": "configs: {cm: {application.namespaces: team}}"})
	moved := files{"apps/a/app.yaml": treetest.App{Name: "a", Path: "a", Metadata: "namespace: team"}.YAML()}
	assert.Contains(t, judge(t, unrendered, unrendered.With(moved)).Unconfirmed, "a", "a setting that nothing renders may lie in the wrong place")
}

func TestASignThatExcusesWhatRunsDoesNotPassAChange(t *testing.T) {
	t.Parallel()
	const narrow = "spec: {sourceRepos: ['*'], destinations: [{server: 'https://kubernetes.default.svc', namespace: '*'}]}"
	before := files{
		"clusters/east/root.yaml": treetest.App{Name: "east", Path: "apps"}.YAML(), "clusters/west/app.yaml": treetest.App{Name: "west", Path: "west"}.YAML(),
		"apps/all.yaml": treetest.App{Name: "hub", Path: "spoke", Destination: "name: edge, namespace: argocd"}.YAML() + treetest.App{Name: "a", Path: "a"}.YAML() +
			treetest.Object("argoproj.io/v1alpha1", "AppProject", "team, namespace: argocd", narrow),
		"spoke/app.yaml": treetest.App{Name: "far", Path: "far"}.YAML(), "far/a.yaml": treetest.ConfigMap("far"),
		"a/a.yaml": treetest.ConfigMap("a"), "west/a.yaml": treetest.ConfigMap("west"), "new/a.yaml": treetest.ConfigMap("new"),
	}
	for name, c := range map[string]struct {
		change files
		want   Verdict
	}{
		"a placeholder for a plugin":       {files{"a/b.yaml": treetest.Object("v1", "Service", "b", "spec: {ports: [{port: '<path:kv#port>'}]}")}, Incomplete},
		"a placeholder in a child":         {files{"apps/new.yaml": treetest.App{Name: "new", Path: "new", Destination: "name: in-cluster, namespace: '${NS}'"}.YAML()}, Failed},
		"a spoke that gets Applications":   {files{"apps/new.yaml": treetest.App{Name: "new", Path: "new", Destination: "name: edge, namespace: shop", Spec: "project: team"}.YAML()}, Failed},
		"an object of two cluster folders": {files{"west/b.yaml": treetest.ConfigMap("a")}, Incomplete},
	} {
		changed := before.With(c.change)
		assert.Equal(t, c.want, judge(t, before, changed).Verdict, name)
		assert.Equal(t, Passed, judge(t, changed, changed.With(files{"a/more.yaml": treetest.ConfigMap("more")})).Verdict, "%s, once the base has it", name)
	}
}

func TestWhatAnApplicationCannotDoWithout(t *testing.T) {
	t.Parallel()
	app := treetest.App{Name: "a", Path: "a", Metadata: "finalizers: [resources-finalizer.argocd.argoproj.io]", Spec: "project: team"}.YAML()
	without := files{"root.yaml": treetest.App{Name: "root", Path: "apps", Spec: "syncPolicy: {automated: {prune: true}}"}.YAML(), "apps/a.yaml": app, "a/a.yaml": treetest.ConfigMap("a")}
	project := treetest.Object("argoproj.io/v1alpha1", "AppProject", "team, namespace: argocd", "spec: {sourceRepos: ['*'], destinations: [{name: '*', namespace: '*'}]}")
	assert.True(t, new(judge(t, without.With(files{"apps/project.yaml": project}), without)).Has([]string{"project"}))
	assert.True(t, new(judge(t, without, without.With(files{"apps/a.yaml": strings.Replace(app, "namespace: argocd", "namespace: argcd", 1)}))).Has([]string{"recreate"}))
}

func TestWhatAPluginReadsOutsideItsFolderTouchesIt(t *testing.T) {
	t.Parallel()
	before := files{"root.yaml": treetest.App{Name: "a", Path: "a", Source: "plugin: {name: helmfile}"}.YAML(), "a/helmfile.yaml": "values: [../values/a.yaml]", "values/a.yaml": "a: b"}
	assert.Equal(t, Incomplete, judge(t, before, before.With(files{"values/a.yaml": "a: c"})).Verdict)
}

func TestAFieldThatLeavesTheDefaultProjectIsGone(t *testing.T) {
	with := func(spec string) files {
		return files{
			"root.yaml":  treetest.App{Name: "root", Path: "m"}.YAML(),
			"m/all.yaml": treetest.Object("argoproj.io/v1alpha1", "AppProject", "default, namespace: argocd", "spec: {"+spec+"}"),
		}
	}
	assert.Equal(t, Passed, judge(t, with("description: a"), with("description: b")).Verdict)
	report := judge(t, with("sourceRepos: ['*']"), with("description: b"))
	assert.Equal(t, Failed, report.Verdict)
	assert.Contains(t, brief(report.Findings), "project-forbids")
}

func TestWhatMayBeRunningIsNoExcuseForAChange(t *testing.T) {
	const serverSide = "syncPolicy: {syncOptions: [ServerSideApply=true]}"
	base := files{
		"infra/root.yaml": treetest.App{Name: "infra", Path: "a"}.YAML(), "a/app.yaml": treetest.App{Name: "one", Path: "m", Spec: serverSide}.YAML(), "m/a.yaml": treetest.ConfigMap("a"),
		"team/root.yaml": treetest.App{Name: "team", Path: "b"}.YAML(), "b/app.yaml": treetest.App{Name: "two", Path: "n"}.YAML(), "n/b.yaml": treetest.ConfigMap("b"),
	}
	for rule, change := range map[string]files{
		"shared-object":  {"n/a.yaml": treetest.ConfigMap("a")},
		"invalid-object": {"m/d.yaml": treetest.Object("apps/v1", "Deployment", "d", "spec: {replicas: 2}")},
		"bad-path":       {"team/new.yaml": treetest.App{Name: "new", Path: "absent", Spec: "project: replaceme"}.YAML()},
		"project-forbids": {
			"b/new.yaml": treetest.App{Name: "new", Path: "o", Spec: "project: team, syncPolicy: {syncOptions: [CreateNamespace=true]}"}.YAML(), "o/o.yaml": treetest.ConfigMap("o"),
			"b/project.yaml": treetest.Object("argoproj.io/v1alpha1", "AppProject", "team, namespace: argocd", "spec: {sourceRepos: ['*'], destinations: [{name: '*', namespace: '*'}]}"),
		},
	} {
		changed := base.With(change)
		assert.Contains(t, brief(verify.Run(t.Context(), changed.Walk(t), verify.Options{}).Findings), "warning "+rule)
		report := judge(t, base, changed)
		assert.Equal(t, Failed, report.Verdict, rule)
		assert.Contains(t, brief(report.Findings), rule)
		assert.Equal(t, Passed, judge(t, changed, changed.With(files{"n/c.yaml": treetest.ConfigMap("c")})).Verdict, rule)
	}
}
