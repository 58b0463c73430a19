package walk

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/releases"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Open opens the bundle in dir, or else the checkout whose top is dir. Roots name files of
// Applications, folders, kustomizations or charts; with none, the walk finds them.
// A bundle without a root Application must be of one of the formats. The caller must close the checkout.
func Open(dir string, formats []releases.Format, roots ...string) (*Checkout, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, problem.New(problem.Position{File: dir}, "is not a folder", "name a bundle's folder, or the top of a checkout")
	}
	checkout := &Checkout{Dir: dir, Base: "."}
	if err := checkout.open(os.DirFS(dir), formats, roots, checkout.mount); err != nil {
		return nil, err
	}
	return checkout, nil
}

// open reads the roots from inDir, which stands for Dir. Once Base is known, mount must set FS.
func (c *Checkout) open(inDir fs.FS, formats []releases.Format, roots []string, mount func() error) error {
	isBundle := len(roots) == 0 && filetree.Exists(inDir, application.RootFile)
	if isBundle {
		roots = []string{application.RootFile}
	} else if len(roots) == 0 {
		if found, err := c.addReleases(inDir, formats); err != nil {
			return err
		} else if !found {
			roots, c.isSearched = []string{"."}, true
		}
	}
	for _, root := range roots {
		if err := c.addRoot(inDir, root, isBundle); err != nil {
			return err
		}
	}
	if err := mount(); err != nil {
		return err
	}
	c.addBundle(c.Base, isBundle)
	for _, object := range c.rootObjects {
		if object.InCheckout {
			c.addBundle(path.Dir(object.File), false)
		}
	}
	return nil
}

func (c *Checkout) addRoot(inDir fs.FS, root string, isBundle bool) error {
	if joined := filepath.Join(c.Dir, root); exists(joined) || isBundle {
		root = joined
	}
	relative, inside := relativeTo(c.Dir, root)
	relative = filepath.ToSlash(relative)
	var file input.File
	var err error
	switch {
	case inside && c.clone.base != nil && !filetree.Exists(inDir, relative):
		return nil // it did not exist then
	case inside && needsWalker(inDir, relative):
		c.starts = append(c.starts, relative)
		return nil
	case inside && c.clone.base != nil:
		file.Name = root
		if file.Text, err = yamldoc.ReadFile(inDir, relative); err == nil {
			file.Text, err = yamldoc.Text(root, file.Text)
		}
	default:
		file, err = input.Load(root, nil)
	}
	if err != nil {
		return err
	}
	objects, err := readRoot(file.Name, file.Text)
	if err == nil && isBundle {
		err = c.takeAsBundle(objects)
	}
	for _, object := range objects {
		if inside {
			object.File, object.InCheckout = path.Join(c.Base, relative), true
		}
		c.rootObjects = append(c.rootObjects, object)
	}
	return err
}

func readRoot(name string, text []byte) ([]Object, error) {
	parsed, err := manifest.ParseLeniently(name, text)
	if err := cmp.Or(yamldoc.CheckInvisible(name, text), err); err != nil {
		return nil, err
	}
	objects := from(parsed, name, folder{})
	for _, object := range objects {
		if !object.IsArgo("Application") {
			continue
		}
		if _, err := specOf(object); err != nil {
			return nil, problem.New(object.Place.Position(), err.Error(), "mend it")
		}
	}
	if !slices.ContainsFunc(objects, isAppOrSet) {
		return nil, problem.New(problem.Position{File: name}, "holds no Application or ApplicationSet", "name a root with --root, or leave it out to have the roots found")
	}
	return objects, nil
}

// takeAsBundle takes the repository and the bundle's place in it from the root's first source that has a path.
func (c *Checkout) takeAsBundle(objects []Object) error {
	sources := pathSources(objects)
	if len(sources) == 0 {
		return problem.New(problem.Position{File: objects[0].File}, "holds no Application with a source in Git or in an OCI artifact", "name the file of the root Application with --root")
	}
	own := sources[max(0, slices.IndexFunc(sources, func(s Source) bool { return !address.IsOCI(s.RepoURL) }))]
	c.repoURL, c.rootRevision = own.RepoURL, own.TargetRevision
	if base := path.Clean(own.Path); fs.ValidPath(base) {
		c.Base = base
	}
	return nil
}
