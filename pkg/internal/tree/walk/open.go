package walk

import (
	"cmp"
	"context"
	"errors"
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
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Open opens the bundle in dir, or else the checkout whose top is dir. Roots name files of
// Applications, folders, kustomizations or charts; with none, the walk finds them.
// A bundle without a root Application must be of one of the formats. The caller must close the checkout.
func Open(ctx context.Context, dir string, formats []releases.Format, roots ...string) (*Checkout, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, problem.New(problem.Position{File: dir}, "is not a folder", "name a bundle's folder, or the top of a checkout")
	}
	checkout := &Checkout{Dir: dir, Base: "."}
	whole, within, err := checkout.openFolder(ctx)
	if err == nil {
		err = checkout.open(ctx, whole, within, formats, roots)
	}
	if err != nil {
		checkout.Close()
		return nil, err
	}
	return checkout, nil
}

// openFolder returns all that may be read, and Dir's path in it: the work tree that holds Dir, or else the
// current folder if that holds it, or else Dir.
func (c *Checkout) openFolder(ctx context.Context) (whole fs.FS, within string, err error) {
	if err := git.CheckLinks(ctx, c.Dir); err != nil {
		return nil, "", err
	}
	if c.clone.workTree, err = git.OpenWorkTree(ctx, c.Dir); err == nil {
		return input.AsPushed(c.clone.workTree, c.clone.workTree.Top), c.clone.workTree.Within, nil
	} else if !errors.Is(err, git.ErrNoWorkTree) {
		return nil, "", err
	}
	top, within := c.Dir, "."
	real, _ := filepath.EvalSymlinks(c.Dir) // it was found a moment ago
	if relative, isBelow := relativeTo(".", real); isBelow {
		top, within = ".", filepath.ToSlash(relative)
	}
	if c.root, err = os.OpenRoot(top); err != nil {
		return nil, "", err
	}
	return c.root.FS(), within, nil
}

// open reads the roots from Dir, which is at within in whole.
func (c *Checkout) open(ctx context.Context, whole fs.FS, within string, formats []releases.Format, roots []string) error {
	inDir, err := fs.Sub(whole, within)
	if err != nil {
		return err
	}
	_, noRoot := fs.Lstat(inDir, application.RootFile)
	isBundle := len(roots) == 0 && (noRoot == nil || errors.Is(noRoot, git.ErrIgnored))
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
		if err := c.addRoot(ctx, inDir, root, isBundle); err != nil {
			return err
		}
	}
	if err := c.mount(whole, within); err != nil {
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

func (c *Checkout) addRoot(ctx context.Context, inDir fs.FS, root string, isBundle bool) error {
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
	case inside && (c.clone.base != nil || isBundle):
		file.Name = root
		if file.Text, err = yamldoc.ReadFile(inDir, relative); err == nil {
			file.Text, err = yamldoc.Text(root, file.Text)
		} else if cause, ok := errors.AsType[*fs.PathError](err); ok {
			err = problem.New(problem.Position{File: root}, "cannot be read: "+cause.Err.Error(), "make it a file that can be committed")
		}
	default:
		if err = git.CheckLinks(ctx, root); err == nil {
			file, err = input.Load(root, nil)
		}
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
