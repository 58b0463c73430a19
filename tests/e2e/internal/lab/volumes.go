//go:build e2e

package lab

import "testing"

// BindClaims starts the controller that binds claims to volumes. Nothing provisions any.
func (c *Cluster) BindClaims(t *testing.T) {
	t.Helper()
	c.shell.serve(t, "volume-binder", "kube-controller-manager", "--kubeconfig="+c.kubeconfig, "--secure-port=0", "--leader-elect=false",
		"--controllers=persistentvolume-binder", "--feature-gates=WatchListClient=false")
}
