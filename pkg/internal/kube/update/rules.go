package update

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
)

// rule forbids changes at and below a field.
type rule struct {
	field string
	// except lists the fields below it that may change.
	except []string
	// only, if set, lists the fields below it that the rule is for.
	only []string
	// when, if set, limits the rule to some updates.
	when           func(attempt) bool
	reason, remedy string
}

func (r rule) within(changed []fields.Path) []fields.Path {
	return slices.DeleteFunc(changed, func(path fields.Path) bool {
		return r.only != nil && !slices.ContainsFunc(r.only, func(name string) bool { return path.IsWithin(fields.Split(r.field + "." + name)) })
	})
}

func (r rule) refusal(changed []fields.Path) Refusal {
	return Refusal{Fields: changed, Reason: cmp.Or(r.reason, "cannot change"), Remedy: r.remedy}
}

func fixed(names ...string) []rule {
	rules := make([]rule, len(names))
	for i, name := range names {
		rules[i].field = name
	}
	return rules
}

func fixedOnceSet(field string) rule {
	return rule{field: field, when: func(a attempt) bool { return a.Old.Get(field) != nil }, reason: "cannot change once set"}
}

func withRemedy(remedy string, rules []rule) []rule {
	for i := range rules {
		rules[i].remedy = cmp.Or(rules[i].remedy, remedy)
	}
	return rules
}

// rulesOf is the table of what Kubernetes 1.34 to 1.37 check in an update and not in a creation.
func rulesOf(kind schema.GroupKind) []rule {
	switch kind.String() {
	case "Deployment.apps":
		return append(fixed("spec.selector"), rule{
			field: "spec.strategy.type", when: keepsRollingUpdate("spec.strategy", "Recreate"), reason: leftoverReason,
			remedy: "deploy a version that spells out spec.strategy.rollingUpdate, and change the type in the next",
		})
	case "DaemonSet.apps", "ReplicaSet.apps":
		return fixed("spec.selector")
	case "StatefulSet.apps":
		return statefulSetRules()
	case "ControllerRevision.apps":
		return fixed("data")
	case "Job.batch":
		return jobRules()
	case "Pod":
		return podRules()
	case "Service":
		return serviceRules()
	case "PersistentVolumeClaim":
		return claimRules()
	case "PersistentVolume":
		return volumeRules()
	case "ConfigMap":
		return sealed("data", "binaryData", "immutable")
	case "Secret":
		return append(sealed("data", "immutable"), fixed("type")...)
	case "ResourceQuota":
		return fixed("spec.scopes")
	case "Node":
		return []rule{fixedOnceSet("spec.podCIDR"), fixedOnceSet("spec.providerID")}
	case "RoleBinding.rbac.authorization.k8s.io", "ClusterRoleBinding.rbac.authorization.k8s.io":
		return fixed("roleRef")
	case "StorageClass.storage.k8s.io":
		return fixed("provisioner", "parameters", "reclaimPolicy", "volumeBindingMode")
	case "VolumeAttributesClass.storage.k8s.io":
		return fixed("driverName", "parameters")
	case "CSIDriver.storage.k8s.io":
		return fixed("spec.attachRequired", "spec.volumeLifecycleModes")
	case "CSIStorageCapacity.storage.k8s.io":
		return fixed("nodeTopology", "storageClassName")
	case "VolumeAttachment.storage.k8s.io":
		return fixed("spec")
	case "PriorityClass.scheduling.k8s.io":
		return fixed("value", "preemptionPolicy")
	case "RuntimeClass.node.k8s.io":
		return fixed("handler")
	case "IngressClass.networking.k8s.io":
		return fixed("spec.controller")
	case "IPAddress.networking.k8s.io":
		return fixed("spec.parentRef")
	case "ServiceCIDR.networking.k8s.io":
		return []rule{{field: "spec.cidrs", when: func(a attempt) bool { return !extendsList(a, "spec.cidrs") }}}
	case "EndpointSlice.discovery.k8s.io":
		return fixed("addressType")
	case "ResourceClaim.resource.k8s.io", "ResourceClaimTemplate.resource.k8s.io":
		// The versions of this group differ in shape.
		return []rule{{field: "spec", when: func(a attempt) bool { return a.Old["apiVersion"] == a.New["apiVersion"] }}}
	case "ResourceSlice.resource.k8s.io":
		return fixed("spec.driver", "spec.nodeName", "spec.pool.name")
	case "ClusterTrustBundle.certificates.k8s.io":
		return fixed("spec.signerName")
	case "StorageVersionMigration.storagemigration.k8s.io":
		return fixed("spec")
	case "CustomResourceDefinition.apiextensions.k8s.io":
		return definitionRules()
	}
	return nil
}

