package oci

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/content/memory"
	orasoci "oras.land/oras-go/v2/content/oci"
	"oras.land/oras-go/v2/registry"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/safewrite"
)

// noNetwork serves layouts.
type noNetwork struct{ Network }

func (noNetwork) Retry(_ context.Context, _ string, step func() error) error { return step() }

func pushText(ctx context.Context, dir, tag, text string) error {
	artifact, err := Pack(filetree.Tree{"file": filetree.NewFile([]byte(text))})
	return errors.Join(err, Push(ctx, noNetwork{}, Location{Layout: dir, Tag: tag}, artifact, ""))
}

// wholeTags has ORAS read all of each tag.
func wholeTags(t *testing.T, dir string) []string {
	t.Helper()
	store, err := orasoci.NewFromFS(t.Context(), os.DirFS(dir))
	require.NoError(t, err)
	tags, err := registry.Tags(t.Context(), store)
	require.NoError(t, err)
	for _, tag := range tags {
		_, err := oras.Copy(t.Context(), store, tag, memory.New(), tag, oras.DefaultCopyOptions)
		require.NoError(t, err)
	}
	return tags
}

func TestWritersOfALayoutTakeTurns(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "disk")
	errs := parallel.Limited(8, 8, func(i int) error { return pushText(t.Context(), dir, fmt.Sprint("v", i/2), fmt.Sprint(i)) })
	for i := 0; i < len(errs); i += 2 {
		assert.True(t, (errs[i] == nil && problem.Is(errs[i+1])) || (errs[i+1] == nil && problem.Is(errs[i])), "one of two gets the tag: %v", errs[i:i+2])
	}
	assert.Equal(t, []string{"v0", "v1", "v2", "v3"}, wholeTags(t, dir))
}

func TestAFailedWriteLeavesALayoutAsItWas(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, pushText(t.Context(), dir, "v1", "one"))
	l, release, err := lockLayout(t.Context(), dir)
	require.NoError(t, err)
	blob := content.NewDescriptorFromBytes(ocispec.MediaTypeImageLayer, []byte("whole"))
	for _, body := range []io.Reader{strings.NewReader("who"), strings.NewReader("other"), iotest.ErrReader(io.ErrClosedPipe)} {
		require.Error(t, l.Push(t.Context(), blob, body))
		assert.NoFileExists(t, filepath.Join(dir, "blobs", "sha256", blob.Digest.Encoded()))
	}
	require.Error(t, l.put(filepath.Join(dir, ocispec.ImageIndexFile), io.MultiReader(strings.NewReader("{"), iotest.ErrReader(io.ErrShortWrite)), nil))
	assert.Equal(t, []string{"v1"}, wholeTags(t, dir))
	release()
	assert.NoDirExists(t, filepath.Join(dir, safewrite.StagingDir))
}

func TestALayoutThatWasKilledAtItsStartIsTakenUp(t *testing.T) {
	for _, left := range []string{safewrite.StagingDir + "/oci-layout.part", ocispec.ImageLayoutFile} {
		dir := t.TempDir()
		require.NoError(t, filetree.Tree{left: filetree.NewFile(nil)}.WriteTo(dir))
		require.NoError(t, pushText(t.Context(), dir, "v1", "one"))
		assert.Equal(t, []string{"v1"}, wholeTags(t, dir))
	}
}

func TestALayoutOfORASKeepsItsTags(t *testing.T) {
	dir := t.TempDir()
	store, err := orasoci.New(dir)
	require.NoError(t, err)
	theirs, err := oras.PackManifest(t.Context(), store, oras.PackManifestVersion1_1, "application/example", oras.PackManifestOptions{})
	require.NoError(t, errors.Join(err, store.Tag(t.Context(), theirs, "theirs")))
	require.NoError(t, pushText(t.Context(), dir, "ours", "one"))
	assert.Equal(t, []string{"ours", "theirs"}, wholeTags(t, dir))

	require.NoError(t, os.Truncate(filepath.Join(dir, ocispec.ImageIndexFile), 20))
	assert.ErrorContains(t, pushText(t.Context(), dir, "more", "two"), "index.json: is damaged")
}

func TestALargeBlobThatIsCutShortIsWrittenAgain(t *testing.T) {
	l, data := &layout{dir: t.TempDir()}, make([]byte, maxManifestSize+2)
	blob := content.NewDescriptorFromBytes(ocispec.MediaTypeImageLayer, data)
	require.NoError(t, l.Push(t.Context(), blob, bytes.NewReader(data)))
	require.NoError(t, os.Truncate(filepath.Join(l.dir, "blobs", "sha256", blob.Digest.Encoded()), blob.Size-1))
	_, err := l.Fetch(t.Context(), blob)
	require.ErrorIs(t, err, ErrDamaged)
	require.NoError(t, l.Push(t.Context(), blob, bytes.NewReader(data)))
	_, err = content.FetchAll(t.Context(), l, blob)
	assert.NoError(t, err)
}
