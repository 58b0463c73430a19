package record

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

func FuzzParseChecksums(f *testing.F) {
	f.Add(ChecksumsOf(filetree.Tree{"a b/c": filetree.NewFile([]byte("1"))}).Encode())
	f.Add([]byte(strings.Repeat("0", 64) + "  ../a\r\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		sums, _ := ParseChecksums(text)
		for name := range sums {
			require.True(t, filepath.IsLocal(name), name)
		}
		again, err := ParseChecksums(sums.Encode())
		require.NoError(t, err)
		require.Equal(t, sums, again)
	})
}
