package tests

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/recipe"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

const waveAnnotation = "argocd.argoproj.io/sync-wave"

// aicrOutput is what AICR wrote for a recipe.
type aicrOutput struct {
	Root       object
	Components map[string]aicrComponent
}

type aicrComponent struct {
	Application, Values object
	Manifests           []object
}

func referenceRecipes(t *testing.T) []string {
	t.Helper()
	names, err := filepath.Glob(filepath.Join(fixture.Shared(t, "aicr", "recipes"), "*.yaml"))
	require.NoError(t, err)
	require.Len(t, names, 28)
	return names
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(text)
}

func TestReferenceRecipesMatchAICR(t *testing.T) {
	t.Parallel()
	schema := argoSchema(t, "application-crd.yaml")
	for _, file := range referenceRecipes(t) {
		name := strings.TrimSuffix(filepath.Base(file), ".yaml")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var expected aicrOutput
			require.NoError(t, json.Unmarshal([]byte(readFile(t, fixture.Shared(t, "aicr", "expected", name+".json"))), &expected))
			w := newWorkspace(t, fixture.Files{"recipe.yaml": readFile(t, file)})
			w.bundle("--data", fixture.Shared(t, "aicr", "data"))
			files := w.read("bundle")

			root := parse(t, files["app-of-apps.yaml"])
			require.NoError(t, schema.Validate(root))
			dig(expected.Root, "spec", "source", "directory").(object)["exclude"] = "*/*/*"
			dig(expected.Root, "spec", "syncPolicy").(object)["retry"] = twentyMinutesOfRetries()
			assert.Equal(t, expected.Root, root)

			source, wave := parse(t, readFile(t, file)), 0
			for _, component := range source["deploymentOrder"].([]any) {
				refs := source["componentRefs"].([]any)
				ref := refs[slices.IndexFunc(refs, func(ref any) bool { return dig(ref, "name") == component })].(object)
				for _, part := range expectedParts(ref, expected.Components[component.(string)]) {
					dir := fmt.Sprintf("%03d-%s", wave+1, part.name)
					application := parse(t, files[dir+"/application.yaml"])
					require.NoError(t, schema.Validate(application), dir)
					assert.Equal(t, part.application(dir, wave), application, dir)
					if part.isUpstream() {
						assert.Equal(t, part.values(), parse(t, files[dir+"/bundle-values.yaml"]), dir)
						assert.NotContains(t, files, dir+"/Chart.yaml")
					} else {
						assert.Equal(t, sorted(t, part.objects), helmTemplate(t, loadFolder(t, w.path("bundle/"+dir)), part.name, "any", ""), dir)
					}
					wave++
				}
			}
			assert.Len(t, slices.DeleteFunc(sortedKeys(files), func(name string) bool { return path.Base(name) != "application.yaml" }), wave)
		})
	}
}

func twentyMinutesOfRetries() object {
	return object{"limit": 23.0, "backoff": object{"duration": "5s", "factor": 2.0, "maxDuration": "1m"}}
}

// expectedPart is one folder, worked out from AICR's output and the documented differences.
type expectedPart struct {
	name    string
	ref     object
	aicr    aicrComponent
	objects []object
}

func (p expectedPart) isUpstream() bool { return p.objects == nil }

func expectedParts(ref object, aicr aicrComponent) []expectedPart {
	name, isChart := ref["name"].(string), ref["source"] != ""
	pre, main, post := expectedPart{name: name + "-pre", ref: ref}, expectedPart{name: name, ref: ref, aicr: aicr}, expectedPart{name: name + "-post", ref: ref}
	for _, manifest := range aicr.Manifests {
		if annotations, ok := dig(manifest, "metadata", "annotations").(object); ok {
			for _, hook := range []string{"helm.sh/hook", "helm.sh/hook-weight", "helm.sh/hook-delete-policy"} {
				delete(annotations, hook)
			}
			if len(annotations) == 0 {
				delete(manifest["metadata"].(object), "annotations")
			}
		}
		switch {
		case !isChart:
			main.objects = append(main.objects, manifest)
		case manifest["kind"] == "ResourceQuota":
			pre.objects = append(pre.objects, manifest)
		default:
			post.objects = append(post.objects, manifest)
		}
	}
	return slices.DeleteFunc([]expectedPart{pre, main, post}, func(p expectedPart) bool { return p.objects == nil && (p.name != name || !isChart) })
}

func (p expectedPart) application(dir string, wave int) object {
	if !p.isUpstream() {
		return p.pathApplication(dir, wave)
	}
	application := p.aicr.Application
	dig(application, "metadata", "annotations").(object)[waveAnnotation] = strconv.Itoa(wave)
	sources := dig(application, "spec", "sources").([]any)
	chart := sources[0].(object)
	chart["helm"] = object{"valueFiles": []any{"$values/" + dir + "/bundle-values.yaml"}}
	sources[1].(object)["repoURL"] = repoURL
	if registry, isOCI := strings.CutPrefix(chart["repoURL"].(string), "oci://"); isOCI {
		chart["repoURL"], chart["targetRevision"] = registry, p.ref["version"]
	}
	if slices.Contains([]any{"kube-prometheus-stack", "kai-scheduler", "kubeflow-trainer"}, chart["chart"]) {
		dig(application, "spec", "syncPolicy").(object)["syncOptions"] = []any{"CreateNamespace=true", "ServerSideApply=true"}
	}
	return application
}

