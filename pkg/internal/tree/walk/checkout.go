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
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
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

	// pins and isPartial are set for a bundle in memory, beside which the repository must be fetched.
	pins        *fetch.Pins
	isPartial   bool
	repoURL     string
	rootObjects []Object
	root        *os.Root
}

// Bundle is a folder with a checksums.txt.
type Bundle struct {
	Path      string
	Checksums record.Checksums
	// Err is set if checksums.txt is missing or damaged.
	Err error
}

// Open opens the bundle in dir or, given a rootFile, the checkout whose top is
// dir. The caller must close it.
func Open(dir, rootFile string) (*Checkout, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, problem.New(problem.Position{File: dir}, "is not a folder", "name a bundle's folder, or with --root the top of a checkout")
	}
	isBundle := rootFile == ""
	if isBundle {
		rootFile = filepath.Join(dir, application.RootFile)
		if _, err := os.Stat(rootFile); err != nil {
			return nil, problem.New(problem.Position{File: dir}, "has no "+application.RootFile,
				"name a bundle made with --deployer argocd, or for a checkout written by hand, name its root Application with --root")
		}
	} else if inDir := filepath.Join(dir, rootFile); exists(inDir) {
		rootFile = inDir
	}
	file, err := input.Load(rootFile, nil)
	if err != nil {
		return nil, err
	}
	checkout := &Checkout{Dir: dir, Base: "."}
	source, err := checkout.readRoot(file.Name, file.Text)
	if err != nil {
		return nil, err
	}
	if base := path.Clean(source.Path); isBundle && fs.ValidPath(base) {
		checkout.Base = base
	}
	if err := checkout.mount(); err != nil {
		return nil, err
	}
	checkout.placeRoot(rootFile, isBundle)
	return checkout, nil
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// InMemory returns the checkout of a bundle that will be at base. What the walk
// fetches is held against pins.
func InMemory(files filetree.Tree, base string, pins *fetch.Pins) (*Checkout, error) {
	checkout := &Checkout{FS: mounted{base: base, files: files.FS()}, Dir: base, Base: base, pins: pins, isPartial: true}
	_, err := checkout.readRoot(application.RootFile, files[application.RootFile].Data)
	return checkout, err
}

// Close releases the folder.
func (c *Checkout) Close() { _ = c.root.Close() } // opened for reading only

// readRoot returns the source through which the first Application reads this repository.
func (c *Checkout) readRoot(name string, text []byte) (Source, error) {
	objects, err := manifest.ParseLeniently(name, text)
	if err := cmp.Or(yamldoc.CheckInvisible(name, text), err); err != nil {
		return Source{}, err
	}
	for _, object := range objects {
		c.rootObjects = append(c.rootObjects, Object{Object: object, File: name})
	}
	var artifact *Source
	for _, root := range discover(nil, c.rootObjects, map[[2]string]*App{}) {
		if len(root.Errors) > 0 {
			return Source{}, problem.New(root.Definition.Place.Position(), root.Errors[0].Error(), "mend it")
		}
		for _, source := range root.Sources() {
			if source.Chart == "" && !address.IsOCI(source.RepoURL) {
				c.repoURL = source.RepoURL
				return source, nil
			} else if source.Chart == "" && source.Helm == nil {
				artifact = cmp.Or(artifact, &source)
			}
		}
	}
	if artifact != nil {
		c.repoURL = artifact.RepoURL
		return *artifact, nil
	}
	return Source{}, problem.New(problem.Position{File: name}, "holds no Application with a source in Git or in an OCI artifact", "name the file of the root Application with --root")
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
	if c.FS = input.AsPushed(c.root.FS(), c.root.Name()); !inPlace {
		c.FS = mounted{base: c.Base, files: c.FS}
	}
	return nil
}

// placeRoot gives the root file its path in the repository, and reads the
// records of the bundles at the top and beside that file.
func (c *Checkout) placeRoot(rootFile string, isBundle bool) {
	dirs := []string{c.Base}
	if relative, inside := relativeTo(c.Dir, rootFile); inside {
		name := path.Join(c.Base, filepath.ToSlash(relative))
		for i := range c.rootObjects {
			c.rootObjects[i].File, c.rootObjects[i].InCheckout = name, true
		}
		dirs = slices.Compact(append(dirs, path.Dir(name)))
	}
	for _, dir := range dirs {
		bundle := Bundle{Path: dir}
		text, err := fs.ReadFile(c.FS, path.Join(dir, record.ChecksumsFile))
		if bundle.Checksums, bundle.Err = record.ParseChecksums(text); err != nil {
			bundle.Err = errors.New("it is missing")
		}
		_, noJournal := fs.Stat(c.FS, path.Join(dir, record.JournalFile))
		if bundle.Checksums.IsBundle() || noJournal == nil || (isBundle && hasMarker(rootFile)) {
			c.Bundles = append(c.Bundles, bundle)
		}
	}
}

func hasMarker(rootFile string) bool {
	text, _ := os.ReadFile(rootFile) // it was read a moment ago
	return strings.HasPrefix(string(text), yamldoc.MarkerStart)
}

// IsOwn reports whether a URL names the repository that the checkout stands for.
func (c *Checkout) IsOwn(url string) bool {
	return address.IsOCI(url) == address.IsOCI(c.repoURL) && address.SameHostAndPath(url, c.repoURL)
}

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
