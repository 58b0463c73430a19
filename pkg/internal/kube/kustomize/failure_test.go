package kustomize

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFailureQuotesNoContents(t *testing.T) {
	t.Parallel()
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {password: hunter2}}" //nolint:gosec // the password is made up
	edited := func(old, now string) string { return strings.Replace(secret, old, now, 1) }
	const configuring = "trouble configuring builtin Patch"
	for name, c := range map[string]struct{ objects, more, want string }{
		"a patch of another shape": {
			edited("{password: hunter2}", "x"), "patches: [{patch: '" + secret + "'}]", "wrong node kind: expected ScalarNode but got MappingNode",
		},
		"a key that is no string": {edited("password", "1: x, password"), "", "json: unsupported type: map[interface {}]interface {}"},
		"two objects in one place": {
			edited("name: s", "name: s, namespace: a") + "\n---\n" + edited("name: s", "name: s, namespace: b"), "namespace: c",
			"namespace transformation produces ID conflict: Secret s",
		},
		"a patch that is none": {
			secret, "patches: [{patch: 'stringData: {password: hunter2}'}]", configuring + "Transformer: unable to parse SM or JSON patch from an inline patch",
		},
		"an old patch that is none": {
			secret, "patchesStrategicMerge: ['stringData: {password: hunter2}']", configuring + "StrategicMergeTransformer: an inline patch is no object",
		},
		"an old patch of several lines": {
			secret, `patchesStrategicMerge: ["stringData:\n  password: hunter2\n"]`, configuring + "StrategicMergeTransformer: an inline patch is no object",
		},
		"an old patch's missing file": {
			secret, "patchesStrategicMerge: [absent.yaml]", configuring + "StrategicMergeTransformer: open absent.yaml: file does not exist",
		},
		"a JSON patch that is no list": {
			secret, "patchesJson6902: [{target: {kind: Secret, name: s}, patch: '{op: add, path: /x, value: hunter2}'}]",
			configuring + "Json6902Transformer: json: cannot unmarshal object into Go value of type jsonpatch.Patch",
		},
		"a value that starts with a star": {edited("hunter2", "*hunter2"), "", "kustomization.yaml lists objects.yaml: MalformedYAMLError: yaml: a * starts an alias, and no anchor has that name in File: objects.yaml"},
		"a literal without a key":         {secret, "secretGenerator: [{name: a, literals: [x, b=hunter2]}]", "loading KV pairs: a literal is not key=value"},
		"a replacement past the end": {
			secret, "replacements: [{source: {kind: Secret, fieldPath: stringData.password, options: {delimiter: /, index: 3}}, targets: [{select: {kind: Secret}}]}]",
			"options.index 3 is out of bounds",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, err := Build(t.Context(), fstest.MapFS{
				"objects.yaml": {Data: []byte(c.objects)}, "kustomization.yaml": {Data: []byte("resources: [objects.yaml]\n" + c.more)},
			}, ".", Options{})
			require.EqualError(t, err, "kustomize: "+c.want)

			const component = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n"
			_, err = Build(t.Context(), fstest.MapFS{
				"kustomization.yaml": {Data: []byte("components: [outer]")}, "outer/kustomization.yaml": {Data: []byte(component + "components: [inner]")},
				"outer/inner/kustomization.yaml": {Data: []byte(component + "resources: [objects.yaml]\n" + c.more)}, "outer/inner/objects.yaml": {Data: []byte(c.objects)},
			}, ".", Options{})
			require.Error(t, err)
			assert.NotContains(t, err.Error(), "hunter2", "within components")
		})
	}
}

func TestAFailureNamesOnlyTheKustomizationThatFails(t *testing.T) {
	t.Parallel()
	const component, missing = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n", ": file does not exist"
	for name, c := range map[string]struct{ top, base, want string }{
		"a missing file":                {"resources: [absent.yaml]", "", "top/kustomization.yaml lists absent.yaml: open top/absent.yaml" + missing},
		"one of a base":                 {"resources: [../base]", "resources: [absent.yaml]", "base/kustomization.yaml lists absent.yaml: open base/absent.yaml" + missing},
		"one of a component":            {"components: [../base]", component + "resources: [absent.yaml]", "base/kustomization.yaml lists absent.yaml: open base/absent.yaml" + missing},
		"a missing component":           {"components: [../absent]", "", "a component is missing: open absent" + missing},
		"an empty base":                 {"resources: [../base]", "", "base/kustomization.yaml: kustomization.yaml is empty"},
		"a base's generator":            {"resources: [../base]", "secretGenerator: [{name: a, literals: [x]}]", "base/kustomization.yaml: loading KV pairs: a literal is not key=value"},
		"a folder that is no base":      {"resources: [../plain]", "", "plain: unable to find one of 'kustomization.yaml', 'kustomization.yml' or 'Kustomization' in directory 'plain'"},
		"an object that a base has too": {"resources: [a.yaml, ../base]", "resources: [a.yaml]", "top/kustomization.yaml lists ../base: recursed merging from path 'base': may not add resource with an already registered id: ConfigMap.v1.[noGrp]/a.[noNs]"},
		"an object that is in both":     {"resources: [../base, a.yaml]", "resources: [a.yaml]", "top/kustomization.yaml lists a.yaml: may not add resource with an already registered id: ConfigMap.v1.[noGrp]/a.[noNs]"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			object := &fstest.MapFile{Data: []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}")}
			_, err := Build(t.Context(), fstest.MapFS{
				"top/kustomization.yaml": {Data: []byte(c.top)}, "base/kustomization.yaml": {Data: []byte(c.base)}, "top/a.yaml": object, "base/a.yaml": object, "plain/a.yaml": object,
			}, "top", Options{})
			assert.EqualError(t, err, "kustomize: "+c.want)
		})
	}
}
