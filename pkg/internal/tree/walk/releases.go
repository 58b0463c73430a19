package walk

import (
	"io/fs"
	"path"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/releases"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
)

// addReleases makes roots of the releases of a bundle that has no root Application, if inDir is one.
func (c *Checkout) addReleases(inDir fs.FS, formats []releases.Format) (found bool, err error) {
	bundle, found, err := readReleases(inDir, c.Dir, formats)
	if !found || err != nil {
		return found, err
	}
	c.Tool, c.repoURL, c.Base = bundle.Tool, bundle.Repo, bundle.Base
	for _, release := range bundle.Releases {
		objects, err := readRoot(release.File, release.Application)
		if err != nil {
			return true, err
		}
		definition := objects[0]
		definition.File, definition.InCheckout, definition.release = path.Join(c.Base, release.File), true, release
		// Its lines are not the file's.
		definition.Place.File = ""
		c.rootObjects = append(c.rootObjects, definition)
		for _, source := range pathSources(objects) {
			if c.IsOwn(source.RepoURL) {
				c.rootRevision = source.TargetRevision
			}
		}
	}
	return true, nil
}

func readReleases(inDir fs.FS, dir string, formats []releases.Format) (bundle releases.Bundle, found bool, err error) {
	if filetree.Exists(inDir, record.ProvenanceFile) {
		for _, format := range formats {
			if bundle, found, err = format.Read(inDir, dir); found {
				break
			}
		}
	}
	return bundle, found, err
}

// Tool returns what deploys the tree.
func (t *Tree) Tool() releases.Tool {
	if t.Checkout == nil {
		return releases.Tool{}
	}
	return t.Checkout.Tool
}

// IsRelease reports whether a tool other than Argo CD creates the Application, or the Helm release that it stands for.
func (a *App) IsRelease() bool { return a.Definition.release != nil }
