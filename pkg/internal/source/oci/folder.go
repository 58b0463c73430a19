package oci

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Unpack pulls the artifact at a location into a temporary folder, which the caller must remove.
func Unpack(ctx context.Context, network Network, location string) (dir, digest string, err error) {
	at, err := ParseLocation(location)
	if err != nil {
		return "", "", err
	}
	artifact, err := Pull(ctx, network, at)
	if errors.Is(err, ErrNotFound) && at.Layout != "" {
		return "", "", problem.New(problem.Position{File: at.Layout}, "is no OCI layout with the tag "+at.Tag, "name what aicr bundle wrote, as oci-layout:PATH:TAG")
	} else if err != nil {
		return "", "", fmt.Errorf("%s: %w", at, err)
	}
	dir, err = TempFolder(artifact.Files)
	return dir, artifact.Digest, err
}

// TempFolder writes files into a temporary folder, which the caller must remove.
func TempFolder(files filetree.Tree) (string, error) {
	dir, err := os.MkdirTemp("", "aicr-")
	if err != nil {
		return "", err
	}
	if err := files.WriteTo(dir); err != nil {
		return "", errors.Join(err, os.RemoveAll(dir))
	}
	return dir, nil
}

// PackFolder is Pack for the files in a folder.
func PackFolder(dir string) (Artifact, error) {
	files, fsys := filetree.Tree{}, os.DirFS(dir)
	if err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		data, err := fs.ReadFile(fsys, name)
		files[name] = filetree.File{Data: data, Sum: filetree.Sum(data), Executable: info.Mode()&0o100 != 0}
		return err
	}); err != nil {
		return Artifact{}, err
	}
	return Pack(files)
}
