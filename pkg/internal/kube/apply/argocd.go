package apply

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/update"
)

const (
	argoHook         = "argocd.argoproj.io/hook"
	argoDeletePolicy = "argocd.argoproj.io/hook-delete-policy"
	syncOptions      = "argocd.argoproj.io/sync-options"
)

// ArgoCD is the policy of an Application. It follows pkg/sync of Argo CD's gitops-engine.
type ArgoCD struct {
	Sync application.SyncPolicy
	// Cascades is true if deleting the Application deletes what it deployed.
	Cascades bool
	Ignores  []application.IgnoreDifference
}

// Applier implements Policy.
func (ArgoCD) Applier() string { return "Argo CD" }

// CreatesNamespace implements Policy.
func (a ArgoCD) CreatesNamespace() bool { return a.has(application.CreateNamespace) }

// SyncsByItself reports whether a new commit is applied with nobody asking.
func (a ArgoCD) SyncsByItself() bool {
	automated := a.Sync.Automated
	return automated != nil && (automated.Enabled == nil || *automated.Enabled)
}

// AllowsEmpty reports whether the Application may prune its last object.
func (a ArgoCD) AllowsEmpty() bool { return a.Sync.Automated != nil && a.Sync.Automated.AllowEmpty }

func (a ArgoCD) has(option string) bool { return slices.Contains(a.Sync.SyncOptions, option) }

// eitherHas reports whether the Application or the object has a sync option.
func (a ArgoCD) eitherHas(object Object, option string) bool {
	return a.has(option) || object.lists(syncOptions, option)
}

// SkipsDryRun reports whether a sync starts although the cluster does not know the object's kind.
func (a ArgoCD) SkipsDryRun(object Object) bool {
	return a.eitherHas(object, "SkipDryRunOnMissingResource=true")
}

// Treat implements Policy.
func (a ArgoCD) Treat(object Object) Treatment {
	t := Treatment{Phases: Sync}
	// An object can turn server-side apply off, but not Replace. Force means nothing among an Application's options.
	switch own := object.listed(syncOptions); {
	case a.has("Replace=true") || slices.Contains(own, "Replace=true"):
		t.Method = update.Replace
	case (a.has(application.ServerSideApply) || slices.Contains(own, application.ServerSideApply)) && !slices.Contains(own, "ServerSideApply=false"):
		t.Method = update.ServerSide
	}
	t.IsPartial = t.Method == update.ServerSide && a.eitherHas(object, "Validate=false")
	isSpared := t.Method == update.Replace && (object.isCRD() || object.isNamespace())
	t.IsForced = object.lists(syncOptions, "Force=true")
	t.Recreates = t.IsForced && t.Method != update.ServerSide && !isSpared
	t.Wave = firstNumber(object, application.WaveAnnotation, helmWeight)
	_, isArgoHook := object.Annotations[argoHook]
	if hooks, isHelmHook := object.Annotations[helmHook]; isArgoHook || (isHelmHook && hooks != "crd-install") {
		t.IsHook, t.Phases = true, argoPhases(object)
		t.IsDeletedAfter = object.lists(argoDeletePolicy, "HookSucceeded") || object.lists(helmDeletePolicy, "hook-succeeded")
		t.IsDeletedBefore = object.lists(argoDeletePolicy, "BeforeHookCreation") || object.lists(helmDeletePolicy, "before-hook-creation") ||
			(!t.IsDeletedAfter && !object.lists(argoDeletePolicy, "HookFailed") && !object.lists(helmDeletePolicy, "hook-failed"))
	}
	return t
}

// TreatUpdate implements Policy. From 3.3 on, Replace and Force count on the live object too.
func (a ArgoCD) TreatUpdate(old, current Object) Treatment {
	options := current.listed(syncOptions)
	for _, option := range []string{"Replace=true", "Force=true"} {
		if old.lists(syncOptions, option) {
			options = append(options, option)
		}
	}
	annotations := map[string]string{}
	maps.Copy(annotations, current.Annotations)
	annotations[syncOptions] = strings.Join(options, ",")
	current.Annotations = annotations
	return a.Treat(current)
}

// Adopts implements Policy.
func (ArgoCD) Adopts() bool { return true }

// argoPhases heeds Helm's hooks of a sync only where Argo CD's annotation names none. Hooks of deletion count from both.
func argoPhases(object Object) (phases Phases) {
	for _, phase := range (^CRDs).Each() {
		if object.lists(argoHook, phase.String()) {
			phases |= phase
		}
	}
	ofHelm := helmPhases(object.listed(helmHook))
	if phases&^atDeletion != 0 || object.lists(argoHook, "Skip") {
		ofHelm &= atDeletion
	}
	return phases | ofHelm
}

// firstNumber returns that of the first annotation that holds one, or 0.
func firstNumber(object Object, annotations ...string) int {
	for _, name := range annotations {
		if text := object.Annotations[name]; text != "" {
			if number, err := strconv.Atoi(text); err == nil {
				return number
			}
		}
	}
	return 0
}

// Argo CD has Helm's order of kinds, from before that had PriorityClass.
func (ArgoCD) compare(a, b Object, _ bool) int {
	rank := func(o Object) int {
		if o.Kind == "PriorityClass" {
			return InstallRank("")
		}
		return InstallRank(o.Kind)
	}
	return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Name, b.Name))
}

// A Namespace, and then a CRD, takes the phase and the wave of the first object that needs it.
func (ArgoCD) advance(steps []Step, objects []Object) {
	bringAhead(steps, objects, func(o Object) (needs, provides string) {
		if o.isNamespace() {
			return "", o.Name
		}
		return o.Namespace, ""
	})
	bringAhead(steps, objects, func(o Object) (needs, provides string) { return o.Group + "/" + o.Kind, o.Defines })
}

// bringAhead moves each step that provides something to just before the first that needs it.
func bringAhead(steps []Step, objects []Object, link func(Object) (needs, provides string)) {
	firstUsers, places := map[string]int{}, make([][]Step, len(steps))
	for i, step := range steps {
		needs, provides := link(objects[step.Index])
		if first, isNeeded := firstUsers[provides]; isNeeded {
			step.Phase, step.Wave = steps[first].Phase, steps[first].Wave
			places[first] = slices.Insert(places[first], len(places[first])-1, step)
			continue
		}
		if _, isKnown := firstUsers[needs]; !isKnown && needs != "" {
			firstUsers[needs] = i
		}
		places[i] = []Step{step}
	}
	copy(steps, slices.Concat(places...))
}
