// Package application holds the Argo CD objects that a bundle writes. Zero
// values are left out, since the controller would remove them from the live
// object and so put it out of sync.
package application

const (
	// APIVersion is that of Application and AppProject.
	APIVersion = "argoproj.io/v1alpha1"
	// InCluster is the server of the cluster that runs Argo CD.
	InCluster = "https://kubernetes.default.svc"
	// UsualNamespace is where Argo CD is taken to run if nothing says.
	UsualNamespace = "argocd"
	// PlaceholderRepo stands in when no repository is given.
	PlaceholderRepo = "https://github.com/YOUR-ORG/YOUR-REPO.git"
	// WaveAnnotation holds an object's sync wave.
	WaveAnnotation = "argocd.argoproj.io/sync-wave"
	// HeldAnnotation marks an Application that the health check lets pass.
	HeldAnnotation = "aicr-bundler.github.io/held"
	// WaitsForAnnotation says, on the Job of a gate, what that waits for.
	WaitsForAnnotation = "aicr-bundler.github.io/waits-for"
	// RevisionAnnotation holds the commit that a root with ordered upgrades has handed to a child.
	RevisionAnnotation = "aicr-bundler.github.io/revision"
	// CascadeFinalizer makes deleting an Application delete what it deployed.
	CascadeFinalizer = "resources-finalizer.argocd.argoproj.io"
	// SkipFileMarker makes a directory source skip any file that holds it.
	SkipFileMarker = "+argocd:skip-file-rendering"
)

// Sync options.
const (
	ServerSideApply = "ServerSideApply=true"
	CreateNamespace = "CreateNamespace=true"
)

// The files in which a bundle holds these objects.
const (
	ChildFile       = "application.yaml"
	RootFile        = "app-of-apps.yaml"
	ProjectFile     = "project.yaml"
	HealthPatchFile = "argocd-cm-patch.yaml"
	// KustomizationFile lists the children of a root with ordered upgrades.
	KustomizationFile = "kustomization.yaml"
)

// Application is an Argo CD Application.
type Application struct {
	APIVersion string   `yaml:"apiVersion"`
	Kind       string   `yaml:"kind"`
	Metadata   Metadata `yaml:"metadata"`
	Spec       Spec     `yaml:"spec"`
}

// Metadata is an object's metadata.
type Metadata struct {
	Name        string            `yaml:"name"`
	Namespace   string            `yaml:"namespace"`
	Annotations map[string]string `yaml:"annotations,omitempty"`
	Finalizers  []string          `yaml:"finalizers,omitempty"`
}

// Spec has either a Source or Sources.
type Spec struct {
	Project              string             `yaml:"project"`
	Source               *Source            `yaml:"source,omitempty"`
	Sources              *ChartWithValues   `yaml:"sources,omitempty"`
	Destination          Destination        `yaml:"destination"`
	SyncPolicy           SyncPolicy         `yaml:"syncPolicy,omitempty"`
	IgnoreDifferences    []IgnoreDifference `yaml:"ignoreDifferences,omitempty"`
	RevisionHistoryLimit *int               `yaml:"revisionHistoryLimit,omitempty"`
}

// Source is a source that Argo CD renders.
type Source struct {
	RepoURL        string     `yaml:"repoURL"`
	Chart          string     `yaml:"chart,omitempty"`
	TargetRevision string     `yaml:"targetRevision"`
	Path           string     `yaml:"path,omitempty"`
	Helm           *Helm      `yaml:"helm,omitempty"`
	Directory      *Directory `yaml:"directory,omitempty"`
	Kustomize      *Kustomize `yaml:"kustomize,omitempty"`
}

// Ref is a source that only lends its files to another. It has no path field,
// because Argo CD would deploy whatever lies at that path.
type Ref struct {
	RepoURL        string `yaml:"repoURL"`
	TargetRevision string `yaml:"targetRevision"`
	Ref            string `yaml:"ref"`
}

// ChartWithValues is the two sources of an upstream-ref Application.
type ChartWithValues struct {
	Chart  Source
	Values Ref
}

