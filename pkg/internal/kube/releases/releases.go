// Package releases is how a deployer tells the reading side what a bundle without a root
// Application deploys: a unit for each Helm release, or for each Application that the tool creates.
package releases

import (
	"io/fs"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
)

// Format is the files of one deployer.
type Format interface {
	// Read goes by the files that the tool goes by, so that it sees a hand edit as the tool will.
	// It returns false if fsys holds no bundle of this format. Its errors name files from dir.
	Read(fsys fs.FS, dir string) (bundle Bundle, found bool, err error)
}

// Tool is what deploys a bundle. The zero value is Argo CD, from a root Application.
type Tool struct {
	Name string
	// RunsHelm is true if the releases are Helm's, so that nothing holds that is particular to Argo CD.
	RunsHelm bool
	// IsLocal is true if the tool reads the bundle where it lies, and not from Git.
	IsLocal bool
	// IgnoresWaves is true if it starts a release as soon as those that it needs are ready.
	IgnoresWaves bool
}

// Bundle is what a bundle deploys.
type Bundle struct {
	Tool Tool
	// Repo is the URL of its repository, and Base its path there. Either is "." if the files do not say.
	Repo, Base string
	Releases   []*Release
}

// Release is one folder's unit.
type Release struct {
	Unit declared.Unit
	// File defines it, and Dir is the bundle of a site that it belongs to, or ".". Both are from the top.
	File, Dir string
	// Definition is the object that the tool creates for an Application. A Helm release has none, and states its Wave.
	Definition *manifest.Outline
	Wave       int

	needs []*Release
}

// Awaits reports whether the release needs other, however indirectly.
func (r *Release) Awaits(other *Release) bool {
	seen := map[*Release]bool{}
	for queue := slices.Clone(r.needs); len(queue) > 0 && !seen[other]; queue = queue[1:] {
		if next := queue[0]; !seen[next] {
			seen[next], queue = true, append(queue, next.needs...)
		}
	}
	return seen[other]
}
