//go:build e2e

// Package lab runs what the e2e suite deploys to: Kubernetes with KWOK in place
// of kubelets, Argo CD, and Git, Helm and OCI servers. Each belongs to the test
// that started it.
package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"

	"k8s.io/client-go/util/cert"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
	"github.com/aicr-bundler/aicr/tests/internal/tools"
)

const (
	loopback = "127.0.0.1"
	// dirVariable names the run's folder. It is set only within the sandbox.
	dirVariable = "AICR_E2E_SANDBOX"
)

// ArgoCDVersion returns the version under test.
func ArgoCDVersion() string { return cmp.Or(os.Getenv("AICR_E2E_ARGOCD"), tools.ArgoCDVersion) }

// Main gathers the programs, and then runs the tests in a copy of this process
// that can reach nothing but its own loopback and that nothing outlives.
func Main(m *testing.M) int {
	run := prepareAndRerun
	if os.Getenv(dirVariable) != "" {
		run = func() (int, error) {
			if err := raiseLoopback(); err != nil {
				return 0, err
			}
			return m.Run(), nil
		}
	}
	code, err := run()
	if err != nil {
		fmt.Fprintln(os.Stderr, "e2e:", err)
		return 1
	}
	return code
}

func prepareAndRerun() (exitCode int, err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, err := os.MkdirTemp("", "aicr-e2e-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	if err := errors.Join(linkPrograms(ctx, dir), build(ctx, dir), writeCertificate(dir)); err != nil {
		return 0, err
	}
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	// The tests mostly wait, so more run at once than there are cores. A later -parallel wins.
	command := exec.CommandContext(ctx, self, append([]string{"-test.parallel=64"}, os.Args[1:]...)...)
	command.Env = append(os.Environ(), dirVariable+"="+dir, "TMPDIR="+dir)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	err = runSandboxed(command)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode(), nil
	}
	return 0, err
}

// linkPrograms fills dir/bin, and gives each version of Helm a folder to put on PATH.
func linkPrograms(ctx context.Context, dir string) error {
	folders := map[string][]tools.Program{
		"bin": {
			tools.Etcd(), tools.KubernetesServer("kube-apiserver"), tools.KubernetesServer("kube-controller-manager"),
			tools.KubernetesServer("kube-scheduler"), tools.Kubectl(), tools.KWOK(), tools.Redis(), tools.ArgoCD(ArgoCDVersion()),
			tools.Helm(tools.Helm3Version), tools.Kustomize(), tools.Crane(), tools.OpenTofu(), tools.ShellCheck(), tools.Actionlint(),
			tools.Helmfile(), tools.Flux(),
		},
		string(Helm3): {tools.Helm(tools.Helm3Version)},
		string(Helm4): {tools.Helm(tools.Helm4Version)},
	}
	var errs []error
	for folder, programs := range folders {
		errs = append(errs, os.Mkdir(filepath.Join(dir, folder), 0o755))
		for _, program := range programs {
			path, err := program.Path(ctx)
			if err == nil {
				err = os.Symlink(path, filepath.Join(dir, folder, program.Name))
			}
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

func build(ctx context.Context, dir string) error {
	command := exec.CommandContext(ctx, "go", "build", "-o", filepath.Join(dir, "bin", "aicr"), "./cmd/aicr")
	command.Dir = fixture.Root()
	if out, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("building aicr: %w\n%s", err, out)
	}
	return nil
}

// writeCertificate makes the one certificate that every server presents and every client trusts.
func writeCertificate(dir string) error {
	certificate, key, err := cert.GenerateSelfSignedCertKey("localhost", []net.IP{net.ParseIP(loopback)}, nil)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(filepath.Join(dir, "tls.crt"), certificate, 0o600), os.WriteFile(filepath.Join(dir, "tls.key"), key, 0o600))
}

func inSandbox(parts ...string) string {
	return filepath.Join(os.Getenv(dirVariable), filepath.Join(parts...))
}

func certificateFile() string { return inSandbox("tls.crt") }
func keyFile() string         { return inSandbox("tls.key") }

// Helm is a major version of Helm.
type Helm string

// The versions of Helm that bundles must work with.
const (
	Helm3 Helm = "helm3"
	Helm4 Helm = "helm4"
)

// Path returns where the program is.
func (h Helm) Path() string { return inSandbox(string(h), "helm") }
