// Package checkout holds the files of a repository at one revision, and what Git knows of them.
// It reads only what a commit would hold, so that it is safe on anyone's branch.
package checkout

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/releases"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
)

// Checkout stands for the root's Git repository, or its OCI artifact. Its paths are from the top of
// that repository. It is never changed once it is open, and is safe for concurrent use.
type Checkout struct {
	FS fs.FS
	// Dir is the folder that the user named, and Base its path in the repository.
	Dir, Base string
	Start     Start
	// Bundles are the generated bundles that the roots lie in.
	Bundles []Bundle
	// Tool deploys a bundle that has no root Application.
	Tool releases.Tool
	// IsPast is true for a commit, which may be from before there was any root.
	IsPast bool
	// IsPartial is true for a bundle in memory, beside which the repository must be fetched. What is fetched is held against Pins.
	IsPartial bool
	Pins      *fetch.Pins

	// repoURL and remotes name the repository, and rootRevision is that at which the root reads it.
	repoURL, rootRevision string
	remotes               []string
	// baseRevision is what the user has called the old side of a comparison.
	baseRevision string
	// settled has what a comparison has decided of where the checkout stands in.
	settled map[Read]bool
	// above is the path of the repository's top among the files at hand.
	above string
	past  past
	// clone is nil outside a Git work tree. Outside one, roots are the folders that are open.
	clone    *clone
	roots    []*os.Root
	listings *parallel.Memo[string, listing]
	// setup is read when it is first needed.
	setup func() setup
}

// Start is where the user has the reading begin.
type Start struct {
	// Files hold Applications or ApplicationSets.
	Files []RootFile
	// Paths are folders, kustomizations, charts and Jsonnet, which must be searched or rendered.
	Paths []string
	// Releases are those of a bundle without a root Application.
	Releases []*releases.Release
	// IsSearched is true if the user has named no root.
	IsSearched bool
	// LacksRoot is true for an earlier commit that has nothing where a named root is now.
	LacksRoot bool
}

// RootFile is a file that is applied by hand. If it is not in the checkout, its path is as the user gave it.
type RootFile struct {
	Path       string
	InCheckout bool
	Objects    []*manifest.Outline
}

// Bundle is a folder with a checksums.txt.
type Bundle struct {
	Path      string
	Checksums record.Checksums
	// Err is set if checksums.txt is missing or damaged.
	Err error
}

// Folder is where a source's files are.
type Folder struct {
	// ID tells FS from the others that one checkout leads to.
	ID         string
	FS         fs.FS
	Dir        string
	InCheckout bool
}

// Top returns the top of the checkout.
func (c *Checkout) Top() Folder { return Folder{FS: c.FS, Dir: ".", InCheckout: true} }

// Close releases the files, also for each checkout that Identified made of this one.
func (c *Checkout) Close() {
	for _, root := range c.roots {
		_ = root.Close() // opened for reading only
	}
	if c.clone != nil {
		c.clone.close()
	}
}

// IsOwn reports whether a URL names the repository that the checkout stands for.
func (c *Checkout) IsOwn(url string) bool {
	isSame := func(own string) bool {
		return own != "" && (own == url || (address.IsOCI(url) == address.IsOCI(own) && address.SameHostAndPath(url, own)))
	}
	return isSame(c.repoURL) || slices.ContainsFunc(c.remotes, isSame)
}

// OwnNearTo returns a URL of this repository that another misses by a slip, in the whole or in the repository's name. It is "" if there is none.
func (c *Checkout) OwnNearTo(url string) string {
	for _, own := range append([]string{c.repoURL}, c.remotes...) {
		meant, written := address.HostAndPath(own), address.HostAndPath(url)
		_, isSlip := problem.NewSlips(meant).Meant(written)
		if _, isSlipInName := problem.NewSlips(path.Base(meant)).Meant(path.Base(written)); own != "" && (isSlip || isSlipInName) && !c.IsOwn(url) {
			return own
		}
	}
	return ""
}

// IsOnDisk reports whether anything is at name, even if Git ignores it.
func (c *Checkout) IsOnDisk(name string) bool {
	_, err := fs.Stat(c.FS, name)
	return err == nil || errors.Is(err, git.ErrIgnored)
}

// IsGenerated reports whether a bundle's checksums.txt lists name.
func (c *Checkout) IsGenerated(name string) bool {
	for _, bundle := range slices.Backward(c.Bundles) {
		if relative, ok := filetree.Below(bundle.Path, name); ok {
			return bundle.Checksums[relative] != nil
		}
	}
	return false
}

// Display returns a path of the repository as seen from Dir.
func (c *Checkout) Display(name string) string {
	if relative, ok := filetree.Below(c.Base, name); ok {
		return relative
	}
	return name
}

// mounted is a repository of which only the folder at base is at hand.
type mounted struct {
	base  string
	files fs.FS
}

// ReadFile keeps what files does to a file that is read whole.
func (m mounted) ReadFile(name string) ([]byte, error) {
	if relative, ok := filetree.Below(m.base, name); ok {
		return fs.ReadFile(m.files, relative)
	}
	_, err := m.Open(name)
	return nil, err
}

func (m mounted) Open(name string) (fs.File, error) {
	if relative, ok := filetree.Below(m.base, name); ok {
		return m.files.Open(relative)
	}
	return nil, fmt.Errorf("%s lies outside the bundle: %w", name, fs.ErrNotExist)
}
