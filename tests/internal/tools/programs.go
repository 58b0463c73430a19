package tools

import (
	"context"
	"strings"
)

// Program is a command at a pinned version.
type Program struct {
	// Name is the command's name.
	Name string
	// Version is what gets installed.
	Version string

	// accepts is the version, or the start of one, that a copy on PATH must report.
	accepts string
	// versionArgs make the command report its version.
	versionArgs string
	// Exactly one of condaPackage and goPackage provides the command.
	condaPackage, goPackage string
}

// conda describes a program from conda-forge, for which any patch release on PATH will do.
func conda(name, condaPackage, version, versionArgs string) Program {
	series := version[:strings.LastIndexByte(version, '.')]
	return Program{Name: name, Version: version, accepts: series, versionArgs: versionArgs, condaPackage: condaPackage}
}

// exactly is for programs whose version the docs quote.
func (p Program) exactly() Program {
	p.accepts = p.Version
	return p
}

// The versions of the programs that come in more than one.
const (
	Helm3Version  = "3.19.0"
	Helm4Version  = "4.2.0"
	ArgoCDVersion = "3.4.3"

	kubernetesVersion = "1.34.3"
)

// Helm3 returns the path of Helm 3.19.0.
func Helm3(ctx context.Context) (string, error) { return Helm(Helm3Version).Path(ctx) }

// Helm is the Helm CLI.
func Helm(version string) Program {
	return conda("helm", "kubernetes-helm", version, "version --short").exactly()
}

// ArgoCD is the one binary that holds all of Argo CD's servers.
func ArgoCD(version string) Program {
	return conda("argocd", "argocd-cli", version, "version --client --short").exactly()
}

// KubernetesServer is kube-apiserver, kube-controller-manager or kube-scheduler.
func KubernetesServer(name string) Program {
	return conda(name, "kubernetes-server", kubernetesVersion, "--version")
}

// Kubectl is the Kubernetes CLI.
func Kubectl() Program {
	return conda("kubectl", "kubernetes-client", kubernetesVersion, "version --client")
}

// Etcd is the API server's store.
func Etcd() Program { return conda("etcd", "etcd", "3.4.16", "--version") }

// Redis is Argo CD's cache.
func Redis() Program { return conda("redis-server", "redis-server", "8.8.0", "--version") }

// Kustomize is what Argo CD's repo-server runs for a kustomization.
func Kustomize() Program { return conda("kustomize", "kustomize", "5.8.1", "version") }

// OpenTofu checks the form of Terraform files.
func OpenTofu() Program { return conda("tofu", "opentofu", "1.11.5", "version") }

// Helmfile installs the bundles of the helmfile deployer.
func Helmfile() Program { return conda("helmfile", "helmfile", "1.5.2", "--version") }

// Flux is Flux's CLI, which holds its CRDs and builds a kustomization as its controller does.
func Flux() Program { return conda("flux", "flux", "2.8.8", "--version") }

// ShellCheck lints shell scripts.
func ShellCheck() Program { return conda("shellcheck", "shellcheck", "0.11.0", "--version") }

// Actionlint checks GitHub Actions workflows.
func Actionlint() Program { return conda("actionlint", "actionlint", "1.7.12", "--version") }

// KWOK stands in for the kubelets.
func KWOK() Program {
	return Program{Name: "kwok", Version: "0.7.0", accepts: "0.7", versionArgs: "--version", goPackage: "sigs.k8s.io/kwok/cmd/kwok"}
}
