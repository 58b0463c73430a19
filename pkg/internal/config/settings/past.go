package settings

import (
	"context"

	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/source/oci"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Past is how the settings file had a folder read at an earlier commit.
type Past struct {
	// Folder is what it was about, if that lies in its clone.
	Folder string
	// These are as they were written, and may be empty or invalid.
	KubeVersion, HelmVersion, Snapshot string
}

// At returns what the settings file at name said at a commit, as far as that can be read. It is not found if the commit lacks the file.
func At(ctx context.Context, commit, name string) (past Past, found bool) {
	text, err := git.Committed(ctx, commit, name)
	if err != nil {
		return Past{}, false
	}
	file, _ := parse(name, yamldoc.Normalize(text)) // the change may be the one that mends it
	if folder := file.Folder(); !oci.IsLocation(folder) && !input.IsOutsideClone(name, folder) {
		past.Folder = folder
	}
	for _, s := range file.settings {
		switch s.Flag() {
		case "kube-version":
			past.KubeVersion = s.Value
		case "snapshot":
			past.Snapshot = s.Value
		case "helm-version":
			past.HelmVersion = s.Value
		}
	}
	return past, true
}
