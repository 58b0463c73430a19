package apply

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/update"
)

// Fate is what becomes of an object that is no longer wanted.
type Fate int

// The fates.
const (
	// Deleted is for what goes with nobody asking.
	Deleted Fate = iota
	// Prunable is for what goes once a person syncs with pruning, or confirms.
	Prunable
	// Left is for what stays in the cluster.
	Left
)

// Deletion is a fate, with a reason that can follow "since" unless that is Deleted.
type Deletion struct {
	Fate   Fate
	Reason string
}

const (
	resourcePolicy = "helm.sh/resource-policy"
	keepPolicy     = resourcePolicy + ": keep"
)

// RunsAtDeletion reports whether the object is a hook of its unit's deletion, whatever else it is one of.
func (t Treatment) RunsAtDeletion() bool { return t.Phases&atDeletion != 0 }

// OutlastsSync reports whether the cluster has the object once its unit is synced.
func (t Treatment) OutlastsSync() bool {
	return t.Phases&^(atDeletion|SyncFail) != 0 && !t.IsDeletedAfter
}

// isDeletedAsHook reports whether a sync that succeeds deletes the object, before or after it runs.
func (t Treatment) isDeletedAsHook() bool {
	return t.Phases&(PreSync|Sync|PostSync) != 0 && (t.IsDeletedBefore || t.IsDeletedAfter)
}

// Protection implements Policy.
func (ArgoCD) Protection() string { return syncOptions + ": Prune=false,Delete=false" }

// option returns the value of a sync option that an object's own annotation overrides.
func (a ArgoCD) option(object Object, key string) string {
	for _, option := range slices.Concat(object.listed(syncOptions), a.Sync.SyncOptions) {
		if value, found := strings.CutPrefix(option, key+"="); found {
			return value
		}
	}
	return ""
}

// spares words the option that keeps an object.
func (ArgoCD) spares(object Object, option string) string {
	if object.lists(syncOptions, option) {
		return "it has " + option
	}
	return "it has " + option + " from its Application, which Argo CD heeds from 3.4 on"
}

// Prune implements Policy.
func (a ArgoCD) Prune(object Object, leavesNothing bool) Deletion {
	switch option := a.option(object, "Prune"); {
	case object.isCRD():
		return Deletion{Left, "it is a CRD"}
	case a.Treat(object).IsHook:
		return Deletion{Left, "it is a hook"}
	case option == "false":
		return Deletion{Left, a.spares(object, "Prune=false")}
	case option == "confirm":
		return Deletion{Prunable, "it has Prune=confirm"}
	case !a.SyncsByItself() || !a.Sync.Automated.Prune:
		return Deletion{Prunable, "its Application does not prune by itself"}
	case leavesNothing && !a.AllowsEmpty():
		return Deletion{Prunable, "its Application would be empty"}
	}
	return Deletion{}
}

// HoldsPruning reports whether a sync that prunes the object stops there until someone confirms.
func (a ArgoCD) HoldsPruning(object Object) bool {
	return a.option(object, "Prune") == "confirm" && a.Prune(object, false).Fate == Prunable
}

// ComparePruning orders two objects as they are pruned: the highest wave first. Equals are pruned together.
func (a ArgoCD) ComparePruning(first, second Object) int {
	wave := func(object Object) int {
		if a.eitherHas(object, "PruneLast=true") {
			return math.MinInt
		}
		return a.Treat(object).Wave
	}
	return cmp.Compare(wave(second), wave(first))
}

// Delete implements Policy.
func (a ArgoCD) Delete(object Object) Deletion {
	switch option := a.option(object, "Delete"); {
	case object.isCRD():
		return Deletion{Left, "it is a CRD"}
	case !a.Cascades:
		return Deletion{Left, "its Application goes without cascade"}
	case option == "false":
		return Deletion{Left, a.spares(object, "Delete=false")}
	case object.lists(resourcePolicy, "keep"):
		return Deletion{Left, "it has " + keepPolicy}
	case option == "confirm":
		return Deletion{Prunable, "it has Delete=confirm"}
	case a.option(object, "Prune") == "confirm":
		return Deletion{Prunable, "it has Prune=confirm, which holds a deletion too from Argo CD 3.4 on"}
	}
	return Deletion{}
}

// Renews implements Policy.
func (a ArgoCD) Renews(old, current Object) bool {
	t := a.TreatUpdate(old, current)
	return t.isDeletedAsHook() || (t.Recreates && t.Method == update.Replace && !a.has("ApplyOutOfSyncOnly=true"))
}

// Renews implements Policy. Unlike Argo CD, Helm runs a hook of the install only once.
func (h Helm) Renews(_, current Object) bool {
	hooks := helmHooks(current.Annotations)
	return h.Treat(current).isDeletedAsHook() && (slices.Contains(hooks, "pre-upgrade") || slices.Contains(hooks, "post-upgrade"))
}

// Protection implements Policy.
func (Helm) Protection() string { return keepPolicy }

// Prune implements Policy.
func (h Helm) Prune(object Object, _ bool) Deletion {
	switch {
	case object.InCRDsFolder:
		return Deletion{Left, "it comes from the chart's crds/"}
	case h.Treat(object).IsHook:
		return Deletion{Left, "it is a hook"}
	case object.Annotations[resourcePolicy] == "keep":
		return Deletion{Left, "it has " + keepPolicy}
	}
	return Deletion{}
}

// Delete implements Policy.
func (h Helm) Delete(object Object) Deletion {
	if spared := h.Prune(object, false); spared.Fate == Left {
		return spared
	}
	return Deletion{Left, "its release is uninstalled by hand"}
}

// Delete implements Policy.
func (f Flux) Delete(object Object) Deletion {
	deletion := f.Prune(object, false)
	if deletion.Fate == Deleted && object.isNamespace() && object.Name == f.Namespace {
		return Deletion{Left, "it is its release's own namespace"}
	}
	return deletion
}
