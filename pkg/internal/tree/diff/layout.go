package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/markup"
)

// Layout says how much of a report a person gets to read.
type Layout struct {
	// Full shows label-only changes and added objects, and shortens nothing.
	Full bool
	// CountsNewClusters lists no object of a cluster that had none, unless Full. Markdown always does so.
	CountsNewClusters bool
}

// repeated is something that is the same on one or more clusters.
type repeated[T any] struct {
	item                   T
	clusters, applications []string
}

// acrossClusters joins the items of different clusters that have one key.
func acrossClusters[T interface{ place() Place }](items []T, key func(T) string) []*repeated[T] {
	type nth struct {
		key string
		n   int
	}
	var groups []*repeated[T]
	found, seen := map[nth]*repeated[T]{}, map[[2]string]int{}
	for _, item := range items {
		place, key := item.place(), key(item)
		seen[[2]string{place.Cluster, key}]++
		id := nth{key, seen[[2]string{place.Cluster, key}]}
		if found[id] == nil {
			found[id] = &repeated[T]{item: item}
			groups = append(groups, found[id])
		}
		group := found[id]
		group.clusters, group.applications = append(group.clusters, place.Cluster), append(group.applications, place.Application)
	}
	return groups
}

func (r *Report) repeatedHazards() []*repeated[Hazard] {
	return acrossClusters(r.Hazards, func(h Hazard) string { return fmt.Sprint(h.Name, h.Object, h.Message, h.Reason, h.unaccepted()) })
}

func (r *Report) repeatedApplications() []*repeated[Application] {
	return acrossClusters(r.Applications, func(a Application) string {
		return fmt.Sprint(a.objects, a.Charts, a.Images, a.Counts, a.Restarts, a.aboutHold())
	})
}

// clusterSet holds the changes that the same clusters have in common.
type clusterSet struct {
	clusters []string
	counts   Counts
	// shown leaves out those that are only counted.
	shown []*repeated[Change]
}

// clusterSets puts first what most clusters share.
func (l Layout) clusterSets(r *Report) []*clusterSet {
	var sets []*clusterSet
	byClusters := map[string]*clusterSet{}
	for _, change := range acrossClusters(r.Changes, func(c Change) string {
		return fmt.Sprint(c.Object.Group, c.Object, c.Action, c.Reason, c.MovedFrom != "", c.LabelOnly, c.digest)
	}) {
		key := strings.Join(change.clusters, "\n")
		if byClusters[key] == nil {
			byClusters[key] = &clusterSet{clusters: change.clusters}
			sets = append(sets, byClusters[key])
		}
		set := byClusters[key]
		if set.counts.add(change.item); l.Full || (!change.item.LabelOnly && (!l.CountsNewClusters || !change.item.isOfNewCluster)) {
			set.shown = append(set.shown, change)
		}
	}
	slices.SortFunc(sets, func(a, b *clusterSet) int {
		return cmp.Or(len(b.clusters)-len(a.clusters), slices.Compare(a.clusters, b.clusters))
	})
	return sets
}

func (l Layout) names(names []string) string {
	const most = 5
	if l.Full {
		return strings.Join(names, ", ")
	}
	return markup.Abridged(names, most)
}

func (l Layout) where(applications, clusters []string) string {
	return l.names(applications) + " on " + l.names(clusters)
}

func (l Layout) heading(set *clusterSet) string {
	if len(set.clusters) == 1 {
		return "cluster " + set.clusters[0] + ": " + set.counts.String()
	}
	return fmt.Sprintf("each of %d clusters (%s): %s", len(set.clusters), l.names(set.clusters), set.counts)
}

func (l Layout) owner(change *repeated[Change]) string {
	owners := l.names(change.applications)
	switch {
	case change.item.MovedFrom != "" && len(change.clusters) == 1:
		return "moves from " + change.item.MovedFrom + " to " + owners
	case change.item.MovedFrom != "":
		return "moves to " + owners
	case change.item.Reason != "":
		return owners + "; " + change.item.Reason
	}
	return owners
}

const noChanges = "No object changes.\n"

func (r *Report) isEmpty() bool { return len(r.Applications)+len(r.Hazards) == 0 }

// closing is said of a report that is complete and has no change.
func (r *Report) closing() string {
	if len(r.Changes)+len(r.NotCompared) == 0 {
		return noChanges
	}
	return ""
}

func (r *Report) headline() string {
	clusters, restarts, operated := map[string]bool{}, 0, 0
	for _, app := range r.Applications {
		clusters[app.Cluster], restarts, operated = true, restarts+len(app.Restarts), operated+len(app.Operated)
	}
	parts := []string{markup.Count(len(r.Applications), "Application") + " on " + markup.Count(len(clusters), "cluster")}
	if restarts > 0 || operated == 0 {
		parts = append(parts, markup.Count(restarts, "workload")+" to restart")
	}
	if operated > 0 {
		parts = append(parts, markup.Count(operated, "custom resource")+" whose operator may restart Pods")
	}
	text := strings.Join(append(parts, markup.Count(len(r.Hazards), "hazard")), ", ")
	if accepted := r.AcceptedHazards(); accepted > 0 {
		text += fmt.Sprintf(" (%d accepted)", accepted)
	}
	return text
}

func (v Version) String() string {
	return v.Name + " " + cmp.Or(v.From, "(none)") + " -> " + cmp.Or(v.To, "(none)")
}

// details returns the lines that follow an Application's counts, each as a word and what it is about.
func (a Application) details() [][2]string {
	var lines [][2]string
	if a.Hold != "" {
		lines = append(lines, [2]string{"hold", a.aboutHold()})
	}
	for _, chart := range a.Charts {
		lines = append(lines, [2]string{"chart", chart.String()})
	}
	for _, image := range a.Images {
		lines = append(lines, [2]string{"image", image.String()})
	}
	for _, workload := range a.Restarts {
		lines = append(lines, [2]string{"restarts", workload.String()})
	}
	return lines
}

func (l Layout) subject(hazard *repeated[Hazard]) string {
	where := l.where(hazard.applications, hazard.clusters)
	if hazard.item.isBelow {
		return "Applications of " + where
	} else if hazard.item.Object == (Object{}) {
		return where
	}
	return hazard.item.Object.String() + " (" + where + ")"
}

// message adds to that of a hazard how widely it disrupts, or which of its objects are still to be accepted.
func (l Layout) message(hazard *repeated[Hazard]) string {
	h := hazard.item
	if h.Name == disruptionHazard && len(hazard.clusters) > 1 {
		return h.Message + ", on " + markup.Count(len(hazard.clusters), "cluster")
	} else if names := h.unaccepted(); len(names) > 0 {
		return h.Message + ". Not accepted: " + l.names(names)
	}
	return h.Message
}

// outcome returns what follows a hazard's message: its remedy, or why it is accepted.
func (h Hazard) outcome() (label, text string) {
	if h.Reason != "" {
		return "accepted", h.Reason
	}
	return "to do", h.Remedy
}
