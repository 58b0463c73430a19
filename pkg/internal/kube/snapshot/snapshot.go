// Package snapshot holds what one cluster was seen to have, as far as that decides whether an object is admitted and a Pod is placed.
// Take asks the cluster, Encode writes the file, and a Reader reads it back.
package snapshot

import (
	"slices"

	"github.com/Masterminds/semver/v3"
	corev1 "k8s.io/api/core/v1"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
)

// Snapshot is never changed once it is read. A nil one knows nothing.
type Snapshot struct {
	Header
	// File is where it was read from.
	File string

	digest string
	// objects are by their kind, which is written as Kind.group.
	objects map[string][]*manifest.Outline
	byName  map[[3]string]*manifest.Outline
}

// Header is the file's first document. The others are Kubernetes objects, cut down to the fields that matter.
type Header struct {
	Kind          string `json:"kind"`
	FormatVersion int    `json:"formatVersion"`
	Version       string `json:"version"`
	// Unknown lists the kinds that could not be listed, and the APIs that did not answer.
	Unknown []string `json:"unknown,omitempty"`
	// APIs has the kinds of each group/version that is served.
	APIs  map[string][]string `json:"apis"`
	Pools []Pool              `json:"pools,omitempty"`
	// DeclaredPools are written by the user, and stay when the file is taken again.
	DeclaredPools []Pool `json:"declaredPools,omitempty"`
	// VolumeClasses are those that PersistentVolumes have. A claim can have one of these though no StorageClass does.
	VolumeClasses []string `json:"volumeClasses,omitempty"`
	ArgoCDs       []ArgoCD `json:"argoCDs,omitempty"`
}

// AnyValue is that of a label which differs from node to node.
const AnyValue = "*"

// Pool is some nodes that are alike to the scheduler.
type Pool struct {
	// Count is 0 for a declared pool that can grow without a limit.
	Count int64 `json:"count,omitempty"`
	// Hostnames are listed for a small pool.
	Hostnames   []string            `json:"hostnames,omitempty"`
	Labels      map[string]string   `json:"labels,omitempty"`
	Taints      []corev1.Taint      `json:"taints,omitempty"`
	Allocatable corev1.ResourceList `json:"allocatable,omitempty"`
	OS          string              `json:"os,omitempty"`
	Kernel      string              `json:"kernel,omitempty"`
}

// ArgoCD is one that runs on the cluster. Its argocd-cm is among the objects.
type ArgoCD struct {
	Namespace string `json:"namespace"`
	Version   string `json:"version,omitempty"`
	// Clusters are the names and the servers that its Applications deploy to. The full list is in Secrets, which are never read.
	Clusters []string `json:"clusters,omitempty"`
}

// Release returns nil if the version is unknown.
func (a ArgoCD) Release() *semver.Version {
	version, _ := semver.NewVersion(a.Version) // nil if it is none
	return version
}

// Digest is equal for snapshots of equal text, and empty for none.
func (s *Snapshot) Digest() string {
	if s == nil {
		return ""
	}
	return s.digest
}

// Knows reports whether the snapshot has every object of a kind, which is written as Kind.group.
func (s *Snapshot) Knows(kind string) bool {
	isListed := kind == nodeKind || kind == volumeKind || slices.ContainsFunc(listings(), func(l listing) bool { return l.kind == kind })
	return s != nil && isListed && !slices.Contains(s.Unknown, kind)
}

// KnowsAPI reports whether APIs tells which kinds a group/version has, if any.
func (s *Snapshot) KnowsAPI(groupVersion string) bool {
	return s != nil && len(s.APIs) > 0 && !slices.Contains(s.Unknown, groupVersion)
}

// Serves is true too for any kind of an API that is listed and did not answer.
func (s *Snapshot) Serves(apiVersion, kind string) bool {
	return s != nil && (slices.Contains(s.APIs[apiVersion], kind) || slices.Contains(s.Unknown, apiVersion))
}

// Of returns the objects of a kind.
func (s *Snapshot) Of(kind string) []*manifest.Outline {
	if s == nil {
		return nil
	}
	return s.objects[kind]
}

// Find returns an object, or nil. The namespace of one that is cluster-scoped is empty.
func (s *Snapshot) Find(kind, namespace, name string) *manifest.Outline {
	if s == nil {
		return nil
	}
	return s.byName[[3]string{kind, namespace, name}]
}

// ArgoCDIn returns the Argo CD in the first of some namespaces that has one, or else the cluster's only one.
func (s *Snapshot) ArgoCDIn(namespaces ...string) (ArgoCD, bool) {
	if s == nil {
		return ArgoCD{}, false
	}
	for _, namespace := range namespaces {
		if i := slices.IndexFunc(s.ArgoCDs, func(a ArgoCD) bool { return a.Namespace == namespace }); i >= 0 {
			return s.ArgoCDs[i], true
		}
	}
	if len(s.ArgoCDs) == 1 {
		return s.ArgoCDs[0], true
	}
	return ArgoCD{}, false
}
