package stash

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func entriesOf(t *testing.T, s *Store) []string {
	t.Helper()
	names, err := filepath.Glob(filepath.Join(s.dir, "[^.]*"))
	require.NoError(t, err)
	return names
}

func has(s *Store, key string) bool {
	_, found := Get[string](s, key)
	return found
}

func TestALaterRunOfTheSameBuildFindsAValue(t *testing.T) {
	dir := t.TempDir()
	assert.True(t, Open(dir).IsEmpty())
	assert.Equal(t, "first", Do(Open(dir), "key", func() string { return "first" }))
	later := Open(dir)
	assert.False(t, later.IsEmpty())
	assert.Equal(t, "first", Do(later, "key", func() string { return "second" }))
	assert.False(t, has(later, "other key"))
	assert.Equal(t, 7, Do(later, "key", func() int { return 7 }), "each type has its own keys")
	later.build = []byte("another")
	assert.False(t, has(later, "key"))
}

func TestOnlyTheUserCanRead(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "renders")
	require.NoError(t, os.Mkdir(dir, 0o755))
	s := Open(dir)
	Put(s, "key", "secret")
	for _, name := range append(entriesOf(t, s), dir) {
		info, err := os.Stat(name)
		require.NoError(t, err)
		assert.Zero(t, info.Mode().Perm()&0o077, name)
	}
}

func TestWithoutAFolderNothingIsKept(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	s := Open(filepath.Join(file, "renders"))
	Put(s, "key", "value")
	s.Close()
	assert.False(t, has(s, "key"))
	assert.True(t, s.IsEmpty())
}

func TestADamagedEntryIsAMiss(t *testing.T) {
	s := Open(t.TempDir())
	Put(s, "other", "other value")
	other, err := os.ReadFile(entriesOf(t, s)[0])
	require.NoError(t, err)
	s = Open(t.TempDir())
	Put(s, "key", "value")
	name := entriesOf(t, s)[0]
	whole, err := os.ReadFile(name)
	require.NoError(t, err)
	damaged := [][]byte{other}
	for i := range whole {
		flipped := []byte(string(whole))
		flipped[i] ^= 1
		damaged = append(damaged, flipped, whole[:i])
	}
	for _, data := range damaged {
		require.NoError(t, os.WriteFile(name, data, 0o600))
		require.False(t, has(s, "key"), "%q", data)
	}
	assert.Equal(t, "again", Do(s, "key", func() string { return "again" }))
	assert.True(t, has(s, "key"))
}

func TestWhatWasUsedLongestAgoGoesFirst(t *testing.T) {
	s := Open(t.TempDir())
	s.maxSize = 4 * leastSize
	for i := range 6 {
		Put(s, strconv.Itoa(i), "value")
		require.NoError(t, os.Chtimes(s.path("string "+strconv.Itoa(i)), time.Time{}, time.Now().Add(time.Duration(i-10)*time.Hour)))
	}
	Put(s, "too large", strings.Repeat("x", 2*leastSize))
	require.True(t, has(s, "0"))
	foreign := filepath.Join(s.dir, "movie.mp4")
	require.NoError(t, os.WriteFile(foreign, make([]byte, 5*leastSize), 0o600))
	s.Close()
	assert.FileExists(t, foreign)
	var kept []string
	for _, key := range []string{"0", "1", "2", "3", "4", "5", "too large"} {
		if has(s, key) {
			kept = append(kept, key)
		}
	}
	assert.Equal(t, []string{"0", "3", "4", "5"}, kept)
}

func TestRunsShareAFolder(t *testing.T) {
	dir := t.TempDir()
	var runs sync.WaitGroup
	for range 8 {
		runs.Go(func() {
			s := Open(dir)
			s.maxSize = 8 * leastSize
			for i := range 100 {
				key := strconv.Itoa(i % 12)
				want := strings.Repeat(key, 1000)
				assert.Equal(t, want, Do(s, key, func() string { return want }))
				s.Close()
			}
		})
	}
	runs.Wait()
	assert.LessOrEqual(t, len(entriesOf(t, Open(dir))), 8)
}
