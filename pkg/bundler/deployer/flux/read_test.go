package flux

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

func TestAHelmReleaseIsReadAsAUnitOfFlux(t *testing.T) {
	t.Parallel()
	release := func(name, more string) string {
		return "\n---\n{kind: HelmRelease, metadata: {name: " + name + "}, spec: {releaseName: " + name + ", targetNamespace: shop, " +
			"chart: {spec: {chart: web, version: 1.0.0, sourceRef: {kind: HelmRepository, name: charts}}}, " + more + "}}"
	}
	bundle, found, err := Deployer{}.Read(fstest.MapFS{
		"kustomization.yaml": {Data: []byte(yamldoc.MarkerStart + "\nresources: [all.yaml]")},
		"all.yaml": {Data: []byte("{kind: HelmRepository, metadata: {name: charts}, spec: {url: 'oci://registry.example.com/charts'}}" +
			release("first", "upgrade: {crds: CreateReplace}") + release("second", "dependsOn: [{name: first}], commonMetadata: {}, install: {serverSideApply: false}"))},
	}, ".")
	require.NoError(t, err)
	require.True(t, found)
	first, second := bundle.Releases[0], bundle.Releases[1]
	assert.Equal(t, apply.Flux{Namespace: "shop"}, first.Unit.Policy)
	assert.Equal(t, declared.Source{RepoURL: "registry.example.com/charts", Chart: "web", TargetRevision: "1.0.0", Helm: &declared.Helm{ReleaseName: "first"}}, first.Unit.Sources[0])
	assert.Empty(t, first.Unit.Unfollowed)
	assert.Equal(t, []string{"commonMetadata"}, second.Unit.Unfollowed)
	assert.Equal(t, apply.Flux{Helm: apply.Helm{LeavesCRDs: true}, Namespace: "shop", IsClientSide: true}, second.Unit.Policy)
	assert.True(t, second.Awaits(first))
	assert.Equal(t, 1, second.Wave)
}
