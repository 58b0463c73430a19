package walk

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/releases"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Object is an object that an Application renders.
type Object struct {
	manifest.Object
	// File is a path in the checkout or, for what comes from elsewhere, a
	// template's name within its chart.
	File       string
	InCheckout bool
	// Source is the index of the source that renders it.
	Source int
	// Again is the object from a second render, if that one differs.
	Again *manifest.Object

	// release is set for an Application that stands for one.
	release *releases.Release
}

// Decode reads the object as Kubernetes does, into a struct or a map.
func (o Object) Decode(target any) error {
	text, err := o.YAML()
	if err != nil {
		return err
	}
	return yaml.Unmarshal(text, target)
}

// Annotation returns one of the object's annotations, or "".
func (o Object) Annotation(name string) string {
	return yamldoc.Scalar(o.Place.Node, "metadata", "annotations", name)
}

// IsArgo reports whether the object is of the given kind of Argo CD's.
func (o Object) IsArgo(kind string) bool { return o.Kind == kind && o.Group() == "argoproj.io" }

// IsSecret reports whether the object is a Secret.
func (o Object) IsSecret() bool { return o.Kind == "Secret" && o.Group() == "" }

// IsCustom reports whether the object is a custom resource.
func (o Object) IsCustom() bool { return manifest.IsCustom(o.Group()) }

// Identity tells objects apart, across clusters.
type Identity struct {
	Cluster, Group, Kind, Namespace, Name string
}

func (i Identity) String() string {
	return i.Kind + " " + strings.TrimPrefix(i.Namespace+"/"+i.Name, "/")
}

// Identify places an object as Argo CD does: a cluster-scoped one has no
// namespace, and another without one gets its Application's.
func (t *Tree) Identify(app *App, o Object) Identity {
	identity := Identity{Cluster: app.Cluster(), Group: o.Group(), Kind: o.Kind, Name: o.Name}
	if clusterScoped, _ := t.Scope(app, o); !clusterScoped {
		identity.Namespace = cmp.Or(o.Namespace, app.Spec.Destination.Namespace)
	}
	return identity
}

// Scope reports whether an object is cluster-scoped, and whether that is known:
// it is not for a custom resource whose CRD the tree does not install on that cluster.
func (t *Tree) Scope(app *App, o Object) (clusterScoped, known bool) {
	if o.IsCustom() {
		crd, known := t.crds[kindOnCluster{app.Cluster(), o.Group(), o.Kind}]
		return yamldoc.Scalar(crd.Place.Node, "spec", "scope") == "Cluster", known
	}
	return slices.Contains([]string{
		"APIService", "CSIDriver", "CSINode", "CertificateSigningRequest", "ClusterRole", "ClusterRoleBinding", "ClusterTrustBundle",
		"CustomResourceDefinition", "DeviceClass", "DeviceTaintRule", "FlowSchema", "IPAddress", "IngressClass", "MutatingAdmissionPolicy",
		"MutatingAdmissionPolicyBinding", "MutatingWebhookConfiguration", "Namespace", "Node", "PersistentVolume", "PodSecurityPolicy",
		"PriorityClass", "PriorityLevelConfiguration", "ResourceSlice", "RuntimeClass", "ServiceCIDR", "StorageClass",
		"StorageVersionMigration", "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding", "ValidatingWebhookConfiguration",
		"VolumeAttachment", "VolumeAttributesClass",
	}, o.Kind), true
}

type kindOnCluster struct{ cluster, group, kind string }

// CRD returns the whole definition of an object's kind that the tree installs on the Application's cluster.
func (t *Tree) CRD(app *App, o Object) (manifest.Object, bool) {
	crd, found := t.crds[kindOnCluster{app.Cluster(), o.Group(), o.Kind}]
	crd, _ = t.wholeCRDs.Do(crd.Place.Node, func() (manifest.Object, error) { return crd.Whole(), nil })
	return crd, found
}

func (t *Tree) indexCRDs() {
	t.crds = map[kindOnCluster]manifest.Object{}
	for _, app := range t.Apps {
		for _, object := range app.Objects {
			if group, kind, ok := object.Defines(); ok {
				t.crds[kindOnCluster{app.Cluster(), group, kind}] = object.Object
			}
		}
	}
}

// Assume adds CRDs that every cluster already has. One that the tree installs takes their place.
func (t *Tree) Assume(crds []manifest.Object) {
	for _, crd := range crds {
		group, kind, _ := crd.Defines()
		for _, app := range t.Apps {
			if key := (kindOnCluster{app.Cluster(), group, kind}); t.crds[key].Place.Node == nil {
				t.crds[key] = crd
			}
		}
	}
}

// Offer lets charts see the APIs of CRDs that every cluster already has.
func (o *Options) Offer(crds []manifest.Object) {
	for _, crd := range crds {
		o.APIVersions = append(o.APIVersions, servedBy(crd)...)
	}
}

// servedBy returns the APIs that a CRD adds, as Helm's capabilities name them.
func servedBy(o manifest.Object) []string {
	group, kind, ok := o.Defines()
	if !ok {
		return nil
	}
	var apis []string
	for _, version := range yamldoc.Items(o.Place.Node, "spec", "versions") {
		if api := group + "/" + yamldoc.Scalar(version, "name"); yamldoc.Scalar(version, "served") != "false" {
			apis = append(apis, api, api+"/"+kind)
		}
	}
	return apis
}

// Subject returns what a policy goes by.
func (o Object) Subject() apply.Object {
	inCRDs := strings.Contains(o.File, "/crds/") && !strings.Contains(o.File, "/templates/")
	return apply.Object{Group: o.Group(), Kind: o.Kind, Namespace: o.Namespace, Name: o.Name, Annotations: o.Annotations(), InCRDsFolder: inCRDs}
}

// Policy returns how the Application handles its objects.
func (a *App) Policy() apply.Policy {
	if release := a.Definition.release; release != nil && release.Policy != nil {
		return release.Policy
	}
	return a.Spec.ArgoCD
}

// Treat says when and how the Application applies an object.
func (a *App) Treat(o Object) apply.Treatment { return a.Policy().Treat(o.Subject()) }
