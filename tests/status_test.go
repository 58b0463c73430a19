package tests

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

const olderCommit = "abcdef0123456789abcdef0123456789abcdef01"

// rollout is a committed bundle, with the waves driver and web, that has reached a cluster.
type rollout struct {
	*workspace
	*apiServer
	t    *testing.T
	head string
}

func rolloutInput() fixture.Files {
	return fixture.Files{"cm.yaml": configMap("driver", "a: b"), "recipe.yaml": `componentRefs:
  - {name: driver, namespace: gpu, rawManifestFiles: [cm.yaml]}
  - {name: web, namespace: web, source: "http://127.0.0.1:1", chart: web, version: 1.0.0}
`}
}

func newRollout(t *testing.T, flags ...string) *rollout {
	t.Helper()
	r := &rollout{workspace: newWorkspace(t, rolloutInput()), apiServer: newAPIServer(t), t: t}
	fixture.Files{".kube/config": r.kubeconfig()}.Write(t, r.home)
	r.bundle(append([]string{"--repo-path=bundle"}, flags...)...)
	r.commitAndDeploy()
	return r
}

func (r *rollout) commit() {
	fixture.Commit(r.t, r.dir, nil)
	r.head = fixture.Git(r.t, r.dir, "rev-parse", "HEAD")
}

func (r *rollout) commitAndDeploy() {
	r.commit()
	r.deploy(r.path("bundle"), r.head)
}

// plain gives the checkout's commit and the server's address fixed names.
func (r *rollout) plain(text string) string {
	return strings.NewReplacer(r.head, "0000000", r.head[:7], "0000000", r.url, "SERVER").Replace(text)
}

func (r *rollout) status(code int, flags ...string) string {
	r.t.Helper()
	return r.plain(r.exits(code, append([]string{"status", "bundle"}, flags...)...).stdout)
}

// findings returns what follows the table and its sum.
func (r *rollout) findings(code int, flags ...string) string {
	r.t.Helper()
	_, below, _ := strings.Cut(r.status(code, flags...), "\n\n")
	_, rest, _ := strings.Cut(below, "\n")
	return strings.TrimSuffix(rest, "\n")
}

// pin puts an Application's only source on a commit, as the root of an ordered bundle does.
func (r *rollout) pin(name, commit string) {
	r.patchApp(name, strings.ReplaceAll(`
metadata: {annotations: {aicr-bundler.github.io/revision: COMMIT}}
spec: {source: {targetRevision: COMMIT}}
status: {sync: {revision: COMMIT}, operationState: {syncResult: {revision: COMMIT}}}`, "COMMIT", commit))
}

func childResource(name, rest string) string {
	return "{group: argoproj.io, kind: Application, namespace: argocd, name: " + name + ", " + rest + "}"
}

func TestStatusOfAFinishedRollout(t *testing.T) {
	t.Parallel()
	r := newRollout(t)
	assert.Equal(t, `APPLICATION   WAVE  SYNC    HEALTH   COMMIT   STATE
nvidia-stack  -     Synced  Healthy  0000000  done
  driver      0     Synced  Healthy  0000000  done
  web         1     Synced  Healthy  0000000  done

3 of 3 Applications done at 0000000
`, r.status(0))

	r.write(fixture.Files{"bundle/notes.txt": ""})
	assert.Equal(t, "warning: bundle has changes that are not committed, which Argo CD cannot see", r.findings(0))
	r.commit()
	assert.Regexp(t, `^nvidia-stack: it is on \w{7}, and the checkout on 0000000\n  next: push 0000000 to main, `, r.findings(1))

	fixture.Git(t, r.dir, "tag", "--annotate", "--message=release", "v1")
	r.deploy(r.path("bundle"), fixture.Git(t, r.dir, "rev-parse", "v1"))
	assert.Empty(t, r.findings(0), "Argo CD may report a tag's own id")

	r.deploy(r.path("bundle"), olderCommit)
	fixture.Git(t, r.dir, "rm", "-r", "--cached", "--quiet", "bundle")
	fixture.Git(t, r.dir, "commit", "--quiet", "--message=untrack")
	assert.Equal(t, "warning: not checked: which commit the Applications should be on, since bundle is not committed", r.findings(0))
	require.NoError(t, os.RemoveAll(r.path(".git")))
	assert.Empty(t, r.findings(0), "outside a checkout any commit will do")
}

