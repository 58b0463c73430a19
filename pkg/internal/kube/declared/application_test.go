package declared_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
)

func parse(t *testing.T, text string) manifest.Object {
	t.Helper()
	objects, err := manifest.ParseLeniently("", []byte(text))
	require.NoError(t, err)
	return objects[0]
}

func of(t *testing.T, spec string) (declared.Unit, error) {
	t.Helper()
	return declared.OfApplication(parse(t, "{apiVersion: argoproj.io/v1alpha1, kind: Application, "+
		"metadata: {name: a, finalizers: [resources-finalizer.argocd.argoproj.io/background]}, spec: {"+spec+"}}").Outline(false))
}

func TestAnApplicationIsReadAsTheControllerHasIt(t *testing.T) {
	t.Parallel()
	for spec, want := range map[string][]declared.Source{
		"source: {path: a, Chart: b, targetrevision: c, helm: {valueFiles: []}}": {{Path: "a"}},
		"source: {path: a, helm: {passCredentials: true}}":                       {{Path: "a", Helm: &declared.Helm{}}},
		"source: {path: a}, sources: [{path: b, directory: {}}]":                 {{Path: "b", Directory: &declared.Directory{}}},
		"source: {helm: {valuesObject: {Path: 1}}}":                              {{Helm: &declared.Helm{ValuesObject: declared.Values{"Path": 1.0}}}},
		"source: {path: a}, sourceHydrator: {drySource: {path: dry}}":            {{Path: "dry"}},
		"ignoreDifferences: nonsense":                                            nil,
	} {
		unit, err := of(t, spec)
		require.NoError(t, err, spec)
		assert.Equal(t, want, unit.Sources, spec)
		assert.Equal(t, apply.ArgoCD{Cascades: true}, unit.Policy, spec)
	}
	unit, err := of(t, "source: {path: [a]}")
	require.ErrorContains(t, err, "the API server would refuse the Application: spec.source.path cannot be of the type array")
	assert.Equal(t, "a", unit.Name)
}

func TestARevisionIsAVersionARangeOrAName(t *testing.T) {
	t.Parallel()
	for revision, want := range map[string]string{"1.2.3": "web/1.2.3", "v1.2": "web/v1.2", "main": "main", "": "", "release-1.x": "release-1.x", "1.X": "a range", ">=1 <2": "a range", "=1.0.0": "a range"} {
		got := declared.Source{TargetRevision: revision, TagPrefix: "web/"}.WithWholeTag().TargetRevision
		if declared.IsRange(revision) {
			got = "a range"
		}
		assert.Equal(t, want, got)
	}
}
