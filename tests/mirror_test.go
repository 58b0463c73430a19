package tests

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"regexp"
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
	assert.Contains(t, w.exits(2, mirrorArgs("--to=oci-layout:disk", "--platform=linux/s390x")...).stderr, "not built for linux/s390x, only for linux/amd64, linux/arm64")
	assert.NoDirExists(t, w.path("disk"))
	w.exits(0, mirrorArgs("--to=oci-layout:disk", "--platform=linux/arm64")...)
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
	w.bundle("--drop", "image-mirror")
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

func TestMirrorMovesNoTagUnlessForced(t *testing.T) {
	t.Parallel()
	source, mirror := newWatchedRegistry(t), newWatchedRegistry(t)
	first := source.push(t, "app:1")
	source.push(t, "other:1")
	w := relocatedBundle(t, source, mirror, "app:1")
	w.exits(0, mirrorArgs()...)
	w.exits(0, mirrorArgs("--to=oci-layout:disk")...)
	second, err := fixture.Image{Layers: [][]byte{[]byte("rebuilt")}}.Push(t.Context(), source.direct+"/app:1")
	require.NoError(t, err)
	w.write(fixture.Files{"pod.yaml": podWith(source.host+"/app:1", source.host+"/other:1")})
	w.bundle("--image-mirror", source.host+"="+mirror.host+"/m")

	disk := w.read("disk")
	mirror.uploads.Store(0)
	for _, more := range [][]string{nil, {"--dry-run"}, {"--to=oci-layout:disk"}} {
		assert.Contains(t, w.exits(2, mirrorArgs(more...)...).stderr, " holds other bytes\n  there: "+first+"\n  new:   "+second)
	}
	assert.Equal(t, first, mirror.digest(t, "m/app:1"))
	assert.Zero(t, mirror.uploads.Load(), "nor is the other image copied")
	assert.Equal(t, disk, w.read("disk"))

	w.exits(0, mirrorArgs("--to=oci-layout:disk", "--force")...)
	w.exits(2, mirrorArgs("--from=oci-layout:disk")...)
	w.exits(0, mirrorArgs("--from=oci-layout:disk", "--force")...)
	assert.Equal(t, second, mirror.digest(t, "m/app:1"))
}

func TestMirrorLeavesATagThatWasTakenWhileItCopied(t *testing.T) {
	t.Parallel()
	source, mirror := newWatchedRegistry(t), newWatchedRegistry(t)
	source.push(t, "app:1")
	w := relocatedBundle(t, source, mirror, "app:1")
	theirs := sync.OnceValue(func() string { return mirror.push(t, "m/app:1") })
	mirror.guard(func(_ http.ResponseWriter, r *http.Request) bool {
		return r.Method == http.MethodPut && theirs() == ""
	})
	assert.Contains(t, w.exits(3, mirrorArgs()...).stderr, "another writer has moved the tag")
	assert.Equal(t, theirs(), mirror.digest(t, "m/app:1"))
}

func TestAMirroredTagOnlyGainsPlatforms(t *testing.T) {
	t.Parallel()
	source, mirror := newWatchedRegistry(t), newWatchedRegistry(t)
	whole := source.push(t, "app:1", "amd64", "arm64", "s390x")
	w := relocatedBundle(t, source, mirror, "app:1")
	step := func(code int, args string, want ...string) outcome {
		t.Helper()
		got := w.exits(code, mirrorArgs(strings.Fields(args)...)...)
		_, architectures := mirror.pull(t, "m/app:1")
		assert.Equal(t, want, architectures, args)
		return got
	}
	step(0, "--platform=linux/amd64", "amd64")
	step(0, "--platform=linux/arm64 --to=oci-layout:disk", "amd64")
	assert.Contains(t, step(2, "--from=oci-layout:disk", "amd64").stderr, "would lose linux/amd64")
	step(0, "--platform=linux/arm64", "amd64", "arm64")
	assert.Contains(t, step(0, "--platform=linux/amd64", "amd64", "arm64").stdout, "1 there already")
	assert.Contains(t, step(0, "--from=oci-layout:disk", "amd64", "arm64").stdout, "1 there already")
	step(0, "", "amd64", "arm64", "s390x")
	assert.Equal(t, whole, mirror.digest(t, "m/app:1"))

	source.push(t, "app:1", "amd64", "riscv64")
	assert.Contains(t, step(2, "", "amd64", "arm64", "s390x").stderr, "would lose linux/arm64, linux/s390x")
	step(0, "--platform=linux/amd64 --force", "amd64")
}

