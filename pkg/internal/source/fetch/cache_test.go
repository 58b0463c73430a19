package fetch

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

func TestWhatALocalMirrorGaveIsOnlyForRunsThatHaveIt(t *testing.T) {
	const local, remote = "https://git.example.com=file:///srv/private", "https://git.example.com=https://mirror.example.com"
	ref, content := Reference{Source: "https://git.example.com/a.git", Version: "v1"}, filetree.NewFile([]byte("content"))
	get := func(options Options, pins *Pins) error {
		client := New(options)
		defer client.Close()
		_, err := client.archive(t.Context(), ref, pins, func(context.Context) (blob, error) { return content, nil })
		return err
	}
	for _, c := range []struct {
		filledWith, readWith []string
		want                 error
	}{
		{[]string{local}, nil, ErrOffline},
		{[]string{local}, []string{remote}, ErrOffline},
		{[]string{local}, []string{local + "-too"}, ErrOffline},
		{[]string{local}, []string{local}, nil},
		{[]string{remote}, []string{remote}, nil},
		{[]string{remote}, nil, nil},
		{nil, []string{local}, nil},
	} {
		t.Setenv("AICR_CACHE_DIR", t.TempDir())
		require.NoError(t, get(Options{Mirrors: c.filledWith}, nil))
		for _, pins := range []*Pins{nil, NewPins([]Pin{{Reference: ref, SHA256: content.Sum}})} {
			assert.ErrorIs(t, get(Options{Mirrors: c.readWith, Offline: true}, pins), c.want, "%v, pinned: %t", c, pins != nil)
		}
	}
}