func TestStatusBlamesTheWaveAndNotItsRoot(t *testing.T) {
	t.Parallel()
	r := newRollout(t)
	r.write(fixture.Files{"recipe.yaml": strings.Replace(rolloutInput()["recipe.yaml"], "  - {name: web", "  - {name: agent, namespace: gpu, rawManifestFiles: [agent.yaml]}\n  - {name: web", 1),
		"agent.yaml": configMap("agent", "a: b")})
	r.bundle("--repo-path=bundle")
	r.commitAndDeploy()
	r.pin("driver", r.head)
	r.pin("agent", olderCommit)
	r.remove(liveApplications + "/web")
	r.patchApp("driver", "status: {health: {status: Progressing}}")
	r.patchApp("nvidia-stack", `status:
  sync: {status: OutOfSync}
  health: {status: Degraded}
  operationState: {phase: Running, retryCount: 4, message: one or more synchronization tasks completed unsuccessfully. Retrying attempt, syncResult: {resources: [`+
		childResource("driver", "status: Synced, hookPhase: Failed")+"]}}")
	assert.Equal(t, `APPLICATION   WAVE  SYNC       HEALTH       COMMIT   STATE
nvidia-stack  -     OutOfSync  Degraded     0000000  waits for driver
  driver      0     Synced     Progressing  0000000  progressing
  agent       1     Synced     Healthy      abcdef0  waits for driver
  web         2     -          -            -        missing, waits for driver

0 of 4 Applications done at 0000000
wave 0, driver: it is Synced and Progressing
  next: argocd app get driver
`, r.status(1))

	r.patchApp("driver", "status: {health: {status: Healthy}}")
	assert.JSONEq(t, `{"done": false, "commit": "0000000", "warnings": [], "applications": [
		{"name": "nvidia-stack", "namespace": "argocd", "wave": 0, "cluster": "in-cluster", "sync": "OutOfSync", "health": "Degraded", "commit": "0000000", "state": "waiting", "waitsFor": "agent"},
		{"name": "driver", "namespace": "argocd", "parent": "nvidia-stack", "wave": 0, "cluster": "in-cluster", "sync": "Synced", "health": "Healthy", "commit": "0000000", "state": "done"},
		{"name": "agent", "namespace": "argocd", "parent": "nvidia-stack", "wave": 1, "cluster": "in-cluster", "sync": "Synced", "health": "Healthy", "commit": "`+olderCommit+`", "state": "behind"},
		{"name": "web", "namespace": "argocd", "parent": "nvidia-stack", "wave": 2, "cluster": "in-cluster", "state": "missing", "waitsFor": "agent"}],
		"stuck": [{"application": "agent", "wave": 1,
			"cause": "nvidia-stack has not updated it yet; its sync says: one or more synchronization tasks completed unsuccessfully. Retrying attempt"}]}`,
		r.status(1, "--format=json"))
}

func TestStatusOfOrderedUpgrades(t *testing.T) {
	t.Parallel()
	r := newRollout(t)
	r.bundle("--repo-path=bundle", "--argocd-ordered-upgrades")
	r.commit()
	assert.Equal(t, "nvidia-stack: it was applied before ordered upgrades were turned on or off\n  next: kubectl apply -f bundle/app-of-apps.yaml", r.findings(1))

	r.remove(liveApplications + "/nvidia-stack")
	r.commitAndDeploy()
	r.pin("driver", r.head)
	assert.Empty(t, r.findings(0))

	r.patchApp("driver", `status: {operationState: {phase: Running, retryCount: 1, message: waiting for a hook,
  operation: {retry: {refresh: true}}, syncResult: {revision: `+olderCommit+"}}}")
	const hangs = "wave 0, driver: it is Synced and Healthy; its sync says: waiting for a hook\n  next: "
	assert.Equal(t, hangs+"the sync of driver stays on abcdef0, though there is a newer commit; to end it: argocd app terminate-op driver", r.findings(1))
	r.patchApp("driver", "status: {operationState: {finishedAt: '2026-01-01T00:00:00Z'}}")
	assert.Equal(t, hangs+"argocd app get driver", r.findings(1), "the next attempt takes the new commit")

	r.patchApp("driver", "status: {operationState: {phase: Succeeded}}")
	r.pin("driver", olderCommit)
	r.patchApp("nvidia-stack", "status: {resources: ["+childResource("driver", "status: Synced")+"]}")
	assert.Equal(t, "wave 0, driver: nvidia-stack has not updated it yet", r.findings(1))
	r.patchApp("nvidia-stack", "metadata: {annotations: {argocd.argoproj.io/manifest-generate-paths: .}}")
	assert.Empty(t, r.findings(0), "the root's commit touches nothing of the bundle's")
}

