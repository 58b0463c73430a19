package tests

import (
	"archive/tar"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

const password = "s3cret-pa55word"

// guarded wants the password.
func guarded(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if user, given, _ := r.BasicAuth(); user != "me" || given != password {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	}
}

// stranger must never be sent credentials.
func stranger(t *testing.T, next http.Handler) http.HandlerFunc {
	t.Helper()
	return func(w http.ResponseWriter, r *http.Request) {
		assert.Empty(t, r.Header.Get("Authorization"), "credentials went to another host")
		next.ServeHTTP(w, r)
	}
}

// onPath diverts the requests whose path holds part.
func onPath(part string, diverted http.HandlerFunc, next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, part) {
			diverted(w, r)
		} else {
			next.ServeHTTP(w, r)
		}
	}
}

func redirectTo(url string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, url+r.URL.EscapedPath()+"?signature="+password, http.StatusTemporaryRedirect) //nolint:gosec // to the test's own server
	}
}

// serveTLS also returns the file of the server's certificate.
func serveTLS(t *testing.T, handler http.Handler) (url, caFile string) {
	t.Helper()
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	caFile = filepath.Join(t.TempDir(), "ca.pem")
	require.NoError(t, os.WriteFile(caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	return server.URL, caFile
}

func (w *workspace) assertNoPassword(got outcome) {
	w.t.Helper()
	for name, content := range merged(w.read("."), fixture.Files{"output": got.stdout + got.stderr}) {
		assert.NotContains(w.t, content, password, name)
	}
}

func TestRepositoryCredentialsStayWithTheirHost(t *testing.T) {
	t.Parallel()
	chart := webChart(t, "1.0.0", "a")
	repository, _ := serveCharts(t, chart)
	other := serve(t, stranger(t, repository))
	pointing, _ := serveCharts(t)
	pointing.AddAt(chart, other+"/web-1.0.0.tgz")
	for name, handler := range map[string]http.Handler{"one host": repository, "redirect": onPath(".tgz", redirectTo(other), repository), "index": pointing} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := serve(t, guarded(handler)) + "/private"
			w := newWorkspace(t, fixture.Files{"recipe.yaml": chartRecipe(url, "1.0.0")})
			assert.Equal(t, "error: web: web 1.0.0 from "+url+": reading index.yaml: the server answers 401 Unauthorized\n"+
				"  fix: give Helm credentials for it: helm repo add NAME URL --username USER --password-stdin\n", w.exits(3, bundleArgs("--vendor-charts")...).stderr)
			fixture.Files{".config/helm/repositories.yaml": fmt.Sprintf("repositories: [{name: a, url: '%s/', username: me, password: %s}]", url, password)}.Write(t, w.home)
			w.assertNoPassword(w.bundle("--vendor-charts"))
		})
	}
}

func TestRegistryCredentials(t *testing.T) {
	t.Parallel()
	registry := fixture.NewRegistry()
	registry.Push(t, "charts", webChart(t, "1.0.0", "a"))
	source := asOCI(serve(t, guarded(onPath("/blobs/", redirectTo(serve(t, stranger(t, registry))), registry))))
	host := strings.Split(source, "/")[2]
	stored := fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, host, base64.StdEncoding.EncodeToString([]byte("me:"+password)))
	for name, config := range map[string]fixture.Files{
		"Helm":   {".config/helm/registry/config.json": stored},
		"Docker": {".docker/config.json": stored},
		"helper": {".docker/config.json": fmt.Sprintf(`{"credHelpers": {%q: "test"}}`, host)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, fixture.Files{"recipe.yaml": chartRecipe(source, "1.0.0")})
			assert.Equal(t, "error: web: web 1.0.0 from "+source+": the server answers 401 Unauthorized\n  fix: check the chart's name, and log in: helm registry login "+
				host+", or docker login "+host+"\n", w.exits(3, bundleArgs("--vendor-charts", "--plain-http")...).stderr)
			config.Write(t, w.home)
			w.env = append(w.env, "PATH="+filepath.Join(fixture.Root(), "tests", "testdata", "bin")+":"+os.Getenv("PATH"), "TEST_PASSWORD="+password)
			w.assertNoPassword(w.bundle("--vendor-charts", "--plain-http"))
		})
	}
}

func remedyOf(got outcome) string {
	_, remedy, _ := strings.Cut(got.stderr, "  fix: ")
	return strings.TrimSpace(remedy)
}

