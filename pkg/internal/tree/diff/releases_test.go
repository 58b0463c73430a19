package diff_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/cluster"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/diff"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

func released(folder, template string) treetest.Bundle {
	return treetest.Bundle{Files: treetest.Chart(folder, template)}
}

func beside(bundle treetest.Bundle, name, text string) treetest.Bundle {
	bundle.Files = bundle.Files.With(treetest.Files{name: text})
	return bundle
}

func named(bundle treetest.Bundle, folder, release string) treetest.Bundle {
	bundle.Names = map[string]string{folder: release}
	return bundle
}

func compareUnder(t *testing.T, policy apply.Policy, old, current treetest.Bundle, given ...string) *diff.Report {
	t.Helper()
	old.Policy, current.Policy = policy, policy
	options := walk.Options{Cluster: cluster.Cluster{}.With(treetest.Outlines(t, strings.Join(given, "")))}
	changes, err := treetest.Walker(t, options).WalkChanges(t.Context(), old.Open(t), current.Open(t))
	require.NoError(t, err)
	report, err := diff.Compare(t.Context(), changes.Before, changes.After, changes.Skewed, treetest.Disruptions(t))
	require.NoError(t, err)
	require.Empty(t, report.NotCompared)
	return report
}

// gist names each hazard, with the steps that its remedy has.
func gist(report *diff.Report) string {
	var words []string
	for _, hazard := range report.Hazards {
		words = append(words, hazard.Name)
		for _, step := range []string{"kubectl annotate", "flux suspend", "--take-ownership", "delete secret"} {
			if strings.Contains(hazard.Remedy, step) {
				words = append(words, "("+step+")")
			}
		}
	}
	return strings.Join(words, " ")
}

func TestObjectsThatMoveBetweenReleases(t *testing.T) {
	t.Parallel()
	plain, kept := treetest.ConfigMap("m"), treetest.ConfigMap("m, annotations: {helm.sh/resource-policy: keep}")
	hook, crd := treetest.ConfigMap("m, annotations: {helm.sh/hook: pre-install}"), treetest.CRD("A", "Cluster", "")
	claim := treetest.Object("v1", "PersistentVolumeClaim", "data", "spec: {}")
	const protect, adopt, forget = " (kubectl annotate)", " (--take-ownership)", " (delete secret)"
	both := func(a, b string) treetest.Bundle {
		return treetest.Bundle{Files: treetest.Chart("001-a", a).With(treetest.Chart("002-b", b))}
	}
	first, second := func(o string) treetest.Bundle { return both(o, "") }, func(o string) treetest.Bundle { return both("", o) }
	for name, c := range map[string]struct {
		old, current treetest.Bundle
		helm, flux   string
	}{
		"to an earlier release":  {second(plain), first(plain), "orphan" + protect + adopt, "recreate" + protect},
		"to a later release":     {first(plain), second(plain), "recreate" + protect + adopt, "recreate" + protect},
		"protected":              {second(kept), first(kept), "orphan" + adopt, ""},
		"protected until then":   {second(kept), first(plain), "orphan" + adopt, "recreate" + protect},
		"protected, to a later":  {first(kept), second(plain), "orphan" + adopt, ""},
		"a CRD":                  {first(crd), second(crd), "recreate" + protect + adopt + " crd", "recreate" + protect + " crd"},
		"a renamed component":    {released("001-a", plain), released("001-b", plain), "orphan" + adopt + forget, "recreate (flux suspend)" + forget},
		"which keeps its name":   {released("001-a", plain), named(released("001-b", plain), "001-b", "a"), "", "recreate (flux suspend)"},
		"and loses a claim":      {released("001-a", claim), named(released("001-b", ""), "001-b", "a"), "data", "data"},
		"another release name":   {first(claim), named(first(claim), "001-a", "c"), "orphan" + adopt + forget, "recreate data"},
		"another chart name":     {first(claim), beside(first(claim), "001-a/Chart.yaml", "{apiVersion: v2, name: other, version: 1.0.0}"), "", "recreate data"},
		"another chart version":  {first(claim), beside(first(claim), "001-a/Chart.yaml", "{apiVersion: v2, name: chart, version: 2.0.0}"), "", ""},
		"from templates to crds": {first(crd), beside(first(""), "001-a/crds/a.yaml", crd), "crd", "crd"},
		"from crds to templates": {beside(first(""), "001-a/crds/a.yaml", crd), first(crd), "orphan" + adopt, ""},
		"from crds to crds":      {beside(first(""), "001-a/crds/a.yaml", crd), beside(first(""), "002-b/crds/a.yaml", crd), "", ""},
		"a hook no longer":       {first(hook), first(plain), "orphan" + adopt, ""},
	} {
		assert.Equal(t, c.helm, gist(compareUnder(t, apply.Helm{}, c.old, c.current)), "Helm: %s", name)
		assert.Equal(t, c.flux, gist(compareUnder(t, apply.Flux{}, c.old, c.current)), "Flux: %s", name)
	}
}

