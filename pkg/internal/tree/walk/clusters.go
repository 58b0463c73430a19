package walk

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/appset"
)

// inCluster is Argo CD's name for the cluster on which it runs.
const inCluster = "in-cluster"

// registered returns, by name, the clusters that an installation is known to have.
// One with no cluster Secret of its own has those that belong to no root.
func (d *descent) registered(installation string) []appset.Cluster {
	clusters := map[string]appset.Cluster{}
	if maps.Copy(clusters, d.known.clusters[installation]); len(clusters) == 0 {
		maps.Copy(clusters, d.known.looseClusters)
	}
	for _, cluster := range d.options.Clusters {
		clusters[cluster.Name] = cluster
	}
	return slices.SortedFunc(maps.Values(clusters), func(a, b appset.Cluster) int { return cmp.Compare(a.Name, b.Name) })
}

// looseClusters returns the clusters of the Secrets that lie apart from all roots.
func (d *descent) looseClusters(seeds []seed) map[string]appset.Cluster {
	clusters, hasRoot := map[string]appset.Cluster{}, map[string]bool{}
	for _, s := range seeds {
		hasRoot[s.origin()] = hasRoot[s.origin()] || s.isRoot()
	}
	for _, s := range seeds {
		for _, object := range s.Objects {
			if cluster, ok := appset.ClusterOf(object.Object); ok && !hasRoot[s.origin()] && d.apartBy(s) == "" {
				clusters[cluster.Name] = cluster
			}
		}
	}
	return clusters
}

// directory ties the names of clusters to their servers. The server is what makes a cluster the same.
type directory struct {
	servers, names map[string]string
	// labels say what each server is called in reports, alike on both sides of a comparison: by a name, if an Application uses one.
	labels map[string]string
}

// placement is a destination's cluster, as far as it is known.
type placement struct{ name, server, label string }

func (d *descent) directory(installation string) directory {
	known := directory{servers: map[string]string{}, names: map[string]string{}, labels: map[string]string{}}
	for _, side := range d.sides {
		for _, cluster := range side.registered(installation) {
			server, isTaken := strings.TrimRight(cluster.Server, "/"), known.servers[cluster.Name] != ""
			if cluster.Name == "" || server == "" {
				continue
			}
			if !isTaken && slices.ContainsFunc(d.sides, func(s *descent) bool { return s.known.destinations[cluster.Name] }) {
				known.labels[server] = cmp.Or(known.labels[server], cluster.Name)
			}
			if side == d {
				known.names[server] = cmp.Or(known.names[server], cluster.Name)
			}
			if side == d || !isTaken {
				known.servers[cluster.Name] = server
			}
		}
	}
	known.labels[application.InCluster] = inCluster
	return known
}

func (p *pass) directoryOf(installation string) directory {
	known, _ := p.directories.Do(installation, func() (directory, error) { return p.directory(installation), nil })
	return known
}

func (d directory) place(to application.Destination) placement {
	server := strings.TrimRight(to.Server, "/")
	if to.Name != "" {
		server = d.servers[to.Name]
	}
	return placement{name: cmp.Or(to.Name, d.names[server]), server: server, label: cmp.Or(d.labels[server], server, to.Name)}
}

// isMisplaced reports whether more has become known of an Application's cluster since the tree was made.
func (d *descent) isMisplaced(tree *Tree) bool {
	p := &pass{descent: d}
	return slices.ContainsFunc(tree.Apps, func(app *App) bool {
		return app.cluster != p.directoryOf(app.Installation).place(app.Spec.Destination)
	})
}

// Registered returns the name and the server of the Application's cluster. One that is not known is empty.
func (a *App) Registered() (name, server string) { return a.cluster.name, a.cluster.server }
