package rollout

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/snapshot"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// This file is about the needs that nothing in the tree meets, where it is known what the cluster has.

func kindOf(identity model.Identity) string {
	return schema.GroupKind{Group: identity.Group, Kind: identity.Kind}.String()
}

// isOnCluster is true if the cluster has what is needed, and keeps it.
func (r *rollout) isOnCluster(n need) bool {
	given := n.user.Unit.Index.Given
	if seen := given.Snapshot.Find(kindOf(n.target), n.target.Namespace, n.target.Name); seen != nil {
		return len(r.providers[n.target]) > 0 || formerOwner(n.user.Unit.Index, seen) == nil
	}
	return given.Has(n.target.Kind, n.target.Namespace, n.target.Name) || (n.target.Kind == "StorageClass" && given.Snapshot != nil && slices.Contains(given.Snapshot.VolumeClasses, n.target.Name))
}

// formerOwner returns the unit that has deployed an object of the snapshot and no longer has it, and so may delete it.
func formerOwner(index *model.Index, seen *manifest.Outline) *model.Unit {
	name := snapshot.OwnerOf(seen)
	for i := 0; name != "" && i < len(index.Units); i++ {
		unit := index.Units[i]
		if isOwner := unit.Spec.Name == name || unit.ReleaseName() == name; isOwner && unit.IsWhole() && !unit.IsListed &&
			len(index.Find(model.Identity{Cluster: unit.Cluster, Group: seen.Group(), Kind: seen.Kind, Namespace: seen.Namespace, Name: seen.Name})) == 0 {
			return unit
		}
	}
	return nil
}

// reportAbsent is for a need without a provider. It returns false if nothing is known of the cluster that bears on it.
func (r *rollout) reportAbsent(n need) bool {
	index, kind := n.user.Unit.Index, kindOf(n.target)
	seen, cause := index.Given.Snapshot, Absent
	remedy := "deploy it first; if the cluster has it by now, run aicr snapshot again"
	switch {
	case n.user.Index < 0 && kind != "Namespace", n.target.Name == "", len(index.Find(n.target)) > 0: // the last is a hook of a later event
		return false
	case kind == apiKind:
		object := n.user.Object()
		isListed := seen.KnowsAPI(object.APIVersion) || (index.Given.HasCRDs() && !declared.DefinesUnits(object.Outline) && !object.IsArgo("AppProject"))
		if index.Known.CRD(object.Group(), object.Kind) != nil || !isListed {
			return false // the schema tells of a version that a CRD lacks
		} else if cause, kind = UnknownKind, snapshot.CRDKind; seen == nil {
			remedy = "deploy its CRD first, or add that to --crds"
		}
	case !seen.Knows(kind) || kind == "ConfigMap" || kind == "PersistentVolume" || !n.isVital:
		return false
	default:
		near, _ := r.nearest.Do(n.target, func() (string, error) {
			near, _ := problem.Nearest(n.target.Name, r.namesBeside(n))
			return near, nil
		})
		if near != "" {
			remedy = `did you mean "` + near + `"? Otherwise ` + remedy
		}
	}
	if from, isKnown := r.supplierOf(n, kind); isKnown {
		if w := (wait{n, provider{step: from}}); n.written.until != "" && r.order.timing(from, n.user) == late {
			r.reportLate(w, late)
		}
	} else {
		doubt := r.mayYetCome(n, kind)
		r.reportOnce(n.target, n.obstacle(cause, doubt == "" && !n.mayNotStart, ", which neither the repository nor the cluster has"+doubt, remedy))
	}
	return true
}

// namesBeside returns those that the cluster and the tree have of a kind, in the same namespace.
func (r *rollout) namesBeside(n need) (names []string) {
	index := n.user.Unit.Index
	for _, seen := range index.Given.Snapshot.Of(kindOf(n.target)) {
		if seen.Namespace == n.target.Namespace && seen.Name != n.target.Name {
			names = append(names, seen.Name)
		}
	}
	for _, use := range index.OfKind(n.target.Group, n.target.Kind) {
		if identity := use.Unit.Identify(use.Object()); identity.Namespace == n.target.Namespace {
			names = append(names, identity.Name)
		}
	}
	return names
}

// supplierOf returns the step for which an operator is known to create what is needed.
func (r *rollout) supplierOf(n need, kind string) (step, bool) {
	for _, s := range r.suppliers[n.user.Unit.Cluster] {
		if slices.Contains(s.Objects[kind], n.target.Name) {
			return s.step, true
		}
	}
	return step{}, false
}

