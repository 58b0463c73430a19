package snapshot

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/apiclient"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Taken is a snapshot on its way to a file.
type Taken struct {
	Header
	objects []unstructured.Unstructured
}

// taking is one call of Take.
type taking struct {
	client *apiclient.Cluster
	// preferred has the version at which each group is listed.
	preferred map[string]string

	mutex sync.Mutex
	Taken
}

// Take reads a cluster. What it is forbidden to list is recorded as unknown. Any other failure is an error, so that an outage leaves no gap.
func Take(ctx context.Context, client *apiclient.Cluster) (Taken, error) {
	t := &taking{client: client, preferred: map[string]string{"": "v1"}}
	t.Header = Header{Kind: kind, FormatVersion: formatVersion, APIs: map[string][]string{}}
	if err := t.discover(ctx); err != nil {
		return Taken{}, client.Explain(err, "its APIs")
	}
	steps := []func(context.Context) error{t.takeNodes, t.takeVolumes}
	for _, l := range listings() {
		steps = append(steps, func(ctx context.Context) error { return t.takeObjects(ctx, l) })
	}
	if err := cmp.Or(parallel.Limited(parallel.Downloads, len(steps), func(i int) error { return steps[i](ctx) })...); err != nil {
		return Taken{}, err
	}
	slices.SortFunc(t.objects, func(a, b unstructured.Unstructured) int {
		return slices.Compare([]string{a.GetKind(), a.GetNamespace(), a.GetName()}, []string{b.GetKind(), b.GetNamespace(), b.GetName()})
	})
	err := t.takeArgoCDs(ctx)
	t.Unknown = slices.Compact(slices.Sorted(slices.Values(t.Unknown)))
	return t.Taken, err
}

func (t *taking) discover(ctx context.Context) error {
	info, err := apiclient.Get[version.Info](ctx, t.client, "/version", nil)
	if err != nil {
		return err
	}
	groups, err := apiclient.Get[metav1.APIGroupList](ctx, t.client, "/apis", nil)
	if err != nil {
		return err
	}
	served := []string{"v1"}
	for _, group := range groups.Groups {
		t.preferred[group.Name] = group.PreferredVersion.GroupVersion
		for _, one := range group.Versions {
			served = append(served, one.GroupVersion)
		}
	}
	t.Version = info.GitVersion
	return cmp.Or(parallel.Limited(parallel.Downloads, len(served), func(i int) error {
		list, err := apiclient.Get[metav1.APIResourceList](ctx, t.client, apiclient.Path(served[i], "", "", ""), nil)
		kinds := []string{}
		for _, resource := range list.APIResources {
			if !strings.Contains(resource.Name, "/") {
				kinds = append(kinds, resource.Kind)
			}
		}
		t.mutex.Lock()
		defer t.mutex.Unlock()
		// An aggregated API is listed even while its server is down.
		if t.APIs[served[i]] = slices.Compact(slices.Sorted(slices.Values(kinds))); apierrors.IsServiceUnavailable(err) || apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
			t.Unknown, err = append(t.Unknown, served[i]), nil
		}
		return err
	})...)
}

// list returns none of a kind that the cluster does not serve.
func list[T any](ctx context.Context, t *taking, kind, namespace string, query url.Values) ([]T, error) {
	parsed := schema.ParseGroupKind(kind)
	t.mutex.Lock()
	versions := slices.DeleteFunc(append([]string{t.preferred[parsed.Group]}, slices.Sorted(maps.Keys(t.APIs))...), func(api string) bool {
		return schema.FromAPIVersionAndKind(api, "").Group != parsed.Group || !slices.Contains(t.APIs[api], parsed.Kind)
	})
	if len(versions) == 0 && slices.ContainsFunc(t.Unknown, func(api string) bool { return api == "v1" || strings.HasPrefix(api, parsed.Group+"/") }) {
		t.Unknown = append(t.Unknown, kind)
	}
	t.mutex.Unlock()
	if len(versions) == 0 {
		return nil, nil
	}
	resource, _ := meta.UnsafeGuessKindToResource(parsed.WithVersion(""))
	paged := url.Values{"limit": {"200"}}
	maps.Copy(paged, query)
	items, err := apiclient.List[T](ctx, t.client, apiclient.Path(versions[0], namespace, resource.Resource, ""), paged)
	if apierrors.IsForbidden(err) {
		t.mutex.Lock()
		defer t.mutex.Unlock()
		t.Unknown = append(t.Unknown, kind)
		return nil, nil
	} else if err != nil {
		return nil, t.client.Explain(err, resource.GroupResource().String())
	}
	for _, item := range items {
		// The items of a list lack these.
		if object, isUntyped := any(item).(map[string]any); isUntyped {
			object["apiVersion"], object["kind"] = versions[0], parsed.Kind
		}
	}
	return items, nil
}

func (t *taking) takeObjects(ctx context.Context, l listing) error {
	query := url.Values{}
	if l.name != "" {
		query.Set("fieldSelector", "metadata.name="+l.name)
	}
	items, err := list[map[string]any](ctx, t, l.kind, "", query)
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for _, item := range items {
		if object := (unstructured.Unstructured{Object: item}); object.GetDeletionTimestamp() == nil && (l.name == "" || object.GetName() == l.name) {
			t.objects = append(t.objects, l.cutDown(object))
		}
	}
	return err
}

func (t *taking) takeNodes(ctx context.Context) error {
	nodes, err := list[corev1.Node](ctx, t, nodeKind, "", nil)
	t.Pools = fold(nodes)
	return err
}

func (t *taking) takeVolumes(ctx context.Context) error {
	volumes, err := list[struct {
		Spec struct{ StorageClassName string }
	}](ctx, t, volumeKind, "", nil)
	classes := map[string]bool{}
	for _, volume := range volumes {
		classes[volume.Spec.StorageClassName] = true
	}
	t.VolumeClasses = slices.Sorted(maps.Keys(classes))
	return err
}

// takeArgoCDs looks beside each argocd-cm.
func (t *taking) takeArgoCDs(ctx context.Context) error {
	var errs []error
	for _, object := range t.objects {
		if !application.IsSettings(object.GetKind(), object.GetName()) {
			continue
		}
		argoCD := ArgoCD{Namespace: object.GetNamespace()}
		if version, err := t.client.ArgoCDVersion(ctx, argoCD.Namespace); version != nil {
			argoCD.Version = version.Original()
		} else if err != nil && !apierrors.IsForbidden(err) && !apierrors.IsNotFound(err) {
			return t.client.Explain(err, "statefulsets.apps")
		}
		apps, err := list[struct {
			Spec struct{ Destination application.Destination }
		}](ctx, t, "Application.argoproj.io", argoCD.Namespace, nil)
		clusters := map[string]bool{}
		for _, app := range apps {
			clusters[address.Redact(cmp.Or(app.Spec.Destination.Name, app.Spec.Destination.Server))] = true
		}
		delete(clusters, "")
		argoCD.Clusters = slices.Sorted(maps.Keys(clusters))
		t.ArgoCDs, errs = append(t.ArgoCDs, argoCD), append(errs, err)
	}
	return problem.Join(errs...)
}
