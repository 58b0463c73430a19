package verify

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// checkOwners finds objects that two Applications would fight over.
func (v *verifier) checkOwners() {
	type owned struct {
		app    *walk.App
		object walk.Object
	}
	owners := map[walk.Identity]owned{}
	for _, app := range v.tree.Apps {
		for _, object := range app.Objects {
			if app.Treat(object).IsHook || object.Name == "" || object.IsArgo("Application") {
				continue
			}
			identity := v.tree.Identify(app, object)
			if first, taken := owners[identity]; !taken {
				owners[identity] = owned{app, object}
			} else if first.app != app && !sameCRD(first.object, object) {
				v.reportObject(Error, "shared-object", app, object, fmt.Sprintf("%s belongs to %s too", identity, first.app.Name), "leave it to one of the two")
			}
		}
	}
}

// sameCRD is true for equal CRDs, which two Applications can share since Argo CD does not mark them.
func sameCRD(a, b walk.Object) bool {
	var first, second map[string]any
	_, _, isCRD := a.Defines()
	return isCRD && a.Decode(&first) == nil && b.Decode(&second) == nil && reflect.DeepEqual(first, second)
}

// checkOrder finds objects that wait for something which waits for them, or which nothing puts first.
func (v *verifier) checkOrder() {
	providers := v.providers()
	for _, app := range v.tree.Apps {
		for i, object := range app.Objects {
			if !app.Treat(object).IsApplied() {
				continue
			}
			identity := v.tree.Identify(app, object)
			kind := walk.Identity{Cluster: identity.Cluster, Group: identity.Group, Kind: identity.Kind}
			if provider, when := v.comesLate(app, providers[kind]); provider != nil && object.Name != "" && !v.isInstalled(object) {
				severity := Error
				if v.mayCountOnRetries(app, provider) {
					severity = Warning
				}
				v.reportObject(severity, "late-crd", app, object, fmt.Sprintf("the CRD of %s comes with %s, %s", identity, provider.Name, when),
					"put "+provider.Name+" first, with dependencyRefs in a recipe")
			}
			for _, needed := range v.examined[app][i].needs {
				needed.Cluster, needed.Namespace = identity.Cluster, identity.Namespace
				if provider, when := v.comesLate(app, providers[needed]); provider != nil {
					remedy := "move it to an earlier wave, with preManifestFiles in a recipe"
					if v.tree.ComesWith(provider, app) {
						remedy = "put " + provider.Name + " first, with dependencyRefs in a recipe"
					}
					v.reportObject(Warning, "late-config", app, object, fmt.Sprintf("the Pods of %s need %s, which comes with %s, %s", identity, needed, provider.Name, when), remedy)
				}
			}
		}
	}
}

// providers returns the Applications that make each object. A CRD is listed under the kind that it defines, without a name.
func (v *verifier) providers() map[walk.Identity][]*walk.App {
	providers := map[walk.Identity][]*walk.App{}
	for _, app := range v.tree.Apps {
		for i, object := range app.Objects {
			identity := v.tree.Identify(app, object)
			if group, kind, isCRD := object.Defines(); isCRD {
				identity = walk.Identity{Cluster: app.Cluster(), Group: group, Kind: kind}
			}
			providers[identity] = append(providers[identity], app)
			if name := v.examined[app][i].makesSecret; name != "" {
				secret := walk.Identity{Cluster: identity.Cluster, Kind: "Secret", Namespace: identity.Namespace, Name: name}
				providers[secret] = append(providers[secret], app)
			}
		}
	}
	return providers
}

// comesLate returns a provider and words when it comes, if there are some and each comes after app or with it.
// Of one wave, either may be first.
func (v *verifier) comesLate(app *walk.App, providers []*walk.App) (provider *walk.App, when string) {
	comesWith := func(p *walk.App) bool { return v.tree.ComesWith(p, app) }
	if len(providers) == 0 || slices.ContainsFunc(providers, func(p *walk.App) bool { return !v.tree.ComesAfter(p, app) && !comesWith(p) }) {
		return nil, ""
	}
	switch i := slices.IndexFunc(providers, comesWith); {
	case i < 0:
		return providers[0], "in a later wave"
	case app.IsRelease() && providers[i].Wave != app.Wave:
		return providers[i], "for which " + v.tree.Tool().Name + " does not wait"
	default:
		return providers[i], "in the same wave"
	}
}

// mayCountOnRetries is true if someone has by hand put an Application into the wave of its provider.
func (v *verifier) mayCountOnRetries(app, provider *walk.App) bool {
	return v.tree.ComesWith(provider, app) && !v.tree.Checkout.IsGenerated(app.Definition.File)
}

// isInstalled reports whether the clusters have an object's CRD before the tree brings it.
func (v *verifier) isInstalled(object walk.Object) bool {
	return slices.ContainsFunc(v.CRDs, func(crd manifest.Object) bool {
		group, kind, _ := crd.Defines()
		return group == object.Group() && kind == object.Kind
	})
}

// secretMadeBy returns the name of the Secret that an operator will make of an object, or "".
func secretMadeBy(object manifest.Object) string {
	spec := yamldoc.Lookup(object.Place.Node, "spec")
	switch object.Kind + "." + object.Group() {
	case "ExternalSecret.external-secrets.io":
		if policy := yamldoc.Scalar(spec, "target", "creationPolicy"); policy != "Merge" && policy != "None" {
			return cmp.Or(yamldoc.Scalar(spec, "target", "name"), object.Name)
		}
	case "SealedSecret.bitnami.com":
		return object.Name
	case "Certificate.cert-manager.io":
		return yamldoc.Scalar(spec, "secretName")
	}
	return ""
}

// neededByPods returns the ConfigMaps and Secrets without which an object's Pods cannot start.
func neededByPods(object manifest.Object) []walk.Identity {
	if !slices.Contains([]string{"Pod", "Deployment", "DaemonSet", "StatefulSet", "ReplicaSet", "Job", "CronJob"}, object.Kind) {
		return nil
	}
	kinds := map[string]string{
		"configMap": "ConfigMap", "configMapRef": "ConfigMap", "configMapKeyRef": "ConfigMap",
		"secret": "Secret", "secretRef": "Secret", "secretKeyRef": "Secret",
	}
	var needed []walk.Identity
	yamldoc.Visit(object.Place.Node, func(node *yaml.Node) {
		for key, value := range yamldoc.Entries(node) {
			name := yamldoc.Scalar(value, "name") + yamldoc.Scalar(value, "secretName")
			if kind := kinds[key.Value]; kind != "" && name != "" && yamldoc.Scalar(value, "optional") != "true" {
				needed = append(needed, walk.Identity{Kind: kind, Name: name})
			}
		}
	})
	return needed
}