func TestStatusOfASite(t *testing.T) {
	t.Parallel()
	r := newRollout(t)
	require.NoError(t, os.RemoveAll(r.path("bundle")))
	r.write(fixture.Files{"recipe.yaml": "componentRefs: [{name: driver, namespace: gpu, rawManifestFiles: [cm.yaml]}]", "site.yaml": `kind: Site
projects: true
clusters:
  - {name: a, recipe: recipe.yaml, destination: {name: a}, hold: [driver]}
  - {name: b, recipe: recipe.yaml, destination: {name: b}}
  - {name: c, recipe: recipe.yaml, destination: {name: c}}
`})
	r.exits(0, "bundle", "--site=site.yaml", "--repo="+repoURL, "--repo-path=bundle", "-o", "bundle")
	r.commitAndDeploy()
	r.patchApp("a-driver", "status: {sync: {status: OutOfSync}, health: {status: Missing}, operationState: null}")
	assert.Contains(t, r.status(0), "\n6 of 7 Applications done at 0000000, 1 held\n")

	r.patchApp("b-driver", "status: {health: {status: Progressing}, resources: [{group: apps, kind: DaemonSet, name: agent}, {kind: ConfigMap, name: driver}]}")
	r.patchApp("c-driver", "status: {conditions: [{type: InvalidSpecError, message: Application referencing project c which does not exist}]}")
	assert.Equal(t, `wave 0, b-driver: it is Synced and Progressing; it holds DaemonSet agent
  next: it deploys to the cluster b, which was not read: try argocd app get b-driver, or there kubectl -n gpu get pods,events
wave 0, c-driver: Application referencing project c which does not exist`, r.findings(1))

	r.patchApp("b-driver", "status: {resources: [{group: apps, kind: DaemonSet, name: agent, health: {status: Progressing, message: 0 of 2 are available}}]}")
	assert.Equal(t, `wave 0, b-driver: DaemonSet agent: Progressing: 0 of 2 are available
  next: it deploys to the cluster b, which was not read: try argocd app get b-driver, or there kubectl -n gpu get pods,events
`, strings.SplitAfter(r.exits(1, "status", "bundle/clusters/b").stdout, r.head[:7]+"\n")[1])
}

func TestStatusOfHandOwnedApplications(t *testing.T) {
	t.Parallel()
	r := newRollout(t)
	handOwned := func(name, source string) string {
		return "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: " + name + ", annotations: {argocd.argoproj.io/sync-wave: '7'}}\n" +
			"spec: {destination: {name: in-cluster, namespace: argocd}, source: {" + source + "}}\n"
	}
	r.write(fixture.Files{
		"bundle/frozen/application.yaml": handOwned("frozen", "repoURL: "+repoURL+", targetRevision: v1, path: later"),
		"later/app.yaml":                 handOwned("not-in-v1", "repoURL: "+repoURL+", path: gone"),
		"bundle/team/application.yaml":   handOwned("team", "repoURL: 'http://127.0.0.1:1/team.git', path: apps"),
	})
	r.commitAndDeploy()
	r.patchApp("frozen", "status: {sync: {revision: "+olderCommit+"}}")
	r.patchApp("team", "status: {resources: ["+childResource("notebooks", "status: Synced")+", "+childResource("team", "status: Synced")+"]}")
	r.patchApp("notebooks", "status: {sync: {status: Synced}, health: {status: Healthy}}")
	assert.Equal(t, `APPLICATION    WAVE  SYNC    HEALTH   COMMIT   STATE
nvidia-stack   -     Synced  Healthy  0000000  done
  driver       0     Synced  Healthy  0000000  done
  web          1     Synced  Healthy  0000000  done
  frozen       7     Synced  Healthy  abcdef0  done
  team         7     Synced  Healthy  -        done
    notebooks  0     Synced  Healthy  -        done

6 of 6 Applications done at 0000000
`, r.status(0))
}

