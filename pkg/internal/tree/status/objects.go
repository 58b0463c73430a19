package status

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apiclient"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
)

// finding is why an object is not ready. The zero value is that of a ready one.
type finding struct {
	object Object
	cause  string
	// evidence is the object that shows the cause, if that is another, such as a Pod.
	evidence Object
	// isFault is false for what may only need time.
	isFault bool
}

// worst returns the first fault, or else the first finding.
func worst(findings ...finding) finding {
	if i := slices.IndexFunc(findings, func(f finding) bool { return f.isFault }); i >= 0 {
		return findings[i]
	}
	return cmp.Or(findings...)
}

// builtIn returns the resource of a Kubernetes kind that has health, or "". No
// other built-in kind is ever read, and so no Secret.
func builtIn(o Object) string {
	return map[string]string{
		"apps/Deployment": "deployments", "apps/DaemonSet": "daemonsets", "apps/StatefulSet": "statefulsets", "apps/ReplicaSet": "replicasets",
		"batch/Job": "jobs", "/Pod": "pods", "/PersistentVolumeClaim": "persistentvolumeclaims", "/Service": "services",
		"networking.k8s.io/Ingress": "ingresses", "apiregistration.k8s.io/APIService": "apiservices",
	}[o.Group+"/"+o.Kind]
}

// mayHaveConditions is true of operators' kinds.
func (o Object) mayHaveConditions() bool {
	return manifest.IsCustom(o.Group) && !o.isApplication()
}

// examine reads an Application's objects, since Argo CD 3 does not record in
// the Application which of them is unhealthy. The error is that of the first that could not be read.
func (c *Cluster) examine(ctx context.Context, app *liveApp) (finding, error) {
	var suspects []resource
	for _, r := range app.lastSync().SyncResult.Resources {
		if r.HookType != "" && r.HookPhase != "Succeeded" {
			suspects = append(suspects, resource{Object: r.Object, Version: r.Version})
		}
	}
	for _, r := range app.Status.Resources {
		if !r.Hook && r.Health.Status != healthy && app.Status.Health.Status != healthy {
			suspects = append(suspects, r)
		}
	}
	findings := make([]finding, len(suspects))
	errs := parallel.Limited(parallel.Downloads, len(suspects), func(i int) (err error) {
		if findings[i], err = c.examineObject(ctx, suspects[i], app.Spec.Destination.Namespace); apierrors.IsNotFound(err) {
			return nil // the sync has not come to it
		}
		return err
	})
	return worst(findings...), cmp.Or(errs...)
}

func (c *Cluster) examineObject(ctx context.Context, r resource, appNamespace string) (finding, error) {
	apiVersion, name := path.Join(r.Group, r.Version), builtIn(r.Object)
	if r.mayHaveConditions() {
		served, err := apiclient.Get[metav1.APIResourceList](ctx, c.Cluster, apiclient.Path(apiVersion, "", "", ""), nil)
		i := slices.IndexFunc(served.APIResources, func(a metav1.APIResource) bool { return a.Kind == r.Kind && !strings.Contains(a.Name, "/") })
		if i < 0 {
			return finding{}, err
		}
		name = served.APIResources[i].Name
	}
	if name == "" {
		return finding{}, nil
	}
	raw, err := apiclient.Get[json.RawMessage](ctx, c.Cluster, apiclient.Path(apiVersion, r.Namespace, name, r.Name), nil)
	if err != nil {
		return finding{}, err
	}
	var found finding
	switch name {
	case "deployments", "daemonsets", "statefulsets", "replicasets", "jobs":
		found = c.examineWorkload(ctx, r.Kind, decode[workload](raw))
	case "pods":
		found = c.examinePods(ctx, decode[pod](raw))
	default:
		found = c.examineOther(ctx, r.Object, decode[otherObject](raw), appNamespace)
	}
	if found.cause != "" {
		found.object = r.Object
	}
	return found, nil
}

// decode leaves out the fields that do not fit, as those of a custom resource may not.
func decode[T any](raw json.RawMessage) T {
	var object T
	_ = json.Unmarshal(raw, &object)
	return object
}

type condition struct{ Type, Status, Reason, Message string }

func (c condition) String() string { return tidy(cmp.Or(c.Message, c.Reason, c.Type+" is "+c.Status)) }

// otherObject is one that runs no Pods by itself.
type otherObject struct {
	Metadata metav1.ObjectMeta
	Spec     struct{ Type string }
	Status   struct {
		Phase, State string
		Conditions   []condition
		LoadBalancer struct{ Ingress []struct{} }
	}
}

func (c *Cluster) examineOther(ctx context.Context, o Object, object otherObject, appNamespace string) finding {
	status := object.Status
	switch builtIn(o) {
	case "persistentvolumeclaims":
		if status.Phase == "Bound" {
			return finding{}
		}
		return worst(finding{cause: "it is not bound to a volume"}, c.lastWarning(ctx, object.Metadata))
	case "services", "ingresses":
		if (o.Kind == "Service" && object.Spec.Type != "LoadBalancer") || len(status.LoadBalancer.Ingress) > 0 {
			return finding{}
		}
		return worst(finding{cause: "no load balancer has given it an address"}, c.lastWarning(ctx, object.Metadata))
	}
	cause := object.complaint()
	if cause == "" {
		return finding{}
	}
	return worst(finding{cause: cause}, c.examineOwned(ctx, object.Metadata.UID, cmp.Or(o.Namespace, appNamespace)))
}

// complaint reads a status by the conventions that most operators keep.
func (o otherObject) complaint() string {
	for _, c := range o.Status.Conditions {
		isGood := slices.Contains([]string{"Ready", "Available", "Accepted", "Programmed", "Reconciled"}, c.Type)
		isBad := slices.Contains([]string{"Degraded", "Error", "Failed", "Stalled"}, c.Type)
		if (isGood && c.Status != "True") || (isBad && c.Status == "True") {
			return c.String()
		}
	}
	if state := cmp.Or(o.Status.State, o.Status.Phase); slices.Contains([]string{"notready", "error", "failed", "pending"}, strings.ToLower(state)) {
		return fmt.Sprintf("its state is %s", state)
	}
	return ""
}
