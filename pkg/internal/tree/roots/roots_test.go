package roots_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/roots"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

func TestTheRootsAreWhatNothingElseProduces(t *testing.T) {
	t.Parallel()
	leaf := treetest.Files{"web/map.yaml": treetest.ConfigMap("map"), "apps/web.yaml": treetest.App{Name: "web", Path: "web"}.YAML()}
	for name, c := range map[string]struct {
		files treetest.Files
		want  []string
	}{
		"alone":                      {treetest.Files{}, []string{"web"}},
		"below a root":               {treetest.Files{"z.yaml": treetest.App{Name: "root", Path: "apps"}.YAML()}, []string{"root"}},
		"beside another":             {treetest.Files{"z.yaml": treetest.App{Name: "other", Path: "web"}.YAML()}, []string{"web", "other"}},
		"a root that manages itself": {treetest.Files{"apps/root.yaml": treetest.App{Name: "root", Path: "apps"}.YAML()}, []string{"root"}},
		"a ring":                     {treetest.Files{"a/a.yaml": treetest.App{Name: "a", Path: "b"}.YAML(), "b/b.yaml": treetest.App{Name: "b", Path: "a"}.YAML()}, []string{"a", "web"}},
		"through a kustomization":    {treetest.Files{"apps/kustomization.yaml": "{resources: [web.yaml], namePrefix: prod-}"}, []string{"prod-web"}},
		"a patch is none":            {treetest.Files{"patch.yaml": treetest.Object("argoproj.io/v1alpha1", "Application", "patch", "spec: {project: a}")}, []string{"web"}},
		"a chart for each value file": {
			treetest.Chart("top", treetest.App{Name: "root", Path: "{{ .Values.path }}"}.YAML()).With(treetest.Files{"top/values-dev.yaml": "path: apps", "top/values-prod.yaml": "path: web"}),
			[]string{"root@dev", "root@prod"},
		},
		"one name in two folders": {treetest.Files{"prod/web.yaml": treetest.App{Name: "web", Path: "web", Destination: "name: prod"}.YAML()}, []string{"web", "web@prod"}},
	} {
		var tops []string
		for _, unit := range leaf.With(c.files).Walk(t).Units {
			if unit.Parent == nil {
				tops = append(tops, unit.Name)
			}
		}
		assert.Equal(t, c.want, tops, name)
	}
}

func TestARepositoryWithoutAnApplicationHasNoRoot(t *testing.T) {
	t.Parallel()
	_, err := treetest.Walker(t, walk.Options{}).Walk(t.Context(), treetest.Files{"map.yaml": treetest.ConfigMap("a")}.Open(t))
	require.ErrorIs(t, err, roots.ErrNone)
}

func TestFoldersThatMirrorEachOtherAreOneInstallationEach(t *testing.T) {
	t.Parallel()
	installations := roots.NewInstallations()
	installations.SetApart(roots.Seed{File: "dev/apps/a.yaml"}, roots.Seed{File: "prod/apps/a.yaml"})
	installations.SetApart(roots.Seed{File: "same/a.yaml"}, roots.Seed{File: "same/b.yaml"})
	for file, want := range map[string]string{"dev/apps/a.yaml": "", "prod/apps/a.yaml": "prod", "prod/infra/b.yaml": "prod", "same/b.yaml": ""} {
		assert.Equal(t, want, installations.Of(roots.Seed{File: file}), file)
	}
}
