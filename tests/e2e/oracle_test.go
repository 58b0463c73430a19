//go:build e2e

package e2e

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// oracle puts the same objects to a real API server and to aicr verify.
type oracle struct {
	ask  func(object fixture.Object, serverSide bool) lab.Answer
	crds []fixture.Object
}

func newOracle(t *testing.T, crds ...fixture.Object) oracle {
	t.Helper()
	server := lab.StartBareCluster(t)
	list, err := json.Marshal(fixture.Object{"apiVersion": "v1", "kind": "List", "items": crds})
	require.NoError(t, err)
	server.Apply(t, string(list))
	server.Kubectl(t, "wait", "crd", "--all", "--for=condition=Established", "--timeout=5m")
	var ask func(fixture.Object, bool) lab.Answer
	lab.Await(t, "the namespace default and the CRDs are there", func() error {
		ask = server.DryRunner(t)
		if refusal := ask(fixture.SoundObjects(t)["ConfigMap"], false).Refusal; refusal != "" {
			return errors.New(refusal)
		}
		for _, crd := range crds {
			if err := isServed(ask, crd); err != nil {
				return err
			}
		}
		return nil
	})
	return oracle{ask, crds}
}

func isServed(ask func(fixture.Object, bool) lab.Answer, crd fixture.Object) error {
	spec := crd["spec"].(fixture.Object)
	for _, version := range spec["versions"].([]any) {
		version := version.(fixture.Object)
		object := fixture.Object{"apiVersion": fmt.Sprint(spec["group"], "/", version["name"]), "kind": spec["names"].(fixture.Object)["kind"]}
		if version["served"] == true && ask(object, false).Refusal == lab.NotServed {
			return fmt.Errorf("%v is not served", object)
		}
	}
	return nil
}

type objectFinding struct{ Severity, Rule, Application, Message string }

// verify returns, for each object, the findings that claim to know what the server will say.
func (o oracle) verify(t *testing.T, objects []fixture.Object, serverSide func(n int) bool) [][]objectFinding {
	t.Helper()
	shell := lab.NewShell(t)
	fixture.Trial(t, objects, serverSide, o.crds...).Write(t, shell.Dir)
	result := shell.Try(t, "aicr", "verify", ".", "--root=root.yaml", "--crds=crds", "--kube-version=1.34", "--format=json")
	var report struct{ Findings []objectFinding }
	require.NoError(t, json.Unmarshal([]byte(result.Stdout), &report), result.Stderr)
	found := make([][]objectFinding, len(objects))
	for _, f := range report.Findings {
		if slices.Contains([]string{"invalid-object", "unknown-field", "unserved-api", "null-field", "render-failed"}, f.Rule) {
			n, err := strconv.Atoi(f.Application)
			require.NoError(t, err)
			found[n] = append(found[n], f)
		}
	}
	return found
}

// stackObjects renders two reference stacks, which between them have most of the real charts.
func stackObjects(t *testing.T) (objects, crds []fixture.Object) {
	t.Helper()
	all := lab.Objects{}
	for _, name := range []string{"h100-eks-ubuntu-training-kubeflow", "h100-eks-ubuntu-inference"} {
		r, shell := newReference(t, name, func(string) bool { return true }), lab.NewShell(t)
		shell.Run(t, "aicr", append([]string{"bundle", "--recipe=" + r.recipe, "--deployer=argocd", "--repo=https://git.example.com/g.git", "--vendor-charts", "--output=out"}, r.flags...)...)
		maps.Copy(all, lab.ParseObjects(t, shell.Run(t, "aicr", "render", "out", "--kube-version=1.34.3")))
	}
	groups := map[string]bool{}
	for _, key := range all.Keys() {
		if object := all[key]; object.GetKind() != "Application" && object.GetKind() != "CustomResourceDefinition" && object.GetKind() != "Pod" {
			object.SetNamespace("")
			objects, groups[object.GroupVersionKind().GroupKind().String()] = append(objects, object.Object), true
		}
	}
	for _, crd := range all.OfKind("CustomResourceDefinition") {
		spec := crd.Object["spec"].(fixture.Object)
		if groups[fmt.Sprint(spec["names"].(fixture.Object)["kind"], ".", spec["group"])] {
			crds = append(crds, crd.Object)
		}
	}
	return objects, crds
}

func TestTheAPIServerGivesTheAnswersInMistakes(t *testing.T) {
	t.Parallel()
	sound := fixture.SoundObjects(t)
	o := newOracle(t, sound["CustomResourceDefinition"])
	for kind, object := range sound {
		assert.Zero(t, o.ask(object, false), kind)
	}
	for _, mistake := range fixture.Mistakes(t) {
		answer, got := o.ask(mistake.Object, false), "accepts"
		switch {
		case answer.Refusal != "":
			got = "refuses"
		case answer.Drops:
			got = "drops"
			assert.NotEmpty(t, o.ask(mistake.Object, true).Refusal, "with server-side apply, %s", mistake.Line)
		case o.ask(mistake.Object, true).Refusal != "":
			got = "refuses-ssa"
		}
		assert.Equal(t, mistake.Answer, got, "%s: %s", mistake.Line, answer.Refusal)
	}
}

// The figures in docs/accuracy.md come from this test. AICR_E2E_SEED makes other mutations.
func TestVerifyAgreesWithTheAPIServerOnMutations(t *testing.T) {
	t.Parallel()
	const mutations = 4000
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("AICR_E2E_SEED"), "2"), 10, 64)
	require.NoError(t, err)
	originals, crds := stackObjects(t)
	sound := fixture.SoundObjects(t)
	for _, kind := range slices.Sorted(maps.Keys(sound)) {
		originals = append(originals, sound[kind])
	}
	o := newOracle(t, append(crds, sound["CustomResourceDefinition"])...)

	objects, labels := slices.Clone(originals), slices.Repeat([]string{"unchanged"}, len(originals))
	for m := newMutator(seed, originals); len(objects) < len(originals)+mutations; {
		object, label := m.next()
		objects, labels = append(objects, object), append(labels, label)
	}
	// Applying a CRD that is installed would be an update.
	serverSide := func(n int) bool { return n%2 == 1 && objects[n]["kind"] != "CustomResourceDefinition" }
	var refused, caught, dropped, noticed, accepted int
	for n, findings := range o.verify(t, objects, serverSide) {
		answer := o.ask(objects[n], serverSide(n))
		isError := slices.ContainsFunc(findings, func(f objectFinding) bool { return f.Severity == "error" })
		switch {
		case answer.Refusal != "":
			assert.GreaterOrEqual(t, n, len(originals), "the server refuses a real object: %s", answer.Refusal)
			if refused++; isError {
				caught++
			} else {
				t.Logf("missed: %s: %.300s", labels[n], answer.Refusal)
			}
		case answer.Drops:
			assert.False(t, isError, "%s: a false alarm: %v", labels[n], findings)
			if dropped++; len(findings) > 0 {
				noticed++
			} else {
				t.Logf("missed: %s: a field is dropped", labels[n])
			}
		default:
			accepted++
			assert.Empty(t, findings, "%s: a false alarm", labels[n])
		}
	}
	t.Logf("of %d objects and %d mutations: an error for %d of %d refused, a warning for %d of %d with a dropped field; %d accepted",
		len(originals), mutations, caught, refused, noticed, dropped, accepted)
	assert.GreaterOrEqual(t, caught*100, refused*97)
	assert.GreaterOrEqual(t, noticed*100, dropped*97)
}
