package diff

import (
	"cmp"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// add follows Argo CD where an object has two definitions. Of those in one unit, only the last is applied.
// Of two units, the one that applied it last has its mark on it and may delete it, and Git does not tell which that is.
func (s side) add(object *owned) {
	object.identity = s.identify(object)
	if object.rival = s.objects[object.identity]; object.rival != nil && object.rival.unit == object.unit {
		earlier := object.rival
		object.rival = earlier.rival
		*earlier = *object
		return
	}
	s.objects[object.identity], s.held[object.unit] = object, append(s.held[object.unit], object)
}

// holders returns an object as each unit has it, the last unit first.
func (s side) holders(identity model.Identity) (all []*owned) {
	for object := s.objects[identity]; object != nil; object = object.rival {
		all = append(all, object)
	}
	return all
}

// heldBy returns the one of an object and its rivals that a unit of the other side holds, or nil.
func (c *comparison) heldBy(unit *model.Unit, object *owned) *owned {
	for object != nil && !c.isSameOwner(unit, object.unit) {
		object = object.rival
	}
	return object
}

// stillHeld returns an object of the old side as the same unit has it on the new, or nil.
func (c *comparison) stillHeld(old *owned) *owned {
	return c.heldBy(old.unit, c.after.objects[old.identity])
}

// heir returns an object that its unit gives up as another unit keeps it in sync, or nil.
func (c *comparison) heir(old *owned) *owned {
	if old.IsHook || old.isDefinition || c.stillHeld(old) != nil {
		return nil
	}
	return c.after.objects[old.identity]
}

// isShared reports whether the heir of an object held it before too.
func (c *comparison) isShared(old *owned) bool {
	return c.heldBy(c.heir(old).unit, c.before.objects[old.identity]) != nil
}

// counterparts picks the two versions of an object to compare. Among several holders, that is the one
// that gives it up to the worst effect, or else one that changes it.
func (c *comparison) counterparts(identity model.Identity) (old, current *owned) {
	old, current = c.before.objects[identity], c.after.objects[identity]
	if old == nil || (old.rival == nil && (current == nil || current.rival == nil)) {
		return old, current
	}
	if leaving := slices.DeleteFunc(c.before.holders(identity), func(o *owned) bool { return c.stillHeld(o) != nil }); len(leaving) > 0 {
		return slices.MinFunc(leaving, func(a, b *owned) int { return cmp.Compare(c.fate(a).Fate, c.fate(b).Fate) }), current
	}
	for _, holder := range c.after.holders(identity) {
		if earlier := cmp.Or(c.heldBy(holder.unit, old), old); earlier.Digest != holder.Digest {
			return earlier, holder
		}
	}
	return old, c.stillHeld(old)
}
