package fetch

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestARangeTakesTheFirstOfEqualBuilds(t *testing.T) {
	chosen, err := chooseVersion("1.x", []string{"1.0.0", "1.1.0+2", "2.0.0", "1.1.0+3", "1.1.0+1"})
	require.NoError(t, err)
	assert.Equal(t, 1, chosen)
}

// The answers are those of helm show chart 3.19, which past a dozen entries are not the first in the index.
func TestAVersionWithoutItsBuildTakesHelms(t *testing.T) {
	index := strings.Fields(`1.5.0+1 1.4.0+1 1.1.0+4 1.2.0+4 1.2.0+0 1.1.0+0 1.0.0+1 1.4.0+2 1.1.0+1 1.2.0+2 1.2.0+3 1.3.0+1 1.5.0+2 1.5.0+0 1.0.0+3
		1.5.0+4 1.1.0+3 1.4.0+3 1.0.0+0 1.4.0+4 1.0.0+2 1.5.0+3 1.4.0+0 1.3.0+0 1.3.0+4 1.2.0+1 1.0.0+4 1.3.0+2 1.3.0+3 1.1.0+2`)
	for _, want := range []string{"1.0.0+3", "1.1.0+4", "1.2.0+0", "1.3.0+3", "1.4.0+2", "1.5.0+1"} {
		version, _, _ := strings.Cut(want, "+")
		chosen, err := chooseVersion(version, index)
		require.NoError(t, err)
		assert.Equal(t, want, index[chosen])
	}
}

func TestABuildIsNeverTakenForAnother(t *testing.T) {
	for _, index := range [][]string{{"1.0.0+8"}, {"1.0.0"}, {"1.0.0+17", "1.0.0+7.1"}} {
		_, err := chooseVersion("1.0.0+7", index)
		require.ErrorContains(t, err, "there is no version 1.0.0+7", index)
	}
	chosen, err := chooseVersion("v1.0.0+7", []string{"2.0.0", "1.0.0+7"})
	require.NoError(t, err)
	assert.Equal(t, 1, chosen)
}
