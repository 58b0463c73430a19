//go:build e2e

package lab

import (
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/Masterminds/semver/v3"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// resyncSeconds is how often Argo CD looks at each Application unasked. Much
// less, and that alone keeps a core busy, so tests call Refresh after a commit.
const resyncSeconds = "40"

var (
	//go:embed argocd-crds.yaml
	schemalessCRDs string
	//go:embed argocd-settings.yaml
	argoCDSettings string
)

// ArgoCD is an Argo CD in the namespace argocd of its cluster, with no health check for Applications.
type ArgoCD struct {
	*Cluster
	api string
}

// startRepoServer returns a shell for further parts of Argo CD, and the ports of Redis and the repo-server.
func (a *ArgoCD) startRepoServer(t *testing.T) (shell Shell, redis, repoServer string) {
	t.Helper()
	shell = a.Shell(t)
	shell = shell.With("ARGOCD_FAKE_IN_CLUSTER=true", "ARGOCD_GPG_ENABLED=false", "ARGOCD_EXEC_TIMEOUT=5m", "ARGOCD_GIT_REQUEST_TIMEOUT=2m", "ARGOCD_LOG_FORMAT=text")
	for _, variable := range []string{"ARGOCD_GNUPGHOME", "ARGOCD_TLS_DATA_PATH", "ARGOCD_SSH_DATA_PATH", "ARGOCD_PLUGINSOCKFILEPATH", "ARGOCD_APP_CONF_PATH"} {
		shell = shell.With(variable + "=" + t.TempDir())
	}
	redis, repoServer = claimPort(t), claimPort(t)
	shell.serve(t, "redis", "redis-server", "--bind", loopback, "--port", redis, "--save", "")
	awaitListener(t, "redis", redis)
	shell.With("ARGOCD_BINARY_NAME=argocd-repo-server").serve(t, "argocd-repo-server", "argocd", "--redis="+local(redis), "--metrics-port="+claimPort(t),
		"--address="+loopback, "--metrics-address="+loopback, "--port="+repoServer,
		"--parallelismlimit=4", "--revision-cache-expiration=3s")
	awaitListener(t, "the repo-server", repoServer)
	return shell, redis, repoServer
}

// StartArgoCD starts a cluster and an Argo CD for it.
func StartArgoCD(t *testing.T, controllerFlags ...string) *ArgoCD {
	t.Helper()
	a := &ArgoCD{Cluster: StartCluster(t)}
	a.install(t)
	shell, redis, repoServer := a.startRepoServer(t)
	shell.With("ARGOCD_BINARY_NAME=argocd-application-controller").serve(t, "argocd-application-controller", "argocd",
		slices.Concat(a.clientFlags(t, redis, repoServer), []string{"--app-resync=" + resyncSeconds, "--app-resync-jitter=0"}, controllerFlags)...)
	a.startAPI(t, shell, redis, repoServer)
	return a
}

// StartRenderer starts an Argo CD that only shows what Applications render: it has no controller, and its cluster no nodes.
// It finds argocd-cm patched, and the Applications in place.
func StartRenderer(t *testing.T, patchFile, applications string) *ArgoCD {
	t.Helper()
	a := &ArgoCD{Cluster: StartBareCluster(t)}
	a.install(t)
	a.Configure(t, patchFile)
	a.Apply(t, applications)
	shell, redis, repoServer := a.startRepoServer(t)
	a.startAPI(t, shell, redis, repoServer)
	return a
}

func (a *ArgoCD) clientFlags(t *testing.T, redis, repoServer string) []string {
	t.Helper()
	return []string{
		"--kubeconfig=" + a.kubeconfig, "--namespace=argocd", "--repo-server=" + local(repoServer), "--repo-server-timeout-seconds=300",
		"--redis=" + local(redis), "--metrics-port=" + claimPort(t),
	}
}

// startAPI starts Argo CD's API server, which is there to show what the repo-server renders.
func (a *ArgoCD) startAPI(t *testing.T, shell Shell, redis, repoServer string) {
	t.Helper()
	port := claimPort(t)
	shell.With("ARGOCD_BINARY_NAME=argocd-server").serve(t, "argocd-server", "argocd",
		append(a.clientFlags(t, redis, repoServer), "--address="+loopback, "--metrics-address="+loopback, "--port="+port, "--insecure", "--disable-auth")...)
	awaitListener(t, "Argo CD's API", port)
	a.api = "http://" + local(port) + "/api/v1"
}

// install takes Argo CD's own CRDs and settings from the reference data if it is there.
func (a *ArgoCD) install(t *testing.T) {
	t.Helper()
	a.Kubectl(t, "create", "namespace", "argocd")
	stock := filepath.Join(fixture.SharedDir(), "argocd")
	if _, err := os.Stat(stock); err == nil {
		a.Kubectl(t, "apply", "--server-side", "--validate=false", "--namespace=argocd", "--filename="+stock)
	} else {
		a.Apply(t, schemalessCRDs)
	}
	Await(t, "Argo CD's kinds are served", func() error {
		if result := a.shell.Try(t, "kubectl", "get", "applications,appprojects"); result.ExitCode != 0 {
			return fmt.Errorf("kubectl: %s", result.Stderr)
		}
		return nil
	})
	a.Apply(t, strings.ReplaceAll(argoCDSettings, "SECRET_KEY", rand.Text()))
}

// ArgoCDIsAtLeast compares the version under test.
func ArgoCDIsAtLeast(version string) bool {
	return !semver.MustParse(ArgoCDVersion()).LessThan(semver.MustParse(version))
}

// TrackingMark is the field by which Argo CD knows its objects.
func TrackingMark() []string {
	if ArgoCDIsAtLeast("3.0") {
		return Annotation("argocd.argoproj.io/tracking-id")
	}
	return Label("app.kubernetes.io/instance")
}

// Configure patches argocd-cm as a bundle's README says to.
func (a *ArgoCD) Configure(t *testing.T, patchFile string) {
	t.Helper()
	a.Kubectl(t, "-n", "argocd", "patch", "cm", "argocd-cm", "--patch-file", patchFile)
}

// Register makes another cluster a destination.
func (a *ArgoCD) Register(t *testing.T, name string, other *Cluster) {
	t.Helper()
	config, err := json.Marshal(map[string]any{"bearerToken": other.config.BearerToken, "tlsClientConfig": map[string][]byte{"caData": other.config.CAData}})
	require.NoError(t, err)
	a.Apply(t, fmt.Sprintf(`apiVersion: v1
kind: Secret
metadata: {name: %[1]s, namespace: argocd, labels: {argocd.argoproj.io/secret-type: cluster}}
stringData: {name: %[1]s, server: %[2]q, config: %[3]q}`, name, other.config.Host, config))
}

// Terminate ends an Application's running sync, with the command that the docs give.
// It repeats the command, since an attempt that fails at that moment overwrites it.
func (a *ArgoCD) Terminate(t *testing.T, application string) {
	t.Helper()
	const patch = `[{"op":"test","path":"/status/operationState/phase","value":"Running"},` +
		`{"op":"replace","path":"/status/operationState/phase","value":"Terminating"}]`
	running, _ := a.Application(t, application)
	require.Equal(t, "Running", running.Status.OperationState.Phase)
	a.AwaitApplication(t, application, "has ended its sync", func(app Application) bool {
		state := app.Status.OperationState
		if !state.StartedAt.Equal(running.Status.OperationState.StartedAt) {
			return true
		}
		if state.Phase == "Running" {
			a.Kubectl(t, "-n", "argocd", "patch", "application", application, "--type", "json", "-p", patch)
		}
		return state.Phase == "Failed"
	})
}

// Manifests returns what the repo-server renders for an Application at the head of its
// sources. The values of Secrets are masked.
func (a *ArgoCD) Manifests(t *testing.T, application string) Objects {
	t.Helper()
	objects, refusal := a.TryManifests(t, application)
	require.Empty(t, refusal, application)
	return objects
}

// TryManifests is Manifests for an Application that may fail to render.
func (a *ArgoCD) TryManifests(t *testing.T, application string) (objects Objects, refusal string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, a.api+"/applications/"+application+"/manifests", nil)
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	if response.StatusCode != http.StatusOK {
		return Objects{}, response.Status + ": " + string(body)
	}
	var answer struct{ Manifests []string }
	require.NoError(t, json.Unmarshal(body, &answer))
	return ParseObjects(t, strings.Join(answer.Manifests, "\n")), ""
}
