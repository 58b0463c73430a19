package registry

import (
	"slices"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// ignored is a field that is known to change nothing that is deployed.
type ignored = *yaml.Node

// Entry is what the registry knows of one component.
type Entry struct {
	yamldoc.Open
	Name    string   `yaml:"name"`
	Aliases []string `yaml:"valueOverrideKeys"`
	Helm    struct {
		yamldoc.Open
		Repository string `yaml:"defaultRepository"`
		Chart      string `yaml:"defaultChart"`
		Version    string `yaml:"defaultVersion"`
		Namespace  string `yaml:"defaultNamespace"`
		Digest     string `yaml:"defaultDigest"`
	} `yaml:"helm"`
	Kustomize struct {
		yamldoc.Open
		Source string `yaml:"defaultSource"`
		Path   string `yaml:"defaultPath"`
		Tag    string `yaml:"defaultTag"`
	} `yaml:"kustomize"`
	ManifestFiles []string `yaml:"manifestFiles"`

	NodeScheduling struct {
		yamldoc.Open
		System         NodeClass `yaml:"system"`
		Accelerated    NodeClass `yaml:"accelerated"`
		NodeCountPaths []string  `yaml:"nodeCountPaths"`
	} `yaml:"nodeScheduling"`
	PodScheduling struct {
		yamldoc.Open
		Workload struct {
			yamldoc.Open
			SelectorPaths []string `yaml:"workloadSelectorPaths"`
		} `yaml:"workload"`
	} `yaml:"podScheduling"`
	StorageClassPaths       []string `yaml:"storageClassPaths"`
	SharedStorageClassPaths []string `yaml:"sharedStorageClassPaths"`

	RequiredValues []string     `yaml:"requiredValues"`
	SecretPaths    []string     `yaml:"installTimeSecretPaths"`
	MixinPaths     []string     `yaml:"mixinSafeOverridePaths"`
	Validations    []Validation `yaml:"validations"`

	GKECriticalPriority  bool     `yaml:"gkeCriticalPriority"`
	OwnsCRDs             *bool    `yaml:"ownsCRDs"`
	CRDExcludedSubcharts []string `yaml:"ownsCRDsExcludeSubcharts"`
	ArgoCD               struct {
		yamldoc.Open
		SyncRetry *SyncRetry `yaml:"syncRetry"`
	} `yaml:"argocd"`
	Telemetry struct {
		yamldoc.Open
		Consumer *MetricsConsumer `yaml:"promql"`
		Server   *MetricsServer   `yaml:"promqlServer"`
	} `yaml:"telemetry"`

	Upgrades struct {
		yamldoc.Open
		File string `yaml:"file"`
	} `yaml:"upgrades"`

	DisplayName           ignored `yaml:"displayName"`
	Class                 ignored `yaml:"class"`
	HealthCheck           ignored `yaml:"healthCheck"`
	TestTier              ignored `yaml:"testTier"`
	Manifest              ignored `yaml:"manifest"`
	HasSelfRefCRDs        ignored `yaml:"hasSelfRefCRDs"`
	ManifestsUseChartCRDs ignored `yaml:"manifestsUseChartCRDs"`

	Place yamldoc.Place `yaml:"-"`
	// document is the file that holds the entry.
	document yamldoc.Place
}

// NodeClass lists where a chart takes the scheduling values for a class of nodes.
type NodeClass struct {
	yamldoc.Open
	SelectorPaths   []string `yaml:"nodeSelectorPaths"`
	TolerationPaths []string `yaml:"tolerationPaths"`
	TaintTextPaths  []string `yaml:"taintStrPaths"`
	TaintPaths      []string `yaml:"taintPaths"` // without effect, as in AICR

	RequireSelector            bool `yaml:"requireNodeSelector"`
	RequireSelectorWithStorage bool `yaml:"requireNodeSelectorIfStorageClassSet"`
}

// Validation is a check that applies under certain criteria.
type Validation struct {
	yamldoc.Open
	Function   string              `yaml:"function"`
	Severity   string              `yaml:"severity"`
	Conditions map[string][]string `yaml:"conditions"`
	Message    string              `yaml:"message"`
}

// MetricsConsumer is what a component asks of Prometheus.
type MetricsConsumer struct {
	yamldoc.Open
	// MonitorsFrom are the components whose namespaces hold the monitors for Series, which are patterns.
	MonitorsFrom []string `yaml:"monitorsFrom"`
	Series       []string `yaml:"series"`
}

// MetricsServer lists where a Prometheus chart takes what it is to collect.
type MetricsServer struct {
	yamldoc.Open
	NamespaceSelectorPaths []string `yaml:"namespaceSelectorPaths"`
	MonitorSelectorPaths   []string `yaml:"monitorSelectorPaths"`
	ScrapeClassesPath      string   `yaml:"scrapeClassesPath"`
}

// SyncRetry is how Argo CD retries the component where all of WhenComponents are deployed.
type SyncRetry struct {
	yamldoc.Open
	WhenComponents []string `yaml:"whenComponents"`
	Limit          int      `yaml:"limit"`
	Backoff        struct {
		yamldoc.Open
		Duration    string `yaml:"duration"`
		Factor      int    `yaml:"factor"`
		MaxDuration string `yaml:"maxDuration"`
	} `yaml:"backoff"`

	Place yamldoc.Place `yaml:"-"`
}

func (r *SyncRetry) check() error {
	if r == nil {
		return nil
	}
	var problems problem.List
	if r.Limit < 1 || r.Backoff.Factor < 0 {
		problems.Add(r.Place.Position(), "the retry's limit and factor must be at least 1", "correct them, or remove syncRetry")
	}
	for _, text := range []string{r.Backoff.Duration, r.Backoff.MaxDuration} {
		if duration, err := time.ParseDuration(text); text != "" && (err != nil || duration <= 0) {
			problems.Add(r.Place.At("backoff"), text+" is not a duration", "write it like 30s or 3m")
		}
	}
	return problems.Err()
}

// Additions returns the entry's fields that by themselves add to a bundle.
func (e Entry) Additions() []string {
	var fields []string
	for name, isSet := range map[string]bool{
		"manifestFiles": len(e.ManifestFiles) > 0, "gkeCriticalPriority": e.GKECriticalPriority,
		"argocd.syncRetry": e.ArgoCD.SyncRetry != nil, "telemetry.promqlServer": e.Telemetry.Server != nil,
	} {
		if isSet {
			fields = append(fields, name)
		}
	}
	slices.Sort(fields)
	return fields
}

// WithoutAdditions returns the entry without the fields that Additions names.
func (e Entry) WithoutAdditions() Entry {
	e.ManifestFiles, e.GKECriticalPriority, e.ArgoCD.SyncRetry, e.Telemetry.Server = nil, false, nil, nil
	return e
}