func (p expectedPart) pathApplication(dir string, wave int) object {
	destination := object{"server": "https://kubernetes.default.svc"}
	policy := object{"automated": object{"prune": true, "selfHeal": true}, "retry": twentyMinutesOfRetries()}
	if namespace, ok := p.ref["namespace"]; ok {
		destination["namespace"], policy["syncOptions"] = namespace, []any{"CreateNamespace=true"}
	}
	return object{
		"apiVersion": "argoproj.io/v1alpha1", "kind": "Application",
		"metadata": object{"name": p.name, "namespace": "argocd", "annotations": object{waveAnnotation: strconv.Itoa(wave)}},
		"spec": object{
			"project": "default", "destination": destination, "syncPolicy": policy,
			"source": object{"repoURL": repoURL, "targetRevision": "main", "path": dir, "helm": object{"releaseName": p.name}},
		},
	}
}

func (p expectedPart) values() object {
	if storage, ok := dig(p.aicr.Values, "prometheus", "prometheusSpec", "storageSpec").(object); ok && storage["emptyDir"] == nil {
		delete(storage, "emptyDir")
	}
	if p.aicr.Values == nil {
		return object{}
	}
	return p.aicr.Values
}

func TestEveryCriteriaRowGivesItsRecipe(t *testing.T) {
	t.Parallel()
	table := csv.NewReader(strings.NewReader(readFile(t, fixture.Shared(t, "aicr", "criteria.tsv"))))
	table.Comma = '\t'
	rows, err := table.ReadAll()
	require.NoError(t, err)
	require.Len(t, rows[1:], 1619)
	catalog, err := recipe.LoadLayers(fixture.Shared(t, "aicr", "data"))
	require.NoError(t, err)
	listed := map[string]object{}
	for _, file := range referenceRecipes(t) {
		listed[strings.TrimSuffix(filepath.Base(file), ".yaml")] = parse(t, readFile(t, file))
	}
	// Most rows share their components, which are parsed once.
	parsed := map[string]object{}
	for _, row := range rows[1:] {
		composed, _, err := catalog.Compose(recipe.Query{Criteria: recipe.Criteria{Accelerator: row[0], Service: row[1], OS: row[2], Intent: row[3], Platform: row[4]}})
		require.NoError(t, err, row)
		composed.Criteria = nil
		text, err := yaml.Marshal(composed)
		require.NoError(t, err)
		if parsed[string(text)] == nil {
			parsed[string(text)] = parse(t, string(text))
		}
		got := parsed[string(text)]
		for _, field := range []string{"componentRefs", "deploymentOrder"} {
			require.Equal(t, listed[row[5]][field], got[field], "%s of %v", field, row)
		}
		require.ElementsMatch(t, strings.Split(row[6], ","), dig(got, "metadata", "appliedOverlays"), row)
	}
}

func TestComposedRecipeBundlesAsTheReferenceDoes(t *testing.T) {
	t.Parallel()
	data := fixture.Shared(t, "aicr", "data")
	w := newWorkspace(t, fixture.Files{"recipe.yaml": readFile(t, fixture.Shared(t, "aicr", "recipes", "h100-eks-ubuntu-training-kubeflow.yaml"))})
	w.bundle("--data", data)
	for _, format := range []string{"yaml", "json"} {
		w.stdin = w.exits(0, "recipe", "--data", data, "--service", "EKS", "--gpu", "h100", "--intent", "training", "--os", "ubuntu", "--platform", "kubeflow", "-t", format).stdout
		w.exits(0, "bundle", "-r", "-", "--data", data, "-d", "argocd", "--repo", repoURL, "-o", format)
		assert.Equal(t, meaning(t, w.read("bundle")), meaning(t, w.read(format)), format)
	}
}

// meaning returns a bundle without its records, and its values files as JSON.
func meaning(t *testing.T, files fixture.Files) fixture.Files {
	t.Helper()
	for name, text := range withoutRecords(files) {
		if path.Base(name) == "bundle-values.yaml" {
			encoded, err := json.Marshal(parse(t, text))
			require.NoError(t, err)
			files[name] = string(encoded)
		}
	}
	return files
}

// withoutRecords drops the files that hold the hashes of the inputs.
func withoutRecords(files fixture.Files) fixture.Files {
	for name := range files {
		if base := path.Base(name); base == "provenance.yaml" || base == "checksums.txt" {
			delete(files, name)
		}
	}
	return files
}
