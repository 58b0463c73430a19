package diff_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
)

func TestARootThatChangesMustBeAppliedUnlessTheTreeDoesThat(t *testing.T) {
	t.Parallel()
	maps := treetest.Files{"a/map.yaml": treetest.ConfigMap("a"), "b/map.yaml": treetest.ConfigMap("a")}
	root := func(file, path, spec string) treetest.Files {
		return maps.With(treetest.Files{file: treetest.App{Name: "root", Path: path, Spec: spec, Metadata: "namespace: argocd"}.YAML()})
	}
	manager := treetest.Files{"a/manager.yaml": treetest.App{Name: "manager", Path: "top"}.YAML(), "b/manager.yaml": treetest.App{Name: "manager", Path: "top"}.YAML()}
	for name, c := range map[string]struct {
		old, current treetest.Files
		want         string
	}{
		"another folder":         {root("root.yaml", "a", ""), root("root.yaml", "b", ""), "spec.source.path"},
		"pruning":                {root("root.yaml", "a", "syncPolicy: {}"), root("root.yaml", "a", pruning), "spec.syncPolicy.automated"},
		"only its history":       {root("root.yaml", "a", ""), root("root.yaml", "a", "revisionHistoryLimit: 3"), ""},
		"it manages itself":      {root("a/root.yaml", "a", ""), root("a/root.yaml", "a", pruning), ""},
		"it starts to":           {root("root.yaml", "a", ""), root("a/root.yaml", "a", pruning), ""},
		"it moves from under it": {root("a/root.yaml", "a", ""), root("b/root.yaml", "b", ""), "spec.source.path"},
		"a child manages it":     {root("top/root.yaml", "a", "").With(manager), root("top/root.yaml", "b", "").With(manager), ""},
		"a second root":          {root("root.yaml", "a", ""), root("root.yaml", "a", "").With(treetest.Files{"more.yaml": treetest.App{Name: "more", Path: "b", Destination: "name: other"}.YAML()}), ""},
		"an ApplicationSet":      {maps.With(treetest.Files{"set.yaml": applicationSet("a")}), maps.With(treetest.Files{"set.yaml": applicationSet("[a]")}), "spec.generators"},
	} {
		hazards := compare(t, c.old, c.current).Hazards
		if c.want == "" {
			assert.Empty(t, hazards, name)
		} else if assert.Len(t, hazards, 1, name) {
			assert.Equal(t, "manual", hazards[0].Name)
			assert.Contains(t, hazards[0].Message, c.want, name)
		}
	}
}
