// Package apply says how Argo CD, Helm and Flux treat the objects that they are given:
// when and how each is applied, which are hooks, and what is deleted.
package apply

import (
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/update"
)

// Policy is the way in which one Application or release handles its objects.
type Policy interface {
	// Applier names the program that sends the objects to the cluster.
	Applier() string
	// Treat says when and how an object is applied.
	Treat(object Object) Treatment
	// TreatUpdate is Treat for an object that the cluster has as old.
	TreatUpdate(old, current Object) Treatment
	// Adopts reports whether an object that another unit has made is applied over, and not refused.
	Adopts() bool
	// CreatesNamespace reports whether the destination's namespace is made if it is missing.
	CreatesNamespace() bool
	// Prune says what becomes of an object that the unit no longer has. If leavesNothing, it has only hooks left.
	Prune(object Object, leavesNothing bool) Deletion
	// Delete says what becomes of an object when the unit itself is deleted.
	Delete(object Object) Deletion
	// Renews reports whether each sync or upgrade deletes an object that the cluster has as old, changed or not.
	Renews(old, current Object) bool
	// Protection is the annotation that keeps an object from both.
	Protection() string

	// compare orders two objects of one phase and wave.
	compare(a, b Object, areHooks bool) int
	// advance moves, among steps that are in order, what others need ahead of them.
	advance(steps []Step, objects []Object)
}

// Object is what a policy goes by.
type Object struct {
	Group, Kind, Namespace, Name string
	Annotations                  map[string]string
	// Defines is, for a CRD, the kind that it adds, as group/Kind.
	Defines string
	// InCRDsFolder is true if it comes from a chart's crds folder, and not from a template.
	InCRDsFolder bool
}

func (o Object) isCRD() bool {
	return o.Kind == "CustomResourceDefinition" && o.Group == "apiextensions.k8s.io"
}

func (o Object) isNamespace() bool { return o.Kind == "Namespace" && o.Group == "" }

// listed returns the items of an annotation that is a list with commas.
func (o Object) listed(annotation string) (items []string) {
	for item := range strings.SplitSeq(o.Annotations[annotation], ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func (o Object) lists(annotation, item string) bool {
	return slices.Contains(o.listed(annotation), item)
}

// Treatment is when and how an object is applied.
type Treatment struct {
	Method update.Method
	// Wave orders it within a phase.
	Wave int
	// Phases are those in which it is applied. A test, and what is marked to be skipped, has none.
	Phases Phases
	// IsHook is true if it is run or skipped, rather than kept in sync.
	IsHook bool
	// A hook is deleted before it is created again, or after it has succeeded, or both, or neither.
	IsDeletedBefore, IsDeletedAfter bool
	// IsPartial is true if it may set only some fields of an object that is there already.
	IsPartial bool
	// IsForced is true if it asks to be deleted and created again. Recreates is true if that
	// is done: with Replace at each sync, and otherwise when an update is refused.
	IsForced, Recreates bool
}

// IsApplied reports whether the object ever reaches the cluster.
func (t Treatment) IsApplied() bool { return t.Phases != 0 }

// IsInRelease reports whether Helm lists the object in its release, and marks it as that one's. Hooks and crds/ are not.
func (t Treatment) IsInRelease() bool { return t.Phases == Sync && !t.IsHook }

// Updates reports whether the object is sent as an update of what was applied as old.
func (t Treatment) Updates(old Treatment) bool {
	return !t.IsDeletedBefore && !old.IsDeletedAfter && t.Phases&^atDeletion != 0 && old.Phases&^atDeletion != 0
}
