package settings

import (
	"context"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/cluster"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// KubeVersionAt returns the version that the settings file at name gave at a commit, or "".
func KubeVersionAt(ctx context.Context, commit, name string) string {
	text, _ := git.Committed(ctx, commit, name) // a missing file gives none
	file, _ := parse(name, yamldoc.Normalize(text))
	for _, s := range file.settings {
		if s.Flag() == "kube-version" && cluster.CheckVersion(s.Value) == nil {
			return s.Value
		}
	}
	return ""
}
