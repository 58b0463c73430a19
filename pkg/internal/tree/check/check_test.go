package check

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/config/accept"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/diff"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/verify"
)

type files = treetest.Files

func judge(t *testing.T, old, current files, entries ...accept.Entry) Report {
	t.Helper()
	changes := treetest.Changes(t, old, current)
	comparison, err := diff.Compare(t.Context(), changes.Before, changes.After, changes.Skewed, treetest.Disruptions(t))
	require.NoError(t, err)
	options := verify.Options{Acceptances: accept.Of(entries...)}
	comparison.Accept(options.Acceptances)
	return Judge(t.Context(), Change{Before: changes.Before, After: changes.After, Touches: changes.Touches, Comparison: comparison}, options)
}

func badService(name string) string {
	return treetest.Object("v1", "Service", name, "spec: {ports: [{port: 70000}]}")
}

func TestVerdicts(t *testing.T) {
	const pruning = "syncPolicy: {automated: {prune: true}}"
	app := func(name, source string) string {
		return treetest.App{Name: name, Path: name, Source: source, Spec: pruning}.YAML()
	}
	const pullRequests = "---\n{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: previews}, " +
		"spec: {generators: [{pullRequest: {github: {owner: team, repo: shop}}}], template: {metadata: {name: preview}, spec: {}}}}\n"
	base := files{
		"root.yaml":        treetest.App{Name: "root", Path: "apps", Spec: pruning}.YAML(),
		"apps/web.yaml":    app("web", ""),
		"apps/vault.yaml":  app("vault", "plugin: {name: secrets}"),
		"apps/broken.yaml": app("broken", ""),
		"apps/sets.yaml":   pullRequests,
		"web/all.yaml":     badService("old") + treetest.ConfigMap("settings") + treetest.Object("v1", "Namespace", "archive", ""),
		"vault/input.txt":  "one",
	}.With(treetest.Chart("broken", "{{ fail .Values.why }}")).With(files{"broken/values.yaml": "why: not yet"})
	for name, c := range map[string]struct {
		change  files
		entries []accept.Entry
		want    string
	}{
		"nothing":                   {want: "Check passed"},
		"an old error moves":        {change: files{"web/all.yaml": "# moved\n" + treetest.Object("v1", "Namespace", "archive", ""), "web/more.yaml": badService("old")}, want: "Check passed"},
		"its Application's name":    {change: files{"apps/web.yaml": strings.Replace(app("web", ""), "name: web", "name: site", 1)}, want: "Check passed"},
		"an old error's item moves": {change: files{"web/all.yaml": strings.Replace(base["web/all.yaml"], "{port: 70000}", "{name: a, port: 80}, {name: b, port: 70000}", 1)}, want: "Check passed"},
		"a second error of a kind":  {change: files{"web/more.yaml": badService("new")}, want: "Check failed: 1 new error"},
		"an accepted error":         {change: files{"web/more.yaml": badService("new")}, entries: []accept.Entry{{Rule: "invalid-object", Application: "web", Reason: "-"}}, want: "Check passed"},
		"a new warning":             {change: files{"web/more.yaml": treetest.ConfigMap("settings")}, want: "Check passed: 1 new warning"},
		"a hazard":                  {change: files{"web/all.yaml": badService("old")}, want: "Check failed: 1 hazard"},
		"an accepted hazard":        {change: files{"web/all.yaml": badService("old")}, entries: []accept.Entry{{Hazard: "namespace", Application: "w*", Reason: "-"}}, want: "Check passed: 1 accepted hazard"},
		"a plugin's input":          {change: files{"vault/input.txt": "two"}, want: "Check incomplete: 1 changed Application not checked"},
		"an accepted plugin":        {change: files{"vault/input.txt": "two"}, entries: []accept.Entry{{Rule: "not-checked", Application: "vault", Reason: "-"}}, want: "Check passed"},
		"an error beside a plugin":  {change: files{"vault/input.txt": "two", "web/more.yaml": badService("new")}, want: "Check failed: 1 new error, 1 changed Application not checked"},
		"a chart that still fails":  {change: files{"broken/templates/more.yaml": treetest.ConfigMap("more")}, want: "Check incomplete: 1 changed Application not checked"},
		"a chart that is mended":    {change: files{"broken/templates/all.yaml": treetest.ConfigMap("mended")}, want: "Check passed"},
		"the sibling of a live set": {change: files{"apps/db.yaml": app("db", ""), "db/all.yaml": treetest.ConfigMap("db")}, want: "Check passed"},
		"a live set":                {change: files{"apps/sets.yaml": strings.Replace(pullRequests, "shop", "forum", 1)}, want: "Check incomplete: 1 changed Application not checked"},
	} {
		t.Run(name, func(t *testing.T) {
			report := judge(t, base, base.With(c.change), c.entries...)
			assert.Equal(t, c.want, report.verdict(), report.Text(false))
			assert.GreaterOrEqual(t, report.Known, 3)
			assert.NotContains(t, report.Text(false), "Service shop/old:", "an old finding is only counted")
		})
	}
}

