package releases_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/releases"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

func TestAReleaseIsAUnitThatWaitsForWhatItNeeds(t *testing.T) {
	t.Parallel()
	files := fstest.MapFS{"entry": {Data: []byte(yamldoc.MarkerStart)}, "own": {}}
	add := func(r *releases.Reader) {
		r.Add(releases.HelmRelease{ID: "a", Name: "release", Folder: "001-a", ValueFiles: []string{"001-a/values.yaml", "shared.yaml"}})
		r.Add(releases.HelmRelease{ID: "b", Needs: []string{"a"}, Policy: apply.Flux{}})
		r.Add(releases.HelmRelease{ID: "c", Needs: []string{"b"}})
	}
	bundle, found, err := releases.Read(files, ".", releases.Tool{}, "entry", add)
	require.NoError(t, err)
	require.True(t, found)
	a, b, c := bundle.Releases[0], bundle.Releases[1], bundle.Releases[2]
	assert.Equal(t, []declared.Source{{RepoURL: ".", Path: "001-a", Helm: &declared.Helm{ReleaseName: "release", ValueFiles: []string{"values.yaml", "../shared.yaml"}}}}, a.Unit.Sources)
	assert.Equal(t, []apply.Policy{apply.Helm{}, apply.Flux{}}, []apply.Policy{a.Unit.Policy, b.Unit.Policy})
	assert.False(t, a.Unit.IsApplication())
	assert.True(t, c.Awaits(a))
	assert.False(t, a.Awaits(c))

	_, found, err = releases.Read(files, ".", releases.Tool{}, "own", add)
	require.NoError(t, err)
	assert.False(t, found, "a file without the marker is the user's own")
}
