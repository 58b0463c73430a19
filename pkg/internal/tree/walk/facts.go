package walk

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/appset"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

const settingsName = "argocd-cm"

// facts are what Argo CD would look up for a render, as far as the tree itself puts them in place.
type facts struct {
	// apis are those that the tree's CRDs add to the Application's cluster.
	apis map[string]bool
	settings
}

// served returns those of apis that the tree's CRDs add.
func (f facts) served(apis []string) []string {
	if slices.Contains(apis, helmchart.AnyAPI) {
		return slices.Sorted(maps.Keys(f.apis))
	}
	return slices.DeleteFunc(slices.Clone(apis), func(api string) bool { return !f.apis[api] })
}

// settings are what is known of argocd-cm.
type settings struct {
	isKnown bool
	// mayBeHidden is true if part of the tree, which may hold argocd-cm, could not be read.
	mayBeHidden  bool
	buildOptions string
}

// knowledge is what earlier passes over the tree have shown. It only grows, so the passes come to an end.
type knowledge struct {
	apis map[string]map[string]bool
	// clusters are by installation and name.
	clusters map[string]map[string]appset.Cluster
	// looseClusters are those that belong to no installation in particular.
	looseClusters map[string]appset.Cluster
	// destinations holds the names by which Applications call clusters.
	destinations map[string]bool
	settings     settings
}

func (k *knowledge) about(app *App) facts {
	return facts{apis: k.apis[app.Cluster()], settings: k.settings}
}

// learn takes in a pass, and reports whether another would come out differently.
func (k *knowledge) learn(tree *Tree) (isStale bool) {
	before := *k
	k.apis, k.clusters = map[string]map[string]bool{}, map[string]map[string]appset.Cluster{}
	for installation, clusters := range before.clusters {
		k.clusters[installation] = maps.Clone(clusters)
	}
	hasSets := false
	for _, installation := range slices.Sorted(maps.Keys(tree.RootObjects)) {
		hasSets = k.note(installation, tree.RootObjects[installation]) || hasSets
	}
	for _, app := range tree.Apps {
		k.destinations[app.Spec.Destination.Name] = true
		hasSets = k.note(app.Installation, app.Objects) || hasSets
		k.settings.mayBeHidden = k.settings.mayBeHidden || (len(app.NotChecked) > 0 && !app.usesSettings)
		apis := k.apis[app.Cluster()]
		if apis == nil {
			apis = map[string]bool{}
			maps.Copy(apis, before.apis[app.Cluster()])
			k.apis[app.Cluster()] = apis
		}
		for _, object := range app.Objects {
			for _, api := range servedBy(object.Object) {
				apis[api] = true
			}
		}
	}
	gainsClusters := len(k.clusters) > 0 && !reflect.DeepEqual(k.clusters, before.clusters)
	return (hasSets && gainsClusters) || slices.ContainsFunc(tree.Apps, func(app *App) bool {
		isNew := func(api string) bool { return !app.facts.apis[api] }
		return !app.isListed && (slices.ContainsFunc(k.about(app).served(app.asks), isNew) || (app.usesSettings && app.facts.settings != k.settings))
	})
}

func (k *knowledge) note(installation string, objects []Object) (hasSets bool) {
	for _, object := range objects {
		hasSets = hasSets || object.IsArgo("ApplicationSet")
		if cluster, ok := appset.ClusterOf(object.Object); ok {
			if k.clusters[installation] == nil {
				k.clusters[installation] = map[string]appset.Cluster{}
			}
			k.clusters[installation][cluster.Name] = cluster
		} else if isSettings(object) {
			k.settings.isKnown = true
			// A repository may hold the settings of several Argo CDs. What any allows counts.
			if options := yamldoc.Scalar(object.Place.Node, "data", "kustomize.buildOptions"); !strings.Contains(k.settings.buildOptions, options) {
				k.settings.buildOptions += " " + options
			}
		}
	}
	return hasSets
}

func isSettings(object Object) bool { return object.Kind == "ConfigMap" && object.Name == settingsName }

func (s settings) has(option string) bool { return strings.Contains(s.buildOptions, option) }
