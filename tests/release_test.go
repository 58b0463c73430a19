package tests

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const release1 = "testdata/release1/"

func TestFormat1BundleRegeneratesWithoutAChange(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string][]string{
		"argocd": {"--repo", repoURL},
		"vendored": {
			"--vendor-charts", "--argocd-sync-retry-limit", "-1", "--repo", repoURL, "--revision", "release", "--repo-path", "clusters/prod/", "--app-name", "prod",
			"--argocd-namespace", "gitops", "--argocd-project", "platform", "--argocd-destination-name", "prod", "--argocd-name-prefix", "prod-",
			"--argocd-cascade-delete", "--argocd-revision-history-limit", "0",
		},
	} {
		regenerate := func(t *testing.T, apiVersion string) (before, after deployed) {
			t.Helper()
			w, kustomization, charts := publish(t, readArchive(t, release1+"every-shape.txtar"))
			w.write(fixture.Files{"recipe.yaml": strings.Replace(readFile(t, w.path("recipe.yaml")), "aicr.run/v1", apiVersion, 1)})
			flags := slices.Concat([]string{"-r", "recipe.yaml", "-d", "argocd"}, flags, kustomization)
			if name == "vendored" {
				flags = append(flags, charts...)
			}
			return regenerated(w, name, flags, charts)
		}
		// Release 1 read the recipe, which says aicr.run, as one of this group.
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			before, after := regenerate(t, "aicr.nvidia.com/v1alpha1")
			assert.Equal(t, before, after)
		})
		t.Run(name+" of aicr.run", func(t *testing.T) {
			t.Parallel()
			before, after := regenerate(t, "aicr.run/v1")
			assert.Equal(t, withTodaysMeaning(t, before), after)
		})
	}
	t.Run("site", func(t *testing.T) {
		t.Parallel()
		before, after := regenerated(newWorkspace(t, readArchive(t, release1+"site-input.txtar")), "site", []string{"--site", "site.yaml"}, nil)
		assert.Equal(t, before, after)
	})
}

// deployed is a bundle's Applications by file, and all that they render.
type deployed struct {
	applications map[string]object
	rendered     []object
}

// regenerated runs aicr bundle, without --force, over a bundle of release 1.
func regenerated(w *workspace, name string, bundleFlags, renderFlags []string) (before, after deployed) {
	t := w.t
	state := func() deployed {
		files := w.read("bundle")
		maps.DeleteFunc(files, func(name, _ string) bool {
			return !slices.Contains([]string{"application.yaml", "app-of-apps.yaml", "project.yaml"}, path.Base(name))
		})
		applications := map[string]object{}
		for name, text := range files {
			applications[name] = parse(t, text)
		}
		return deployed{applications, parseAll(t, w.exits(0, append([]string{"render", "bundle"}, renderFlags...)...).stdout)}
	}
	readArchive(t, release1+name+".txtar").Write(t, w.path("bundle"))
	before = state()
	require.Greater(t, len(before.rendered), len(before.applications))
	w.exits(0, append([]string{"bundle", "-o", "bundle"}, bundleFlags...)...)
	return before, state()
}

// withTodaysMeaning makes the two changes that aicr.run brings to the recipe of
// every shape, both to its child Applications alone: they are in alphabetical
// order as far as dependencies allow, and they use server-side apply.
func withTodaysMeaning(t *testing.T, old deployed) deployed {
	t.Helper()
	order := []string{"addon", "elsewhere", "elsewhere-post", "from-git", "local", "web-pre", "web", "web-post", "queue", "widgets"}
	now := deployed{applications: map[string]object{"app-of-apps.yaml": old.applications["app-of-apps.yaml"]}, rendered: slices.Clone(old.rendered)}
	for file, child := range old.applications {
		dir := path.Dir(file)
		if dir == "." {
			continue
		}
		wave := slices.Index(order, dir[len("001-"):])
		moved := fmt.Sprintf("%03d-%s", wave+1, order[wave])
		change := func(app object) object {
			text, err := yaml.Marshal(app)
			require.NoError(t, err)
			app = parse(t, strings.ReplaceAll(string(text), dir, moved))
			dig(app, "metadata", "annotations").(object)["argocd.argoproj.io/sync-wave"] = strconv.Itoa(wave)
			policy := dig(app, "spec", "syncPolicy").(object)
			options, _ := policy["syncOptions"].([]any)
			policy["syncOptions"] = slices.Insert(options, slices.Index(options, "CreateNamespace=true")+1, "ServerSideApply=true")
			return app
		}
		now.applications[path.Join(moved, "application.yaml")] = change(child)
		for i, rendered := range now.rendered {
			if rendered["kind"] == "Application" && dig(rendered, "metadata", "name") == dig(child, "metadata", "name") {
				now.rendered[i] = change(rendered)
			}
		}
	}
	now.rendered = sorted(t, now.rendered)
	return now
}
