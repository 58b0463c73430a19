package walk

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/releases"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Checkout stands for the root's Git repository, or its OCI artifact. Its paths are from the top of
// that repository.
type Checkout struct {
	FS fs.FS
	// Dir is the folder that the user named, and Base its path in the repository.
	Dir, Base string
	// Bundles are the generated bundles that the walk starts in.
	Bundles []Bundle
	// Tool deploys a bundle that has no root Application.
	Tool releases.Tool

	// pins and isPartial are set for a bundle in memory, beside which the repository must be fetched.
	pins      *fetch.Pins
	isPartial bool
	// repoURL and remotes name the repository. For all but a bundle the walk settles them.
	repoURL string
	remotes []string
	// rootRevision is the revision at which the root reads the repository.
	rootRevision string
	// rootObjects are those of the root files. The folders and charts in starts hold further roots.
	rootObjects []Object
	starts      []string
	// isSearched is true if the user has named no root.
	isSearched bool
	root       *os.Root
	clone      clone

	pulled parallel.Memo[fetch.Reference, folder]
	charts parallel.Memo[[2]string, *loadedChart]
	builds parallel.Memo[string, Rendering]
}

// Bundle is a folder with a checksums.txt.
type Bundle struct {
	Path      string
	Checksums record.Checksums
	// Err is set if checksums.txt is missing or damaged.
	Err error
}

// Open opens the bundle in dir, or else the checkout whose top is dir. Roots name files of
// Applications, folders, kustomizations or charts; with none, the walk finds them. The caller must close it.
func Open(dir string, roots ...string) (*Checkout, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, problem.New(problem.Position{File: dir}, "is not a folder", "name a bundle's folder, or the top of a checkout")
	}
	checkout := &Checkout{Dir: dir, Base: "."}
	if err := checkout.open(os.DirFS(dir), roots, checkout.mount); err != nil {
		return nil, err
	}
	return checkout, nil
}

// open reads the roots from inDir, which stands for Dir. Once Base is known, mount must set FS.
func (c *Checkout) open(inDir fs.FS, roots []string, mount func() error) error {
	isBundle := len(roots) == 0 && has(inDir, application.RootFile)
	if isBundle {
		roots = []string{application.RootFile}
	} else if len(roots) == 0 {
		if found, err := c.addReleases(inDir); err != nil {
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
	case inside && c.clone.base != nil && !has(inDir, relative):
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

func has(fsys fs.FS, name string) bool {
	_, err := fs.Stat(fsys, name)
	return err == nil
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// InMemory returns the checkout of a bundle that will be at base. What the walk
// fetches is held against pins.
func InMemory(files filetree.Tree, base string, pins *fetch.Pins) (*Checkout, error) {
	checkout := &Checkout{FS: mounted{base: base, files: files.FS()}, Dir: base, Base: base, pins: pins, isPartial: true}
	var err error
	if checkout.rootObjects, err = readRoot(application.RootFile, files[application.RootFile].Data); err == nil {
		err = checkout.takeAsBundle(checkout.rootObjects)
	}
	checkout.Base = base
	return checkout, err
}

// Close releases the folder.
func (c *Checkout) Close() {
	if c.root != nil {
		_ = c.root.Close() // opened for reading only
	}
	c.clone.close()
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

// mount takes in the folders above a bundle if it lies where its root says,
// since hand-owned Applications may read from there.
func (c *Checkout) mount() error {
	absolute, err := filepath.Abs(c.Dir)
	if err != nil {
		return err
	}
	top, inPlace := strings.CutSuffix(absolute, filepath.FromSlash("/"+c.Base))
	if c.root, err = os.OpenRoot(top + string(filepath.Separator)); err != nil {
		return err
	}
	if c.FS = input.AsPushed(c.root.FS(), c.root.Name()); !inPlace && c.Base != "." {
		c.FS = mounted{base: c.Base, files: c.FS}
	}
	return nil
}

// addBundle reads the record of the bundle in dir, if there is one. A generated root is a sign of one only if trustMarker.
func (c *Checkout) addBundle(dir string, trustMarker bool) {
	if slices.ContainsFunc(c.Bundles, func(b Bundle) bool { return b.Path == dir }) {
		return
	}
	bundle := Bundle{Path: dir}
	text, err := fs.ReadFile(c.FS, path.Join(dir, record.ChecksumsFile))
	if bundle.Checksums, bundle.Err = record.ParseChecksums(text); err != nil {
		bundle.Err = errors.New("it is missing")
	}
	var root []byte
	if trustMarker {
		root, _ = fs.ReadFile(c.FS, path.Join(dir, application.RootFile)) // it was read a moment ago
	}
	if bundle.Checksums.IsBundle() || has(c.FS, path.Join(dir, record.JournalFile)) || strings.HasPrefix(string(root), yamldoc.MarkerStart) {
		c.Bundles = append(c.Bundles, bundle)
	}
}

// IsOwn reports whether a URL names the repository that the checkout stands for.
func (c *Checkout) IsOwn(url string) bool {
	isSame := func(own string) bool {
		return own != "" && (own == url || (address.IsOCI(url) == address.IsOCI(own) && address.SameHostAndPath(url, own)))
	}
	return isSame(c.repoURL) || slices.ContainsFunc(c.remotes, isSame)
}

func (c *Checkout) top() folder { return folder{fsys: c.FS, dir: ".", inCheckout: true} }

// bundleOf returns the bundle that holds name, and name's path within it.
func (c *Checkout) bundleOf(name string) (Bundle, string, bool) {
	for _, bundle := range slices.Backward(c.Bundles) {
		if relative, ok := below(bundle.Path, name); ok {
			return bundle, relative, true
		}
	}
	return Bundle{}, "", false
}

// IsGenerated reports whether a bundle's checksums.txt lists name.
func (c *Checkout) IsGenerated(name string) bool {
	bundle, relative, ok := c.bundleOf(name)
	return ok && bundle.Checksums[relative] != nil
}

// Display returns a path of the repository as seen from Dir.
func (c *Checkout) Display(name string) string {
	if relative, ok := below(c.Base, name); ok {
		return relative
	}
	return name
}

func below(dir, name string) (string, bool) {
	switch dir {
	case ".":
		return name, true
	case name:
		return ".", true
	}
	return strings.CutPrefix(name, dir+"/")
}

// mounted is a repository of which only the folder at base is at hand.
type mounted struct {
	base  string
	files fs.FS
}

// ReadFile keeps what files does to a file that is read whole.
func (m mounted) ReadFile(name string) ([]byte, error) {
	if relative, ok := below(m.base, name); ok {
		return fs.ReadFile(m.files, relative)
	}
	_, err := m.Open(name)
	return nil, err
}

func (m mounted) Open(name string) (fs.File, error) {
	if relative, ok := below(m.base, name); ok {
		return m.files.Open(relative)
	}
	return nil, fmt.Errorf("%s lies outside the bundle: %w", name, fs.ErrNotExist)
}
