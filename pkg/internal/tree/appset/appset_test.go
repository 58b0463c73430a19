package appset_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
)

func TestGeneratorsGiveTheirApplications(t *testing.T) {
	t.Parallel()
	const git, list = "git: {repoURL: '" + treetest.Repo + "', ", "list: {elements: [{name: a, tier: x}, {name: b, tier: z}]}"
	for _, c := range [][3]string{
		{list, "{{name}}", "a b"},
		{list + ", selector: {matchLabels: {tier: z}}", "{{name}}", "b"},
		{git + "directories: [{path: 'teams/*'}, {path: teams/blue, exclude: true}]}", "{{path.basename}}", "red"},
		{git + "files: [{path: 'teams/*/team.yaml'}]}", "{{lead}}", "bo ro"},
		{"matrix: {generators: [{" + list + "}, {" + git + "directories: [{path: teams/red}]}}]}", "{{name}}-{{path.basename}}", "a-red b-red"},
		{"clusters: {}", "{{name}}", "in-cluster"},
		{"merge: {mergeKeys: [name], generators: [{" + list + "}, {list: {elements: [{name: b, tier: own}, {name: c, tier: none}]}}]}", "{{tier}}", "own x"},
		{list + ", values: {misplaced: a}", "{{name}}", "a b"},
		{"matrix: {generators: [{" + list + "}, {list: {elements: [{for: x}]}, selector: {matchExpressions: [{key: for, operator: NotIn, values: ['{{tier}}']}]}}]}", "{{name}}", "a b"},
		{"clusters: {selector: {matchlabels: {a: b}}}", "{{name}}", "in-cluster"},
		{"pullRequest: {}", "a", "set"},
	} {
		set := treetest.Object("argoproj.io/v1alpha1", "ApplicationSet", "set", "spec: {generators: [{"+c[0]+"}], template: {metadata: {name: '"+c[1]+"'}, "+
			"spec: {destination: {name: a}, source: {repoURL: '"+treetest.Repo+"', path: teams}}}}")
		var names []string
		for _, unit := range (treetest.Files{"set.yaml": set, "teams/red/team.yaml": "lead: ro", "teams/blue/team.yaml": "lead: bo"}).Walk(t).Units {
			names = append(names, unit.Name)
			assert.Equal(t, unit.Name == "set", len(unit.NotChecked) > 0, c[0])
		}
		assert.Equal(t, c[2], strings.Join(names, " "), c[0])
	}
}

// generated returns the first unit of a set with one generator and further fields.
func generated(t *testing.T, generator, fields string) *model.Unit {
	t.Helper()
	return treetest.Files{"a/map.yaml": treetest.ConfigMap("a"), "set.yaml": treetest.Object("argoproj.io/v1alpha1", "ApplicationSet", "set",
		"spec: {generators: [{"+generator+"}], template: {metadata: {name: a}, spec: {project: '', destination: {name: a}, "+
			"source: {repoURL: '"+treetest.Repo+"', path: a, helm: {releaseName: kept, valuesObject: {image: {tag: a}, list: [a]}}}}}, "+fields+"}")}.Walk(t).Units[0]
}

func TestAFieldInTheWrongCaseIsDropped(t *testing.T) {
	t.Parallel()
	const patch = ": 'spec: {destination: {name: patched}}'"
	assert.Equal(t, "patched", generated(t, one, "templatePatch"+patch).Spec.Destination.Name)
	assert.Equal(t, "a", generated(t, one, "templatepatch"+patch).Spec.Destination.Name)
}

const one = "list: {elements: [{a: b}]}"

func patchOf(values string) string {
	return "templatePatch: 'spec: {source: {helm: {valuesObject: " + values + "}}}'"
}

func TestValuesObjectIsOneFieldToTheController(t *testing.T) {
	t.Parallel()
	own := func(values string) string {
		return "list: {elements: [{a: b}], template: {spec: {source: {helm: {releaseName: '', valuesObject: " + values + "}}}}}"
	}
	for _, c := range []struct {
		generator, fields string
		want              declared.Values
	}{
		{own("{image: {name: own}}"), "", declared.Values{"image": map[string]any{"name": "own"}}},
		{own("{}"), "", declared.Values{}},
		{one, patchOf("{image: text, list: null, more: {a: b}}"), declared.Values{"image": "text", "more": map[string]any{"a": "b"}}},
		{one, patchOf("{$patch: replace, list: [b]}"), declared.Values{"list": []any{"b"}}},
	} {
		unit := generated(t, c.generator, c.fields)
		require.Len(t, unit.Spec.Sources, 1, unit.Remarks())
		assert.Equal(t, &declared.Helm{ReleaseName: "kept", ValuesObject: c.want}, unit.Spec.Sources[0].Helm, c)
	}
}

func TestWhatTheControllerRefusesFailsTheSet(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{"list: {elements: [{values: text}]}", "", "values are no map"},
		{"lists: {}", "", "no such generator"},
		{one + ", selector: {matchLabels: {'path[1]': a}}", "", `"path[1]"`},
		{one + ", selector: {matchExpressions: [{key: a, operator: In}]}", "", "can't be empty"},
		{"clusters: {selector: {matchLabels: {repo: 'https://example.com'}}}", "", "its selector"},
		{"git: {repoURL: '" + treetest.Repo + "', directories: [{path: a}]}", "", "looks up the project"},
		{one, patchOf("{image: {name: a}}"), "valuesObject.image"},
		{one, patchOf("{list: [b]}"), "valuesObject.list"},
		{one, "templatePatch: '{spec: {}}'", "reads it as JSON"},
		{one, "templatePatch: 'spec: {syncPolicy: {automated: {prune: text}}}'", "spec.syncPolicy.automated.prune cannot be of the type string"},
		{one, "templatePatch: '# {{a}} {{a'", "no }} closes"},
		{one, "goTemplate: true, templatePatch: '# {{slugify false .a}}'", "a whole number"},
	} {
		unit := generated(t, c[0], c[1])
		assert.Equal(t, "set", unit.Name, c)
		assert.Contains(t, strings.Join(unit.Remarks(), ""), c[2])
	}
}
