package bundler

import (
	"path/filepath"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/build"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/output"
)

// Result says what a run made.
type Result struct {
	Folders []Folder
	// Written and Removed list the files that changed or, with Check, would.
	Written, Removed []string
	Warnings, Notes  []string
	// NextSteps is a shell script that deploys the bundle.
	NextSteps string
	// Digest is that of the artifact, if the bundle is one.
	Digest string
}

// Folder describes one numbered folder.
type Folder struct {
	// Cluster is empty outside a site.
	Cluster, Dir, Shape string
	Wave                int
	Held                bool
}

func (r *Result) addChanges(outputDir string, changes output.Changes) {
	r.Written, r.Removed, r.Digest = changes.Written, changes.Removed, changes.Digest
	for _, dir := range changes.Stranded {
		r.Warnings = append(r.Warnings, filepath.Join(outputDir, dir)+" is no longer part of the bundle, but holds files of yours; move or delete them")
	}
}

func (r *Result) addCluster(built build.Cluster) {
	name, prefix := "", ""
	if built.Cluster != nil {
		name, prefix = built.Cluster.Name, built.Cluster.Name+": "
	}
	for folder, component := range built.Each() {
		r.Folders = append(r.Folders, Folder{Cluster: name, Dir: folder.Dir, Wave: folder.Wave, Shape: component.Describe(folder), Held: component.ArgoCD.Held})
	}
	for _, warning := range built.Warnings {
		r.Warnings = append(r.Warnings, prefix+warning)
	}
	for _, note := range built.Notes {
		r.Notes = append(r.Notes, prefix+note)
	}
}
