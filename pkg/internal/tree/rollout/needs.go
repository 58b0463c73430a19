package rollout

import (
	"context"
	"slices"
	"sort"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	"github.com/aicr-bundler/aicr/pkg/internal/config/quirks"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/snapshot"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/workload"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// need is something that a step asks for.
type need struct {
	user   step
	target model.Identity
	// written is how an object asks for it. Its until is empty unless the user's stage waits.
	written reference
	// says follows the user's name, and ends in what is needed.
	says string
	// mayNotWait is true if only the cluster can tell whether the stage waits.
	mayNotWait bool
	// isVital is true if the user cannot work without it, whether or not anything waits. mayNotStart is true if the user may never be put to work.
	isVital, mayNotStart bool
}

// toBeAdmitted returns a need without which a step cannot be taken at all.
func toBeAdmitted(user step, target model.Identity, says string) need {
	return need{user: user, target: target, written: reference{until: quirks.Admitted}, says: says, isVital: true}
}

// needs returns those of all units in scope: what the table finds in objects, and what follows from where and what they are.
func (r *rollout) needs(ctx context.Context) (all []need) {
	presumed, leftOut := r.presumed(), map[model.Identity]bool{}
	for _, unit := range r.tree.InScope() {
		all = append(all, r.ofCharts(ctx, unit, leftOut)...)
		if project := projectOf(unit); unit.Spec.IsApplication() && unit.Parent != nil {
			n := toBeAdmitted(startOf(unit), project, " needs "+project.String())
			n.written.field = "spec.project"
			all = append(all, n)
		}
	}
	for s := range r.steps {
		if !leftOut[s.identity()] {
			all = append(all, slices.Concat(r.ofKind(s), r.ofNamespace(s), r.ofReferences(s), r.ofClaim(s))...)
		}
	}
	return slices.DeleteFunc(all, func(n need) bool {
		return presumed[n.target] || presumed[byHand(n.target)] || r.isOnCluster(n)
	})
}

// presumed returns what someone else is taken to provide: what is applied by hand beside the roots, the projects of
// the roots, the namespace of Argo CD, and that of a unit which does not create its own, unless a snapshot tells.
func (r *rollout) presumed() map[model.Identity]bool {
	presumed := map[model.Identity]bool{}
	for _, objects := range r.tree.RootObjects {
		for _, object := range objects {
			presumed[model.Identity{Kind: object.Kind, Name: object.Name}] = true
			for i := 0; object.Defines != nil && i < len(object.Defines.APIs); i++ {
				presumed[model.Identity{Kind: apiKind, Name: object.Defines.APIs[i]}] = true
			}
		}
	}
	for _, unit := range r.tree.Units {
		if !unit.Spec.Policy.CreatesNamespace() && !unit.Index.Given.Snapshot.Knows("Namespace") {
			presumed[namespaceOn(unit.Cluster, unit.Spec.Destination.Namespace)] = true
		}
		if unit.Spec.IsApplication() {
			presumed[namespaceOn(unit.HomeCluster, unit.Namespace)] = true
		}
		if project := projectOf(unit); (unit.Parent == nil && unit.Set == nil) || project.Name == application.DefaultProject {
			presumed[project] = true
		}
	}
	return presumed
}

// byHand drops what is not known of an object that is applied by hand.
func byHand(identity model.Identity) model.Identity {
	return model.Identity{Kind: identity.Kind, Name: identity.Name}
}

// ofCharts renders a unit as its first install does, without the APIs that are not yet served. If that fails, it needs
// one of them. If it only has fewer objects, those are noted as left out: they come with a later sync.
func (r *rollout) ofCharts(ctx context.Context, unit *model.Unit, leftOut map[model.Identity]bool) []need {
	unserved := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(unit.Asks))), func(api string) bool {
		_, when := r.earliest(r.providers[apiOn(unit, api)], startOf(unit))
		return when < racing
	})
	if len(unserved) == 0 || !unit.IsWhole() {
		return nil
	}
	first := unit.RenderWithout(ctx, unserved)
	if len(first.Errors) > 0 {
		api := unserved[sort.Search(len(unserved)-1, func(i int) bool { return len(unit.RenderWithout(ctx, unserved[:i+1]).Errors) > 0 })]
		return []need{toBeAdmitted(startOf(unit), apiOn(unit, api), " does not render without the API "+api)}
	}
	for _, object := range unit.Objects {
		leftOut[unit.Identify(object)] = true
	}
	for _, object := range first.Objects {
		delete(leftOut, unit.Identify(object))
	}
	return nil
}

