package diff

import (
	"cmp"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

func isVolumeOrClaim(o model.Object) bool {
	return o.IsCore("PersistentVolume") || o.IsCore("PersistentVolumeClaim")
}

// claimingKinds are those that make claims, by group and kind. The Prometheus operator hands its kinds' fields on to a StatefulSet.
func claimingKinds() [][2]string {
	return [][2]string{{"apps", "StatefulSet"}, {"monitoring.coreos.com", "Prometheus"}, {"monitoring.coreos.com", "Alertmanager"}}
}

func mayHoldData(o model.Object) bool {
	return isVolumeOrClaim(o) || slices.Contains(claimingKinds(), [2]string{o.Group(), o.Kind})
}

// takesDataAlong reports whether deleting an object of the old side deletes stored data.
func (c *comparison) takesDataAlong(object *owned) bool {
	if !mayHoldData(object.Object) || !object.OutlastsSync() {
		return false
	}
	whole := object.Whole().Fields()
	if object.IsCore("PersistentVolume") {
		return whole.Text("spec.persistentVolumeReclaimPolicy") == "Delete"
	}
	return (isVolumeOrClaim(object.Object) || whole.Text("spec.persistentVolumeClaimRetentionPolicy.whenDeleted") == "Delete") &&
		c.hasUnretainedClaim(object.identity, whole)
}

// scalesDataAway reports whether an update removes replicas whose claims go with them.
func (c *comparison) scalesDataAway(old *owned, current model.Object) bool {
	if !mayHoldData(current) || isVolumeOrClaim(current) {
		return false
	}
	before, after := old.Whole().Fields(), current.Whole().Fields()
	oldFirst, oldEnd := ordinals(before)
	first, end := ordinals(after)
	return after.Text("spec.persistentVolumeClaimRetentionPolicy.whenScaled") == "Delete" &&
		oldFirst < oldEnd && (first > oldFirst || end < oldEnd) && c.hasUnretainedClaim(old.identity, before)
}

// ordinals returns the first of a StatefulSet's, and the one after its last.
func ordinals(set fields.Object) (first, end int64) {
	first, _ = set.Get("spec.ordinals.start").(int64)
	replicas, isSet := set.Get("spec.replicas").(int64)
	if !isSet {
		replicas = 1
	}
	return first, first + replicas
}

// storesIn returns the objects of the old side whose data goes with a Namespace, whatever unit has them.
func (c *comparison) storesIn(namespace *owned) (stores []model.Identity) {
	if !namespace.OutlastsSync() {
		return nil
	}
	for _, kind := range append(claimingKinds(), [2]string{"", "PersistentVolumeClaim"}) {
		for _, use := range namespace.unit.Index.OfKind(kind[0], kind[1]) {
			object := use.Object()
			if identity := use.Unit.Identify(object); identity.Namespace == namespace.Name && object.OutlastsSync() && c.hasUnretainedClaim(identity, object.Whole().Fields()) {
				stores = append(stores, identity)
			}
		}
	}
	return stores
}

// hasUnretainedClaim reports whether an object is a claim, or makes one, whose volume is not known to outlive it.
func (c *comparison) hasUnretainedClaim(identity model.Identity, object fields.Object) bool {
	claims := object.Items("spec.volumeClaimTemplates")
	if identity.Kind == "PersistentVolumeClaim" {
		claims = append(claims, object)
	} else if template := object.Map("spec.storage.volumeClaimTemplate"); len(template) > 0 {
		claims = append(claims, template)
	}
	return slices.ContainsFunc(claims, func(claim fields.Object) bool {
		// The old side must promise it, and the new one must not take that back.
		indexes := c.before.scopes[identity.Cluster]
		return reclaimPolicy(indexes[0], identity, claim) != "Retain" || cmp.Or(reclaimPolicy(indexes[len(indexes)-1], identity, claim), "Retain") != "Retain"
	})
}

// reclaimPolicy returns that of a claim's volume, or "" if the tree has neither the volume nor its class.
func reclaimPolicy(cluster *model.Index, identity model.Identity, claim fields.Object) string {
	name := claim.Text("spec.volumeName")
	for _, use := range cluster.OfKind("", "PersistentVolume") {
		if object := use.Object(); object.Name == name || (name == "" && object.MayHold("claimRef")) {
			volume := object.Whole().Fields()
			if name != "" || (volume.Text("spec.claimRef.name") == identity.Name && volume.Text("spec.claimRef.namespace") == identity.Namespace) {
				return cmp.Or(volume.Text("spec.persistentVolumeReclaimPolicy"), "Retain")
			}
		}
	}
	className, isNamed := claim.Get("spec.storageClassName").(string)
	for _, use := range cluster.OfKind("storage.k8s.io", "StorageClass") {
		class := use.Object()
		if name == "" && (class.Name == className || (!isNamed && class.Annotations["storageclass.kubernetes.io/is-default-class"] == "true")) {
			return cmp.Or(class.Whole().Fields().Text("reclaimPolicy"), "Delete")
		}
	}
	return ""
}
