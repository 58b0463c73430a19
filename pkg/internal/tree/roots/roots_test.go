package roots_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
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

func TestARepositoryWithoutAManifestHasNoRoot(t *testing.T) {
	t.Parallel()
	_, err := treetest.Walker(t, walk.Options{}).Walk(t.Context(), treetest.Files{"notes.yaml": "a: b"}.Open(t))
	require.ErrorIs(t, err, roots.ErrNone)
}

func TestFoldersThatMirrorEachOtherAreOneInstallationEach(t *testing.T) {
	t.Parallel()
	installations := roots.NewInstallations()
	installations.SetApart(roots.Seed{File: "dev/apps/a.yaml"}, roots.Seed{File: "prod/apps/a.yaml"})
	installations.SetApart(roots.Seed{File: "same/a.yaml"}, roots.Seed{File: "same/b.yaml"})
	for file, want := range map[string]string{"dev/apps/a.yaml": "", "prod/apps/a.yaml": "prod", "prod/infra/b.yaml": "prod", "same/a.yaml": "", "same/b.yaml": "same-b"} {
		assert.Equal(t, want, installations.Of(roots.Seed{File: file}), file)
	}
}

func TestABrokenRootFailsUnlessNobodyAppliesIt(t *testing.T) {
	t.Parallel()
	const sound = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\nspec:\n  destination: {name: in-cluster}\n  source: {repoURL: '" + treetest.Repo + "', path: web}\n"
	with := func(old, replacement string) string { return strings.Replace(sound, old, replacement, 1) }
	open := with("{name: a}", `{name: "a}`)
	kustomized := func(text string) treetest.Files {
		return treetest.Files{"k/a.yaml": sound, "k/kustomization.yaml": text}
	}
	for name, c := range map[string]struct {
		files treetest.Files
		fails bool
	}{
		"an open quote":                   {treetest.Files{"envs/test/a.yaml": open}, true},
		"an open quote beside an action":  {treetest.Files{"a.yaml": strings.Replace(open, "in-cluster", "'{{name}}'", 1)}, true},
		"a missing file":                  {kustomized("resources: [a.yaml, gone.yaml]"), true},
		"the only file, misnamed":         {kustomized("resources: [applications.yaml]"), true},
		"a misnamed base":                 {kustomized("resources: [a.yaml]").With(treetest.Files{"top/kustomization.yaml": "resources: [../base1]", "base/kustomization.yaml": "resources: [../k]"}), true},
		"a kustomization that is no YAML": {kustomized("resources: [a.yaml"), true},
		"a chart that does not parse":     {treetest.Chart("c", sound+"{{ if }}"), true},
		"a chart with an open quote":      {treetest.Chart("c", open), true},
		"a kind":                          {treetest.Files{"a.yaml": with("Application", "Appliation")}, true},
		"a group":                         {treetest.Files{"a.yaml": with("argoproj", "argoprj")}, true},
		"the key kind":                    {treetest.Files{"a.yaml": with("kind", "knid")}, true},
		"the key apiVersion":              {treetest.Files{"a.yaml": with("apiVersion", "apiversion")}, true},
		"the key spec":                    {treetest.Files{"a.yaml": with("spec", "Spec")}, true},
		"a fixture":                       {treetest.Files{"lint/testdata/a.yaml": open}, false},
		"a template":                      {treetest.Files{"a.yaml": with("{name: a}", "\n  name: {{ name }}-a")}, false},
		"a template with logic":           {treetest.Files{"a.yaml": "{% if a %}\n" + open}, false},
		"a patch without a name":          {treetest.Files{"a.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: Application\nspec: {project: a}"}, false},
		"a component":                     {kustomized("{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, resources: [a.yaml, gone.yaml]}"), false},
		"a chart that needs values":       {treetest.Chart("c", sound+`# {{ required "a" .Values.a }}`), false},
		"another project's kind":          {treetest.Files{"a.yaml": with("argoproj.io/v1alpha1", "core.oam.dev/v1beta1")}, false},
	} {
		tree := c.files.With(treetest.Files{"web/map.yaml": treetest.ConfigMap("map"), "root.yaml": treetest.App{Name: "root", Path: "web"}.YAML()}).Walk(t)
		assert.Equal(t, c.fails, slices.ContainsFunc(tree.Units, func(unit *model.Unit) bool { return len(unit.Errors) > 0 }), "%s: %q", name, treetest.Deployed(tree))
	}
}
