package bundler

import (
	"io/fs"
	"path"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// rivals finds Applications that a root would deploy beside the generated
// ones, though they are only their predecessors: those of the same name, and
// those that AICR left behind without listing them.
func (r *run) rivals(existing fs.FS, files filetree.Tree) []string {
	var rivals []string
	for _, j := range r.selected() {
		names := map[string]bool{}
		for _, p := range j.parts {
			for _, folder := range p.folders {
				names[j.argo.NamePrefix+folder.Name] = true
			}
		}
		entries, _ := fs.ReadDir(existing, j.dir()) // a new folder has none
		for _, entry := range entries {
			name := path.Join(j.dir(), entry.Name(), application.ChildFile)
			if !entry.IsDir() || files.Has(name) || r.Deployer != deployArgoCD {
				continue
			}
			text, _ := fs.ReadFile(existing, name) // most folders have none
			place, _ := yamldoc.ParseOne(name, text, yamldoc.Lenient)
			if names[yamldoc.Scalar(place.Node, "metadata", "name")] || isAICRs(existing, j.dir(), entry.Name(), string(text)) {
				rivals = append(rivals, name)
			}
		}
	}
	return rivals
}

// isAICRs recognises an Application that AICR wrote: by the template that it
// leaves in them or, should the user have mended that, by its shape in a bundle
// that is still AICR's.
func isAICRs(existing fs.FS, bundle, dir, text string) bool {
	_, noProvenance := fs.Stat(existing, path.Join(bundle, record.ProvenanceFile))
	_, noRoot := fs.Stat(existing, path.Join(bundle, application.RootFile))
	return strings.Contains(text, "{{ .RepoURL }}") ||
		(noProvenance != nil && noRoot == nil && strings.Contains(text, "$values/"+dir+"/values.yaml") && strings.Contains(text, application.WaveAnnotation))
}