func TestMirrorRefusesAnImageThatLacksAPlatform(t *testing.T) {
	t.Parallel()
	source, mirror := newWatchedRegistry(t), newWatchedRegistry(t)
	source.push(t, "both:1", "amd64", "arm64")
	source.push(t, "single:1")
	source.push(t, "index:1", "amd64")
	w := relocatedBundle(t, source, mirror, "both:1", "single:1", "index:1", "pinned@"+source.push(t, "pinned:1", "amd64"))
	for _, platforms := range []string{"linux/arm64", "linux/amd64,linux/arm64/v8"} {
		said := w.exits(2, mirrorArgs("--force", "--platform", platforms)...).stderr
		assert.Len(t, regexp.MustCompile(`(?m)/(single|index|pinned)\S+ is not built for linux/arm64(/v8)?, only for linux/amd64$`).FindAllString(said, -1), 3, said)
	}
	assert.Zero(t, mirror.uploads.Load())
	w.exits(0, mirrorArgs("--platform=linux/amd64")...)
}

func TestARerunPullsNoManifestThatTheMirrorHas(t *testing.T) {
	t.Parallel()
	source, mirror := newWatchedRegistry(t), newWatchedRegistry(t)
	source.push(t, "single:1")
	source.push(t, "index:1", "amd64", "arm64")
	w := relocatedBundle(t, source, mirror, "single:1", "index:1", "pinned:1@"+source.push(t, "pinned:1", "amd64", "arm64"))
	var pulls, reads atomic.Int64
	for registry, count := range map[*watchedRegistry]*atomic.Int64{source: &pulls, mirror: &reads} {
		registry.guard(func(_ http.ResponseWriter, r *http.Request) bool {
			if r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/manifests/") {
				count.Add(1)
			}
			return false
		})
	}
	spent := func(code int, args ...string) int {
		reads.Store(0)
		w.exits(code, mirrorArgs(args...)...)
		return int(pulls.Swap(0))
	}
	assert.Equal(t, 1+2+3, spent(0, "--platform=linux/amd64"))
	assert.Equal(t, 1, spent(0, "--platform=linux/amd64"), "the index that was narrowed")
	assert.Equal(t, 2, spent(0), "that index, and the platform that it gains")
	assert.Zero(t, spent(0))
	assert.Zero(t, reads.Load(), "nor does it pull from the mirror")
	assert.Zero(t, spent(0, "--dry-run"))
	assert.Zero(t, spent(0, "--platform=linux/amd64"))
	assert.Zero(t, spent(2, "--platform=linux/arm64"))
	assert.Equal(t, 1+3+3, spent(0, "--to=oci-layout:disk"))
	assert.Zero(t, spent(0, "--to=oci-layout:disk"))

	source.guard(func(_ http.ResponseWriter, r *http.Request) bool { return r.Method == http.MethodHead })
	assert.Contains(t, w.exits(0, mirrorArgs()...).stdout, "3 there already", "a HEAD that states no digest")
}

func pushArgs(to string, more ...string) []string {
	return append([]string{"bundle", "-r", "recipe.yaml", "--deployer=argocd", "--plain-http", "-o", "oci://" + to}, more...)
}

