package output

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/safewrite"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
)

func bundle(version string, names ...string) filetree.Tree {
	files := filetree.Tree{"same": filetree.NewFile([]byte("same"))}
	for _, name := range append(names, "provenance.yaml") {
		files.Add(name, []byte(version))
	}
	return files
}

// contents also lists empty folders.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	found, tree := map[string]string{}, os.DirFS(dir)
	require.NoError(t, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		var data []byte
		if err == nil && !entry.IsDir() {
			data, err = fs.ReadFile(tree, name)
		}
		found[name] = string(data)
		return err
	}))
	return found
}

// start returns a folder with a bundle, unless that is nil, and with files of the user's.
func start(t *testing.T, files filetree.Tree) string {
	t.Helper()
	dir := t.TempDir()
	if files != nil {
		_, err := Write(t.Context(), dir, files, Options{})
		require.NoError(t, err)
	}
	mine := filetree.Tree{"mine.txt": filetree.NewFile([]byte("mine")), "kept/mine.txt": filetree.NewFile([]byte("mine"))}
	require.NoError(t, mine.WriteTo(dir))
	return dir
}

// stopAt fails a run at a step, and returns the folder as it was at that moment: what a kill would leave.
func stopAt(t *testing.T, dir string, files filetree.Tree, step int32) (killed string, err error) {
	t.Helper()
	var steps int32
	killed = t.TempDir()
	// Steps that run side by side are let through one at a time, so that the copy is of one moment.
	var moment sync.Mutex
	_, err = Write(t.Context(), dir, files, Options{aroundStep: func(do func() error) error {
		moment.Lock()
		defer moment.Unlock()
		if steps++; steps != step {
			return do()
		}
		return errors.Join(errors.New("no space left on device"), os.CopyFS(killed, os.DirFS(dir)))
	}})
	return killed, err
}

func TestRunStoppedAtAnyStepIsMendedWithoutForce(t *testing.T) {
	first := bundle("1", "kept/a", "gone/deep/a", "becomes-folder", "becomes-file/a")
	second := bundle("2", "kept/a", "kept/b", "new/deep/a", "new/b", "becomes-folder/a", "becomes-file")
	third := bundle("3", "kept/b", "other/a")
	for name, old := range map[string]filetree.Tree{"first run": nil, "rerun": first} {
		t.Run(name, func(t *testing.T) {
			before, stops := contents(t, start(t, old)), 0
			for step := int32(1); ; step, stops = step+1, stops+1 {
				for _, next := range []filetree.Tree{first, second, third} {
					failed := start(t, old)
					killed, err := stopAt(t, failed, second, step)
					if err == nil {
						require.Greater(t, stops, len(second))
						return
					}
					for _, dir := range []string{failed, killed} {
						requireWholeOrMarked(t, dir, before, next)
						// The run that mends it may be cut off in turn.
						_, _ = stopAt(t, dir, third, step)
						_, err = Write(t.Context(), dir, next, Options{})
						require.NoError(t, err, "after step %d", step)
						require.Equal(t, contents(t, start(t, next)), contents(t, dir), "after step %d", step)
					}
				}
			}
		})
	}
}

func requireWholeOrMarked(t *testing.T, dir string, before map[string]string, next filetree.Tree) {
	t.Helper()
	left := contents(t, dir)
	maps.DeleteFunc(left, func(name, _ string) bool { return strings.HasPrefix(name, safewrite.StagingDir) })
	if _, marked := left[record.JournalFile]; !marked {
		require.Equal(t, before, left)
		return
	}
	changes, err := Write(t.Context(), dir, next, Options{Check: true})
	require.NoError(t, err)
	require.Contains(t, changes.Removed, record.JournalFile, "a half-written bundle is out of date")
}

func TestChangedLineEndsAreNoHandEdit(t *testing.T) {
	dir := start(t, bundle("a\n", "file"))
	require.NoError(t, filetree.Tree{"file": filetree.NewFile([]byte("a\r\n"))}.WriteTo(dir))
	changes, err := Write(t.Context(), dir, bundle("a\n", "file"), Options{})
	require.NoError(t, err)
	require.Equal(t, Changes{Written: []string{"file"}}, changes)
}

func TestFolderInTheWayIsNeverRemoved(t *testing.T) {
	dir := start(t, nil)
	before := contents(t, dir)
	_, err := Write(t.Context(), dir, bundle("1", "kept"), Options{Force: true})
	require.ErrorContains(t, err, "a folder is in the way")
	require.Equal(t, before, contents(t, dir))
}