// mayYetCome words what could create an object that is absent, or returns "".
func (r *rollout) mayYetCome(n need, kind string) (doubt string) {
	unit, seen := n.user.Unit, n.user.Unit.Index.Given.Snapshot
	for _, s := range r.suppliers[unit.Cluster] {
		if slices.Contains(s.Objects[kind], "*") {
			doubt = ", unless " + s.identity().String() + " brings it"
		}
	}
	if leaving := seen.Find(kind, n.target.Namespace, n.target.Name); leaving != nil {
		return " once " + formerOwner(unit.Index, leaving).Name + " has deleted it"
	}
	creators := r.newCreators(unit.Index, kind)
	switch creator := slices.IndexFunc(creators, func(other *model.Unit) bool { return !r.tree.ComesAfter(other, unit) }); {
	case doubt != "":
	case seen == nil:
		doubt = ", as far as --crds shows"
	case r.unseen[unit.Cluster] || unit.IsLoose:
		doubt = ", unless a part that was not checked creates it"
	case n.target.Namespace != "" && r.operated[namespaceOn(unit.Cluster, n.target.Namespace)]:
		doubt = ", unless an operator creates it"
	case kind == "IngressClass.networking.k8s.io":
		doubt = ", though some controllers go by the name alone"
	case creator >= 0:
		doubt = ", unless " + creators[creator].Name + " creates it when it runs"
	}
	return doubt
}

// newCreators returns the units that are allowed to create objects of a kind, and have not yet run. What the others create is in the snapshot.
func (r *rollout) newCreators(index *model.Index, kind string) []*model.Unit {
	creators, _ := r.creators.Do(creation{index, kind}, func() (found []*model.Unit, _ error) {
		resource, _ := meta.UnsafeGuessKindToResource(schema.ParseGroupKind(kind).WithVersion(""))
		has := func(list []string, wanted string) bool {
			return slices.Contains(list, wanted) || slices.Contains(list, "*")
		}
		creates := func(rule rbacv1.PolicyRule) bool {
			return has(rule.APIGroups, resource.Group) && has(rule.Resources, resource.Resource) && has(rule.Verbs, "create")
		}
		for _, role := range index.OfKind(rbacv1.GroupName, "ClusterRole") {
			if isNew(role.Unit) && slices.ContainsFunc(decoded[rbacv1.ClusterRole](role.Object().Outline).Rules, creates) {
				found = append(found, role.Unit)
			}
		}
		for _, binding := range index.OfKind(rbacv1.GroupName, "ClusterRoleBinding") {
			if isNew(binding.Unit) && decoded[rbacv1.ClusterRoleBinding](binding.Object().Outline).RoleRef.Name == "cluster-admin" {
				found = append(found, binding.Unit)
			}
		}
		return found, nil
	})
	return creators
}

type creation struct {
	index *model.Index
	kind  string
}

// isNew is true for a unit with a lasting account that the cluster lacks.
func isNew(unit *model.Unit) bool {
	return slices.ContainsFunc(unit.Objects, func(o model.Object) bool {
		return o.IsCore("ServiceAccount") && !o.IsHook && unit.Index.Given.Snapshot.Find(o.Kind, unit.Identify(o).Namespace, o.Name) == nil
	})
}

// findClasslessClaims reports a claim that names no class, on a cluster that has no default for it.
func (r *rollout) findClasslessClaims() {
	const kind = "StorageClass.storage.k8s.io"
	for s := range r.steps {
		index, field := s.Unit.Index, r.facts.of(s).classlessClaim
		seen := index.Given.Snapshot
		if field == "" || !seen.Knows(kind) || !seen.Knows("PersistentVolume") || slices.Contains(seen.VolumeClasses, "") || len(index.OfKind("", "PersistentVolume")) > 0 {
			continue
		}
		classes := slices.Clone(seen.Of(kind))
		for _, use := range index.OfKind(strings.TrimPrefix(kind, "StorageClass."), "StorageClass") {
			classes = append(classes, use.Object().Outline)
		}
		if !slices.ContainsFunc(classes, snapshot.IsDefaultClass) {
			n := need{user: s, says: " has a claim without storageClassName", written: reference{field: field}}
			doubt := r.mayYetCome(n, kind)
			// A claim that is bound already has the class that was the default then.
			isProven := doubt == "" && r.facts.of(s).startsPods() && (len(seen.VolumeClasses) == 0 || seen.Find("Namespace", "", s.namespace().Name) == nil)
			r.report(n.obstacle(Absent, isProven, ", and the cluster has no default StorageClass", "name a class, or make one the default"))
		}
	}
}
