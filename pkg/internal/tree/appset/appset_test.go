package appset_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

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
