package verify

import (
	"fmt"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"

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
			if object.IsHook() || object.Name == "" || object.IsArgo("Application") {
				continue
			}
			identity := v.tree.Identify(app, object)
			if first, taken := owners[identity]; !taken {
				owners[identity] = owned{app, object}
			} else if first.app != app && !sameCRD(first.object, object) {
				v.report(Error, "shared-object", app, object.File, fmt.Sprintf("%s belongs to %s too", identity, first.app.Name), "leave it to one of the two")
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

// checkOrder finds objects that wait for something which waits for them.
func (v *verifier) checkOrder() {
	// A CRD is listed under the kind that it defines, without a name.
	providers := map[walk.Identity][]*walk.App{}
	for _, app := range v.tree.Apps {
		for _, object := range app.Objects {
			identity := v.tree.Identify(app, object)
			if group, kind, isCRD := object.Defines(); isCRD {
				identity = walk.Identity{Cluster: app.Cluster(), Group: group, Kind: kind}
			}
			providers[identity] = append(providers[identity], app)
		}
	}
	comesLater := func(app *walk.App, needed walk.Identity) (string, bool) {
		apps := providers[needed]
		if len(apps) == 0 || slices.ContainsFunc(apps, func(provider *walk.App) bool { return !provider.ComesAfter(app) }) {
			return "", false
		}
		return apps[0].Name, true
	}
	for _, app := range v.tree.Apps {
		for _, object := range app.Objects {
			if !object.IsApplied() {
				continue
			}
			identity := v.tree.Identify(app, object)
			if provider, later := comesLater(app, walk.Identity{Cluster: identity.Cluster, Group: identity.Group, Kind: identity.Kind}); later && object.Name != "" {
				v.report(Error, "late-crd", app, object.File, fmt.Sprintf("the CRD of %s comes with %s, in a later wave", identity, provider),
					"put "+provider+" first, with dependencyRefs in a recipe")
			}
			for _, needed := range neededByPods(object) {
				needed.Cluster, needed.Namespace = identity.Cluster, identity.Namespace
				if provider, later := comesLater(app, needed); later {
					v.report(Warning, "late-config", app, object.File, fmt.Sprintf("the Pods of %s need %s, which comes with %s, in a later wave", identity, needed, provider),
						"move it to an earlier wave, with preManifestFiles in a recipe")
				}
			}
		}
	}
}

// neededByPods returns the ConfigMaps and Secrets without which an object's Pods cannot start.
func neededByPods(object walk.Object) []walk.Identity {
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
