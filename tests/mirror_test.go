package tests

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content/memory"
	"oras.land/oras-go/v2/registry/remote"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// watchedRegistry is a real registry behind a gate, which may answer a request itself.
type watchedRegistry struct {
	host string
	// direct bypasses the gate, for the test's own requests.
	direct  string
	gate    atomic.Pointer[func(http.ResponseWriter, *http.Request) (answered bool)]
	uploads atomic.Int64
}

func newWatchedRegistry(t *testing.T) *watchedRegistry {
	t.Helper()
	r, registry := &watchedRegistry{}, fixture.NewRegistry()
	r.direct = strings.TrimPrefix(serve(t, registry), "http://")
	r.host = strings.TrimPrefix(serve(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if gate := r.gate.Load(); gate != nil && (*gate)(w, request) {
			return
		}
		if request.Method == http.MethodPut && strings.Contains(request.URL.Path, "/blobs/") {
			r.uploads.Add(1)
		}
		registry.ServeHTTP(w, request)
	})), "http://")
	return r
}

func (r *watchedRegistry) guard(gate func(http.ResponseWriter, *http.Request) bool) {
	r.gate.Store(&gate)
}

func (r *watchedRegistry) push(t *testing.T, name string, architectures ...string) (digest string) {
	t.Helper()
	digest, err := fixture.Image{Layers: [][]byte{[]byte("base"), []byte(name)}, Architectures: architectures}.Push(t.Context(), r.direct+"/"+name)
	require.NoError(t, err)
	return digest
}

// pull gets all of an image, and returns its digest and, for an index, its architectures.
func (r *watchedRegistry) pull(t *testing.T, name string) (digest string, architectures []string) {
	t.Helper()
	repository, err := remote.NewRepository(r.direct + "/" + name)
	require.NoError(t, err)
	repository.PlainHTTP = true
	store := memory.New()
	root, err := oras.Copy(t.Context(), repository, repository.Reference.Reference, store, "pulled", oras.DefaultCopyOptions)
	require.NoError(t, err)
	_, text, err := oras.FetchBytes(t.Context(), store, "pulled", oras.DefaultFetchBytesOptions)
	require.NoError(t, err)
	var index ocispec.Index
	require.NoError(t, json.Unmarshal(text, &index))
	for _, manifest := range index.Manifests {
		architectures = append(architectures, manifest.Platform.Architecture)
	}
	return root.Digest.String(), architectures
}

func (r *watchedRegistry) digest(t *testing.T, name string) string {
	t.Helper()
	digest, _ := r.pull(t, name)
	return digest
}

// relocatedBundle has a Pod with these images of source, which it takes from mirror.
func relocatedBundle(t *testing.T, source, mirror *watchedRegistry, names ...string) *workspace {
	t.Helper()
	for i, name := range names {
		names[i] = source.host + "/" + name
	}
	w := newWorkspace(t, fixture.Files{"pod.yaml": podWith(names...), "recipe.yaml": "componentRefs: [{name: app, namespace: app, rawManifestFiles: [pod.yaml]}]"})
	w.bundle("--image-mirror", source.host+"="+mirror.host+"/m")
	return w
}

func mirrorArgs(more ...string) []string {
	return append([]string{"mirror", "bundle", "--plain-http"}, more...)
}

func TestMirrorKeepsDigestsAndGoesOnPastAFailure(t *testing.T) {
	t.Parallel()
	source, mirror := newWatchedRegistry(t), newWatchedRegistry(t)
	single, index, pinned := source.push(t, "single:1"), source.push(t, "index:1", "amd64", "arm64"), source.push(t, "pinned:old")
	w := relocatedBundle(t, source, mirror, "absent:1", "single:1", "index:1", "pinned:1@"+pinned, "lost:1")

	plan := w.exits(3, mirrorArgs("--dry-run")...).stdout
	assert.Regexp(t, `(?m)^(\d+ B) +\d+ B +`+source.host+"/single:1 -> "+mirror.host+"/m/single:1$", plan)
	assert.Zero(t, mirror.uploads.Load())

	got := w.exits(3, mirrorArgs()...)
	assert.Regexp(t, `^3 images copied \(.*\), 0 there already, 2 failed.\n$`, got.stdout)
	assert.Regexp(t, `(?s)\[5/5\] .*\nerror: \S+/absent:1: .*not found.*\nerror: \S+/lost:1: `, got.stderr)
	assert.Equal(t, []string{single, index, pinned}, []string{mirror.digest(t, "m/single:1"), mirror.digest(t, "m/index:1"), mirror.digest(t, "m/pinned:1")})
	assert.EqualValues(t, 1+3+4, mirror.uploads.Swap(0), "the base once, a layer for each image, and the configurations")

	source.push(t, "absent:1")
	source.push(t, "lost:1")
	assert.Regexp(t, `^2 images copied \(.*\), 3 there already, 0 failed.\n$`, w.exits(0, mirrorArgs()...).stdout)
	mirror.uploads.Store(0)
	assert.Equal(t, "0 images copied (0 B), 5 there already, 0 failed.\n", w.exits(0, mirrorArgs()...).stdout)
	assert.Zero(t, mirror.uploads.Load())
}

