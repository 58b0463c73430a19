package image_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/image"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
)

const (
	digest = "sha256:1111111111111111111111111111111111111111111111111111111111111111"
	custom = "apiVersion: example.com/v1\nkind: Stack\nmetadata: {name: a}\nspec: "
	pod    = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: "
	data   = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  "
)

func parse(t *testing.T, text string) manifest.Object {
	t.Helper()
	objects, err := manifest.ParseLeniently("test.yaml", []byte(strings.ReplaceAll(text, "DIGEST", digest)))
	require.NoError(t, err)
	require.Len(t, objects, 1)
	return objects[0]
}

func mirrors(t *testing.T, pairs ...string) image.Mirrors {
	t.Helper()
	parsed, err := image.ParseMirrors(pairs)
	require.NoError(t, err)
	return parsed
}

// Each shape is found, and then relocated so that it is found in the mirror. A "?" marks a doubt, and a "+" an image for each OS.
func TestShapes(t *testing.T) {
	t.Parallel()
	finder := image.Finder{{Group: "example.com", Kind: "Stack", PerOS: []string{"spec.driver.image"}, PerKernel: "precompiled"}}
	for text, want := range map[string]string{
		pod + `{initContainers: [{image: nginx}], containers: [{image: "r.io:5000/a@DIGEST"}], volumes: [{image: {reference: "r.io/v:1"}}]}`:   "nginx r.io:5000/a@DIGEST r.io/v:1",
		pod + `{containers: [{command: [sh, -c, "run r.io/a:1 r.io/b:2"], args: ["--x=r.io/c:3,r.io/d:4", --helper-image, "busybox:1"]}]}`:     "r.io/a:1 r.io/b:2 r.io/c:3 r.io/d:4 busybox:1",
		pod + `{containers: [{env: [{name: A_IMAGE, value: "org/a:1"}, {name: B_IMAGE, value: r.io/b}, {name: C, value: "r.io/c:v$(V)"}]}]}`:   "org/a:1 ?r.io/b ?r.io/c:v",
		pod + `{containers: [{args: ["--taint=nvidia.com/gpu:NoSchedule", "https://a.io/b:c", "db.io:5432", "./a/b:c", "--image-pull=a:b"]}]}`: "",

		custom + `{image: {registry: r.io, repository: p/a, tag: 1.10, digest: DIGEST}}`:                                                             "r.io/p/a:1.10@DIGEST",
		custom + `{sidecarImage: {repository: r.io/p, name: a, tag: v1}}`:                                                                            "r.io/p/a:v1",
		custom + `{image: {repository: r.io/p/a/, tag: v1}}`:                                                                                         "r.io/p/a:v1",
		custom + `{repository: r.io/p, image: a, version: v1, digest: DIGEST}`:                                                                       "r.io/p/a:v1@DIGEST",
		custom + `{repository: r.io/p, image: a, version: DIGEST}`:                                                                                   "r.io/p/a@DIGEST",
		custom + `{image: "r.io/a:1", version: v2, repository: other.io/b}`:                                                                          "r.io/a:1",
		custom + `{agentImage: r.io/a, agentImageTag: v1, toolImage: "org/b:2"}`:                                                                     "r.io/a:v1 org/b:2",
		custom + `{images: {a: "r.io/a:1", b: {repository: r.io/b, tag: v2}}, artifact: "r.io/c:3"}`:                                                 "r.io/a:1 r.io/b:v2 r.io/c:3",
		custom + `{images: [{name: x, image: "r.io/a:1"}, {name: x, newName: r.io/b, newTag: v2}]}`:                                                  "r.io/a:1 r.io/b:v2",
		custom + `{a: {image: {repository: r.io/p}}, b: {image: r.io/b}}`:                                                                            "?r.io/p ?r.io/b",
		custom + `{driver: {repository: r.io, image: d, version: "5"}}`:                                                                              "+r.io/d:5",
		custom + `{driver: {repository: r.io, image: d, version: DIGEST}}`:                                                                           "r.io/d@DIGEST",
		custom + `{driver: {repository: r.io, image: d, version: "5", precompiled: true}}`:                                                           "?r.io/d:5",
		custom + `{a: {image: unset}, b: {image: "https://a.io/b.qcow2"}, logoImage: logo/a.png, pullImage: true, c: {image: {pullPolicy: Always}}}`: "",

		data + "a.yaml: |\n    apiVersion: v1\n    kind: Pod\n    metadata: {name: b}\n    spec: {containers: [{name: nginx, image: nginx}]}": "nginx",
		data + `a.json: '{"a": {"image": "r.io/a:1"}, "b": {"image": {"registry": "r.io", "repository": "b", "tag": "2"}}}'`:                  "r.io/a:1 r.io/b:2",
		data + "template: |\n    {{ if .A }}\n    image: r.io/a:1\n    {{ end }}: [\n  helperImage: org/b:2":                                  "r.io/a:1 org/b:2",
		data + "settings: |\n    endpoint: a.io:9090\n    image: logo.png\n    help: https://a.io/image/b":                                    "",
	} {
		describe := func(object manifest.Object, rename func(string) string) string {
			var found []string
			for _, mention := range finder.In(object) {
				mark := map[bool]string{true: "?"}[mention.Doubt != ""] + map[bool]string{true: "+"}[mention.PerOS]
				found = append(found, mark+rename(mention.Image))
			}
			return strings.ReplaceAll(strings.Join(found, " "), digest, "DIGEST")
		}
		object, same := parse(t, text), func(name string) string { return name }
		for _, to := range []image.Mirrors{mirrors(t, "*=m.io/x"), mirrors(t, "r.io/p=m.io/deep/er", "r.io/a=m.io/renamed", "r.io=m.io")} {
			moved := describe(object, func(name string) string {
				target, _ := to.Apply(name)
				return target
			})
			written, err := finder.Relocate(object, to).YAML()
			require.NoError(t, err)
			assert.Equal(t, moved, describe(parse(t, string(written)), same), text)
		}
		assert.Equal(t, want, describe(object, same), text)
	}
}

