package helm

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

func TestAReleaseLeavesCRDsUnlessItsFileSaysOtherwise(t *testing.T) {
	t.Parallel()
	sum := strings.Repeat("0", 64)
	bundle, _, err := Deployer{}.Read(fstest.MapFS{
		deployScript:            {Data: []byte(yamldoc.MarkerStart)},
		"checksums.txt":         {Data: []byte(sum + "  001-owner/release.env\n" + sum + "  002-guest/release.env\n")},
		"001-owner/release.env": {Data: []byte("RELEASE='owner'\nOWNS_CRDS='true'\n")},
		"002-guest/release.env": {Data: []byte("RELEASE='guest'\n")},
	}, ".")
	require.NoError(t, err)
	assert.Equal(t, apply.Helm{}, bundle.Releases[0].Unit.Policy)
	assert.Equal(t, apply.Helm{LeavesCRDs: true}, bundle.Releases[1].Unit.Policy)
}
