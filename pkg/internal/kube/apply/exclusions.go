package apply

import (
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
)

// KindRule is an entry of resource.exclusions or resource.inclusions in argocd-cm. An empty list stands for all.
type KindRule struct {
	// APIGroups and Clusters are globs, the latter of servers.
	APIGroups []string `json:"apiGroups"`
	Kinds     []string `json:"kinds"`
	Clusters  []string `json:"clusters"`
}

func (r KindRule) hasKind(group, kind string) bool {
	return admits(r.APIGroups, group) && (len(r.Kinds) == 0 || slices.Contains(r.Kinds, kind) || slices.Contains(r.Kinds, "*"))
}

func admits(globs []string, text string) bool {
	return len(globs) == 0 || slices.ContainsFunc(globs, func(glob string) bool { return application.Matcher(glob)(text) })
}

// KindFilter says which kinds Argo CD neither watches nor applies.
type KindFilter struct{ Exclusions, Inclusions []KindRule }

// Excludes reports whether the filter keeps a kind from a cluster or, if server is empty, from every cluster.
func (f KindFilter) Excludes(group, kind, server string) bool {
	isForCluster := func(r KindRule) bool { return admits(r.Clusters, server) }
	excludes := func(r KindRule) bool { return r.hasKind(group, kind) && isForCluster(r) }
	includes := func(r KindRule) bool { return r.hasKind(group, kind) && (server == "" || isForCluster(r)) }
	return slices.ContainsFunc(f.Exclusions, excludes) || (slices.ContainsFunc(f.Inclusions, isForCluster) && !slices.ContainsFunc(f.Inclusions, includes))
}

// BuiltInFilter is in Argo CD's code, and no setting lifts it.
func BuiltInFilter() KindFilter {
	return KindFilter{Exclusions: []KindRule{
		{APIGroups: []string{"events.k8s.io", "metrics.k8s.io"}},
		{APIGroups: []string{""}, Kinds: []string{"Event"}},
		{APIGroups: []string{"coordination.k8s.io"}, Kinds: []string{"Lease"}},
	}}
}

// StockFilter is what the argocd-cm that comes with Argo CD 3 adds to BuiltInFilter.
func StockFilter() KindFilter {
	return KindFilter{Exclusions: []KindRule{
		{APIGroups: []string{"", "discovery.k8s.io"}, Kinds: []string{"Endpoints", "EndpointSlice"}},
		{APIGroups: []string{"authentication.k8s.io", "authorization.k8s.io"}, Kinds: []string{
			"SelfSubjectReview", "TokenReview", "LocalSubjectAccessReview", "SelfSubjectAccessReview", "SelfSubjectRulesReview", "SubjectAccessReview",
		}},
		{APIGroups: []string{"certificates.k8s.io"}, Kinds: []string{"CertificateSigningRequest"}},
		{APIGroups: []string{"cert-manager.io"}, Kinds: []string{"CertificateRequest"}},
		{APIGroups: []string{"cilium.io"}, Kinds: []string{"CiliumIdentity", "CiliumEndpoint", "CiliumEndpointSlice"}},
		{APIGroups: []string{"kyverno.io", "reports.kyverno.io", "wgpolicyk8s.io"}, Kinds: []string{
			"PolicyReport", "ClusterPolicyReport", "EphemeralReport", "ClusterEphemeralReport", "AdmissionReport", "ClusterAdmissionReport",
			"BackgroundScanReport", "ClusterBackgroundScanReport", "UpdateRequest",
		}},
	}}
}
