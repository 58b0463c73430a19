package oci

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

// maxSize bounds an artifact, packed or not. It is Argo CD's default for an unpacked one.
const maxSize = 1_000_000_000

var errTooLarge = errors.New("it is larger than the limit of 1 GB")

// ErrFolderLink is in the error for an archive that Argo CD unpacks, but that a tree of files cannot stand for.
var ErrFolderLink = errors.New("links to folders are not followed")

// pack returns a tar+gzip that depends on the files' paths, contents and execute bits alone.
func pack(files filetree.Tree) ([]byte, error) {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	archive, size := tar.NewWriter(zipper), 0
	for _, name := range files.Paths() {
		file := files[name]
		if size += len(file.Data) + 1024; size > maxSize {
			return nil, errTooLarge
		}
		header := &tar.Header{Typeflag: tar.TypeReg, Name: name, Size: int64(len(file.Data)), Mode: int64(file.Mode()), ModTime: time.Unix(0, 0)}
		if err := archive.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := archive.Write(file.Data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), zipper.Close())
	return packed.Bytes(), err
}

// unpack returns the files of a tar. As in Argo CD, an absolute name starts at its top, and a hard link is left out.
func unpack(packed []byte, isZipped bool) (_ filetree.Tree, err error) {
	var stream io.Reader = bytes.NewReader(packed)
	if isZipped {
		if stream, err = gzip.NewReader(stream); err != nil {
			return nil, refuse(repack, "its layer is no gzip, as its type says: %v", err)
		}
	}
	files, links, archive, room := filetree.Tree{}, map[string]string{}, tar.NewReader(stream), int64(maxSize)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, followLinks(files, links, room)
		} else if err != nil {
			return nil, refuse(repack, "its layer is no tar, as its type says: %v", err)
		}
		name := path.Clean(strings.TrimLeft(header.Name, "/"))
		switch room -= header.Size + 512; {
		case room < 0:
			return nil, errTooLarge
		case !fs.ValidPath(name):
			return nil, refuse(repack, "it holds %q, which lies outside its top", header.Name)
		case filetree.IsGitDir(name): // git would obey a .git
		case header.Typeflag == tar.TypeSymlink:
			if links[name] = path.Join(path.Dir(name), header.Linkname); !fs.ValidPath(links[name]) { //nolint:gosec // this is the check, and nothing is written to disk
				return nil, refuse("publish the file in place of the link", "it holds the link %q, which leads outside its top", header.Name)
			}
		case header.Typeflag == tar.TypeReg:
			data := make([]byte, header.Size)
			if _, err := io.ReadFull(archive, data); err != nil {
				return nil, err
			}
			file := filetree.NewFile(data)
			file.Executable = header.Mode&0o100 != 0
			files[name] = file
		}
	}
}

// followLinks puts in the place of each link the file that it leads to, if there is one.
func followLinks(files filetree.Tree, links map[string]string, room int64) error {
	const maxHops = 40
	if len(links) == 0 {
		return nil
	}
	paths := files.Paths()
	for _, name := range slices.Sorted(maps.Keys(links)) {
		target := links[name]
		for hops := 0; links[target] != "" && hops < maxHops; hops++ {
			target = links[target]
		}
		next, _ := slices.BinarySearch(paths, target+"/")
		if target == "." || (next < len(paths) && strings.HasPrefix(paths[next], target+"/")) {
			return fmt.Errorf("it holds the link %q, and %w", name, ErrFolderLink)
		} else if file, found := files[target]; found {
			if room -= int64(len(file.Data)); room < 0 {
				return errTooLarge
			}
			files[name] = file
		}
	}
	return nil
}