func TestMirrorCrossesOnADisk(t *testing.T) {
	t.Parallel()
	source, mirror := newWatchedRegistry(t), newWatchedRegistry(t)
	source.push(t, "index:1", "amd64", "arm64")
	pinned := source.push(t, "pinned:1", "amd64", "arm64")
	w := relocatedBundle(t, source, mirror, "index:1", "pinned@"+pinned)

	w.exits(0, mirrorArgs("--to=oci-layout:disk", "--dry-run")...)
	assert.NoDirExists(t, w.path("disk"))
	assert.Contains(t, w.exits(3, mirrorArgs("--to=oci-layout:disk", "--platform=linux/s390x")...).stderr, "not built for linux/s390x, only for linux/amd64, linux/arm64")
	assert.Contains(t, w.exits(0, mirrorArgs("--to=oci-layout:disk", "--platform=linux/arm64")...).stdout, "1 there already")
	source.guard(func(http.ResponseWriter, *http.Request) bool { return assert.Fail(t, "the far side asks the source") })
	w.exits(0, mirrorArgs("--from=oci-layout:disk")...)

	_, narrowed := mirror.pull(t, "m/index:1")
	_, whole := mirror.pull(t, "m/pinned@"+pinned)
	assert.Equal(t, [][]string{{"arm64"}, {"amd64", "arm64"}}, [][]string{narrowed, whole})

	for flag, message := range map[string]string{
		"--to=disk": "write oci-layout:PATH", "--to=oci-layout:bundle": "holds other files", "--from=oci-layout:none": "is no OCI layout",
		"--platform=arm64": "is not a platform", "--node-os=a b": "cannot be part of a tag",
	} {
		assert.Contains(t, w.exits(2, mirrorArgs(flag)...).stderr, message)
	}
	w.bundle()
	assert.Contains(t, w.exits(2, mirrorArgs()...).stderr, "takes no image from a mirror")
}

func TestMirrorWaitsForABusyRegistryAndResumes(t *testing.T) {
	t.Parallel()
	source, mirror := newWatchedRegistry(t), newWatchedRegistry(t)
	digest := source.push(t, "app:1")
	w := relocatedBundle(t, source, mirror, "app:1")

	var mutex sync.Mutex
	var asked []time.Time
	source.guard(func(w http.ResponseWriter, _ *http.Request) bool {
		mutex.Lock()
		defer mutex.Unlock()
		if asked = append(asked, time.Now()); len(asked) == 1 {
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		}
		return len(asked) == 1
	})
	var puts atomic.Int64
	mirror.guard(func(w http.ResponseWriter, r *http.Request) bool {
		switch {
		case r.Method == http.MethodPut && strings.Contains(r.URL.Path, "/manifests/"):
			w.WriteHeader(http.StatusForbidden)
		case r.Method == http.MethodPut && puts.Add(1) == 1:
			w.WriteHeader(http.StatusBadGateway)
		default:
			return false
		}
		return true
	})
	assert.Contains(t, w.exits(3, mirrorArgs()...).stderr, "403 Forbidden")
	mutex.Lock()
	assert.GreaterOrEqual(t, asked[1].Sub(asked[0]), time.Second)
	mutex.Unlock()
	assert.EqualValues(t, 3, mirror.uploads.Swap(0))

	mirror.gate.Store(nil)
	w.exits(0, mirrorArgs()...)
	assert.Zero(t, mirror.uploads.Load(), "the blobs of the run before count")
	assert.Equal(t, digest, mirror.digest(t, "m/app:1"))
}

func TestMirrorSendsEachLoginToItsOwnRegistry(t *testing.T) {
	t.Parallel()
	source, mirror := newWatchedRegistry(t), newWatchedRegistry(t)
	digest := source.push(t, "app:1")
	w := relocatedBundle(t, source, mirror, "app:1")
	storage := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Empty(t, r.Header.Get("Authorization"))
		http.Redirect(w, r, "http://"+source.direct+r.URL.Path, http.StatusTemporaryRedirect) //nolint:gosec // to this test's own server
	}))
	logins := map[string]object{}
	for registry, login := range map[*watchedRegistry]string{source: "reader:one", mirror: "writer:two"} {
		encoded := base64.StdEncoding.EncodeToString([]byte(login))
		logins[registry.host] = object{"auth": encoded}
		registry.guard(func(w http.ResponseWriter, r *http.Request) bool {
			switch sent := r.Header.Get("Authorization"); {
			case sent == "" || !assert.Equal(t, "Basic "+encoded, sent):
				w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
				w.WriteHeader(http.StatusUnauthorized)
			case registry == source && strings.Contains(r.URL.Path, "/blobs/"):
				http.Redirect(w, r, storage+r.URL.Path, http.StatusTemporaryRedirect) //nolint:gosec // to this test's own server
			default:
				return false
			}
			return true
		})
	}
	assert.Contains(t, w.exits(3, mirrorArgs()...).stderr, "docker login")

	config, err := json.Marshal(object{"auths": logins})
	require.NoError(t, err)
	fixture.Files{".docker/config.json": string(config)}.Write(t, w.home)
	w.exits(0, mirrorArgs()...)
	assert.Equal(t, digest, mirror.digest(t, "m/app:1"))
}