func TestTLS(t *testing.T) {
	t.Parallel()
	chart := webChart(t, "1.0.0", "a")
	repository, plain := serveCharts(t, chart)
	registry := fixture.NewRegistry()
	registry.Push(t, "charts", chart)
	url, caFile := serveTLS(t, onPath("/v2/", registry.ServeHTTP, onPath("/downgrade/", redirectTo(plain), repository)))
	start := func(source string) *workspace {
		return newWorkspace(t, fixture.Files{"recipe.yaml": chartRecipe(source, "1.0.0")})
	}

	for _, source := range []string{url, asOCI(url)} {
		w := start(source)
		assert.Equal(t, "pass the site's certificate authority with --ca-file", remedyOf(w.exits(3, bundleArgs("--vendor-charts")...)))
		w.bundle("--vendor-charts", "--ca-file", caFile)
	}
	w := start(url)
	fixture.Files{".config/helm/repositories.yaml": fmt.Sprintf("repositories: [{name: a, url: '%s', caFile: '%s'}]", url, caFile)}.Write(t, w.home)
	w.bundle("--vendor-charts")

	w = start(url + "/downgrade")
	refused := w.exits(3, bundleArgs("--vendor-charts", "--ca-file", caFile)...)
	assert.Equal(t, "use an address that stays on HTTPS", remedyOf(refused))
	w.assertNoPassword(refused)

	assert.Equal(t, "for an OCI registry without TLS, pass --plain-http; for a repository, write http://",
		remedyOf(start(asOCI(serve(t, registry))).exits(3, bundleArgs("--vendor-charts")...)))
}

func TestProxyVariables(t *testing.T) {
	t.Parallel()
	proxy, url := serveCharts(t, webChart(t, "1.0.0", "a"))
	w := newWorkspace(t, fixture.Files{"recipe.yaml": chartRecipe("http://charts.example.com", "1.0.0")})
	w.env = append(w.env, "HTTP_PROXY="+url)
	w.bundle("--vendor-charts")
	assert.Equal(t, []string{"/index.yaml", "/web-1.0.0.tgz"}, proxy.Requests())
}

func TestPassingFaultsAreRetried(t *testing.T) {
	t.Parallel()
	repository, _ := serveCharts(t, webChart(t, "1.0.0", "a"))
	var tries atomic.Int32
	url := serve(t, onPath(".tgz", func(w http.ResponseWriter, r *http.Request) {
		switch tries.Add(1) {
		case 1:
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		case 2:
			cutShort(w, r)
		default:
			repository.ServeHTTP(w, r)
		}
	}, repository))
	w := newWorkspace(t, fixture.Files{"recipe.yaml": chartRecipe(url, "1.0.0")})
	assert.Equal(t, "retrying "+url+"/web-1.0.0.tgz in 1s: the server answers 429 Too Many Requests\n"+
		"retrying "+url+"/web-1.0.0.tgz in 750ms: the download was cut short\nfetched web 1.0.0 (4 kB)\n", w.bundle("--vendor-charts").stderr)
}

func cutShort(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Length", "1000")
	_, _ = w.Write([]byte("only this"))
}

func indexOf(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) }
}

func TestAnArchiveIsAskedForAsHelmDoes(t *testing.T) {
	t.Parallel()
	repository, _ := serveCharts(t, webChart(t, "1.0.0", "a"))
	url := serve(t, onPath(".tgz", func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "application/gzip,application/octet-stream", r.Header.Get("Accept"))
		repository.ServeHTTP(w, r)
	}, repository))
	newWorkspace(t, fixture.Files{"recipe.yaml": chartRecipe(url, "1.0.0")}).bundle("--vendor-charts")
}

func TestAStaleIndexYieldsToAPin(t *testing.T) {
	t.Parallel()
	first, second := webChart(t, "1.0.0", "first"), webChart(t, "1.0.0", "second")
	stale, _ := serveCharts(t, first)
	archives, _ := serveCharts(t, first)
	w := newWorkspace(t, fixture.Files{"recipe.yaml": chartRecipe(serve(t, onPath(".tgz", archives.ServeHTTP, stale)), "1.0.0")})
	emptyCache := func() { w.env = append(w.env, "AICR_CACHE_DIR="+t.TempDir()) }
	w.bundle("--vendor-charts")
	archives.Add(second)
	assert.Contains(t, w.bundle("--vendor-charts", "--update-pins").stderr, "warning: the archive of web 1.0.0 does not match its digest in index.yaml")
	assert.Contains(t, w.read("bundle")["provenance.yaml"], second.Digest(), "though the cache has what the index lists")
	emptyCache()
	w.bundle("--vendor-charts")

	for _, chart := range []fixture.Chart{first, webChart(t, "1.0.0", "third")} {
		archives.Add(chart)
		emptyCache()
		assert.Contains(t, w.exits(3, bundleArgs("--vendor-charts")...).stderr, "pinned: sha256:"+second.Digest()+"\n  found:  sha256:"+chart.Digest())
	}
	w.exits(0, "bundle", "-r", "recipe.yaml", "--deployer=argocd", "--repo="+repoURL, "-o", "upstream")
	assert.Contains(t, w.exits(0, "render", "upstream").stdout, "third", "what Argo CD would deploy")
}

