package helmchart

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func pack(t *testing.T, size int, names ...string) ([]byte, error) {
	t.Helper()
	var archive bytes.Buffer
	zipped, err := gzip.NewWriterLevel(&archive, gzip.BestSpeed)
	require.NoError(t, err)
	entries := tar.NewWriter(zipped)
	for _, name := range append(names, "c/Chart.yaml") {
		if err := entries.WriteHeader(&tar.Header{Name: name, Size: int64(size), Typeflag: tar.TypeReg}); err != nil {
			return nil, err
		}
		_, err := entries.Write(make([]byte, size))
		require.NoError(t, err)
	}
	require.NoError(t, entries.Close())
	require.NoError(t, zipped.Close())
	return archive.Bytes(), nil
}

func TestArchivePastTheLimitIsRefused(t *testing.T) {
	var names []string
	for i := range MaxSize / maxFileSize {
		names = append(names, fmt.Sprint("c/", i))
	}
	archive, err := pack(t, maxFileSize, names...)
	require.NoError(t, err)
	_, err = Unpack(archive)
	require.EqualError(t, err, "it unpacks to more than the limit of 100 MiB")
}

func FuzzUnpack(f *testing.F) {
	for _, name := range []string{"c/a", "./c/a", "c/../a", `c\..\a`, "/a", "c/C:/a", "c/.GIT/a", "c/Chart.yaml/a", "a"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		_, _ = Unpack([]byte(name))
		archive, err := pack(t, 1, name)
		if err != nil {
			return
		}
		files, _ := Unpack(archive)
		for name := range files {
			require.True(t, filepath.IsLocal(name) && name == filepath.ToSlash(filepath.Clean(name)) && !strings.HasPrefix(strings.ToLower(name), ".git/"), name)
		}
	})
}
