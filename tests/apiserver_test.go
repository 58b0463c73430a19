package tests

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

const (
	liveApplications = "/apis/argoproj.io/v1alpha1/namespaces/argocd/applications"
	liveSettings     = "/api/v1/namespaces/argocd/configmaps/argocd-cm"
	liveCRD          = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/applications.argoproj.io"
)

// apiServer stands in for Kubernetes. It fails the test on any write, and on any request for a Secret.
type apiServer struct {
	t     *testing.T
	url   string
	mutex sync.Mutex
	// objects and refusals, which are HTTP statuses, go by path.
	objects  map[string][]byte
	refusals map[string]int
	// afterList holds a step for each of the next lists of Applications.
	afterList []func()
}

func newAPIServer(t *testing.T) *apiServer {
	t.Helper()
	s := &apiServer{t: t, objects: map[string][]byte{}, refusals: map[string]int{}}
	s.url = serve(t, s)
	return s
}

func (s *apiServer) kubeconfig() string {
	return fmt.Sprintf(`current-context: near
clusters: [{name: near, cluster: {server: %q}}]
contexts: [{name: near, context: {cluster: near}}]
`, s.url)
}

// patch merges YAML into the object at a path, which it creates if need be.
func (s *apiServer) patch(at, text string) {
	s.t.Helper()
	patch, err := yaml.YAMLToJSON([]byte(text))
	require.NoError(s.t, err)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.objects[at] == nil {
		s.objects[at] = fmt.Appendf(nil, `{"metadata": {"name": %q, "uid": %[1]q, "namespace": %q}}`, path.Base(at), path.Base(path.Dir(path.Dir(at))))
	}
	s.objects[at], err = jsonpatch.MergePatch(s.objects[at], patch)
	require.NoError(s.t, err)
}

func (s *apiServer) patchApp(name, text string) { s.patch(liveApplications+"/"+name, text) }

func (s *apiServer) remove(at string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.objects, at)
}

// refuse answers requests for a path with an HTTP status, or with 0 ends that.
func (s *apiServer) refuse(at string, code int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.refusals[at] = code
}

func (s *apiServer) afterLists(steps ...func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.afterList = steps
}

func (s *apiServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	assert.Equal(s.t, http.MethodGet, r.Method)
	assert.NotContains(s.t, r.URL.Path, "/secrets")
	s.mutex.Lock()
	objects, code, step := maps.Clone(s.objects), s.refusals[r.URL.Path], func() {}
	if r.URL.Path == liveApplications && len(s.afterList) > 0 {
		step, s.afterList = s.afterList[0], s.afterList[1:]
	}
	s.mutex.Unlock()
	step()
	w.Header().Set("Content-Type", "application/json")
	var answer any = json.RawMessage(objects[r.URL.Path])
	if isList := path.Base(path.Dir(path.Dir(r.URL.Path))) == "namespaces"; isList {
		answer = map[string]any{"items": s.selected(objects, r)}
	} else if objects[r.URL.Path] == nil && code == 0 {
		code = http.StatusNotFound
	}
	if code != 0 {
		w.WriteHeader(code)
		answer = metav1.Status{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: "Failure", Code: int32(code), Message: http.StatusText(code)}
	}
	assert.NoError(s.t, json.NewEncoder(w).Encode(answer))
}

func (s *apiServer) selected(objects map[string][]byte, r *http.Request) []json.RawMessage {
	selector, err := labels.Parse(r.URL.Query().Get("labelSelector"))
	if err != nil {
		s.t.Error(err)
		return nil
	}
	var items []json.RawMessage
	for _, at := range sortedKeys(objects) {
		var item struct {
			Metadata       metav1.ObjectMeta
			InvolvedObject struct{ UID string }
		}
		if err := json.Unmarshal(objects[at], &item); err != nil {
			s.t.Error(err)
			return nil
		}
		isAbout := strings.TrimPrefix(r.URL.Query().Get("fieldSelector"), "involvedObject.uid=") == item.InvolvedObject.UID
		if path.Dir(at) == r.URL.Path && selector.Matches(labels.Set(item.Metadata.Labels)) && isAbout {
			items = append(items, objects[at])
		}
	}
	return items
}

// deploy adds the Applications in dir as Argo CD has them once all is well at commit, and the health check.
func (s *apiServer) deploy(dir, commit string) {
	s.t.Helper()
	files := fixture.Read(s.t, dir)
	s.patch(liveCRD, "spec: {versions: [{schema: {openAPIV3Schema: {x-kubernetes-preserve-unknown-fields: true}}}]}")
	s.patch(liveSettings, files["argocd-cm-patch.yaml"])
	for name, text := range files {
		if base := filepath.Base(name); base != "application.yaml" && base != "app-of-apps.yaml" {
			continue
		}
		app := parse(s.t, text)
		resolved := "revision: " + commit
		if dig(app, "spec", "sources") != nil {
			resolved = "revisions: [1.0.0, " + commit + "]"
		}
		s.patchApp(fmt.Sprint(dig(app, "metadata", "name")), text+fmt.Sprintf(`status:
  sync: {status: Synced, %s}
  health: {status: Healthy}
  resourceHealthSource: appTree
  operationState: {phase: Succeeded, syncResult: {%[1]s}}`, resolved))
	}
}
