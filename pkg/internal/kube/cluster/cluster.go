// Package cluster holds what is known of a Kubernetes cluster without asking it.
package cluster

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/snapshot"
)

// Cluster is a value: With returns a new one. The zero value knows only what Kubernetes itself brings.
type Cluster struct {
	// Version is that of Kubernetes. Empty is the default.
	Version string
	// APIs are served beyond the built-in ones and those of the CRDs, as group/version or group/version/Kind.
	APIs []string
	// Snapshot is what it was seen to have, or nil. Its CRDs count among the cluster's.
	Snapshot *snapshot.Snapshot

	crds map[groupKind]*manifest.Outline
}

type groupKind struct{ group, kind string }

// Minor returns the x of Kubernetes 1.x.
func (c Cluster) Minor() int {
	parsed, _ := version.ParseMajorMinor(c.Version) // what is no version counts as none
	return int(cmp.Or(parsed, version.MustParseMajorMinor(helmchart.DefaultKubeVersion)).Minor())
}

// With returns the cluster once the CRDs among objects are installed. Each takes the place of an earlier one of its kind.
func (c Cluster) With(objects []*manifest.Outline) Cluster {
	crds := map[groupKind]*manifest.Outline{}
	maps.Copy(crds, c.crds)
	for _, object := range objects {
		if defined := object.Defines; defined != nil {
			crds[groupKind{defined.Group, defined.Kind}] = object
		}
	}
	c.crds = crds
	return c
}

// Over returns the cluster of a snapshot, which may be nil, with what c states in place of what that has.
func (c Cluster) Over(seen *snapshot.Snapshot) Cluster {
	if seen == nil {
		return c
	}
	all := Cluster{Version: cmp.Or(c.Version, seen.Version), APIs: c.APIs, Snapshot: seen}.With(seen.Of(snapshot.CRDKind))
	maps.Copy(all.crds, c.crds)
	return all
}

// HasCRDs reports whether any is known.
func (c Cluster) HasCRDs() bool { return len(c.crds) > 0 }

// Lists reports whether the cluster is said, or was seen, to serve a kind. It does not go by the CRDs or the version.
func (c Cluster) Lists(apiVersion, kind string) bool {
	return slices.Contains(c.APIs, apiVersion) || slices.Contains(c.APIs, apiVersion+"/"+kind) || c.Snapshot.Serves(apiVersion, kind)
}

// CRD returns the definition of a kind, or nil.
func (c Cluster) CRD(group, kind string) *manifest.Outline { return c.crds[groupKind{group, kind}] }

// Capabilities returns APIs, those of the CRDs and those of the snapshot, which is what a chart is told of beyond the built-in ones.
func (c Cluster) Capabilities() []string {
	var served []string
	for _, crd := range c.crds {
		served = append(served, crd.Defines.APIs...)
	}
	if c.Snapshot != nil {
		for api, kinds := range c.Snapshot.APIs {
			served = append(served, api)
			for _, kind := range kinds {
				served = append(served, api+"/"+kind)
			}
		}
	}
	slices.Sort(served)
	return slices.Concat(c.APIs, slices.Compact(served))
}

// Scope reports whether a kind is cluster-scoped, and whether that is known: it is not for a custom resource without its CRD.
func (c Cluster) Scope(group, kind string) (isClusterScoped, isKnown bool) {
	if manifest.IsCustom(group) {
		crd := c.CRD(group, kind)
		return crd != nil && crd.Defines.IsClusterScoped, crd != nil
	}
	return slices.Contains([]string{
		"APIService", "CSIDriver", "CSINode", "CertificateSigningRequest", "ClusterRole", "ClusterRoleBinding", "ClusterTrustBundle",
		"CustomResourceDefinition", "DeviceClass", "DeviceTaintRule", "FlowSchema", "IPAddress", "IngressClass", "MutatingAdmissionPolicy",
		"MutatingAdmissionPolicyBinding", "MutatingWebhookConfiguration", "Namespace", "Node", "PersistentVolume", "PodSecurityPolicy",
		"PriorityClass", "PriorityLevelConfiguration", "ResourcePoolStatusRequest", "ResourceSlice", "RuntimeClass", "ServiceCIDR", "StorageClass",
		"StorageVersion", "StorageVersionMigration", "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding", "ValidatingWebhookConfiguration",
		"VolumeAttachment", "VolumeAttributesClass",
	}, kind), true
}

// Has reports whether every cluster has an object. The namespace of one that is cluster-scoped is empty.
func (Cluster) Has(kind, namespace, name string) bool {
	switch kind {
	case "Namespace":
		return slices.Contains([]string{"default", "kube-system", "kube-public", "kube-node-lease"}, name)
	case "PriorityClass":
		return name == "system-cluster-critical" || name == "system-node-critical"
	case "ServiceAccount":
		return name == "default"
	case "ConfigMap":
		return name == "kube-root-ca.crt"
	}
	return kind == "Service" && namespace == "default" && name == "kubernetes"
}