func statefulSetRules() []rule {
	return append(fixed("spec.selector", "spec.serviceName", "spec.podManagementPolicy", "spec.volumeClaimTemplates"), rule{
		field: "spec.updateStrategy.type", when: keepsRollingUpdate("spec.updateStrategy", "OnDelete"), reason: leftoverReason,
		remedy: "deploy a version that spells out spec.updateStrategy.rollingUpdate, and change the type in the next",
	})
}

func jobRules() []rule {
	const mutablePodResourcesForSuspendedJobs = 36
	scheduling := []string{"metadata.labels", "metadata.annotations", "spec.nodeSelector", "spec.tolerations", "spec.affinity.nodeAffinity", "spec.schedulingGates"}
	resources := []string{"spec.containers.*.resources", "spec.initContainers.*.resources"}
	isSuspended := func(a attempt) bool { return a.live.Get("spec.suspend") == true }
	return append(fixed("spec.selector", "spec.completionMode", "spec.podFailurePolicy", "spec.backoffLimitPerIndex", "spec.managedBy", "spec.successPolicy"),
		rule{field: "spec.template", when: not(isSuspended)},
		rule{field: "spec.template", except: slices.Concat(scheduling, resources), when: isSuspended},
		rule{
			field: "spec.template", only: resources, when: func(a attempt) bool { return isSuspended(a) && a.Minor < mutablePodResourcesForSuspendedJobs },
			reason: fmt.Sprintf("cannot change, even in a suspended Job, before Kubernetes 1.%d", mutablePodResourcesForSuspendedJobs),
		},
		rule{field: "spec.completions", when: not(scalesIndexedJob)},
	)
}

func podRules() []rule {
	return []rule{
		{field: "spec", except: []string{"containers.*.image", "initContainers.*.image", "tolerations", "activeDeadlineSeconds", "schedulingGates"}},
		{field: "spec.tolerations", when: dropsToleration, reason: "can only be added to"},
		{field: "spec.activeDeadlineSeconds", when: extendsDeadline, reason: "can only be lowered"},
		{field: "spec.schedulingGates", when: addsGate, reason: "can only be removed"},
	}
}

func serviceRules() []rule {
	const assigned = "cannot differ from what the Service has now"
	return []rule{
		{field: "spec.clusterIP", when: asksForAddress("spec.clusterIP"), reason: assigned},
		{field: "spec.ipFamilies.0", when: changesFamily},
		{field: "spec.type", when: exposesHeadless, reason: "cannot expose a Service that was made headless"},
		{field: "spec.loadBalancerClass", when: staysAt("spec.type", "LoadBalancer")},
		{field: "spec.healthCheckNodePort", when: asksForHealthPort, reason: assigned},
	}
}

func claimRules() []rule {
	const size = "spec.resources.requests.storage"
	return withRemedy("undo that, or add a claim with a new name and copy the data",
		append(fixed("spec.accessModes", "spec.selector", "spec.volumeMode", "spec.dataSource", "spec.dataSourceRef", "spec.resources.limits"),
			fixedOnceSet("spec.storageClassName"),
			rule{field: "spec.volumeName", when: not(pinsVolume)},
			rule{field: size, when: shrinks(size), reason: "cannot shrink"},
			rule{
				field: size, when: func(a attempt) bool { return a.FixedSize && !shrinks(size)(a) }, reason: "cannot grow in its StorageClass",
				remedy: "set allowVolumeExpansion in the StorageClass first",
			},
		))
}

func volumeRules() []rule {
	return withRemedy("undo that, or add a volume with a new name", []rule{
		{field: "spec", except: []string{
			"capacity", "accessModes", "claimRef", "persistentVolumeReclaimPolicy", "storageClassName", "mountOptions",
			"volumeAttributesClassName", "nodeAffinity", "csi.controllerExpandSecretRef",
		}},
		fixedOnceSet("spec.nodeAffinity"),
		fixedOnceSet("spec.csi.controllerExpandSecretRef"),
		{field: "spec.volumeAttributesClassName", when: func(a attempt) bool { return a.next.Get("spec.volumeAttributesClassName") == nil }, reason: "cannot be unset"},
	})
}

func definitionRules() []rule {
	return append(withRemedy("undo that, or back up its custom resources, delete the CRD and restore them", fixed("spec.scope", "spec.names.kind")), rule{
		field: "spec.versions", when: dropsStoredVersion, reason: "must keep the version in which objects are stored",
		remedy: "keep that version with storage: false, rewrite the objects, and take it out of status.storedVersions before you drop it",
	})
}

// sealed returns the rules for an object that says immutable: true.
func sealed(names ...string) []rule {
	rules := withRemedy("give it a new name, and change what refers to it", fixed(names...))
	for i := range rules {
		rules[i].when, rules[i].reason = func(a attempt) bool { return a.live.Get("immutable") == true }, "cannot change once the object is immutable"
	}
	return rules
}