// What cannot be checked must hide no change, and must not stand in the way of one that it has no part in.
func TestAChangeBehindWhatIsUnknown(t *testing.T) {
	const incomplete, cascade = "Check incomplete: 1 changed Application not checked", "finalizers: [resources-finalizer.argocd.argoproj.io]"
	const byLabel, own = "{clusters: {selector: {matchLabels: {gpu: 'true'}}}}", "repoURL: '" + treetest.Repo + "'"
	app := func(name, metadata string) string {
		return treetest.App{Name: name, Path: name, Metadata: metadata, Spec: "syncPolicy: {automated: {prune: true}}"}.YAML()
	}
	set := func(name, generators, source string) string {
		return treetest.Object("argoproj.io/v1alpha1", "ApplicationSet", name, "spec: {generators: ["+generators+"], template: {metadata: {name: '"+name+
			"-{{path.basename}}'}, spec: {project: default, destination: {name: in-cluster, namespace: shop}, source: {"+own+", "+source+"}}}}")
	}
	claim := treetest.Object("v1", "PersistentVolumeClaim", "data", "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}")
	previews := set("previews", "{pullRequest: {github: {owner: team, repo: shop}}}", "path: web, targetRevision: '{{head_sha}}'")
	base := files{
		"root.yaml": treetest.App{Name: "root", Path: "apps", Spec: "syncPolicy: {automated: {prune: true}}"}.YAML(),
		"apps/all.yaml": app("web", "") + app("wrapper", "") +
			set("fleet", byLabel, "path: 'overlays/{{name}}'") +
			set("named", byLabel, "path: 'site-{{name}}', helm: {valueFiles: [/env/all.yaml]}") +
			set("listed", "{matrix: {generators: [{list: {elements: [{dir: tools/one}]}}, "+byLabel+"]}}", "path: '{{dir}}', helm: {valueFiles: [../../values/one.yaml]}") +
			set("teams", "{git: {"+own+", revision: main, directories: [{path: 'teams/*'}]}}, {scmProvider: {github: {organization: team}}}", "path: '{{path}}'"),
		"apps/failing.yaml": app("cascading", cascade), "apps/idle.yaml": app("idle", ""),
		"web/all.yaml":                     previews + claim,
		"overlays/east/kustomization.yaml": "{resources: [../../shared], patches: [{path: ../../patch.yaml}]}", "shared/kustomization.yaml": "resources: [all.yaml]", "shared/all.yaml": "",
		"tools/one/all.yaml": "", "values/one.yaml": "", "teams/a/all.yaml": treetest.ConfigMap("a"), "teams/b/all.yaml": treetest.ConfigMap("b"),
		"wrapper/Chart.yaml": "{apiVersion: v2, name: wrapper, version: 1.0.0, dependencies: [" +
			"{name: far, version: 1.0.0, repository: 'https://charts.example.com'}, {name: chart, version: 1.0.0, repository: 'file://../library'}]}",
	}.With(treetest.Chart("library", ""))
	for name, c := range map[string]struct {
		file, text, want string
	}{
		"another file":                       {"README.md", "more", "Check passed"},
		"what a preview reads":               {"web/more.yaml", treetest.ConfigMap("more"), "Check passed"},
		"a claim beside a set":               {"web/all.yaml", previews, "Check failed: 1 hazard"},
		"a set's folder":                     {"overlays/west/all.yaml", claim, incomplete},
		"the base of a set's overlay":        {"shared/all.yaml", claim, incomplete},
		"a folder that a generator names":    {"tools/one/all.yaml", claim, incomplete},
		"a patch of a set's overlay":         {"patch.yaml", claim, incomplete + ", 1 new warning"},
		"a folder that a name may give":      {"site-east/all.yaml", claim, incomplete},
		"a set's values from the top":        {"env/all.yaml", "a: b", incomplete},
		"a set's values":                     {"values/one.yaml", "a: b", incomplete},
		"an open set's Application goes":     {"teams/b/all.yaml", "", incomplete},
		"a subchart of an unchecked chart":   {"library/templates/all.yaml", treetest.ConfigMap("of-library"), incomplete},
		"a failing Application, in cascade":  {"apps/failing.yaml", "", incomplete},
		"a failing Application, and no more": {"apps/idle.yaml", "", "Check passed"},
	} {
		t.Run(name, func(t *testing.T) {
			changed := base.With(files{c.file: c.text})
			if c.text == "" {
				delete(changed, c.file)
			}
			report := judge(t, base, changed)
			assert.Equal(t, c.want, report.verdict(), report.Text(false))
		})
	}
}

