package schema

import (
	"slices"
	"strings"

	core "k8s.io/api/core/v1"
	storage "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"
)

func storageRules() []rule {
	driver := text(func(name string) []string { return validation.IsQualifiedName(strings.ToLower(name)) })
	return []rule{
		enum[core.PersistentVolumeAccessMode]("ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod"),
		enum[core.PersistentVolumeMode]("Filesystem", "Block"),
		on(fields{"accessModes": required()}, func(p at, claim *core.PersistentVolumeClaimSpec) {
			checkAccessModes(p, claim.AccessModes)
			p.child("resources", "requests", "storage").refuseIf(claim.Resources.Requests.Storage().Sign() == 0, "is required, and must be over 0")
			if class := ptr.Deref(claim.StorageClassName, ""); class != "" {
				p.child("storageClassName").refuseText(class, validation.IsDNS1123Subdomain(class))
			}
		}),
		on[core.TypedLocalObjectReference](fields{"kind": required(), "name": required()}),
		on[core.TypedObjectReference](fields{"kind": required(), "name": required()}),
		on(fields{"accessModes": required(), "storageClassName": dnsName(), "persistentVolumeReclaimPolicy": oneOf("Retain", "Delete", "Recycle")},
			func(p at, volume *core.PersistentVolumeSpec) {
				checkAccessModes(p, volume.AccessModes)
				p.child("capacity").refuseIf(len(volume.Capacity) != 1 || volume.Capacity.Storage().Sign() == 0, "needs a storage over 0, and nothing else")
				p.child("nodeAffinity").refuseIf(volume.Local != nil && volume.NodeAffinity == nil, "is required for a local volume")
			}),
		union[core.PersistentVolumeSource](),
		on[core.VolumeNodeAffinity](fields{"required": required()}),
		on[core.LocalVolumeSource](fields{"path": required(pathWithoutBacksteps())}),
		on[core.CSIPersistentVolumeSource](fields{"driver": required(driver), "volumeHandle": required()}),

		enum[storage.VolumeBindingMode]("Immediate", "WaitForFirstConsumer"),
		enum[storage.FSGroupPolicy]("ReadWriteOnceWithFSType", "File", "None"),
		enum[storage.VolumeLifecycleMode]("Persistent", "Ephemeral"),
		on(fields{"provisioner": required(driver)}, func(p at, class *storage.StorageClass) {
			if policy := ptr.Deref(class.ReclaimPolicy, ""); policy != "" {
				p.child("reclaimPolicy").refuseUnlisted(string(policy), []string{"Retain", "Delete"})
			}
		}),
		on(nil, func(p at, spec *storage.CSIDriverSpec) {
			p.child("serviceAccountTokenInSecrets").refuseIf(spec.ServiceAccountTokenInSecrets != nil && len(spec.TokenRequests) == 0, "needs tokenRequests")
		}),
		on[core.TopologySelectorLabelRequirement](fields{"key": required(qualifiedName()), "values": required()}),
		on[storage.VolumeAttributesClass](fields{"driverName": required(driver), "parameters": required()}),
	}
}

func checkAccessModes(p at, modes []core.PersistentVolumeAccessMode) {
	isOther := func(mode core.PersistentVolumeAccessMode) bool { return mode != core.ReadWriteOncePod }
	p.child("accessModes").refuseIf(slices.Contains(modes, core.ReadWriteOncePod) && slices.ContainsFunc(modes, isOther), "cannot have ReadWriteOncePod and another")
}
