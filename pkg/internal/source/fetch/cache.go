package fetch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/stash"
)

// cache keeps archives under their SHA-256 in blobs/, and in refs/ which
// archive each reference last gave. Files appear by rename and are checked on
// reading, so concurrent runs need no lock.
type cache struct{ dir string }

func openCache() cache {
	if dir := os.Getenv("AICR_CACHE_DIR"); dir != "" {
		return cache{dir}
	}
	if dir, err := os.UserCacheDir(); err == nil {
		return cache{filepath.Join(dir, "aicr")}
	}
	return cache{}
}

// OpenStore returns the part of the cache that holds renders, or nil. GitHub Actions gets none: a workflow may upload the
// whole cache, a render may hold Secrets, and each job starts on a new machine anyway.
func OpenStore() *stash.Store {
	if dir := openCache().dir; dir != "" && os.Getenv("GITHUB_ACTIONS") == "" {
		return stash.Open(filepath.Join(dir, "renders"))
	}
	return nil
}

// cacheFor returns the cache that takes what ref gives. A repository on this machine has one of its own, since it may be
// private: a run that no mirror leads there must find its content neither by the URL before mirrors nor by a pin.
func (c *Client) cacheFor(ref Reference) cache {
	url := c.Mirror(ref.Source)
	if c.cache.dir == "" || !strings.HasPrefix(strings.ToLower(url), "file:") {
		return c.cache
	}
	return cache{filepath.Join(c.cache.dir, "local", filetree.Sum([]byte(url)))}
}

func (c cache) refPath(ref Reference) string {
	// A recipe has v1.2.3 where its Application has 1.2.3, and an index gives both the same chart.
	if ref.Chart != "" && !address.IsOCI(ref.Source) {
		ref.Version = helmchart.WithoutV(ref.Version)
	}
	return filepath.Join(c.dir, "refs", filetree.Sum([]byte(ref.Source+"\n"+ref.Chart+"\n"+ref.Version)))
}

func (c cache) lookUp(ref Reference) string {
	sum, _ := os.ReadFile(c.refPath(ref)) // no record is no sum
	return string(sum)
}

func (c cache) get(sum string) (blob, error) {
	if c.dir == "" || len(sum) != 64 || strings.Trim(sum, "0123456789abcdef") != "" {
		return blob{}, fs.ErrNotExist
	}
	data, err := os.ReadFile(filepath.Join(c.dir, "blobs", sum))
	if found := filetree.NewFile(data); err == nil && found.Sum == sum {
		return found, nil
	}
	return blob{}, fs.ErrNotExist
}

func (c cache) has(sum string) bool {
	_, err := os.Stat(filepath.Join(c.dir, "blobs", sum))
	return err == nil
}

func (c cache) put(ref Reference, archive blob) error {
	if c.dir == "" {
		return errors.New("there is no cache folder; set AICR_CACHE_DIR")
	}
	if err := writeAtomically(filepath.Join(c.dir, "blobs", archive.Sum), archive.Data); err != nil {
		return err
	}
	return writeAtomically(c.refPath(ref), []byte(archive.Sum))
}

func writeAtomically(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(name), "partial-")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), name)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}
