//go:build e2e

// Package e2e deploys the built binary's bundles with a real Argo CD and a real
// Helm, and asserts on the live objects.
//
// AICR_E2E_ARGOCD picks another version of Argo CD, and AICR_E2E_FULL=1 adds the
// slow tests, such as the reference stacks. go test -artifacts keeps the servers' logs.
package e2e

import (
	"os"
	"testing"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
)

func TestMain(m *testing.M) { os.Exit(lab.Main(m)) }
