package walk

import (
	"maps"
	"reflect"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/appset"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/resolve"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/roots"
)

// knowledge is what earlier passes over the tree have shown. It only grows, so the passes come to an end.
type knowledge struct {
	// apis are by cluster.
	apis     map[string]map[string]bool
	settings resolve.Settings
	// clusters are by installation and name. Loose ones belong to no installation in particular, and given ones to all.
	clusters      map[string]map[string]appset.Cluster
	looseClusters map[string]appset.Cluster
	givenClusters []appset.Cluster
	// destinations holds the names by which Applications call clusters.
	destinations map[string]bool
	// sites has, by installation, the clusters of the sites among its roots.
	sites map[string][]record.Cluster
}

func newKnowledge(given []appset.Cluster) *knowledge {
	return &knowledge{clusters: map[string]map[string]appset.Cluster{}, givenClusters: given, destinations: map[string]bool{}}
}

func (k *knowledge) about(cluster string) resolve.Facts {
	return resolve.Facts{APIs: k.apis[cluster], Settings: k.settings}
}

// inherit takes in the APIs of an earlier state, since a CRD that leaves Git stays in the cluster.
func (k *knowledge) inherit(earlier *knowledge) {
	apis := map[string]map[string]bool{}
	for _, known := range []*knowledge{k, earlier} {
		for cluster, served := range known.apis {
			if apis[cluster] == nil {
				apis[cluster] = map[string]bool{}
			}
			maps.Copy(apis[cluster], served)
		}
	}
	k.apis = apis
}

// learn takes in a pass, and reports whether its ApplicationSets would now see other clusters.
func (k *knowledge) learn(found survey) (gainsClusters bool) {
	// The facts that units were rendered with must stay as they are.
	apis, clusters := k.apis, k.clusters
	k.apis, k.clusters = map[string]map[string]bool{}, map[string]map[string]appset.Cluster{}
	for installation, known := range clusters {
		k.clusters[installation] = maps.Clone(known)
	}
	hasSets := false
	for _, installation := range slices.Sorted(maps.Keys(found.rootObjects)) {
		hasSets = k.note(installation, found.rootObjects[installation]) || hasSets
	}
	for _, n := range found.nodes {
		k.destinations[n.Spec.Destination.Name] = true
		hasSets = k.note(n.Installation, n.Objects) || hasSets
		k.settings.MayBeHidden = k.settings.MayBeHidden || slices.ContainsFunc(n.NotChecked, resolve.MayHideSettings)
		if k.apis[n.Cluster] == nil {
			k.apis[n.Cluster] = map[string]bool{}
			maps.Copy(k.apis[n.Cluster], apis[n.Cluster])
		}
		for _, object := range n.Objects {
			for i := 0; object.Defines != nil && i < len(object.Defines.APIs); i++ {
				k.apis[n.Cluster][object.Defines.APIs[i]] = true
			}
		}
	}
	k.settings.MayBePatched = k.settings.MayBePatched || found.mayPatchSettings(k.settings.MayBeHidden)
	return hasSets && !reflect.DeepEqual(k.clusters, clusters)
}

// mayPatchSettings reports whether the argocd-cm that a pass has seen may be only a part of the one that counts.
func (s survey) mayPatchSettings(mayBeHidden bool) bool {
	seeds := slices.DeleteFunc(slices.Clone(s.seeds), func(seed roots.Seed) bool { return !holdsSettings(seed.Objects) })
	units := slices.DeleteFunc(slices.Clone(s.nodes), func(n *node) bool { return !holdsSettings(n.Objects) })
	liesAbout := func(seed roots.Seed) bool { return !seed.IsRoot() }
	switch {
	case slices.ContainsFunc(seeds, func(seed roots.Seed) bool { return !seed.IsWhole() }), slices.ContainsFunc(units, func(n *node) bool { return n.HasGaps }):
		return true
	case len(seeds) > 1:
		// Several that lie about are patches, of which there may be more in other forms.
		return slices.ContainsFunc(seeds, liesAbout)
	}
	// One that only lies about may be a patch for one that is in a part that was not checked.
	return mayBeHidden && len(units) == 0 && slices.ContainsFunc(seeds, liesAbout)
}

func holdsSettings(objects []model.Object) bool {
	return slices.ContainsFunc(objects, func(o model.Object) bool { return application.IsSettings(o.Kind, o.Name) })
}

func (k *knowledge) note(installation string, objects []model.Object) (hasSets bool) {
	for _, object := range objects {
		hasSets = hasSets || object.IsArgo("ApplicationSet")
		if cluster, ok := appset.ClusterIn(object.Outline); ok {
			if k.clusters[installation] == nil {
				k.clusters[installation] = map[string]appset.Cluster{}
			}
			k.clusters[installation][cluster.Key()] = cluster
		} else if application.IsSettings(object.Kind, object.Name) {
			k.settings = k.settings.With(object.Outline)
		}
	}
	return hasSets
}

// stale returns those of nodes that would now render differently.
func (k *knowledge) stale(nodes []*node) []*node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool {
		isNew := func(api string) bool { return !n.facts.APIs[api] }
		return n.IsListed || (!slices.ContainsFunc(k.about(n.Cluster).Served(n.asks), isNew) && (!n.usesSettings || n.facts.Settings == k.settings))
	})
}