func TestStatusWaits(t *testing.T) {
	t.Parallel()
	r := newRollout(t)
	r.patchApp("web", "status: {health: {status: Progressing}}")
	assert.Equal(t, "wave 1, web: it is Synced and Progressing\n  next: argocd app get web", r.findings(1, "--wait", "--timeout=10ms"))

	r.afterLists(func() { r.refuse(liveApplications, http.StatusBadGateway) }, func() {
		r.refuse(liveApplications, 0)
		r.patchApp("web", "status: {health: {status: Healthy}}")
	})
	got := r.exits(0, "status", "bundle", "--wait")
	var news []string
	for line := range strings.Lines(r.plain(got.stderr)) {
		_, text, _ := strings.Cut(strings.TrimSpace(line), "s] ")
		news = append(news, text)
	}
	assert.Equal(t, []string{
		"driver: done", "web: progressing", "1 of 3 Applications done at 0000000", "wave 1, web: it is Synced and Progressing", "the cluster does not answer; trying again",
	}, news)
	assert.Equal(t, r.status(0), r.plain(got.stdout))
}

func TestStatusWaitsThroughARefusalUntilItsTimeout(t *testing.T) {
	t.Parallel()
	r := newRollout(t)
	r.patchApp("web", "status: {health: {status: Progressing}}")
	r.afterLists(func() { r.refuse(liveApplications, http.StatusForbidden) })
	got := r.exits(3, "status", "bundle", "--wait", "--timeout=3900ms")
	assert.Empty(t, got.stdout)
	assert.Regexp(t, `refuses the read; trying again for 30s\n.*gave up after 3.9s\nerror: the cluster at SERVER forbids the read`, r.plain(got.stderr))
}

func TestAnOptionalReadThatHangsDoesNotFailAWait(t *testing.T) {
	t.Parallel()
	r := newRollout(t)
	hanging := serve(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.URL.Path == liveApplications {
			r.ServeHTTP(w, request)
		} else {
			<-request.Context().Done()
		}
	}))
	fixture.Files{".kube/config": strings.ReplaceAll(r.kubeconfig(), r.url, hanging)}.Write(t, r.home)
	assert.Contains(t, r.status(0, "--wait", "--timeout=1s"), "not checked: the health check in argocd-cm (no answer within the --timeout of 1s)")
}

func TestStatusWithoutACluster(t *testing.T) {
	t.Parallel()
	r := newRollout(t)
	complaint := func(code int, args ...string) string {
		got := r.exits(code, append([]string{"status"}, args...)...)
		assert.Empty(t, got.stdout)
		line, _, _ := strings.Cut(r.plain(got.stderr), "\n")
		return strings.TrimPrefix(line, "error: ")
	}
	closed := httptest.NewServer(http.NotFoundHandler())
	closed.Close()
	r.write(fixture.Files{"two": `current-context: closed
clusters: [{name: closed, cluster: {server: "` + closed.URL + `"}}, {name: near, cluster: {server: "` + r.url + `"}}]
contexts: [{name: closed, context: {cluster: closed}}, {name: near, context: {cluster: near}}]
`})
	assert.Regexp(t, "^cannot reach the cluster at "+closed.URL+": .*connection refused$", complaint(3, "bundle", "--kubeconfig=two", "--wait"))
	r.status(0, "--kubeconfig=two", "--context=near")
	assert.Equal(t, `the kubeconfig cannot be used: context "far" does not exist`, complaint(2, "bundle", "--context=far"))
	assert.Equal(t, "the kubeconfig cannot be used: stat absent: no such file or directory", complaint(2, "bundle", "--kubeconfig=absent"))
	assert.Equal(t, "--timeout: has no effect without --wait", complaint(2, "bundle", "--timeout=1m"))
	assert.Equal(t, "--timeout: is negative", complaint(2, "bundle", "--wait", "--timeout=-1m"))
	assert.Equal(t, ".: is no folder with an app-of-apps.yaml", complaint(2, "."))

	r.refuse(liveApplications, http.StatusForbidden)
	assert.Equal(t, "the cluster at SERVER forbids the read: Forbidden", complaint(3, "bundle"))
	r.refuse(liveApplications, http.StatusUnauthorized)
	assert.Equal(t, "the cluster at SERVER does not accept your credentials: Unauthorized", complaint(3, "bundle"))
	r.refuse(liveApplications, http.StatusNotFound)
	assert.Equal(t, "nvidia-stack: the cluster at SERVER has no Argo CD\n  next: name the cluster that runs Argo CD with --context", r.findings(1))

	r.env = append(r.env, "KUBECONFIG=absent")
	assert.Equal(t, "cannot reach a cluster: no kubeconfig names one", complaint(3, "bundle"))
	r.write(fixture.Files{"bundle/001-driver/application.yaml": "kind: Application\nmetadata: [\n"})
	assert.Regexp(t, `^001-driver/application.yaml:\d`, complaint(2, "bundle"))
}

