package model

import (
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/snapshot"
)

// ArgoCD tells apart the Argo CDs that may run a tree's units. It is a key for what follows from Tree.SettingsOf.
type ArgoCD struct{ installation, cluster, homes string }

// ArgoCD returns that of an Application.
func (u *Unit) ArgoCD() ArgoCD {
	return ArgoCD{u.Installation, u.HomeCluster, strings.Join(u.homes(), " ")}
}

// homes returns the namespaces in which a unit's Argo CD may run, the likeliest first: its own, then those of its ancestors.
func (u *Unit) homes() (homes []string) {
	for ; u != nil; u = u.Parent {
		homes = append(homes, u.Namespace)
	}
	return slices.Compact(homes)
}

// SettingsOf returns the argocd-cm of a unit's Argo CD, which is sure if the tree deploys it to one of the homes on that Argo CD's cluster, or a snapshot has it.
// One in the usual namespace or in none may be another's, and one that only lies beside the roots may be an example.
func (t *Tree) SettingsOf(unit *Unit) (settings []Object, isSure bool) {
	deployed, beside := map[string][]Object{}, map[string][]Object{}
	for _, other := range t.Units {
		if other.Cluster == unit.HomeCluster {
			for _, configMap := range settingsAmong(other.Objects) {
				namespace := other.Identify(configMap).Namespace
				deployed[namespace] = append(deployed[namespace], configMap)
			}
		}
	}
	for _, home := range unit.homes() {
		if found := deployed[home]; found != nil {
			return found, true
		}
	}
	if seen := SettingsIn(t.GivenTo(unit.HomeCluster).Snapshot, unit.homes()...); seen != nil {
		return []Object{*seen}, true
	}
	for _, configMap := range settingsAmong(t.RootObjects[unit.Installation]) {
		beside[configMap.Namespace] = append(beside[configMap.Namespace], configMap)
	}
	for _, home := range append(unit.homes(), "", application.UsualNamespace) {
		if found := slices.Concat(deployed[home], beside[home]); found != nil {
			return found, false
		}
	}
	return nil, false
}

// SettingsIn returns the argocd-cm of a snapshot's Argo CD, or nil.
func SettingsIn(seen *snapshot.Snapshot, homes ...string) *Object {
	argoCD, _ := seen.ArgoCDIn(homes...)
	if found := seen.Find("ConfigMap", argoCD.Namespace, application.SettingsName); found != nil {
		return &Object{Outline: found, File: seen.File}
	}
	return nil
}

func settingsAmong(objects []Object) (found []Object) {
	for _, object := range objects {
		if application.IsSettings(object.Kind, object.Name) && object.IsApplied() {
			found = append(found, object)
		}
	}
	return found
}
