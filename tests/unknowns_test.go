package tests

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

func TestChartsSeeTheTreesAPIsHoweverTheyAsk(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ question, values string }{
		"by a computed name": {question: `.Capabilities.APIVersions.Has (printf "%s/v1/A" "example.com")`},
		"through a pipe":     {question: `"example.com/v1" | $.Capabilities.APIVersions.Has`},
		"of the list":        {question: `has "example.com/v1" .Capabilities.APIVersions`},
		"in a value":         {question: `tpl .Values.text .`, values: `text: '{{ .Capabilities.APIVersions.Has "example.com/v1" }}'`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, merged(sayingChart("say"), fixture.Files{
				"root.yaml":              appWith("say", "one", ownSource("path: say, helm: {valueFiles: [/own.yaml]}")) + appWith("crds", "one", ownSource("path: crds")),
				"own.yaml":               c.values,
				"say/templates/map.yaml": mapSaying(`"{{ ` + c.question + ` }}"`),
				"crds/a.yaml": "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: as.example.com}, " +
					"spec: {group: example.com, names: {kind: A}, versions: [{name: v1, served: true}]}}",
			}))
			assert.Equal(t, []string{"true"}, w.said("say", "--offline"))
		})
	}
}

type reportedChange struct{ Cluster, Application, Action string }

func (w *workspace) changesSinceHead(code int) []reportedChange {
	w.t.Helper()
	var report struct{ Changes []reportedChange }
	require.NoError(w.t, json.Unmarshal([]byte(w.exits(code, "diff", ".", "--base=HEAD", "--offline", "--format=json").stdout), &report))
	return report.Changes
}

func TestDiffRemovesNothingThatItCannotSee(t *testing.T) {
	t.Parallel()
	set := fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: set}, spec: {goTemplate: true, goTemplateOptions: [missingkey=error],
  generators: [{git: {repoURL: %q, files: [{path: env.yaml}]}}],
  template: {metadata: {name: "{{.name}}"}, spec: {destination: {name: one, namespace: web}, %s}}}}`, repoURL, ownSource("path: web"))
	for name, c := range map[string]struct{ files, edit fixture.Files }{
		"a root set that fails":  {fixture.Files{"set.yaml": set}, fixture.Files{"env.yaml": "nme: web"}},
		"a child set that fails": {fixture.Files{"apps/set.yaml": set}, fixture.Files{"env.yaml": "nme: web"}},
		"a set out of reach":     {fixture.Files{"apps/set.yaml": set}, fixture.Files{"apps/set.yaml": strings.Replace(set, "git:", "scmProvider:", 1)}},
		"a file with a typo":     {fixture.Files{"apps/web.yaml": appWith("web", "one", ownSource("path: web"))}, fixture.Files{"apps/web.yaml": "kind: Application\napiVersion: [\nmetadata:"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newClone(t, merged(c.files, fixture.Files{
				"root.yaml": appWith("root", "in-cluster", ownSource("path: apps")), "apps/other.yaml": appWith("other", "one", ownSource("path: other")),
				"env.yaml": "name: web", "web/map.yaml": mapSaying("web"), "other/map.yaml": mapSaying("one"),
			}))
			w.write(merged(c.edit, fixture.Files{"other/map.yaml": mapSaying("two")}))
			isEdit := func(c reportedChange) bool { return c == reportedChange{"in-cluster", "root", "changed"} }
			assert.Equal(t, []reportedChange{{"one", "other", "changed"}}, slices.DeleteFunc(w.changesSinceHead(3), isEdit))
		})
	}
}

func TestAGeneratedApplicationThatChangesClusterIsNotRemoved(t *testing.T) {
	t.Parallel()
	setFor := func(cluster string) fixture.Files {
		return fixture.Files{"set.yaml": fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: set}, spec: {generators: [{list: {elements: [{to: %s}]}}],
  template: {metadata: {name: web}, spec: {destination: {name: "{{to}}", namespace: web}, %s}}}}`, cluster, ownSource("path: web"))}
	}
	w := newClone(t, merged(setFor("one"), fixture.Files{"web/map.yaml": mapSaying("web")}))
	w.write(setFor("two"))
	assert.ElementsMatch(t, []reportedChange{{"one", "web", "left"}, {"two", "web", "added"}, {"two", "web", "changed"}}, w.changesSinceHead(1))
}

func TestARemoteBaseInThisRepositoryIsReadFromTheWorkTree(t *testing.T) {
	t.Parallel()
	w := newClone(t, fixture.Files{
		"root.yaml": appWith("app", "in-cluster", ownSource("path: app")), "base/kustomization.yaml": "resources: [map.yaml]", "base/map.yaml": mapSaying("one"),
		"app/kustomization.yaml": "resources: ['" + repoURL + "//base?ref=main']",
	})
	w.write(fixture.Files{"base/map.yaml": mapSaying("two")})
	assert.Equal(t, []string{"two"}, w.said("--offline"))
	w.exits(1, "diff", ".", "--base=HEAD", "--offline")
}

func TestRenderSaysWhatMayHideAnApplication(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, fixture.Files{
		"root.yaml": appWith("root", "in-cluster", ownSource("path: apps")), "apps/broken.yaml": appWith("broken", "in-cluster", ownSource("path: none")),
	})
	assert.Contains(t, w.exits(2, "render", ".", "web", "--offline").stderr, `unknown Application "web"`)
	w.write(fixture.Files{"apps/web.yaml": appWith("web", "one", ownSource("path: web")) + "  : ["})
	assert.Contains(t, w.exits(3, "render", ".", "web", "--offline", "--root=root.yaml").stderr, "root: fails to render: apps/web.yaml")
}

func TestASetThatReadsLabelsOfUnknownClustersIsNotChecked(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, fixture.Files{
		"set.yaml": `{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: set}, spec: {generators: [{clusters: {}}],
  template: {metadata: {name: web}, spec: {project: default, destination: {name: "{{name}}", namespace: web}, ` + ownSource(`path: "envs/{{metadata.labels.env}}"`) + "}}}}",
		"envs/prod/map.yaml": mapSaying("prod"), "clusters.txt": "[{name: in-cluster, server: 'https://kubernetes.default.svc', labels: {env: prod}}]",
	})
	assert.Contains(t, w.exits(0, "verify", ".", "--offline").stdout, "it reads its clusters")
	assert.Equal(t, []string{"prod"}, w.said("--offline", "--clusters=clusters.txt"))
}

func TestChangingACataloguesUnknownValueIsNew(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, fixture.Files{
		"recipe.yaml": "componentRefs: [{name: web, namespace: web, path: chart, valuesFile: components/web/values.yaml}]", "overrides.yaml": "values: {}",
		"chart/Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0}", "chart/values.yaml": "policy: {pace: 1}",
		"chart/templates/cm.yaml": configMap("web", "pace: '{{ .Values.policy.pace }}'"), "data/components/web/values.yaml": "pace: 2",
	})
	fixture.Commit(t, w.dir, nil)
	w.bundle("--data", "data", "--overrides", "overrides.yaml", "--save-config")
	assert.Contains(t, w.exits(0, "verify").stdout, `the chart does not know the value "pace", which the catalogue sets`)
	fixture.Commit(t, w.dir, nil)
	w.write(fixture.Files{"overrides.yaml": "values: {web: {pace: 3}}"})
	w.exits(0, "bundle")
	assert.Regexp(t, `(?s)overrides.yaml:1.*move it to policy.pace`, w.exits(0, "check", "--base", "HEAD").stdout)
}
