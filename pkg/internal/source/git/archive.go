package git

import (
	"archive/tar"
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

// maxTreeSize bounds the files of one commit.
const maxTreeSize = 512 << 20

type treeEntry struct {
	mode, object, name string
}

// Archive returns the files of a commit as a tar archive that depends on
// nothing but the commit. "git archive" would apply attributes and settings.
func (r Repository) Archive(ctx context.Context, revision string) ([]byte, error) {
	out, err := r.Run(ctx, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return nil, fmt.Errorf("%q names no commit", revision)
	}
	commit := strings.TrimSpace(string(out))
	entries, err := r.listTree(ctx, commit)
	if err != nil {
		return nil, err
	}
	var objects bytes.Buffer
	for _, entry := range entries {
		objects.WriteString(entry.object + "\n")
	}
	contents, err := r.Run(ctx, &objects, "cat-file", "--batch")
	if err != nil {
		return nil, err
	}
	return pack(commit, entries, bufio.NewReader(bytes.NewReader(contents)))
}

// listTree leaves out submodules.
func (r Repository) listTree(ctx context.Context, commit string) ([]treeEntry, error) {
	listing, err := r.Run(ctx, nil, "ls-tree", "-r", "-z", "--long", "--full-tree", commit)
	if err != nil {
		return nil, err
	}
	var entries []treeEntry
	total := 0
	for line := range strings.SplitSeq(string(listing), "\x00") {
		fields, name, _ := strings.Cut(line, "\t")
		entry, size := treeEntry{name: name}, 0
		if _, err := fmt.Sscanf(fields, "%s blob %s %d", &entry.mode, &entry.object, &size); err == nil {
			entries, total = append(entries, entry), total+size
		}
	}
	if total > maxTreeSize {
		return nil, fmt.Errorf("its files are larger than the limit of %d MiB", maxTreeSize>>20)
	}
	return entries, nil
}

func pack(commit string, entries []treeEntry, contents *bufio.Reader) ([]byte, error) {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	err := writer.WriteHeader(&tar.Header{Typeflag: tar.TypeXGlobalHeader, PAXRecords: map[string]string{"comment": commit}})
	for _, entry := range entries {
		if err != nil {
			return nil, err
		}
		var size int
		if _, err := fmt.Fscanf(contents, entry.object+" blob %d\n", &size); err != nil {
			return nil, fmt.Errorf("reading %s from git: %w", entry.name, err)
		}
		data := make([]byte, size+1) // a line end follows each object
		if _, err := io.ReadFull(contents, data); err != nil {
			return nil, fmt.Errorf("reading %s from git: %w", entry.name, err)
		}
		header := &tar.Header{Typeflag: tar.TypeReg, Name: entry.name, Size: int64(size)}
		if entry.mode == "120000" {
			header = &tar.Header{Typeflag: tar.TypeSymlink, Name: entry.name, Linkname: string(data[:size])}
		}
		if err = writer.WriteHeader(header); err == nil {
			_, err = writer.Write(data[:header.Size])
		}
	}
	if err = errors.Join(err, writer.Close()); err != nil {
		return nil, err
	}
	return archive.Bytes(), nil
}

// Extract writes what Archive returned into root, and returns the commit.
// Links are kept; a Root follows none that leads out of it.
func Extract(archive []byte, root *os.Root) (commit string, err error) {
	return eachEntry(archive, func(header *tar.Header, content io.Reader) error { return extractEntry(header, content, root) })
}

// FilesIn returns those in one folder of what Archive returned, by their paths from there. Links are left out.
func FilesIn(archive []byte, dir string) (files filetree.Tree, commit string, err error) {
	files = filetree.Tree{}
	commit, err = eachEntry(archive, func(header *tar.Header, content io.Reader) error {
		name, isBelow := filetree.Below(dir, header.Name)
		if !isBelow || header.Typeflag != tar.TypeReg || !filepath.IsLocal(name) || filetree.IsGitDir(name) {
			return nil
		}
		data, err := io.ReadAll(content)
		files.Add(name, data)
		return err
	})
	return files, commit, err
}

func eachEntry(archive []byte, visit func(*tar.Header, io.Reader) error) (commit string, err error) {
	entries := tar.NewReader(bytes.NewReader(archive))
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return commit, nil
		} else if err != nil {
			return "", err
		}
		if header.Typeflag == tar.TypeXGlobalHeader {
			commit = header.PAXRecords["comment"]
		} else if err := visit(header, entries); err != nil {
			return "", err
		}
	}
}

func extractEntry(header *tar.Header, content io.Reader, root *os.Root) error {
	if err := root.MkdirAll(path.Dir(header.Name), 0o700); err != nil {
		return err
	}
	if header.Typeflag == tar.TypeSymlink {
		return root.Symlink(header.Linkname, header.Name)
	}
	data, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	return root.WriteFile(header.Name, data, 0o600)
}
