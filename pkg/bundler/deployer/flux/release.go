package flux

import (
	"path"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Set to "disabled", these keep a Kustomization from replacing ${...} in an object, and from deleting it.
const (
	noSubstitution = "kustomize.toolkit.fluxcd.io/substitute"
	noPruning      = "kustomize.toolkit.fluxcd.io/prune"
)

const (
	replaceCRDs = "CreateReplace"
	// clientSideApply is the one sync option that means something to Flux.
	clientSideApply = "ServerSideApply=false"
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

func (o object[Spec]) reference() reference { return reference{Kind: o.Kind, Name: o.Metadata.Name} }

func (d Deployer) metadata(name string) metadata {
	return metadata{Name: name, Namespace: d.namespace(), Annotations: map[string]string{noSubstitution: "disabled"}}
}

type reference struct {
	Kind string `yaml:"kind,omitempty"`
	Name string `yaml:"name,omitempty"`
}

type helmRelease = object[releaseSpec]

type releaseSpec struct {
	Interval string `yaml:"interval"`
	Timeout  string `yaml:"timeout"`
	// With these three, the release is the one that deploy.sh would make.
	ReleaseName      string `yaml:"releaseName"`
	TargetNamespace  string `yaml:"targetNamespace"`
	StorageNamespace string `yaml:"storageNamespace"`

	DependsOn []dependency `yaml:"dependsOn,omitempty"`
	ChartRef  reference    `yaml:"chartRef"`
	// ValuesFrom keeps nulls. Applying spec.values drops them, and valuesFiles would replace the chart's defaults.
	ValuesFrom    []reference    `yaml:"valuesFrom,omitempty"`
	Install       action[*bool]  `yaml:"install"`
	Upgrade       action[string] `yaml:"upgrade"`
	PostRenderers []postRenderer `yaml:"postRenderers,omitempty"`
}

// action is an install or an upgrade, which spell serverSideApply differently.
type action[Switch any] struct {
	CreateNamespace bool     `yaml:"createNamespace,omitempty"`
	ServerSideApply Switch   `yaml:"serverSideApply,omitempty"`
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

// addRelease writes a folder's HelmChart and HelmRelease, and returns the release's state.
func (w *writer) addRelease(folder localformat.Folder, component deploy.Component, awaited []statePatch) statePatch {
	chart, namespace := w.addChart(folder), deploy.Namespace(folder)
	spec := releaseSpec{
		Interval: "10m", Timeout: "10m", ReleaseName: folder.ReleaseName(), TargetNamespace: namespace, StorageNamespace: namespace,
		ChartRef: chart.reference(), PostRenderers: w.postRenderers(folder, chart),
	}
	if folder.IsGate {
		spec.Timeout = deploy.GateTimeout
	}
	spec.Install, spec.Upgrade = actionsOf(folder, component)
	w.notes = append(w.notes, deploy.ExcludedCRDsNote(component, folder, "Flux")...)
	for _, earlier := range awaited {
		spec.DependsOn = append(spec.DependsOn, dependency{earlier.Metadata.Name, readyExpr()})
	}
	if folder.Files.Has(localformat.ValuesFile) {
		spec.ValuesFrom = []reference{{Kind: "ConfigMap", Name: valuesName(folder)}}
	}
	release, name := helmRelease{"helm.toolkit.fluxcd.io/v2", "HelmRelease", w.metadata(folder.Name), spec}, path.Join(folder.Dir, releaseFile)
	write[any](w, name, folder.Marker, chart, release)
	return stateOf(release, digest(w.files[name].Sum, folder.Files[localformat.ValuesFile].Sum), awaited)
}

func actionsOf(folder localformat.Folder, component deploy.Component) (install action[*bool], upgrade action[string]) {
	// Flux's other way to retry uninstalls in between, and CRDs and volumes would go with the release.
	retry := strategy{Name: "RetryOnFailure", RetryInterval: "1m"}
	install, upgrade = action[*bool]{CreateNamespace: true, CRDs: replaceCRDs, Strategy: retry}, action[string]{CRDs: replaceCRDs, Strategy: retry}
	if component.CRDsDisownedAt != nil {
		install.CRDs, upgrade.CRDs = "Create", "Skip"
	}
	if folder.HoldsNulls || slices.Contains(component.ArgoCD.SyncOptions, clientSideApply) {
		install.ServerSideApply, upgrade.ServerSideApply = new(false), "disabled"
	}
	return install, upgrade
}

func valuesName(folder localformat.Folder) string { return folder.Name + "-values" }

func (w *writer) postRenderers(folder localformat.Folder, chart helmChart) []postRenderer {
	var renderer postRenderer
	add := func(p patch, err error) {
		w.problems.Collect(err)
		renderer.Kustomize.Patches = append(renderer.Kustomize.Patches, p)
	}
	if folder.HoldsNamespace {
		add(keepNamespace(deploy.Namespace(folder)))
	}
	if chart.Spec.SourceRef.Kind == "GitRepository" {
		add(upgradeTrigger(chart.Metadata.Name))
	}
	if renderer.Kustomize.Patches == nil {
		return nil
	}
	return []postRenderer{renderer}
}

// keepNamespace has an uninstall leave the release's own Namespace, and so what others put there.
func keepNamespace(name string) (patch, error) {
	text, err := yamldoc.Encode("", object[struct{}]{
		APIVersion: "v1", Kind: "Namespace", Metadata: metadata{Name: name, Annotations: map[string]string{"helm.sh/resource-policy": "keep"}},
	})
	return patch{Target: reference{Kind: "Namespace", Name: name}, Patch: string(text)}, err
}