func TestAChartBehindAnOCIIndex(t *testing.T) {
	t.Parallel()
	registry, chart := fixture.NewRegistry(), webChart(t, "1.0.0", "a")
	registry.Push(t, "charts", chart, webChart(t, "2.0.0", "b"))
	source := asOCI(serve(t, registry))
	name := strings.TrimPrefix(source, "oci://") + "/web"
	_, err := fixture.Image{Layers: [][]byte{[]byte("layer")}}.Push(t.Context(), name+":image")
	require.NoError(t, err)
	registry.Index(t, "charts/web", "3.0.0", "1.0.0", "2.0.0")
	registry.Index(t, "charts/web", "4.0.0", "image")
	registry.Index(t, "charts/web", "1.0.0", "image", "1.0.0")

	w := newWorkspace(t, fixture.Files{"recipe.yaml": chartRecipe(source, "1.0.0")})
	w.bundle("--vendor-charts", "--plain-http")
	assert.Contains(t, w.read("bundle")["provenance.yaml"], chart.Digest())
	w.exits(0, "bundle", "-r", "recipe.yaml", "--deployer=argocd", "--repo="+repoURL, "-o", "upstream")
	assert.Contains(t, w.exits(1, "verify", "upstream", "--plain-http").stdout, "web 1.0.0 is behind an OCI index")
	w.exits(0, "verify", "upstream", "--plain-http", "--helm-version=4")
	for version, want := range map[string]string{"3.0.0": "the OCI index holds several charts", "4.0.0": "the artifact is not a Helm chart"} {
		w.write(fixture.Files{"recipe.yaml": chartRecipe(source, version)})
		assert.Contains(t, w.exits(3, bundleArgs("--vendor-charts", "--plain-http")...).stderr, want)
	}
}

func TestFaultsLeaveTheOldBundleWhole(t *testing.T) {
	t.Parallel()
	good := webChart(t, "2.0.0", "a")
	serving := func(chart fixture.Chart) http.Handler {
		repository, _ := serveCharts(t, chart)
		return repository
	}
	with := func(header tar.Header) http.Handler { return serving(fixture.NewChart(t, "web", "2.0.0", nil, header)) }
	answering := func(handler http.HandlerFunc) http.Handler { return onPath(".tgz", handler, serving(good)) }
	manyVersions, _ := serveCharts(t)
	for minor := range 9 {
		manyVersions.Add(webChart(t, "1."+strconv.Itoa(minor)+".0", "a"), webChart(t, "3."+strconv.Itoa(minor)+".0", "a"))
	}
	other := webChart(t, "2.0.0", "other")
	const refused, publisher = "the archive is refused: ", "\n  fix: choose another version, or tell the chart's publisher"
	const network = " (tried 4 times)\n  fix: check the address and the network (HTTPS_PROXY, NO_PROXY), then run again"
	for want, handler := range map[string]http.Handler{
		"there is no version 2.0.0\n  fix: the nearest versions are 1.6.0, 1.7.0, 1.8.0, 3.0.0, 3.1.0, 3.2.0":                                                 manyVersions,
		"the repository has no chart named \"web\"\n  fix: check the field chart, which in a recipe defaults to the component's name; did you mean \"webs\"?": serving(fixture.NewChart(t, "webs", "2.0.0", nil)),
		"downloading URL/web-2.0.0.tgz: the download was cut short" + network:                                                                                 answering(cutShort),
		refused + "it is damaged: unexpected EOF" + publisher:                                                                                                 serving(fixture.Chart{Name: "web", Version: "2.0.0", Archive: good.Archive[:len(good.Archive)-4]}),
		refused + `its entry "web/../../escape" leaves the chart's folder` + publisher:                                                                        with(tar.Header{Name: "web/../../escape"}),
		refused + `its entry "/etc/absolute" leaves the chart's folder` + publisher:                                                                           with(tar.Header{Name: "/etc/absolute"}),
		refused + `its entry "web/link" is a link or a device, not a file` + publisher:                                                                        with(tar.Header{Name: "web/link", Typeflag: tar.TypeSymlink, Linkname: "/etc"}),
		refused + `its file ".git/config" has a name that Git cannot safely hold` + publisher:                                                                 with(tar.Header{Name: "web/.git/config"}),
		refused + `its file "big" is larger than the limit of 5 MiB` + publisher:                                                                              serving(fixture.NewChart(t, "web", "2.0.0", fixture.Files{"big": strings.Repeat("x", 6<<20)})),
		"reading index.yaml: the server answers 404 Not Found\n  fix: check that source is the URL of a Helm repository":                                      http.NotFoundHandler(),
		"downloading URL/web-2.0.0.tgz: the server answers 503 Service Unavailable, and asks for a pause of 1h0m0s\n  fix: run again then": answering(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(http.StatusServiceUnavailable)
		}),
		"Helm refuses its index.yaml: it has no apiVersion\n  fix: check that source is the URL of a Helm repository; if it is, tell its owner":          indexOf("entries: {web: [{name: web, version: 2.0.0}]}"),
		"Helm skips its entry in index.yaml: validation: chart.metadata.name is required\n  fix: choose another version, or tell the repository's owner": indexOf("{apiVersion: v1, entries: {web: [{version: 2.0.0}]}}"),
		"the archive does not match the index\n  index: sha256:" + good.Digest() + "\n  found: sha256:" + other.Digest() +
			"\n  fix: ask the repository's owner whether the index is stale or the archive was tampered with; --update-pins accepts the archive": answering(serving(other).ServeHTTP),
	} {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			url := serve(t, handler)
			w := newWorkspace(t, fixture.Files{"recipe.yaml": chartRecipe(url, "2.0.0")})
			w.bundle()
			old := w.read("bundle")
			assert.Equal(t, "error: web: web 2.0.0 from "+url+": "+strings.ReplaceAll(want, "URL/", url+"/")+"\n", errorsOf(w.exits(3, bundleArgs("--vendor-charts")...)))
			assert.Equal(t, old, w.read("bundle"))
		})
	}
}

