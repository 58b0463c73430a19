package oci

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/opencontainers/image-spec/specs-go"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/safewrite"
)

// ErrDamaged is in the error for a blob that a layout should have, and does not have whole.
var ErrDamaged = errors.New("it is missing or damaged")

// layout is an OCI layout on a disk. ORAS has a store for these, which rewrites the index
// in place, knows of no other writer, and does not open once a manifest is damaged.
type layout struct {
	dir string

	mutex sync.Mutex
	index ocispec.Index
}

// readLayout returns an empty layout beside ErrNotFound.
func readLayout(dir string) (*layout, error) {
	l := &layout{dir: dir, index: ocispec.Index{Versioned: specs.Versioned{SchemaVersion: 2}, MediaType: ocispec.MediaTypeImageIndex}}
	name := filepath.Join(dir, ocispec.ImageIndexFile)
	text, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return l, ErrNotFound
	} else if err != nil {
		return nil, err
	}
	if json.Unmarshal(text, &l.index) != nil {
		return nil, problem.New(problem.Position{File: name}, "is damaged", "restore it, or delete it and write each tag again, which reuses the blobs")
	}
	return l, nil
}

// lockLayout makes a layout if there is none, and keeps other runs from writing to it until release.
// Reading needs no lock, since each file appears whole, and the index after what it lists.
func lockLayout(ctx context.Context, dir string) (l *layout, release func(), err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, nil, err
	}
	unlock, err := safewrite.Lock(ctx, dir)
	if err != nil {
		return nil, nil, err
	}
	release = func() {
		_ = os.RemoveAll(filepath.Join(dir, safewrite.StagingDir)) // the parts of files only take room
		unlock()
	}
	if l, err = readLayout(dir); unlessNotFound(err) == nil {
		err = l.mark()
	}
	if err != nil {
		unlock()
		return nil, nil, err
	}
	return l, release, nil
}

// checkFolder refuses a folder that is neither a layout nor empty.
func checkFolder(dir string) error {
	entries, _ := os.ReadDir(dir) // what cannot be read cannot be written either, which is said then
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == safewrite.StagingDir })
	if len(entries) > 0 && !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == ocispec.ImageLayoutFile }) {
		return problem.New(problem.Position{File: dir}, "holds other files, and is no OCI layout", "name a new or an empty folder")
	}
	return nil
}

// mark writes the file that makes a folder a layout.
func (l *layout) mark() error {
	if info, err := os.Stat(filepath.Join(l.dir, ocispec.ImageLayoutFile)); err == nil && info.Size() > 0 {
		return nil
	} else if err := checkFolder(l.dir); err != nil {
		return err
	}
	return l.putJSON(ocispec.ImageLayoutFile, ocispec.ImageLayout{Version: ocispec.ImageLayoutVersion})
}

func (l *layout) putJSON(name string, document any) error {
	text, err := json.Marshal(document)
	if err != nil {
		return err
	}
	return l.put(filepath.Join(l.dir, name), bytes.NewReader(text), func() error { return nil })
}

// put gives a file its name once all of it is verified and on the disk, which may be pulled out next.
func (l *layout) put(name string, body io.Reader, verify func() error) error {
	staging := filepath.Join(l.dir, safewrite.StagingDir)
	if err := errors.Join(os.MkdirAll(staging, 0o755), os.MkdirAll(filepath.Dir(name), 0o755)); err != nil {
		return err
	}
	staged := filepath.Join(staging, filepath.Base(name)+"."+rand.Text())
	file, err := os.Create(staged)
	if err != nil {
		return err
	}
	defer os.RemoveAll(staged)
	if _, err = io.Copy(file, body); err == nil {
		err = errors.Join(verify(), file.Sync())
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(staged, name)
}

func (l *layout) blobPath(blob ocispec.Descriptor) (string, error) {
	if err := blob.Digest.Validate(); err != nil {
		return "", err
	}
	return filepath.Join(l.dir, ocispec.ImageBlobsDir, blob.Digest.Algorithm().String(), blob.Digest.Encoded()), nil
}

// Fetch refuses a damaged blob. A large one is judged by its size, or else resuming
// would take as long as reading the whole disk, so the caller checks its digest.
func (l *layout) Fetch(_ context.Context, blob ocispec.Descriptor) (io.ReadCloser, error) {
	name, err := l.blobPath(blob)
	if err != nil {
		return nil, err
	}
	damaged := fmt.Errorf("%s: %w", name, ErrDamaged)
	if info, err := os.Stat(name); errors.Is(err, fs.ErrNotExist) || (err == nil && info.Size() != blob.Size) {
		return nil, damaged
	} else if blob.Size > maxManifestSize {
		return os.Open(name)
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	} else if blob.Digest.Algorithm().FromBytes(data) != blob.Digest {
		return nil, damaged
	}
	return io.NopCloser(bytes.NewReader(data)), nil
}

// Exists is false for a damaged blob, so that it is written again.
func (l *layout) Exists(ctx context.Context, blob ocispec.Descriptor) (bool, error) {
	body, err := l.Fetch(ctx, blob)
	if errors.Is(err, ErrDamaged) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return true, body.Close()
}

func (l *layout) Push(ctx context.Context, blob ocispec.Descriptor, body io.Reader) error {
	name, err := l.blobPath(blob)
	if err != nil {
		return err
	}
	if isThere, err := l.Exists(ctx, blob); isThere || err != nil {
		return err
	}
	verified := content.NewVerifyReader(body, blob)
	return l.put(name, verified, verified.Verify)
}

func nameOf(listed ocispec.Descriptor) string { return listed.Annotations[ocispec.AnnotationRefName] }

func (l *layout) Resolve(_ context.Context, name string) (ocispec.Descriptor, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, listed := range slices.Backward(l.index.Manifests) {
		if nameOf(listed) == name {
			return listed, nil
		}
	}
	return ocispec.Descriptor{}, ErrNotFound
}

// Tag lists a manifest under a name. One that goes by its digest is found through its index.
func (l *layout) Tag(_ context.Context, described ocispec.Descriptor, name string) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	isNamed := func(listed ocispec.Descriptor) bool { return nameOf(listed) == name }
	if i := slices.IndexFunc(l.index.Manifests, isNamed); name == described.Digest.String() || (i >= 0 && l.index.Manifests[i].Digest == described.Digest) {
		return nil
	}
	described.Annotations = map[string]string{ocispec.AnnotationRefName: name}
	next := l.index
	next.Manifests = append(slices.DeleteFunc(slices.Clone(next.Manifests), isNamed), described)
	if err := l.putJSON(ocispec.ImageIndexFile, next); err != nil {
		return err
	}
	l.index = next
	return nil
}

// Tags gives all names at once.
func (l *layout) Tags(_ context.Context, _ string, take func(tags []string) error) error {
	var names []string
	l.mutex.Lock()
	for _, listed := range l.index.Manifests {
		if name := nameOf(listed); name != "" {
			names = append(names, name)
		}
	}
	l.mutex.Unlock()
	return take(names)
}