func TestANewRepositoryIsAskedForWithPush(t *testing.T) {
	t.Parallel()
	source, mirror := newWatchedRegistry(t), newWatchedRegistry(t)
	digest := source.push(t, "app:1")
	w := relocatedBundle(t, source, mirror, "app:1")
	var created sync.Map
	var isReadOnly atomic.Bool
	mirror.guard(func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/token" {
			name, actions, _ := strings.Cut(strings.TrimPrefix(r.FormValue("scope"), "repository:"), ":")
			if strings.Contains(actions, "push") && isReadOnly.Load() {
				w.WriteHeader(http.StatusForbidden)
				return true
			} else if strings.Contains(actions, "push") {
				created.Store(name, true)
			}
			return assert.NoError(t, json.NewEncoder(w).Encode(object{"token": name}))
		}
		_, exists := created.Load(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
		if !exists {
			w.Header().Set("WWW-Authenticate", `Bearer realm="http://`+mirror.host+`/token"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
		return !exists
	})
	plan := w.exits(0, mirrorArgs("--dry-run")...)
	assert.Contains(t, plan.stdout, "1 image to copy")
	assert.Contains(t, plan.stderr, "warning: not checked: what "+mirror.host+"/m/app has")
	w.exits(3, pushArgs(mirror.host+"/stack:v1", "--check")...)
	for name := range created.Range {
		assert.Fail(t, "a run that only looks has created a repository", name)
	}

	for _, readOnly := range []bool{false, true} {
		isReadOnly.Store(readOnly)
		w.exits(0, mirrorArgs()...)
		w.exits(0, pushArgs(mirror.host+"/stack:v1")...)
	}
	assert.Equal(t, digest, mirror.digest(t, "m/app:1"))
}

func TestARepositoryThatMustBeCreatedIsNamed(t *testing.T) {
	t.Parallel()
	source, mirror := newWatchedRegistry(t), newWatchedRegistry(t)
	source.push(t, "known:1")
	source.push(t, "new:1")
	w := relocatedBundle(t, source, mirror, "known:1", "new:1")
	mirror.guard(func(w http.ResponseWriter, r *http.Request) bool {
		isNew := strings.Contains(r.URL.Path, "/new/")
		if isNew {
			http.Error(w, `{"errors": [{"code": "NAME_UNKNOWN"}]}`, http.StatusNotFound)
		}
		return isNew
	})
	const rest = " does not exist, and the registry does not create it on a push\n  fix: create that repository"
	got := w.exits(3, mirrorArgs()...)
	assert.Contains(t, got.stdout, "1 image copied")
	assert.Contains(t, got.stderr, "the repository "+mirror.host+"/m/new"+rest)
	assert.Contains(t, w.exits(3, pushArgs(mirror.host+"/stacks/new:v1")...).stderr, "the repository "+mirror.host+"/stacks/new"+rest)
}

func TestARegistrysOwnReasonIsShown(t *testing.T) {
	t.Parallel()
	source, mirror := newWatchedRegistry(t), newWatchedRegistry(t)
	source.push(t, "app:1")
	w, login := relocatedBundle(t, source, mirror, "app:1"), base64.StdEncoding.EncodeToString([]byte("writer:hunter2"))
	fixture.Files{".docker/config.json": `{"auths": {"` + mirror.host + `": {"auth": "` + login + `"}}}`}.Write(t, w.home)
	for _, c := range []struct {
		method      string
		status      int
		code, shown string
	}{
		{http.MethodPost, http.StatusForbidden, "DENIED", "403 Forbidden (DENIED: no room for *** or ***)\n  fix: if the reason is"},
		{http.MethodPut, http.StatusNotFound, "BLOB_UPLOAD_UNKNOWN", "404 Not Found (BLOB_UPLOAD_UNKNOWN: no room for *** or ***)\n  fix: run again"},
		{http.MethodPut, http.StatusBadRequest, "SIZE_INVALID", "400 Bad Request (SIZE_INVALID: no room for *** or ***)\n  fix: see the registry's log"},
	} {
		mirror.guard(func(w http.ResponseWriter, r *http.Request) bool {
			switch {
			case r.Header.Get("Authorization") == "":
				w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
				w.WriteHeader(http.StatusUnauthorized)
			case r.Method == c.method:
				http.Error(w, `{"errors": [{"code": "`+c.code+`", "message": "no room for hunter2 or `+login+`"}]}`, c.status)
			default:
				return false
			}
			return true
		})
		assert.Contains(t, w.exits(3, mirrorArgs()...).stderr, c.shown)
		assert.Contains(t, w.exits(3, pushArgs(mirror.host+"/stack:v1")...).stderr, c.shown)
	}
}

func TestAMirrorNeedNotStateDigests(t *testing.T) {
	t.Parallel()
	source, mirror := newWatchedRegistry(t), newWatchedRegistry(t)
	source.push(t, "app:1")
	w := relocatedBundle(t, source, mirror, "app:1")
	w.exits(0, mirrorArgs()...)
	w.exits(0, pushArgs(mirror.host+"/stack:v1")...)
	mirror.guard(func(_ http.ResponseWriter, r *http.Request) bool {
		return r.Method == http.MethodHead && (strings.HasSuffix(r.URL.Path, "/manifests/1") || strings.HasSuffix(r.URL.Path, "/manifests/v1"))
	})
	assert.Contains(t, w.exits(0, mirrorArgs()...).stdout, "1 there already")
	w.exits(0, pushArgs(mirror.host+"/stack:v1")...)
	_, err := fixture.Image{Layers: [][]byte{[]byte("other")}}.Push(t.Context(), source.direct+"/app:1")
	require.NoError(t, err)
	assert.Contains(t, w.exits(2, mirrorArgs()...).stderr, "there: "+mirror.digest(t, "m/app:1"))
}

func TestARerunMendsEachBlobOfALayout(t *testing.T) {
	t.Parallel()
	source, mirror := newWatchedRegistry(t), newWatchedRegistry(t)
	source.push(t, "app:1", "amd64", "arm64")
	w := relocatedBundle(t, source, mirror, "app:1")
	for dir, args := range map[string][]string{
		"images": mirrorArgs("--to=oci-layout:images"),
		"stack":  {"bundle", "-r", "recipe.yaml", "--repo=oci://registry.example.com/stack", "-o", "oci-layout:stack:v1"},
	} {
		w.exits(0, args...)
		whole := w.read(dir)
		for name, data := range whole {
			if strings.HasPrefix(name, "blobs/") {
				w.write(fixture.Files{dir + "/" + name: data[:len(data)/2]})
				w.exits(0, args...)
				require.Equal(t, whole, w.read(dir), name)
			}
		}
	}
}