// ofKind returns the need of a custom resource for a CRD of another unit.
func (r *rollout) ofKind(s step) []need {
	object, unit := s.Object(), s.Unit
	api := apiOn(unit, object.APIVersion+"/"+object.Kind)
	isArgoCDs := unit.Spec.IsApplication() && unit.Cluster == unit.HomeCluster && (declared.DefinesUnits(object.Outline) || object.IsArgo("AppProject"))
	isGiven := isArgoCDs || unit.Index.Given.CRD(object.Group(), object.Kind) != nil || unit.Index.Given.Lists(object.APIVersion, object.Kind)
	if s.phase == 0 || !manifest.IsCustom(object.Group()) || isGiven ||
		slices.ContainsFunc(unit.Index.Defining(object.Group(), object.Kind), func(crd model.Use) bool { return crd.Unit == unit }) {
		return nil
	}
	if policy, isApplication := unit.Spec.ArgoCD(); isApplication && !policy.SkipsDryRun(object.Subject()) {
		s.stage = 0
	}
	// A chart that asks may leave the object out, and ofCharts has tried that only if the CRD is known not to come first.
	if _, when := r.earliest(r.providers[api], s); when == unordered && (slices.Contains(unit.Asks, api.Name) || slices.Contains(unit.Asks, object.APIVersion)) {
		return nil
	}
	return []need{toBeAdmitted(s, api, " needs the CRD of its kind")}
}

// ofNamespace leaves alone a unit that does not create its own namespace, since someone else must provide those, unless a snapshot tells whether they have.
func (r *rollout) ofNamespace(s step) []need {
	namespace, object := s.namespace(), s.Object()
	if _, isKnown := s.Unit.Index.Known.Scope(object.Group(), object.Kind); !isKnown && strings.HasPrefix(object.Kind, "Cluster") {
		return nil // by its name it has none
	}
	creates, isOwn := s.Unit.Spec.Policy.CreatesNamespace(), namespace.Name == s.Unit.Spec.Destination.Namespace
	isSeen := s.Unit.Index.Given.Snapshot.Knows("Namespace") && s.identity().Namespace != ""
	if s.phase == 0 || (creates && isOwn) || (!isSeen && (!creates || r.unseen[s.Unit.Cluster])) {
		return nil
	}
	return []need{toBeAdmitted(s, namespace, " needs the namespace "+namespace.Name)}
}

func (r *rollout) ofReferences(s step) (all []need) {
	facts := r.facts.of(s)
	for _, ref := range facts.needs {
		n := need{user: s, target: placed(ref, s), written: ref, mayNotWait: ref.until == quirks.Healthy || ref.mayBeUnused || r.order.hasOwnHealthCheck(s)}
		n.says, n.isVital = " needs "+n.target.String(), ref.until != "" || strings.HasSuffix(n.target.Kind, "Class")
		n.mayNotStart = s.phase == 0 || !facts.startsPods() || slices.ContainsFunc(facts.pods, func(pods workload.Pods) bool { return pods.MayNotStart })
		for _, pods := range facts.pods {
			n.mayNotWait = n.mayNotWait || s.mayPassWithout(pods)
		}
		if !awaits(s, ref.until) || !facts.startsPods() {
			n.written.until = ""
		}
		all = append(all, n)
	}
	return all
}

// awaits reports whether a step's deployer waits for it to reach a milestone. Of its hooks, Helm waits only for Jobs and Pods.
func awaits(s step, milestone quirks.Milestone) bool {
	object := s.Object()
	return s.phase != 0 && (s.Unit.Spec.IsApplication() || (milestone != quirks.Healthy && (!object.IsHook || object.Kind == "Job" || object.Kind == "Pod")))
}

// ofClaim returns the need of a claim whose class binds it only once a Pod mounts it.
func (r *rollout) ofClaim(s step) []need {
	if !s.Object().IsCore(claimKind) || !awaits(s, quirks.Ready) {
		return nil
	}
	claim := decoded[corev1.PersistentVolumeClaim](s.Object().Outline).Spec
	for _, use := range s.Unit.Index.OfKind(storagev1.GroupName, "StorageClass") {
		class := use.Object()
		isDefault := snapshot.IsDefaultClass(class.Outline)
		if (claim.StorageClassName == nil && isDefault) || ptr.Deref(claim.StorageClassName, "") == class.Name {
			if mode := decoded[storagev1.StorageClass](class.Outline).VolumeBindingMode; claim.VolumeName == "" && ptr.Deref(mode, "") == storagev1.VolumeBindingWaitForFirstConsumer {
				return []need{{
					user: s, target: firstPodOf(s.identity()), written: reference{until: quirks.Ready}, mayNotWait: claim.StorageClassName == nil || r.operated[s.namespace()] || r.order.hasOwnHealthCheck(s),
					says: " is of the class " + class.Name + ", and so waits for its first Pod",
				}}
			}
		}
	}
	return nil
}
