package argocd

import (
	"io/fs"
	"path"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// superseded finds Applications that the root would deploy beside the generated
// ones, though they are only their predecessors: those of the same name, and
// those that AICR left behind without listing them.
func (g Generated) superseded(existing fs.FS) []string {
	names := map[string]bool{}
	for _, child := range g.Children {
		names[child.Metadata.Name] = true
	}
	var found []string
	entries, _ := fs.ReadDir(existing, ".") // a new folder has none
	for _, entry := range entries {
		name := path.Join(entry.Name(), application.ChildFile)
		if !entry.IsDir() || g.Files.Has(name) {
			continue
		}
		text, _ := fs.ReadFile(existing, name) // most folders have none
		place, _ := yamldoc.ParseOne(name, text, yamldoc.Lenient)
		if names[yamldoc.Scalar(place.Node, "metadata", "name")] || isAICRs(existing, entry.Name(), string(text)) {
			found = append(found, name)
		}
	}
	return found
}

// isAICRs recognises an Application that AICR wrote: by the template that it
// leaves in them or, should the user have mended that, by its shape in a bundle
// that is still AICR's.
func isAICRs(existing fs.FS, dir, text string) bool {
	_, noProvenance := fs.Stat(existing, record.ProvenanceFile)
	_, noRoot := fs.Stat(existing, application.RootFile)
	return strings.Contains(text, "{{ .RepoURL }}") ||
		(noProvenance != nil && noRoot == nil && strings.Contains(text, "$values/"+dir+"/values.yaml") && strings.Contains(text, application.WaveAnnotation))
}
