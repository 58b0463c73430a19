package oci

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"time"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

// maxSize bounds an artifact, packed or not. It is Argo CD's default for an unpacked one.
const maxSize = 1_000_000_000

var errTooLarge = errors.New("it is larger than the limit of 1 GB")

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

// unpack returns the regular files of a tar+gzip.
func unpack(packed []byte) (filetree.Tree, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	files, archive, room := filetree.Tree{}, tar.NewReader(unzipped), int64(maxSize)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		} else if err != nil {
			return nil, err
		}
		name := path.Clean(header.Name)
		switch room -= header.Size + 512; {
		case room < 0:
			return nil, errTooLarge
		case !fs.ValidPath(name):
			return nil, fmt.Errorf("it holds %q, which lies outside its top", header.Name)
		case header.Typeflag == tar.TypeSymlink || header.Typeflag == tar.TypeLink:
			return nil, fmt.Errorf("it holds the link %q, and links are not followed", header.Name)
		case header.Typeflag != tar.TypeReg, strings.Contains("/"+strings.ToLower(name)+"/", "/.git/"): // git would obey a .git
			continue
		}
		data := make([]byte, header.Size)
		if _, err := io.ReadFull(archive, data); err != nil {
			return nil, err
		}
		file := filetree.NewFile(data)
		file.Executable = header.Mode&0o100 != 0
		files[name] = file
	}
}
