package diff

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/update"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

func (c Change) replaceIt() string {
	return "undo that, give the object a new name, or delete it once the change is pushed, so that " + c.current.app.Policy().Applier() + " creates it again"
}

// judgeUpdate returns the hazards of applying a changed object, and notes in the change whether Pods restart.
func (c *comparison) judgeUpdate(change *Change) []Hazard {
	if change.Action != Changed || change.Patch == "" || isGoneBeforeUpdate(change.old, change.current) {
		return nil
	}
	outcome := c.builtInOutcome(*change)
	hazards := c.brokenTransitions(*change)
	for _, refusal := range outcome.Refusals {
		hazards = append(hazards, change.hazard(immutable,
			"the API server will refuse the update: "+firstFew(refusal.Fields)+" "+refusal.Reason, cmp.Or(refusal.Remedy, change.replaceIt())))
	}
	if current := change.current; !current.treatment().Recreates || (len(hazards) == 0 && current.treatment().Method != update.Replace) {
		change.Restarts = outcome.Restarts && len(hazards) == 0
		return hazards
	}
	if !isDurable(change.Object) {
		return nil
	}
	change.Restarts = change.Object.Group == "apps"
	return []Hazard{change.hazard(recreate, "it has the sync option Force=true, so Argo CD deletes it and creates it again",
		"push when it can be spared, or take the option off")}
}

func (c *comparison) builtInOutcome(change Change) update.Outcome {
	current := change.current
	kind := schema.FromAPIVersionAndKind(current.APIVersion, current.Kind)
	if !update.HasRules(kind.GroupKind()) {
		return update.Outcome{}
	}
	return update.Request{
		Kind: kind, Old: decode(change.old.Place.Node), New: decode(current.Place.Node),
		Method: current.treatment().Method, Kept: change.keptFields(), FixedSize: c.hasFixedSize(change),
	}.Outcome()
}

// hasFixedSize reports whether the tree installs the class that a claim names, and that does not expand volumes.
func (c *comparison) hasFixedSize(change Change) bool {
	name := yamldoc.Scalar(change.current.Place.Node, "spec", "storageClassName")
	class := c.after.objects[walk.Identity{Cluster: change.Cluster, Group: "storage.k8s.io", Kind: "StorageClass", Name: name}]
	return class != nil && decode(class.Place.Node)["allowVolumeExpansion"] != true
}

func (c *comparison) brokenTransitions(change Change) []Hazard {
	old, current := change.old, change.current
	definition, found := c.after.CRD(current.app, current.Object)
	// Between versions there may be a conversion that only the cluster can do.
	if !found || (old.APIVersion != current.APIVersion && yamldoc.Scalar(definition.Place.Node, "spec", "conversion", "strategy") == "Webhook") {
		return nil
	}
	var hazards []Hazard
	for _, fault := range c.schemas.Transitions(definition, old.Object.Object, current.Object.Object) {
		if !slices.ContainsFunc(change.keptFields(), fields.Split(strings.NewReplacer("[", ".", "]", "").Replace(fault.Field)).IsWithin) {
			hazards = append(hazards, change.hazard(immutable,
				"the API server will refuse the update: "+cmp.Or(fault.Field, "the object")+" breaks a rule of its CRD: "+fault.Message, change.replaceIt()))
		}
	}
	return hazards
}
