// Package schema answers as the Kubernetes API server would, with no cluster:
// whether it takes an object, and which of its fields it drops.
package schema

import (
	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
)

// Checker compiles each CRD once. The zero value is ready, and safe for concurrent use.
type Checker struct {
	versions parallel.Memo[*yaml.Node, *customVersion]
}
