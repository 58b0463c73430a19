package manifest

import (
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// IsApplied is false for test and rollback hooks, and for what is marked Skip.
func (o Object) IsApplied() bool {
	annotations := yamldoc.Lookup(o.Place.Node, "metadata", "annotations")
	if hook := yamldoc.Scalar(annotations, "argocd.argoproj.io/hook"); hook != "" {
		return hook != "Skip"
	}
	hooks := yamldoc.Scalar(annotations, "helm.sh/hook")
	return hooks == "" || strings.Contains(hooks, "-install") || strings.Contains(hooks, "-upgrade") || strings.Contains(hooks, "-delete")
}
