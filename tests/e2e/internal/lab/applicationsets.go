//go:build e2e

package lab

import "testing"

const applicationSetCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: applicationsets.argoproj.io}
spec:
  group: argoproj.io
  scope: Namespaced
  names: {kind: ApplicationSet, plural: applicationsets}
  versions:
    - {name: v1alpha1, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`

// StartApplicationSets starts a cluster in which ApplicationSets generate Applications, and nothing syncs those.
// The controller finds the given manifests in place, so that it generates from all of them at its first try.
func StartApplicationSets(t *testing.T, manifests string) *Cluster {
	t.Helper()
	a := &ArgoCD{Cluster: StartCluster(t)}
	a.Apply(t, applicationSetCRD)
	a.install(t)
	a.Kubectl(t, "wait", "--for=condition=Established", "--timeout=5m", "crd/applicationsets.argoproj.io")
	a.Apply(t, manifests)
	shell, _, repoServer := a.startRepoServer(t)
	shell.With("ARGOCD_BINARY_NAME=argocd-applicationset-controller").serve(t, "argocd-applicationset-controller", "argocd",
		"--kubeconfig="+a.kubeconfig, "--namespace=argocd", "--argocd-repo-server="+local(repoServer),
		"--metrics-addr="+local(claimPort(t)), "--probe-addr="+local(claimPort(t)), "--webhook-addr="+local(claimPort(t)))
	return a.Cluster
}
