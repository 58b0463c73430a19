package flux

import (
	"path"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Set to "disabled", these keep a Kustomization from replacing ${...} in an object, and from deleting it.
const (
	noSubstitution = "kustomize.toolkit.fluxcd.io/substitute"
	noPruning      = "kustomize.toolkit.fluxcd.io/prune"
)

type object[Spec any] struct {
	APIVersion string   `yaml:"apiVersion"`
	Kind       string   `yaml:"kind"`
	Metadata   metadata `yaml:"metadata"`
	Spec       Spec     `yaml:"spec,omitempty"`
}

type metadata struct {
	Name        string            `yaml:"name"`
	Namespace   string            `yaml:"namespace,omitempty"`
	Annotations map[string]string `yaml:"annotations,omitempty"`
}

func (d Deployer) metadata(name string) metadata {
	return metadata{Name: name, Namespace: d.namespace(), Annotations: map[string]string{noSubstitution: "disabled"}}
}

type reference struct {
	Kind string `yaml:"kind,omitempty"`
	Name string `yaml:"name,omitempty"`
}

type releaseSpec struct {
	Interval string `yaml:"interval"`
	Timeout  string `yaml:"timeout"`
	// With these three, the release is the one that deploy.sh would make.
	ReleaseName      string `yaml:"releaseName"`
	TargetNamespace  string `yaml:"targetNamespace"`
	StorageNamespace string `yaml:"storageNamespace"`

	DependsOn []reference `yaml:"dependsOn,omitempty"`
	Chart     struct {
		Spec chartSpec `yaml:"spec"`
	} `yaml:"chart"`
	// ValuesFrom keeps nulls. Applying spec.values drops them, and valuesFiles would replace the chart's defaults.
	ValuesFrom    []reference    `yaml:"valuesFrom,omitempty"`
	Install       action         `yaml:"install"`
	Upgrade       action         `yaml:"upgrade"`
	PostRenderers []postRenderer `yaml:"postRenderers,omitempty"`
}

type chartSpec struct {
	Chart             string    `yaml:"chart"`
	Version           string    `yaml:"version,omitempty"`
	SourceRef         reference `yaml:"sourceRef"`
	ReconcileStrategy string    `yaml:"reconcileStrategy,omitempty"`
}

type action struct {
	CreateNamespace bool     `yaml:"createNamespace,omitempty"`
	CRDs            string   `yaml:"crds"`
	Strategy        strategy `yaml:"strategy"`
}

type strategy struct {
	Name          string `yaml:"name"`
	RetryInterval string `yaml:"retryInterval"`
}

type postRenderer struct {
	Kustomize struct {
		Patches []patch `yaml:"patches"`
	} `yaml:"kustomize"`
}

type patch struct {
	Target reference `yaml:"target"`
	Patch  string    `yaml:"patch"`
}

// helmRelease takes the chart from the source in from.
func (d Deployer) helmRelease(folder localformat.Folder, from reference, dependsOn []reference) (object[releaseSpec], error) {
	// Flux's other way to retry uninstalls in between, and CRDs and volumes would go with the release.
	upgrade := action{CRDs: "CreateReplace", Strategy: strategy{Name: "RetryOnFailure", RetryInterval: "1m"}}
	namespace := deploy.Namespace(folder)
	spec := releaseSpec{
		Interval: "10m", Timeout: "10m", ReleaseName: folder.ReleaseName(), TargetNamespace: namespace, StorageNamespace: namespace,
		DependsOn: dependsOn, Install: upgrade, Upgrade: upgrade,
	}
	spec.Install.CreateNamespace = true
	// By default Flux builds a chart in Git again only if its version changes.
	switch upstream := folder.Upstream; {
	case folder.IsChart():
		spec.Chart.Spec = chartSpec{Chart: "./" + path.Join(d.repoPath(), folder.Dir), SourceRef: from, ReconcileStrategy: "Revision"}
	case upstream.Path != "":
		spec.Chart.Spec = chartSpec{Chart: "./" + upstream.Path, SourceRef: from, ReconcileStrategy: "Revision"}
	default:
		spec.Chart.Spec = chartSpec{Chart: upstream.Chart, Version: upstream.Version, SourceRef: from}
	}
	if folder.Files.Has(localformat.ValuesFile) {
		spec.ValuesFrom = []reference{{Kind: "ConfigMap", Name: valuesName(folder)}}
	}
	var err error
	if folder.HoldsNamespace {
		spec.PostRenderers, err = keepNamespace(namespace)
	}
	return object[releaseSpec]{"helm.toolkit.fluxcd.io/v2", "HelmRelease", d.metadata(folder.Name), spec}, err
}

func valuesName(folder localformat.Folder) string { return folder.Name + "-values" }

// keepNamespace has an uninstall leave the release's own Namespace, and so what others put there.
func keepNamespace(name string) ([]postRenderer, error) {
	text, err := yamldoc.Encode("", object[struct{}]{
		APIVersion: "v1", Kind: "Namespace", Metadata: metadata{Name: name, Annotations: map[string]string{"helm.sh/resource-policy": "keep"}},
	})
	var renderer postRenderer
	renderer.Kustomize.Patches = []patch{{Target: reference{Kind: "Namespace", Name: name}, Patch: string(text)}}
	return []postRenderer{renderer}, err
}
