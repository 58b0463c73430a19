// Package stash keeps results on disk from run to run. It may forget any of them, and so only ever saves time.
package stash

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"sync/atomic"
	"time"
)

const (
	// MaxSize bounds the folder. An entry counts as at least leastSize, which bounds their number too.
	MaxSize   = 512 << 20
	leastSize = 32 << 10
)

// Store is a folder that only the user can read, since a render may hold Secrets. Entries appear by rename and carry
// a checksum, so runs share it without a lock. A nil one keeps nothing. It is safe for concurrent use.
type Store struct {
	dir string
	// build is in every key, since another program may come to other results.
	build      []byte
	maxSize    int64
	hasWritten atomic.Bool
}

// Open returns nil if dir cannot be had for the user alone, or the program cannot be told from other builds.
func Open(dir string) *Store {
	build, err := buildID()
	if err != nil || os.MkdirAll(dir, 0o700) != nil || os.Chmod(dir, 0o700) != nil { //nolint:gosec // it is a folder
		return nil
	}
	// Some file systems take any mode and keep none. Windows has no modes, and keeps the user's cache private itself.
	if info, err := os.Stat(dir); err != nil || (info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows") {
		return nil
	}
	return &Store{dir: dir, build: build, maxSize: MaxSize}
}

// buildID hashes the start of the program's file, where the linker puts an ID that covers all the rest.
func buildID() ([]byte, error) {
	file, err := os.Open("/proc/self/exe") // on Linux, the running program even if its file has been replaced
	if self, _ := os.Executable(); err != nil {
		if file, err = os.Open(self); err != nil {
			return nil, err
		}
	}
	defer file.Close()
	hash := sha256.New()
	size, _ := file.Seek(0, io.SeekEnd) // the copy fails too if this does
	fmt.Fprint(hash, size)
	_, err = io.Copy(hash, io.NewSectionReader(file, 0, 64<<10))
	return hash.Sum(nil), err
}

func (s *Store) path(key string) string {
	sum := sha256.Sum256(append(slices.Clip(s.build), key...))
	return filepath.Join(s.dir, hex.EncodeToString(sum[:]))
}

func checksum(name string, payload []byte) []byte {
	hash := sha256.New()
	hash.Write([]byte(filepath.Base(name)))
	hash.Write(payload)
	return hash.Sum(nil)
}

// Get returns what was put under a key. A damaged entry is none.
func Get[T any](s *Store, key string) (value T, found bool) {
	if s == nil {
		return value, false
	}
	name := s.path(fmt.Sprintf("%T %s", value, key))
	data, _ := os.ReadFile(name) // what cannot be read has no checksum
	if len(data) < sha256.Size || !bytes.Equal(data[:sha256.Size], checksum(name, data[sha256.Size:])) {
		return value, false
	}
	_ = os.Chtimes(name, time.Time{}, time.Now()) // at worst it is forgotten early
	err := gob.NewDecoder(bytes.NewReader(data[sha256.Size:])).Decode(&value)
	return value, err == nil
}

// Put keeps the exported fields of a value, if it can.
func Put[T any](s *Store, key string, value T) {
	var payload bytes.Buffer
	if s == nil || gob.NewEncoder(&payload).Encode(value) != nil || int64(payload.Len()) > s.maxSize/4 {
		return
	}
	name := s.path(fmt.Sprintf("%T %s", value, key))
	file, err := os.CreateTemp(s.dir, "partial-")
	if err != nil {
		return
	}
	if !s.hasWritten.Swap(true) {
		_ = os.WriteFile(filepath.Join(s.dir, ".gitignore"), []byte("*\n"), 0o600) // the folder may lie in a clone; if this fails, so does the entry
	}
	// The checksum tells of a write that fails.
	_, _ = file.Write(checksum(name, payload.Bytes()))
	_, _ = file.Write(payload.Bytes())
	if file.Close() != nil || os.Rename(file.Name(), name) != nil {
		_ = os.Remove(file.Name())
	}
}

// Do returns what is kept under a key, or else does the work and keeps that.
func Do[T any](s *Store, key string, work func() T) T {
	value, found := Get[T](s, key)
	if !found {
		value = work()
		Put(s, key, value)
	}
	return value
}

// IsEmpty is true if no earlier run has left anything.
func (s *Store) IsEmpty() bool {
	if s == nil {
		return true
	}
	dir, err := os.Open(s.dir)
	if err != nil {
		return true
	}
	defer dir.Close()
	_, err = dir.Readdirnames(1)
	return err != nil
}

// Close removes the entries that were used longest ago, until the rest is within the bound.
func (s *Store) Close() {
	if s == nil || !s.hasWritten.Load() {
		return
	}
	entries, _ := os.ReadDir(s.dir) // a later run trims what this one cannot list
	var files []fs.FileInfo
	ours := regexp.MustCompile(`^([0-9a-f]{64}|partial-\d+)$`)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && ours.MatchString(entry.Name()) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var size int64
	for _, file := range files {
		if size += max(file.Size(), leastSize); size > s.maxSize {
			_ = os.Remove(filepath.Join(s.dir, file.Name())) // another run may have been faster
		}
	}
}
