package walk

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/appset"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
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
	for _, cluster := range k.givenClusters {
		clusters[cluster.Name] = cluster
	}
	return slices.SortedFunc(maps.Values(clusters), func(a, b appset.Cluster) int { return cmp.Compare(a.Name, b.Name) })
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
				k.looseClusters[cluster.Name] = cluster
			}
		}
	}
}

// directory ties the names of clusters to their servers. The server is what makes a cluster the same.
type directory struct {
	servers, names map[string]string
	// labels say what each server is called in reports, alike on both sides of a comparison: by a name, if an Application uses one.
	labels map[string]string
}

func (d *descent) directory(installation string) directory {
	known := directory{servers: map[string]string{}, names: map[string]string{}, labels: map[string]string{}}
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
	return known
}

// place returns a unit's cluster, as far as it is known, and what reports call that. It keeps each installation's directory in directories.
func (d *descent) place(directories map[string]directory, unit *model.Unit) (registered application.Target, label string) {
	known, isKept := directories[unit.Installation]
	if !isKept {
		known = d.directory(unit.Installation)
		directories[unit.Installation] = known
	}
	to := unit.Spec.Destination
	server := strings.TrimRight(to.Server, "/")
	if to.Name != "" {
		server = known.servers[to.Name]
	}
	return application.Target{Name: cmp.Or(to.Name, known.names[server]), Server: server}, qualified(cmp.Or(known.labels[server], server, to.Name), unit.Installation)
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
		registered, label := d.place(directories, n.Unit)
		return registered != n.Registered || label != n.Cluster
	})
}