func TestStatusChecksArgoCD(t *testing.T) {
	t.Parallel()
	const (
		key        = "resource.customizations.health.argoproj.io_Application"
		remedy     = "; apply the health check: kubectl -n argocd patch cm argocd-cm --patch-file bundle/argocd-cm-patch.yaml"
		tooOld     = "warning: Argo CD is too old for the bundle, which needs 3.2 for retry.refresh: "
		controller = "/apis/apps/v1/namespaces/argocd/statefulsets/controller"
	)
	r := newRollout(t, "--argocd-sync-retry-limit=-1")
	r.write(fixture.Files{"bundle/argocd-cm-patch.yaml": "data: {" + key + `: "-- aicr health check, version 7\nreturn 1"}`})
	r.commitAndDeploy()
	for script, want := range map[string]string{
		`null`:                                "warning: the health check for Applications is missing from argocd-cm, so no wave waits for another" + remedy,
		`"return 2"`:                          "warning: the health check in argocd-cm is not the bundle's, so waves may not wait as they should" + remedy,
		`"x = 'aicr-bundler.github.io/held'"`: "warning: the health check in argocd-cm is older than the bundle's" + remedy,
		`"-- aicr health check, version 6"`:   "warning: the health check in argocd-cm is older than the bundle's" + remedy,
		`"-- aicr health check, version 10"`:  "",
		`"-- aicr health check, version 7\r\n  return 1\n"`: "",
	} {
		r.patch(liveSettings, "data: {"+key+": "+script+"}")
		assert.Equal(t, want, r.findings(0), script)
	}
	r.patch(liveSettings, "data: {"+key+`: null, resource.customizations: "argoproj.io/Application: {health.lua: '-- aicr health check, version 8'}"}`)
	assert.Empty(t, r.findings(0))
	r.refuse(liveSettings, http.StatusForbidden)
	assert.Equal(t, "warning: not checked: the health check in argocd-cm (Forbidden)", r.findings(0))
	r.refuse(liveSettings, 0)

	for _, name := range []string{"nvidia-stack", "driver", "web"} {
		r.patchApp(name, "spec: {syncPolicy: {retry: null}}")
	}
	r.refuse(liveCRD, http.StatusForbidden)
	assert.Equal(t, "warning: not checked: whether Argo CD is 3.2 or later, as the bundle needs (Forbidden)", r.findings(0))
	r.refuse(liveCRD, 0)
	retryHas := func(field string) {
		r.patch(liveCRD, "spec: {versions: [{schema: {openAPIV3Schema: {properties: {spec: {properties: {syncPolicy: {properties: {retry: {properties: {"+field+": {}}}}}}}}}}}]}")
	}
	retryHas("limit")
	assert.Equal(t, tooOld+"its Application CRD lacks that field", r.findings(0))
	retryHas("refresh")
	assert.Empty(t, r.findings(0))
	for _, name := range []string{"nvidia-stack", "driver", "web"} {
		r.patchApp(name, "status: {resourceHealthSource: null}")
	}
	assert.Equal(t, tooOld+"its controller writes the status as those before 2.14 do", r.findings(0))
	for tag, want := range map[string]string{"v3.1.9": tooOld + "its controller is v3.1.9", "v3.2.0-rc1": "", "v3.10.0@sha256:00": ""} {
		r.patch(controller, "metadata: {labels: {app.kubernetes.io/component: application-controller}}\n"+
			"spec: {template: {spec: {containers: [{image: 'registry.example.com/proxy:1.0.0'}, {image: 'registry.example.com/argocd:"+tag+"'}]}}}")
		assert.Equal(t, want, r.findings(0), tag)
	}
}