func TestFluxUpdatesOnTheServer(t *testing.T) {
	t.Parallel()
	deployment := func(spec string) treetest.Bundle {
		return released("001-a", treetest.Object("apps/v1", "Deployment", "a", "spec: {"+spec+"}"))
	}
	old, current := deployment(""), deployment("strategy: {type: Recreate}")
	assert.Equal(t, "immutable", gist(compareUnder(t, apply.Flux{}, old, current)))
	assert.Empty(t, gist(compareUnder(t, apply.Flux{IsClientSide: true}, old, current)))
	assert.Empty(t, gist(compareUnder(t, apply.Helm{}, old, current)))
	assert.Equal(t, "recreate", gist(compareUnder(t, apply.Flux{}, old, named(current, "001-a", "b"))), "what is installed anew is no update")
	changes := compareUnder(t, apply.Flux{}, old, named(old, "001-a", "b")).Changes
	require.Len(t, changes, 1)
	assert.Equal(t, "Flux deletes it and creates it again", changes[0].Reason)
	assert.True(t, changes[0].Restarts)
}

func TestChangesOfCRDsThatAReleaseLeavesDoNotArrive(t *testing.T) {
	t.Parallel()
	narrow, wide := treetest.CRD("A", "Cluster", ""), treetest.CRD("A", "Cluster", "b: {type: string}")
	with := func(crd, spec string) treetest.Bundle {
		return beside(released("001-a", treetest.Object("example.com/v1", "A", "a", "spec: {"+spec+"}")), "001-a/crds/a.yaml", crd)
	}
	leaves := apply.Helm{LeavesCRDs: true}
	for name, c := range map[string]struct {
		old, current     treetest.Bundle
		upgraded, isLeft string
	}{
		"a new field is set":    {with(narrow, ""), with(wide, "b: c"), "", "crd"},
		"a new field is unused": {with(narrow, ""), with(wide, ""), "", ""},
		"a field is dropped":    {with(wide, "b: c"), with(narrow, "b: c"), "crd", ""},
		"the scope changes":     {with(narrow, ""), with(treetest.CRD("A", "Namespaced", ""), ""), "immutable", ""},
		"a new CRD is used":     {released("001-a", ""), with(narrow, ""), "", "crd"},
		"a new release":         {released("001-b", ""), with(narrow, ""), "", ""},
	} {
		assert.Equal(t, c.upgraded, gist(compareUnder(t, apply.Helm{}, c.old, c.current)), name)
		assert.Equal(t, c.isLeft, gist(compareUnder(t, leaves, c.old, c.current)), name)
		assert.Equal(t, c.isLeft, gist(compareUnder(t, apply.Flux{Helm: leaves}, c.old, c.current)), name)
	}
	report := compareUnder(t, leaves, with(narrow, ""), with(wide, "b: c"), wide)
	assert.Empty(t, gist(report), "the cluster has the new one")
	assert.Equal(t, "Helm will not apply this, since the component leaves its crds/ alone", report.Changes[1].Reason)
}
