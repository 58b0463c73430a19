package gate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
)

// Image has kubectl and no shell, so each step of a gate is a container.
const Image = "registry.k8s.io/kubectl:v1.34.3"

// An operator's status has no generation, and so still says ready just after a change. A gate first gives the operator time
// to notice, which includes its election after an upgrade. Later it looks again, since a state may flicker between two steps.
const noticeSeconds, steadySeconds = 60, 30

// Gate waits for one component.
type Gate struct {
	Name, Namespace string
	// Revision identifies all that the component deploys. A Job of another name runs anew under every deployer.
	Revision string
	Waits    []Wait
	// Placement has the Pod's node selector and tolerations.
	Placement corev1.PodSpec
}

// Objects returns the Job, and the account with which it may read just the kinds that it waits for.
func (g Gate) Objects() ([]manifest.Object, error) {
	const ofRBAC = rbacv1.GroupName + "/v1"
	role := metav1.ObjectMeta{Name: g.Namespace + "-" + g.Name}
	var rules []rbacv1.PolicyRule
	for _, wait := range g.Waits {
		rule := rbacv1.PolicyRule{APIGroups: []string{wait.resource().Group}, Resources: []string{wait.resource().Resource}, Verbs: []string{"get", "list", "watch"}}
		if !slices.ContainsFunc(rules, func(other rbacv1.PolicyRule) bool { return other.String() == rule.String() }) {
			rules = append(rules, rule)
		}
	}
	var documents [][]byte
	for _, object := range []any{
		corev1.ServiceAccount{TypeMeta: typed("v1", "ServiceAccount"), ObjectMeta: metav1.ObjectMeta{Name: g.Name, Namespace: g.Namespace}},
		rbacv1.ClusterRole{TypeMeta: typed(ofRBAC, "ClusterRole"), ObjectMeta: role, Rules: rules},
		rbacv1.ClusterRoleBinding{
			TypeMeta: typed(ofRBAC, "ClusterRoleBinding"), ObjectMeta: role,
			RoleRef:  rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: role.Name},
			Subjects: []rbacv1.Subject{{Kind: "ServiceAccount", Name: g.Name, Namespace: g.Namespace}},
		},
		g.job(),
	} {
		text, err := yaml.Marshal(object)
		if err != nil {
			return nil, err
		}
		documents = append(documents, bytes.TrimSuffix(text, []byte("status: {}\n")))
	}
	return manifest.Parse("the gate "+g.Name, bytes.Join(documents, []byte("---\n")))
}

// job never gives up. A failed Job would hold up the bundle for good, and a driver may take days to reach all nodes.
func (g Gate) job() batchv1.Job {
	var steps []corev1.Container
	var awaited []string
	for _, round := range []struct {
		pause, wait string
		seconds     int
	}{{"let-operator-notice", "ready", noticeSeconds}, {"let-state-settle", "still-ready", steadySeconds}} {
		steps = append(steps, kubectl(round.pause, g.Waits[0].pause(round.seconds)))
		for i, wait := range g.Waits {
			steps = append(steps, kubectl(fmt.Sprint(round.wait, "-", i+1), wait.arguments()))
		}
	}
	for _, wait := range g.Waits {
		awaited = append(awaited, wait.String())
	}
	const nobody, longestName = 65532, 54
	pod := g.Placement
	pod.ServiceAccountName, pod.RestartPolicy = g.Name, corev1.RestartPolicyOnFailure
	pod.InitContainers, pod.Containers = steps[:len(steps)-1], steps[len(steps)-1:]
	pod.Tolerations = append(pod.Tolerations, corev1.Toleration{Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule})
	pod.SecurityContext = &corev1.PodSecurityContext{
		RunAsNonRoot: new(true), RunAsUser: new(int64(nobody)), SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
	}
	job := batchv1.Job{
		TypeMeta:   typed("batch/v1", "Job"),
		ObjectMeta: metav1.ObjectMeta{Namespace: g.Namespace, Annotations: map[string]string{application.WaitsForAnnotation: strings.Join(awaited, ", and ")}},
		Spec: batchv1.JobSpec{BackoffLimit: new(int32(math.MaxInt32)), Template: corev1.PodTemplateSpec{
			// A sidecar of a mesh would keep the steps from the API server, and the Job from ending.
			ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{"sidecar.istio.io/inject": "false", "linkerd.io/inject": "disabled"}}, Spec: pod,
		}},
	}
	// A Job cannot be changed, so all that shapes it is in its name.
	spec, _ := json.Marshal(job.Spec) // it is plain data
	job.Name = strings.TrimRight(g.Name[:min(len(g.Name), longestName)], "-.") + "-" + filetree.Sum(append(spec, g.Revision...))[:8]
	return job
}

func typed(apiVersion, kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: apiVersion, Kind: kind}
}

func kubectl(name string, arguments []string) corev1.Container {
	size := func(cpu, memory string) corev1.ResourceList {
		return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu), corev1.ResourceMemory: resource.MustParse(memory)}
	}
	return corev1.Container{
		Name: name, Image: Image, Command: []string{"kubectl"}, Args: arguments,
		Resources: corev1.ResourceRequirements{Requests: size("10m", "64Mi"), Limits: size("200m", "256Mi")},
		SecurityContext: &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false), ReadOnlyRootFilesystem: new(true), Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		},
	}
}

func (w Wait) resource() schema.GroupVersionResource {
	plural, _ := meta.UnsafeGuessKindToResource(schema.FromAPIVersionAndKind(w.APIVersion, w.Kind))
	if regexp.MustCompile(`[aeou]y$`).MatchString(w.Kind) { // the library makes gatewaies of a Gateway
		plural.Resource = strings.ToLower(w.Kind) + "s"
	}
	return plural
}

// pause watches for nothing, until the server ends the watch.
func (w Wait) pause(seconds int) []string {
	top := "/apis"
	if w.resource().Group == "" {
		top = "/api"
	}
	return []string{"get", fmt.Sprintf("--raw=%s?watch=true&fieldSelector=metadata.name%%3Dnone&timeoutSeconds=%d", path.Join(top, w.APIVersion, w.resource().Resource), seconds)}
}

// arguments fail while no such object exists, and the step is then tried again.
func (w Wait) arguments() []string {
	subject, condition := w.resource().GroupResource().String(), "{.metadata.name}"
	if w.Field != "" {
		condition = "{." + w.Field + "}=" + w.Value
	}
	arguments := []string{"wait", subject, cmp.Or(w.Name, "--all"), "--for=jsonpath=" + condition, "--timeout=24h"}
	if w.Labels != "" {
		arguments[2] = "--selector=" + w.Labels
	}
	if w.Namespace != "" {
		arguments = append(arguments, "--namespace="+w.Namespace)
	}
	return arguments
}
