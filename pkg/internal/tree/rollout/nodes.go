package rollout

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/aicr-bundler/aicr/pkg/internal/config/quirks"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/placement"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/snapshot"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/workload"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// supplier is a step for which an operator adds something to the cluster.
type supplier struct {
	step
	quirks.Supply
}

func (s supplier) coming() placement.Coming {
	return placement.Coming{Labels: s.Labels, Resources: s.Resources, LiftedTaints: s.LiftedTaints}
}

// nodesOf returns those of a snapshot, with the resources that its DeviceClasses stand for.
func (g gate) nodesOf(seen *snapshot.Snapshot) placement.Nodes {
	nodes, _ := g.nodes.Do(seen, func() (placement.Nodes, error) {
		var ofDevices placement.Coming
		for _, class := range seen.Of("DeviceClass.resource.k8s.io") {
			if name := decoded[resourcev1.DeviceClass](class).Spec.ExtendedResourceName; name != nil {
				ofDevices.Resources = append(ofDevices.Resources, *name)
			}
		}
		return placement.NodesOf(seen).With(ofDevices), nil
	})
	return nodes
}

// place holds the Pods that are admitted against the nodes, as those are once the earlier steps have had their effect.
func (g gate) place(s step, pods workload.Pods, pod *corev1.Pod) {
	unit, kind := s.Unit, s.Object().Kind
	seen := unit.Index.Given.Snapshot
	if !seen.Knows("Node") || g.nodesOf(seen).IsEmpty() || (pods.Count == 0 && kind != "CronJob") {
		return
	}
	pod = pod.DeepCopy()
	if conflict := addRuntimeClass(pod, unit); conflict != "" {
		g.report(Obstacle{
			Cause: NotAdmitted, IsProven: pods.Count > 0 && !pods.MayNotStart && s.phase != 0, Use: s.Use, Field: pods.Field.String(),
			Message: " makes Pods whose RuntimeClass selects another value of " + conflict, Remedy: "take that label out of the nodeSelector",
		})
		return
	}
	pod.Namespace = s.namespace().Name
	demand := placement.Demand{Pod: pod, Count: max(pods.Count, 1), IsPerNode: kind == "DaemonSet"}
	nodes, later := g.nodesOf(seen), []supplier{}
	for _, from := range g.suppliers[unit.Cluster] {
		if g.order.timing(from.step, s) == late {
			later = append(later, from)
		} else {
			nodes = nodes.With(from.coming())
		}
	}
	refusal := nodes.Place(demand)
	if refusal.Reason == "" {
		return
	}
	found := Obstacle{
		Cause: Unplaced, Use: s.Use, Field: pods.Field.String(), Message: " makes Pods that " + refusal.Reason,
		Remedy: "change what the Pods ask for; if the nodes come on demand, add them to declaredPools in " + seen.File,
	}
	doubt := g.doubtOfNodes(s, refusal)
	found.IsProven = doubt == "" && pods.Count > 0 && s.phase != 0 && (!pods.MayNotStart || demand.IsPerNode)
	for _, from := range later {
		if nodes = nodes.With(from.coming()); nodes.Place(demand).Reason == "" {
			w := wait{need{user: s}, provider{step: from.step}}
			found.Message, found.Remedy = found.Message+"; what they lack comes "+g.whence(w, late), g.remedy(w)
			found.IsProven = found.IsProven && (from.Unit == unit || g.order.isAwaited(unit)) && !s.mayPassWithout(pods)
			break
		}
	}
	found.Message += doubt
	g.report(found)
}

// doubtOfNodes words what may give Pods a node all the same.
func (g gate) doubtOfNodes(s step, refusal placement.Refusal) string {
	index, cluster := s.Unit.Index, s.Unit.Cluster
	for _, row := range g.facts.table.Supplies {
		for _, name := range row.Of {
			if kind := schema.ParseGroupKind(name); row.AddsNodes && index.Known.CRD(kind.Group, kind.Kind) != nil {
				return "; a " + name + " may add such a node"
			}
		}
	}
	switch namespace := index.Given.Snapshot.Find("Namespace", "", s.namespace().Name); {
	case refusal.IsForRoom:
		return "; an autoscaler may add nodes"
	case refusal.IsIdle:
		return "; so it is healthy, and runs nowhere"
	case g.unseen[cluster]:
		return "; a part that was not checked may change that"
	// A webhook that is just for Pods adds containers and volumes. It takes a policy engine to move them.
	case slices.Contains(g.mutated[cluster], anyResource) || (namespace != nil && namespace.Annotations[snapshot.DefaultTolerationsAnnotation] != ""):
		return "; the cluster may change the Pods first"
	}
	return ""
}

// addRuntimeClass adds to a Pod what admission takes from its class. It returns a label on which the two disagree, or "".
func addRuntimeClass(pod *corev1.Pod, unit *model.Unit) (conflict string) {
	if pod.Spec.RuntimeClassName == nil {
		return ""
	}
	identity := model.Identity{Cluster: unit.Cluster, Group: nodev1.GroupName, Kind: "RuntimeClass", Name: *pod.Spec.RuntimeClassName}
	written := lookUp(unit.Index, identity)
	if written == nil {
		return ""
	}
	class := decoded[nodev1.RuntimeClass](written)
	if class.Overhead != nil {
		pod.Spec.Overhead = class.Overhead.PodFixed
	}
	if class.Scheduling != nil {
		selector := map[string]string{}
		maps.Copy(selector, pod.Spec.NodeSelector)
		maps.Copy(selector, class.Scheduling.NodeSelector)
		for _, key := range slices.Sorted(maps.Keys(pod.Spec.NodeSelector)) {
			if selector[key] != pod.Spec.NodeSelector[key] {
				return key
			}
		}
		pod.Spec.NodeSelector, pod.Spec.Tolerations = selector, append(pod.Spec.Tolerations, class.Scheduling.Tolerations...)
	}
	return ""
}

// lookUp returns an object of the tree, or else of the snapshot, or nil.
func lookUp(index *model.Index, identity model.Identity) *manifest.Outline {
	if uses := index.Find(identity); len(uses) > 0 {
		return uses[0].Object().Outline
	}
	return index.Given.Snapshot.Find(kindOf(identity), identity.Namespace, identity.Name)
}
