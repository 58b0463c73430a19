//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
)

// helmBundle is a bundle for the Helm deployer. Its scripts run from another directory.
type helmBundle struct {
	dir   string
	shell lab.Shell
}

func newHelmBundle(t *testing.T, cluster *lab.Cluster, helm lab.Helm, recipe string, flags ...string) helmBundle {
	t.Helper()
	// The shell would split this name, and so would Helm's --values.
	bundle := helmBundle{dir: filepath.Join(t.TempDir(), `the "bundle", v1`), shell: cluster.Shell(t).Preferring(helm.Path())}
	bundle.shell.Run(t, "aicr", append([]string{"bundle", "--recipe=" + recipe, "--output=" + bundle.dir}, flags...)...)
	return bundle
}

func (b helmBundle) script(name string) string { return filepath.Join(b.dir, name) }

// deploy must succeed at the first attempt, unless the options allow more.
func (b helmBundle) deploy(t *testing.T, options ...string) string {
	t.Helper()
	return b.shell.Run(t, b.script("deploy.sh"), append([]string{"--retries=0"}, options...)...)
}

// failToDeploy must exit with 1, and returns the script's last words.
func (b helmBundle) failToDeploy(t *testing.T, options ...string) string {
	t.Helper()
	result := b.shell.Try(t, b.script("deploy.sh"), append([]string{"--retries=0"}, options...)...)
	require.Equal(t, 1, result.ExitCode, result.Stderr)
	lines := strings.Split(strings.TrimSpace(result.Stderr), "\n")
	return lines[len(lines)-1]
}

func (b helmBundle) undeploy(t *testing.T, options ...string) string {
	t.Helper()
	return b.shell.Run(t, b.script("undeploy.sh"), append([]string{"--yes"}, options...)...)
}

// kubeconfig is a copy of a cluster's, which has the context lab.
type kubeconfig struct{ path, text string }

func copyKubeconfig(t *testing.T, cluster *lab.Cluster) kubeconfig {
	t.Helper()
	k := kubeconfig{path: filepath.Join(t.TempDir(), "the kubeconfig"), text: cluster.Kubectl(t, "config", "view", "--raw")}
	require.NoError(t, os.WriteFile(k.path, []byte(k.text), 0o600))
	return k
}

// goAstray makes a context that does not exist the current one.
func (k kubeconfig) goAstray(t *testing.T) {
	t.Helper()
	assert.NoError(t, os.WriteFile(k.path, []byte(strings.Replace(k.text, "current-context: lab", "current-context: astray", 1)), 0o600))
}

// releases returns the status of each release in a namespace.
func (b helmBundle) releases(t *testing.T, namespace string) map[string]string {
	t.Helper()
	var list []struct{ Name, Status string }
	text := b.shell.Run(t, "helm", "list", "--deployed", "--failed", "--pending", "--uninstalling", "--output=json", "--namespace="+namespace)
	require.NoError(t, json.Unmarshal([]byte(text), &list))
	statuses := map[string]string{}
	for _, release := range list {
		statuses[release.Name] = release.Status
	}
	return statuses
}
