package walk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/releases"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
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
	// above is the path of the repository's top among the files at hand.
	above string
	root  *os.Root
	clone clone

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

// mount takes in the folders above a bundle if it lies where its root says, since hand-owned Applications
// may read from there. The root's word never takes in more than whole, in which the bundle lies at within.
func (c *Checkout) mount(whole fs.FS, within string) (err error) {
	top, inPlace := strings.CutSuffix("/"+within, "/"+c.Base)
	if c.above = path.Join(".", top); !inPlace {
		c.above = within
	}
	if c.FS, err = fs.Sub(whole, c.above); !inPlace && c.Base != "." {
		c.FS = mounted{base: c.Base, files: c.FS}
	}
	return err
}

// ignored names the files in a folder of the checkout that are on disk, but that Git ignores.
func (c *Checkout) ignored(dir string, recurse bool) []string {
	base := "."
	if _, isMounted := c.FS.(mounted); isMounted {
		base = c.Base
	}
	relative, isAtHand := below(base, dir)
	if c.clone.workTree == nil || !isAtHand {
		return nil
	}
	names := c.clone.workTree.Ignored(path.Join(c.above, relative), recurse)
	for i, name := range names {
		relative, _ = below(c.above, name)
		names[i] = path.Join(base, relative)
	}
	return names
}

// IsOnDisk reports whether anything is at name, even if Git ignores it.
func (c *Checkout) IsOnDisk(name string) bool {
	_, err := fs.Stat(c.FS, name)
	return err == nil || errors.Is(err, git.ErrIgnored)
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
	if bundle.Checksums.IsBundle() || c.IsOnDisk(path.Join(dir, record.JournalFile)) || strings.HasPrefix(string(root), yamldoc.MarkerStart) {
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