func TestEmbeddedTextKeepsItsForm(t *testing.T) {
	t.Parallel()
	const inner = "# für nginx\napiVersion: v1\nkind: Pod\nmetadata:   {name: nginx}\nspec: {containers: [{name: nginx, image: 'NAME'}, {image: NAME}]}\n"
	object := parse(t, data+"pod: |\n    "+strings.ReplaceAll(strings.ReplaceAll(inner, "NAME", "nginx"), "\n", "\n    "))
	text, err := image.Finder{}.Relocate(object, mirrors(t, "*=m.io")).YAML()
	require.NoError(t, err)
	var got struct{ Data map[string]string }
	require.NoError(t, yaml.Unmarshal(text, &got))
	assert.Equal(t, map[string]string{"pod": strings.ReplaceAll(inner, "NAME", "m.io/docker.io/library/nginx")}, got.Data)
}

func TestMirrors(t *testing.T) {
	t.Parallel()
	to := mirrors(t, "*=m.io/all/", "nvcr.io=m.io/nv", "nvcr.io/nvidia/k8s=m.io/k8s", "index.docker.io/library=localhost:5000")
	for source, want := range map[string]string{
		"nvcr.io/nvidia/k8s/a:1":   "m.io/k8s/a:1",
		"nvcr.io/nvidia/k8s-b:1":   "m.io/nv/nvidia/k8s-b:1",
		"nginx:1@" + digest:        "localhost:5000/nginx:1@" + digest,
		"org/a":                    "m.io/all/docker.io/org/a",
		"Registry.io:5000/a:1":     "m.io/all/registry.io-5000/a:1",
		"m.io/all/quay.io/there:1": "m.io/all/quay.io/there:1",
		"m.io/allied/a:1":          "m.io/all/m.io/allied/a:1",
	} {
		got, isMirrored := to.Apply(source)
		assert.Equal(t, want, got)
		assert.True(t, isMirrored, source)
	}
	_, isMirrored := mirrors(t, "nvcr.io=m.io").Apply("nvcr.io.example.com/a:1")
	assert.False(t, isMirrored)

	for _, bad := range [][]string{{"nvcr.io"}, {"*=mirror"}, {"*=https://m.io"}, {"*=me:secret@m.io"}, {"a.io/b:1=m.io"}, {"*=m.io/UP"}, {"a.io=*"}, {"a.io=m.io", "a.io=n.io"}} {
		_, err := image.ParseMirrors(bad)
		require.Error(t, err, bad)
		assert.NotContains(t, err.Error(), "secret")
	}
}
