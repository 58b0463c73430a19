package walk

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/config/site"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/appset"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/checkout"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/roots"
)

// inCluster is Argo CD's name for the cluster on which it runs.
const inCluster = "in-cluster"

// registered returns, by name, the clusters that an installation is known to have.
// One with no cluster Secret of its own has those that belong to no root.
func (k *knowledge) registered(installation string) []appset.Cluster {
	clusters := map[string]appset.Cluster{}
	if maps.Copy(clusters, k.clusters[installation]); len(clusters) == 0 {
		maps.Copy(clusters, k.looseClusters)
	}
	if len(k.givenClusters) > 0 {
		maps.DeleteFunc(clusters, func(_ string, c appset.Cluster) bool { return c.Amends != "" })
	}
	for _, cluster := range k.givenClusters {
		clusters[cluster.Name] = cluster
	}
	return slices.SortedFunc(maps.Values(clusters), func(a, b appset.Cluster) int { return cmp.Compare(a.Key(), b.Key()) })
}

// noteLooseClusters takes in the cluster Secrets that lie apart from all roots.
func (k *knowledge) noteLooseClusters(seeds []roots.Seed, installations *roots.Installations) {
	hasRoot := map[string]bool{}
	for _, s := range seeds {
		hasRoot[s.Origin()] = hasRoot[s.Origin()] || s.IsRoot()
	}
	k.looseClusters = map[string]appset.Cluster{}
	for _, s := range seeds {
		for _, object := range s.Objects {
			if cluster, ok := appset.ClusterIn(object.Outline); ok && !hasRoot[s.Origin()] && !installations.IsApart(s) {
				k.looseClusters[cluster.Key()] = cluster
			}
		}
	}
}

// noteSites reads what the sites among the roots say of their clusters. The folder of one cluster has its site above it.
func (d *descent) noteSites() {
	d.known.sites = map[string][]record.Cluster{}
	isRead := map[[2]string]bool{}
	for _, seed := range d.seeds {
		outermost := slices.IndexFunc(d.checkout.Bundles, func(bundle checkout.Bundle) bool {
			_, isBelow := filetree.Below(bundle.Path, seed.File)
			return isBelow
		})
		if outermost < 0 {
			continue
		}
		if installation, dir := d.installations.Of(seed), d.checkout.Bundles[outermost].Path; !isRead[[2]string{installation, dir}] {
			isRead[[2]string{installation, dir}] = true
			clusters := record.Clusters(d.checkout.FS, dir)
			if above := path.Dir(dir); len(clusters) == 0 && path.Base(above) == site.ClustersDir {
				clusters = record.Clusters(d.checkout.FS, path.Dir(above))
			}
			d.known.sites[installation] = append(d.known.sites[installation], clusters...)
		}
	}
}

// directory ties the names of clusters to their servers. The server is what makes a cluster the same.
type directory struct {
	servers, names map[string]string
	// labels say what each server is called, alike on both sides of a comparison: by a name, if an Application uses one.
	labels map[string]string
	// siteNames and stated are by that label, for the clusters of a site. isSiteName has the values of the first.
	siteNames map[string]string
	// stated has only the version and the snapshot.
	stated     map[string]record.Cluster
	isSiteName map[string]bool
}

func (d *descent) directory(installation string) directory {
	known := directory{
		servers: map[string]string{}, names: map[string]string{}, labels: map[string]string{},
		siteNames: map[string]string{}, stated: map[string]record.Cluster{}, isSiteName: map[string]bool{},
	}
	for _, side := range d.sides {
		for _, cluster := range side.registered(installation) {
			server, isTaken := strings.TrimRight(cluster.Server, "/"), known.servers[cluster.Name] != ""
			if cluster.Name == "" || server == "" {
				continue
			}
			if !isTaken && slices.ContainsFunc(d.sides, func(k *knowledge) bool { return k.destinations[cluster.Name] }) {
				known.labels[server] = cmp.Or(known.labels[server], cluster.Name)
			}
			if side == d.known {
				known.names[server] = cmp.Or(known.names[server], cluster.Name)
			}
			if side == d.known || !isTaken {
				known.servers[cluster.Name] = server
			}
		}
	}
	known.labels[application.InCluster] = inCluster
	for _, side := range d.sides {
		known.addSite(side.sites[installation], side == d.known, side == d.sides[0], side == d.sides[0] && !d.statesPastVersion())
	}
	return known
}

func (d *descent) statesPastVersion() bool {
	return d.options.Past != nil && d.options.Past.StatesVersion
}

// addSite keeps the names that a newer side has given. That side lends its versions to a base that
// states none at all, since to state a version for the first time changes no cluster.
func (known directory) addSite(clusters []record.Cluster, isOwnSide, isNewest, lendsVersions bool) {
	for _, cluster := range clusters {
		_, label := known.find(cluster.Destination.In(""))
		if known.siteNames[label] == "" && !known.isSiteName[cluster.Name] {
			known.siteNames[label], known.isSiteName[cluster.Name] = cluster.Name, true
		}
		stated := known.stated[label]
		if cluster.KubeVersion != "" && (isOwnSide || lendsVersions) {
			stated.KubeVersion = cluster.KubeVersion
		}
		if cluster.Snapshot != "" && (isOwnSide || isNewest) {
			stated.Snapshot = cluster.Snapshot
		}
		known.stated[label] = stated
	}
}

func (known directory) find(to application.Destination) (registered application.Target, label string) {
	server := strings.TrimRight(to.Server, "/")
	if to.Name != "" {
		server = known.servers[to.Name]
	}
	return application.Target{Name: cmp.Or(to.Name, known.names[server]), Server: server}, cmp.Or(known.labels[server], server, to.Name)
}

// called returns what reports call a cluster. No two get one name.
func (known directory) called(label string) string {
	if known.siteNames[label] == "" && known.isSiteName[label] {
		return "destination " + label
	}
	return cmp.Or(known.siteNames[label], label)
}

// placement is where a unit deploys, as far as that is known.
type placement struct {
	registered application.Target
	// label is what reports call the cluster, and home what they call that of its Argo CD.
	label, home string
	prior       prior
	isWanted    bool
}

// place keeps each installation's directory in directories.
func (d *descent) place(directories map[string]directory, installation string, to application.Destination) placement {
	known, isKept := directories[installation]
	if !isKept {
		known = d.directory(installation)
		directories[installation] = known
	}
	registered, label := known.find(to)
	at := placement{
		registered: registered, label: qualified(known.called(label), installation), home: qualified(known.called(inCluster), installation),
	}
	name := d.options.OnlyCluster
	at.isWanted = name == "" || name == at.label || name == known.called(label) || (!known.isSiteName[name] && (name == label || name == registered.Server))
	at.prior = d.priorOf(known.stated[label], at.isWanted)
	return at
}

func qualified(cluster, installation string) string {
	if installation == "" {
		return cluster
	}
	return cluster + " (" + installation + ")"
}

// isMisplaced reports whether more has become known of a unit's cluster since the pass.
func (d *descent) isMisplaced(found survey) bool {
	directories := map[string]directory{}
	return slices.ContainsFunc(found.nodes, func(n *node) bool {
		at := d.place(directories, n.Installation, n.Spec.Destination)
		return at.registered != n.Registered || at.label != n.Cluster || at.prior != n.prior
	})
}
