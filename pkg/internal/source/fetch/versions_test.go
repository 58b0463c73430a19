package fetch

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestARangeTakesTheFirstOfEqualBuilds(t *testing.T) {
	chosen, err := chooseVersion("1.x", []string{"1.0.0", "1.1.0+2", "2.0.0", "1.1.0+3", "1.1.0+1"})
	require.NoError(t, err)
	assert.Equal(t, 1, chosen)
}
