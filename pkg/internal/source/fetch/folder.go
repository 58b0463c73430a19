package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
)

// Folder returns where one folder of a Git repository lies in the cache, so that messages name files which the user can open.
// Unlike Checkout it follows a pin: it asks for the pinned commit, wherever the tag or the branch has moved since.
func (c *Client) Folder(ctx context.Context, ref Reference, dir string, pins *Pins) (string, error) {
	sum, err := pins.pinned(ref)
	if err != nil {
		return "", err
	}
	// The cache has it under the commit, so that no bundle tells other runs what a tag means.
	asked := Reference{Source: ref.Source, Version: cmp.Or(pins.commitOf(ref), ref.Version)}
	archive, err := c.archive(ctx, asked, NewPins([]Pin{{Reference: asked, SHA256: sum}}), func(ctx context.Context) (blob, error) {
		cloned, err := c.clone(ctx, asked)
		if err != nil && asked != ref {
			err = advised{err, "check that the repository is in reach; if it has lost the commit that " + ref.Version + " had, --update-pins takes the one that it has now"}
		}
		return cloned, err
	})
	if err != nil {
		return "", err
	}
	files, commit, err := git.FilesIn(archive.Data, dir)
	if err != nil {
		return "", c.failure(ref, err)
	} else if len(files) == 0 {
		return "", problem.New(problem.Position{}, fmt.Sprintf("%s has no folder %s at %s", address.Redact(ref.Source), dir, ref.Version), "check the path after the //")
	}
	pins.record(Pin{Reference: ref, Commit: commit, SHA256: archive.Sum})
	if top := c.cacheFor(ref).dir; top != "" {
		if folder := filepath.Join(top, "folders", files.Digest()[:12], path.Base(path.Join("top", dir))); keep(files, folder) == nil {
			return folder, nil
		}
	}
	folder, err := c.tempDir()
	if err != nil {
		return "", err
	}
	return folder, files.WriteTo(folder)
}

// keep sees to it that folder holds just the files. It appears by rename, and one that was edited is replaced.
func keep(files filetree.Tree, folder string) error {
	if holds(folder, files) {
		return nil
	} else if err := os.MkdirAll(filepath.Dir(folder), 0o700); err != nil {
		return err
	}
	partial, err := os.MkdirTemp(filepath.Dir(folder), "partial-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(partial)
	if err := files.WriteTo(partial); err != nil || os.Rename(partial, folder) == nil || holds(folder, files) { // another run may have been faster
		return err
	}
	return errors.Join(os.RemoveAll(folder), os.Rename(partial, folder))
}

func holds(folder string, files filetree.Tree) bool {
	count, fsys := 0, os.DirFS(folder)
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if data, err := fs.ReadFile(fsys, name); err != nil || filetree.Sum(data) != files[name].Sum {
			return fs.ErrInvalid
		}
		count++
		return nil
	})
	return err == nil && count == len(files)
}