func TestTheEndOfAHoldNeedsItsHistory(t *testing.T) {
	app := treetest.App{Name: "web", Path: "web"}
	free := files{"root.yaml": treetest.App{Name: "root", Path: "apps"}.YAML(), "apps/web.yaml": app.YAML(), "web/all.yaml": treetest.ConfigMap("settings")}
	app.Metadata = "annotations: {" + application.HeldAnnotation + ": 'true'}"
	held := free.With(files{"apps/web.yaml": app.YAML()})
	assert.Equal(t, Passed, judge(t, free, held).Verdict)
	assert.Equal(t, []string{"web"}, judge(t, held, free).Unchecked)
}

// A cluster whose own files stay the same is still judged when its rules change.
func TestAProjectBearsOnEveryCluster(t *testing.T) {
	project := func(kind string) string {
		return treetest.Object("argoproj.io/v1alpha1", "AppProject", "team",
			"spec: {sourceRepos: ['*'], destinations: [{name: '*', namespace: '*'}], namespaceResourceBlacklist: [{group: '', kind: "+kind+"}]}")
	}
	base := treetest.Chart("web", treetest.ConfigMap("settings")).With(files{
		"root.yaml":         treetest.App{Name: "root", Path: "apps"}.YAML(),
		"apps/web.yaml":     treetest.App{Name: "web", Path: "web", Destination: "name: east, namespace: shop", Spec: "project: team"}.YAML(),
		"apps/project.yaml": project("Secret"),
	})
	report := judge(t, base, base.With(files{"apps/project.yaml": project("ConfigMap")}))
	require.Len(t, report.Findings, 1)
	assert.Equal(t, "project-forbids", report.Findings[0].Rule)
}

func TestPositionsInAMessageDoNotMakeAFindingNew(t *testing.T) {
	finding := func(message string) []verify.Finding {
		return []verify.Finding{{Rule: "render-failed", Message: message}}
	}
	old := finding("003-web/templates/all.yaml:7:12: yaml: line 4: port 80")
	same, _ := without(finding("004-web/templates/all.yaml:9:3: yaml: line 15: port 80"), old, func(*likeness) {})
	assert.Empty(t, same)
	other, _ := without(finding("003-web/templates/all.yaml:7:12: yaml: line 4: port 81"), old, func(*likeness) {})
	assert.Len(t, other, 1)
}

func TestMarkdownKeepsErrorsAndFitsAComment(t *testing.T) {
	report := Report{Verdict: Failed}
	for i := range 2000 {
		report.Findings = append(report.Findings, verify.Finding{Severity: verify.Warning, Rule: "w", Message: "a *short* warning " + strconv.Itoa(i), Remedy: "mend it"})
	}
	report.Findings[0] = verify.Finding{Severity: verify.Error, Rule: "e", Message: strings.Repeat("a long error ", 20), Remedy: "mend it"}
	page := report.Markdown(false)
	assert.Less(t, len(page), 60_000)
	assert.Contains(t, page, "- **error** `e`")
	assert.Contains(t, page, `a \*short\* warning`)
	assert.Regexp(t, `Left out to fit a comment:\*\* \d+ findings`, page)
}
