package tests

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// judge returns what verify finds in each object.
func judge(t *testing.T, objects []fixture.Object, serverSide bool, flags ...string) [][]finding {
	t.Helper()
	w := newWorkspace(t, fixture.Trial(t, objects, func(int) bool { return serverSide }, fixture.SoundObjects(t)["CustomResourceDefinition"]))
	found := make([][]finding, len(objects))
	for _, f := range findingsOf(t, w.try(append([]string{"verify", ".", "--root=root.yaml", "--crds=crds", "--format=json"}, flags...)...)) {
		n, err := strconv.Atoi(f.Application)
		require.NoError(t, err, f.Message)
		if f.Rule != "excluded-kind" { // that is Argo CD's answer, and not the server's
			found[n] = append(found[n], f)
		}
	}
	return found
}

// The e2e suite holds the answers in mistakes.txt against a real API server.
func TestVerifyAnswersAsTheAPIServer(t *testing.T) {
	t.Parallel()
	mistakes := fixture.Mistakes(t)
	for kind, object := range fixture.SoundObjects(t) {
		mistakes = append(mistakes, fixture.Mistake{Line: kind, Answer: "accepts", Object: object})
	}
	var objects []fixture.Object
	for _, mistake := range mistakes {
		objects = append(objects, mistake.Object)
	}
	clientSide, serverSide := judge(t, objects, false, "--kube-version=1.34"), judge(t, objects, true, "--kube-version=1.34")

	var said strings.Builder
	for i, mistake := range mistakes {
		assert.Equal(t, mistake.Answer == "accepts" || mistake.Answer == "refuses-ssa", len(clientSide[i]) == 0, "%s: %v", mistake.Line, clientSide[i])
		assert.Equal(t, mistake.Answer == "accepts", len(serverSide[i]) == 0, "with server-side apply, %s: %v", mistake.Line, serverSide[i])
		if mistake.Answer != "accepts" {
			fmt.Fprintln(&said, mistake.Line)
		}
		for _, f := range clientSide[i] {
			fmt.Fprintf(&said, "    %s[%s] %s\n", f.Severity, f.Rule, f.Message)
		}
		for _, f := range serverSide[i] {
			if !slices.Contains(clientSide[i], f) && mistake.Answer != "refuses" {
				fmt.Fprintf(&said, "    server-side: %s[%s] %s; %s\n", f.Severity, f.Rule, f.Message, f.Remedy)
			}
		}
	}
	const golden = "testdata/objects/findings.txt"
	if updating() {
		require.NoError(t, os.WriteFile(golden, []byte(said.String()), 0o644))
	}
	assert.Equal(t, readFile(t, golden), said.String())
}

func TestKubeVersionDecidesWhatIsServedAndWhatIsInDoubt(t *testing.T) {
	t.Parallel()
	const budget = "{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: a}}"
	const class = "{apiVersion: resource.k8s.io/%s, kind: DeviceClass, metadata: {name: a}}"
	const policy = "{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingAdmissionPolicyBinding, metadata: {name: a}, spec: {policyName: a}}"
	const account = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}, %s: []}"
	const service = "{apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {type: NodePort, ports: [{port: 80, nodePort: %d}]}}"
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a, %s}]}}"
	for _, c := range []struct{ object, flags, want string }{
		{budget, "--kube-version=1.24.9", ""},
		{budget, "--kube-version=v1.25.0-eks-1", "error unserved-api"},
		{budget, "--api-versions=policy/v1beta1", ""},
		{fmt.Sprintf(class, "v1"), "--kube-version=1.33", "error unserved-api"},
		{fmt.Sprintf(class, "v1beta1"), "--kube-version=1.33", "warning unserved-api"},
		{fmt.Sprintf(class, "v1beta1"), "--kube-version=1.33 --api-versions=resource.k8s.io/v1beta1", ""},
		{policy, "--kube-version=1.34", "error unserved-api"},
		{policy, "", ""},
		{policy, "--kube-version=1.34 --api-versions=admissionregistration.k8s.io/v1/MutatingAdmissionPolicyBinding", ""},
		{fmt.Sprintf(account, "novelties"), "", "error unknown-field"},
		{fmt.Sprintf(account, "novelties"), "--kube-version=1.99", "warning unknown-field"},
		{fmt.Sprintf(account, "secret"), "--kube-version=1.99", "error unknown-field"},
		{fmt.Sprintf(pod, "env: [{name: 9lives}]"), "--kube-version=1.31", "error invalid-object"},
		{fmt.Sprintf(pod, "restartPolicy: Never"), "--kube-version=1.33", "error invalid-object"},
		{fmt.Sprintf(pod, "restartPolicy: Never"), "--kube-version=1.34", "warning invalid-object"},
		{fmt.Sprintf(pod, "restartPolicy: Never"), "--kube-version=1.35", ""},
		{fmt.Sprintf(service, "3d", 30080), "--kube-version=1.35", "error invalid-object"},
		{fmt.Sprintf(service, "3d", 30080), "", ""},
		// A dry run does not look at these ports, though a sync does.
		{fmt.Sprintf(service, "a", 8080), "", "warning invalid-object"},
		{fmt.Sprintf(service, "a", 70000), "", "error invalid-object"},
	} {
		var got []string
		for _, f := range judge(t, []fixture.Object{parse(t, c.object)}, true, strings.Fields(c.flags)...)[0] {
			got = append(got, f.Severity+" "+f.Rule)
		}
		assert.Equal(t, c.want, strings.Join(got, ", "), "%s with %s", c.object, c.flags)
	}
}