func TestRegistryFaults(t *testing.T) {
	t.Parallel()
	chart := webChart(t, "v1.0.0", "a")
	registry := fixture.NewRegistry()
	registry.Push(t, "charts", chart)
	w := newWorkspace(t, fixture.Files{"recipe.yaml": chartRecipe(asOCI(serve(t, registry)), "1.0.0")})
	assert.Equal(t, "the nearest versions are v1.0.0", remedyOf(w.exits(3, bundleArgs("--vendor-charts", "--plain-http")...)), "a tag is literal")

	tampering := onPath("/blobs/", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(webChart(t, "v1.0.0", "b").Archive) }, registry)
	w.write(fixture.Files{"recipe.yaml": chartRecipe(asOCI(serve(t, tampering)), "v1.0.0")})
	assert.Equal(t, "run again; if it stays so, the registry is damaged or has been tampered with", remedyOf(w.exits(3, bundleArgs("--vendor-charts", "--plain-http")...)))
}

func TestInterruptEndsADownload(t *testing.T) {
	t.Parallel()
	asked := make(chan struct{})
	url := serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		close(asked)
		<-r.Context().Done()
	}))
	w := newWorkspace(t, fixture.Files{"recipe.yaml": chartRecipe(url, "1.0.0")})
	temporary := t.TempDir()
	w.env = append(w.env, "TMPDIR="+temporary)
	command := w.command("aicr", bundleArgs("--vendor-charts")...)
	require.NoError(t, command.Start())
	<-asked
	require.NoError(t, command.Process.Signal(os.Interrupt))
	require.EqualError(t, command.Wait(), "exit status 130")
	assert.NoDirExists(t, w.path("bundle"))
	left, err := os.ReadDir(temporary)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestInterruptEndsATemplateThatNeverDoes(t *testing.T) {
	t.Parallel()
	_, url := serveCharts(t, fixture.NewChart(t, "web", "1.0.0", fixture.Files{"templates/a.yaml": "{{ range 1000000000000 }}{{ end }}"}))
	w := newWorkspace(t, fixture.Files{"recipe.yaml": chartRecipe(url, "1.0.0")})
	cache := t.TempDir()
	w.env = append(w.env, "AICR_CACHE_DIR="+cache)
	command := w.command("aicr", bundleArgs("--vendor-charts")...)
	require.NoError(t, command.Start())
	require.EventuallyWithT(t, func(t *assert.CollectT) { assert.DirExists(t, filepath.Join(cache, "refs")) }, time.Minute, 10*time.Millisecond, "the chart is fetched")
	require.NoError(t, command.Process.Signal(os.Interrupt))
	require.EqualError(t, command.Wait(), "exit status 130")
}
