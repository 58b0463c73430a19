//go:build e2e

package lab

import (
	"crypto/rand"
	_ "embed"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

var (
	//go:embed stages.yaml
	kwokStages string
	//go:embed nodes.yaml
	nodes string
)

// Cluster is a control plane with two nodes: cpu-0, labelled pool=system, and
// gpu-0, labelled pool=gpu and tainted nvidia.com/gpu. No container runs.
type Cluster struct {
	kubeconfig string
	config     *rest.Config
	client     dynamic.Interface
	discovery  discovery.DiscoveryInterface
	shell      Shell
}

// StartCluster returns a cluster that is ready for workloads.
func StartCluster(t *testing.T) *Cluster {
	t.Helper()
	awaitRoom(t)
	shell := NewShell(t)
	c := &Cluster{kubeconfig: filepath.Join(shell.Dir, "kubeconfig")}
	c.shell = shell.With("KUBECONFIG=" + c.kubeconfig)
	c.startAPIServer(t, c.startEtcd(t))
	c.Apply(t, nodes)
	c.startControllers(t)
	Await(t, "the controllers run", func() error {
		return c.discovery.RESTClient().Get().AbsPath("/api/v1/namespaces/default/serviceaccounts/default").Do(t.Context()).Error()
	})
	return c
}

func (c *Cluster) startEtcd(t *testing.T) (url string) {
	t.Helper()
	port, peer := claimPort(t), "http://"+local(claimPort(t))
	url = "http://" + local(port)
	c.shell.serve(t, "etcd", "etcd", "--data-dir=etcd", "--unsafe-no-fsync", "--listen-client-urls="+url, "--advertise-client-urls="+url,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	awaitListener(t, "etcd", port)
	return url
}

func (c *Cluster) startAPIServer(t *testing.T, etcd string) {
	t.Helper()
	port, token := claimPort(t), rand.Text()
	fixture.Files{"tokens.csv": token + ",admin,admin,system:masters\n"}.Write(t, c.shell.Dir)
	c.shell.serve(t, "kube-apiserver", "kube-apiserver",
		"--bind-address="+loopback, "--advertise-address="+loopback, "--secure-port="+port, "--endpoint-reconciler-type=none",
		"--etcd-servers="+etcd, "--tls-cert-file="+certificateFile(), "--tls-private-key-file="+keyFile(), "--token-auth-file=tokens.csv",
		"--service-account-issuer=https://kubernetes.default.svc", "--service-account-key-file="+keyFile(), "--service-account-signing-key-file="+keyFile(),
		"--authorization-mode=RBAC", "--allow-privileged", "--enable-priority-and-fairness=false",
		// No webhook has a container to answer it, and a call to a Service must fail at once.
		"--disable-admission-plugins=MutatingAdmissionWebhook,ValidatingAdmissionWebhook,TaintNodesByCondition", "--service-cluster-ip-range=127.96.0.0/16",
		// etcd 3.4 cannot report a watch's progress, without which streamed lists stall.
		"--feature-gates=WatchList=false", "--feature-gates=APIResponseCompression=false")

	authority, err := os.ReadFile(certificateFile())
	require.NoError(t, err)
	c.config = &rest.Config{
		Host: "https://" + local(port), BearerToken: token, TLSClientConfig: rest.TLSClientConfig{CAData: authority},
		QPS: -1, WarningHandler: rest.NoWarnings{},
	}
	require.NoError(t, clientcmd.WriteToFile(api.Config{
		Clusters:       map[string]*api.Cluster{"lab": {Server: c.config.Host, CertificateAuthorityData: authority, DisableCompression: true}},
		AuthInfos:      map[string]*api.AuthInfo{"lab": {Token: token}},
		Contexts:       map[string]*api.Context{"lab": {Cluster: "lab", AuthInfo: "lab"}},
		CurrentContext: "lab",
	}, c.kubeconfig))
	c.client, c.discovery = dynamic.NewForConfigOrDie(c.config), discovery.NewDiscoveryClientForConfigOrDie(c.config)
	Await(t, "the API server is ready", func() error {
		return c.discovery.RESTClient().Get().AbsPath("/readyz").Do(t.Context()).Error()
	})
}

func (c *Cluster) startControllers(t *testing.T) {
	t.Helper()
	// Without the node lifecycle controller, a busy machine cannot make a node look lost.
	controllers := []string{
		"deployment", "replicaset", "daemonset", "statefulset", "job", "disruption", "garbagecollector", "namespace", "serviceaccount", "resourcequota",
	}
	c.shell.serve(t, "kube-controller-manager", "kube-controller-manager", "--kubeconfig="+c.kubeconfig, "--secure-port=0", "--leader-elect=false",
		"--controllers="+strings.Join(controllers, ","), "--feature-gates=WatchListClient=false", "--kube-api-qps=200", "--kube-api-burst=400")
	c.shell.serve(t, "kube-scheduler", "kube-scheduler", "--kubeconfig="+c.kubeconfig, "--secure-port=0", "--leader-elect=false")
	fixture.Files{"stages.yaml": kwokStages}.Write(t, c.shell.Dir)
	c.shell.serve(t, "kwok", "kwok", "--kubeconfig="+c.kubeconfig, "--config=stages.yaml", "--manage-all-nodes")
}

// Shell returns a new shell whose current cluster is this one.
func (c *Cluster) Shell(t *testing.T) Shell {
	t.Helper()
	return NewShell(t).With("KUBECONFIG=" + c.kubeconfig)
}

// Kubectl runs a command that must succeed.
func (c *Cluster) Kubectl(t *testing.T, args ...string) string {
	t.Helper()
	return c.shell.Run(t, "kubectl", args...)
}

// Apply creates or updates the objects in a YAML stream.
func (c *Cluster) Apply(t *testing.T, manifests string) {
	t.Helper()
	c.shell.Reading(manifests).Run(t, "kubectl", "apply", "--server-side", "--validate=false", "--filename=-")
}

// CapabilityFlags returns the flags that describe this cluster to aicr render.
func (c *Cluster) CapabilityFlags(t *testing.T) []string {
	t.Helper()
	version, err := c.discovery.ServerVersion()
	require.NoError(t, err)
	_, lists, err := c.discovery.ServerGroupsAndResources()
	requireDiscovered(t, err)
	var apis []string
	for _, list := range lists {
		apis = append(apis, list.GroupVersion)
		for _, resource := range list.APIResources {
			if !strings.Contains(resource.Name, "/") {
				apis = append(apis, list.GroupVersion+"/"+resource.Kind)
			}
		}
	}
	return []string{"--kube-version=" + version.GitVersion, "--api-versions=" + strings.Join(apis, ",")}
}

// requireDiscovered lets pass the failure of an aggregated API, which no container serves.
func requireDiscovered(t *testing.T, err error) {
	t.Helper()
	if !discovery.IsGroupDiscoveryFailedError(err) {
		require.NoError(t, err)
	}
}
