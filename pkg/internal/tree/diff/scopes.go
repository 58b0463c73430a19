package diff

import (
	"cmp"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// scopes has what the two sides know of each cluster, the old side first.
type scopes map[string][]*model.Index

func scopesOf(before, after *model.Tree) scopes {
	s := scopes{}
	for _, unit := range slices.Concat(before.Units, after.Units) {
		if !slices.Contains(s[unit.Cluster], unit.Index) {
			s[unit.Cluster] = append(s[unit.Cluster], unit.Index)
		}
	}
	return s
}

// identify places an object in one way on both sides, so that it does not seem to move when its CRD enters or leaves Git.
func (s scopes) identify(unit *model.Unit, object model.Object) model.Identity {
	identity := unit.Identify(object)
	if !manifest.IsCustom(identity.Group) {
		return identity
	}
	for _, index := range s[unit.Cluster] {
		if isClusterScoped, isKnown := index.Known.Scope(identity.Group, identity.Kind); isKnown {
			if identity.Namespace = ""; !isClusterScoped {
				identity.Namespace = cmp.Or(object.Namespace, unit.Spec.Destination.Namespace)
			}
			break
		}
	}
	return identity
}