// MarshalYAML implements yaml.Marshaler.
func (s *ChartWithValues) MarshalYAML() (any, error) { return []any{s.Chart, s.Values}, nil }

// Helm holds a source's Helm settings.
type Helm struct {
	ReleaseName string   `yaml:"releaseName,omitempty"`
	ValueFiles  []string `yaml:"valueFiles,omitempty"`
	// Values is text, which keeps nulls; the API server drops those of valuesObject.
	Values string `yaml:"values,omitempty"`
}

// Directory selects plain files.
type Directory struct {
	Recurse bool   `yaml:"recurse,omitempty"`
	Include string `yaml:"include,omitempty"`
	Exclude string `yaml:"exclude,omitempty"`
}

// Kustomize holds a source's Kustomize settings.
type Kustomize struct {
	CommonAnnotations         map[string]string `yaml:"commonAnnotations,omitempty"`
	CommonAnnotationsEnvsubst bool              `yaml:"commonAnnotationsEnvsubst,omitempty"`
}

// Destination names a cluster by Server or by Name.
type Destination struct {
	Server    string `json:"server" yaml:"server,omitempty"`
	Name      string `json:"name" yaml:"name,omitempty"`
	Namespace string `json:"namespace" yaml:"namespace,omitempty"`
}

// Cluster returns the cluster's name or server, and one text for both names
// of the cluster that runs Argo CD.
func (d Destination) Cluster() string {
	switch {
	case d.Name != "":
		return d.Name
	case d.Server == InCluster:
		return "in-cluster"
	}
	return d.Server
}

// SyncPolicy says when and how an Application syncs.
type SyncPolicy struct {
	Automated                *Automated         `json:"automated" yaml:"automated,omitempty"`
	SyncOptions              []string           `json:"syncOptions" yaml:"syncOptions,omitempty"`
	ManagedNamespaceMetadata *NamespaceMetadata `json:"managedNamespaceMetadata" yaml:"managedNamespaceMetadata,omitempty"`
	Retry                    *Retry             `json:"retry" yaml:"retry,omitempty"`
}

// Automated turns on automatic sync.
type Automated struct {
	Enabled    *bool `json:"enabled" yaml:"enabled,omitempty"`
	Prune      bool  `json:"prune" yaml:"prune,omitempty"`
	SelfHeal   bool  `json:"selfHeal" yaml:"selfHeal,omitempty"`
	AllowEmpty bool  `json:"allowEmpty" yaml:"allowEmpty,omitempty"`
}

// NamespaceMetadata is put on the namespace that Argo CD creates.
type NamespaceMetadata struct {
	Labels      map[string]string `json:"labels" yaml:"labels,omitempty"`
	Annotations map[string]string `json:"annotations" yaml:"annotations,omitempty"`
}

// IsEmpty is true if it has neither labels nor annotations.
func (m NamespaceMetadata) IsEmpty() bool { return len(m.Labels)+len(m.Annotations) == 0 }

// Retry says how a failed sync is tried again.
type Retry struct {
	Limit   int     `json:"limit" yaml:"limit,omitempty"`
	Refresh bool    `json:"refresh" yaml:"refresh,omitempty"`
	Backoff Backoff `json:"backoff" yaml:"backoff"`
}

// Backoff spaces retries.
type Backoff struct {
	Duration    string `json:"duration" yaml:"duration"`
	Factor      int    `json:"factor" yaml:"factor"`
	MaxDuration string `json:"maxDuration" yaml:"maxDuration"`
}

// IgnoreDifference names fields that do not count as drift.
type IgnoreDifference struct {
	Group                 string   `json:"group" yaml:"group,omitempty"`
	Kind                  string   `json:"kind" yaml:"kind" required:"true"`
	Name                  string   `json:"name" yaml:"name,omitempty"`
	Namespace             string   `json:"namespace" yaml:"namespace,omitempty"`
	JSONPointers          []string `json:"jsonPointers" yaml:"jsonPointers,omitempty"`
	JQPathExpressions     []string `json:"jqPathExpressions" yaml:"jqPathExpressions,omitempty"`
	ManagedFieldsManagers []string `json:"managedFieldsManagers" yaml:"managedFieldsManagers,omitempty"`
}
