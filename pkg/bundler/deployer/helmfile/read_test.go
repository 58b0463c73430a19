package helmfile

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

func TestOnlyAHookUpgradesCRDsAndOnlyOurBaseIsFollowed(t *testing.T) {
	t.Parallel()
	files := fstest.MapFS{
		stateFile: {Data: []byte(yamldoc.MarkerStart + `
bases: [helm4.yaml.gotmpl]
releases:
  - {name: owner, chart: ./001-owner, hooks: [{events: [presync], args: [hooks.sh, event, 001-owner]}]}
  - {name: guest, chart: ./002-guest, hooks: [{events: [presync], args: [hooks.sh, event, 002-guest]}]}
  - {name: earlier, chart: ./003-earlier}
`)},
		helm4File:               {Data: []byte(helm4Text)},
		"001-owner/release.env": {Data: []byte("OWNS_CRDS='true'\n")},
		"002-guest/release.env": {},
	}
	bundle, _, err := Deployer{}.Read(files, ".")
	require.NoError(t, err)
	for i, leavesCRDs := range []bool{false, true, true} {
		assert.Equal(t, apply.Helm{LeavesCRDs: leavesCRDs}, bundle.Releases[i].Unit.Policy)
		assert.Empty(t, bundle.Releases[i].Unit.Unfollowed)
	}

	files[helm4File].Data = []byte("helmDefaults: {postRenderer: mine}")
	bundle, _, err = Deployer{}.Read(files, ".")
	require.NoError(t, err)
	assert.Equal(t, []string{"the base helm4.yaml.gotmpl"}, bundle.Releases[0].Unit.Unfollowed)
}
