package verify_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
)

const wrapper = "{apiVersion: v2, name: m, version: 1.0.0, dependencies: [{name: db, version: 1.0.0, repository: 'https://charts.example.com', condition: db.enabled}]"

func TestWhatAWrapperHandsToItsDependencyMustBeKnown(t *testing.T) {
	t.Parallel()
	files := withRoot("", treetest.Files{
		"m/Chart.yaml": wrapper + "}", "m/charts/db/Chart.yaml": "{apiVersion: v2, name: db, version: 1.0.0}", "m/charts/db/values.yaml": "replicas: 1",
		"m/charts/db/templates/a.yaml": treetest.Object("v1", "ConfigMap", "a", `data: {a: "{{ .Values.replicas }}"}`),
	})
	own := treetest.Files{"m/templates/b.yaml": treetest.Object("v1", "ConfigMap", "b", `data: {a: "{{ .Values.db.host }}"}`)}
	for name, c := range map[string]struct {
		values string
		more   treetest.Files
		want   []string
	}{
		"known values":               {values: "{db: {enabled: true, replicas: 2}, global: {a: b}}"},
		"a slip":                     {values: "db: {replcias: 2}", want: []string{"warning unknown-value db.replcias"}},
		"a level too high":           {values: "replicas: 2", want: []string{"warning unknown-value replicas"}},
		"an anchor":                  {values: "{count: &count 2, db: {replicas: *count}}"},
		"what its own template uses": {values: "{db: {host: a}, spare: b}", more: own},
		"what it imports":            {values: "db: {hosts: {a: b}}", more: treetest.Files{"m/Chart.yaml": strings.Replace(wrapper, "condition: db.enabled", "import-values: [{child: hosts, parent: shared}]", 1) + "}"}},
		"a slip in its name":         {values: "databse: {replicas: 2}", more: own.With(treetest.Files{"m/Chart.yaml": strings.Replace(wrapper, "condition: db.enabled", "alias: database", 1) + "}", "m/templates/b.yaml": treetest.ConfigMap("b")}), want: []string{"warning unknown-value databse"}},
		"what goes through tpl":      {values: "db: {count: 2, replicas: '{{ .Values.count }}'}"},
		"a published chart":          {values: "db: {replcias: 2}", more: treetest.Files{"m/Chart.yaml": wrapper + ", maintainers: [{name: team}]}"}},
	} {
		assert.Equal(t, c.want, findings(t, files.With(c.more).With(treetest.Files{"m/values.yaml": c.values}).Walk(t)), name)
	}
}

func TestAWrappersOwnFilesAreCheckedWithoutItsDependency(t *testing.T) {
	t.Parallel()
	const unchecked = "warning not-checked"
	for name, c := range map[string]struct {
		files treetest.Files
		want  []string
	}{
		"sound":              {want: []string{unchecked}},
		"values that break":  {treetest.Files{"m/values.yaml": "db:\n  args:\n  - a\n  -b\n  c: d\n"}, []string{"error render-failed", unchecked}},
		"a key twice":        {treetest.Files{"m/values.yaml": "db: {a: b}\ndb: {c: d}\n"}, []string{"warning repeated-key", unchecked}},
		"an invalid version": {treetest.Files{"m/Chart.yaml": strings.Replace(wrapper, "1.0.0", "1.0.0.", 1) + "}"}, []string{"error render-failed", unchecked}},
	} {
		assert.ElementsMatch(t, c.want, findings(t, withRoot("", treetest.Files{"m/Chart.yaml": wrapper + "}"}.With(c.files)).Walk(t)), name)
	}
	loose := treetest.Files{"m/Chart.yaml": "{apiVersion: v2, name: m, version: 1.0.0.}"}
	assert.Equal(t, []string{"error render-failed"}, findings(t, loose.Walk(t)), "no values could mend it")
}

func TestAFieldOfAnApplicationMayBeBothMisspeltAndMisplaced(t *testing.T) {
	t.Parallel()
	for field, want := range map[string][]string{"valuesFiles: [a.yaml]": {"warning unknown-field"}, "novelty: true": nil, "helm: {global: {a: b}}": {"warning unknown-field"}} {
		files := treetest.Files{"root.yaml": treetest.App{Name: "a", Path: "m", Source: field}.YAML()}.With(treetest.Chart("m", treetest.ConfigMap("a")))
		assert.Equal(t, want, findings(t, files.Walk(t)), field)
	}
}

func TestASingleSourceTakesARefForAVariableThatIsNotSet(t *testing.T) {
	t.Parallel()
	for file, want := range map[string][]string{"$values/shared/values.yaml": nil, "$values/absent.yaml": {"error unknown-ref"}} {
		files := treetest.Files{"root.yaml": treetest.App{Name: "a", Path: "m", Source: "helm: {valueFiles: [" + file + "]}"}.YAML(), "shared/values.yaml": "name: a"}
		assert.Equal(t, want, findings(t, files.With(treetest.Chart("m", treetest.ConfigMap("'{{ .Values.name }}'"))).Walk(t)), file)
	}
}
