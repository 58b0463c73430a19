package argocd

import (
	"bytes"
	"io/fs"
	"path"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// otherChild is an application.yaml that a root's glob takes, and that this run does not write.
type otherChild struct {
	file string
	// isPredecessor is true for one with the name of a generated Application, and for one of AICR's.
	isPredecessor bool
	isSkipped     bool
}

func (g Generated) otherChildren(existing fs.FS) []otherChild {
	if existing == nil {
		return nil
	}
	names := map[string]bool{}
	for _, child := range g.Children {
		names[child.Metadata.Name] = true
	}
	var found []otherChild
	entries, _ := fs.ReadDir(existing, ".") // a new folder has none
	for _, entry := range entries {
		name := path.Join(entry.Name(), application.ChildFile)
		if !entry.IsDir() || g.Files.Has(name) {
			continue
		}
		if text, err := fs.ReadFile(existing, name); err == nil {
			found = append(found, otherChild{
				file:          name,
				isPredecessor: names[yamldoc.Scalar(yamldoc.Glance(text), "metadata", "name")] || isAICRs(existing, entry.Name(), string(text)),
				isSkipped:     bytes.Contains(text, []byte(application.SkipFileMarker)),
			})
		}
	}
	return found
}

// superseded finds the predecessors that the root would deploy beside the generated Applications.
func (g Generated) superseded() []string {
	var found []string
	for _, other := range g.others {
		if other.isPredecessor {
			found = append(found, other.file)
		}
	}
	return found
}

// handOwned finds the user's own Applications in the bundle's folder.
func (g Generated) handOwned(existing fs.FS) []string {
	if len(g.others) == 0 {
		return nil
	}
	var listed []byte
	for _, name := range []string{record.ChecksumsFile, record.JournalFile} {
		text, _ := fs.ReadFile(existing, name) // without it, nothing is listed
		listed = append(listed, text...)
	}
	generated, _ := record.ParseChecksums(listed) // the writer reports a damaged one
	var found []string
	for _, other := range g.others {
		if generated[other.file] == nil && !other.isPredecessor && !other.isSkipped {
			found = append(found, other.file)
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
