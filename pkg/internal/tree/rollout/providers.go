package rollout

import (
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

const (
	claimKind = "PersistentVolumeClaim"
	// Steps also provide two things that are no objects: an API, named as Helm names it, and the first Pod that mounts a claim.
	apiKind      = "API"
	firstPodKind = "first Pod"
)

// provider is a step that brings something into the cluster.
type provider struct {
	step
	provides model.Identity
	// keys are as in reference.
	keys []string
}

func (r *rollout) addProviders(unit *model.Unit) {
	destination := namespaceOn(unit.Cluster, unit.Spec.Destination.Namespace)
	if unit.Spec.Policy.CreatesNamespace() {
		r.provide(startOf(unit), destination, nil)
	}
	if len(unit.Remarks()) > 0 || unit.IsListed {
		r.unseen[unit.Cluster], r.operated[destination] = true, true
	}
	for _, s := range r.order.steps[unit] {
		if s.phase == 0 {
			continue
		}
		object, facts := s.Object(), r.facts.of(s)
		kind := object.GroupKind()
		for _, made := range facts.provides {
			if r.provide(s, placed(made, s), made.keys); made.isSole {
				r.makeAlone(s, made)
			}
		}
		for _, supply := range facts.supplies {
			r.suppliers[unit.Cluster] = append(r.suppliers[unit.Cluster], supplier{s, supply})
		}
		isInTable := slices.ContainsFunc(facts.provides, func(made reference) bool { return made.target.Kind == object.Kind })
		if r.facts.isNeeded[kind] && !isInTable {
			r.provide(s, s.identity(), nil)
		}
		for i := 0; object.Defines != nil && i < len(object.Defines.APIs); i++ {
			r.provide(s, apiOn(unit, object.Defines.APIs[i]), nil)
		}
		for _, needed := range facts.needs {
			if needed.target.Kind == claimKind && !needed.isOptional && facts.startsPods() {
				r.provide(s, firstPodOf(placed(needed, s)), nil)
			}
		}
		if manifest.IsCustom(object.Group()) && !declared.DefinesUnits(object.Outline) && !slices.Contains(r.facts.table.Passive, kind) {
			r.operated[s.namespace()] = true
		}
	}
}

func (r *rollout) provide(s step, what model.Identity, keys []string) {
	p := provider{s, what, keys}
	r.providers[what] = append(r.providers[what], p)
	if what.Namespace != "" {
		r.providers[anywhere(what)] = append(r.providers[anywhere(what)], p)
	}
}

// makeAlone reports a second object that would have an operator make and own the same one.
func (r *rollout) makeAlone(s step, made reference) {
	what := placed(made, s)
	if first, isMade := r.makers[what]; !isMade {
		r.makers[what] = s.identity()
	} else if first != s.identity() {
		r.report(Obstacle{
			Cause: SharedProduct, Use: s.Use, Field: made.field,
			Message: " makes " + what.String() + ", which " + first.String() + " makes and owns too", Remedy: "give each a target of its own",
		})
	}
}

// placed returns the identity that a reference has where its object is deployed.
func placed(ref reference, s step) model.Identity {
	target := ref.target
	target.Cluster = s.Unit.Cluster
	if isClusterScoped, _ := s.Unit.Index.Known.Scope(target.Group, target.Kind); isClusterScoped || ref.isAnywhere {
		target.Namespace = ""
	} else if target.Namespace == "" {
		target.Namespace = s.namespace().Name
	}
	return target
}

func anywhere(identity model.Identity) model.Identity {
	identity.Namespace = ""
	return identity
}

func apiOn(unit *model.Unit, api string) model.Identity {
	return model.Identity{Cluster: unit.Cluster, Kind: apiKind, Name: api}
}

func firstPodOf(claim model.Identity) model.Identity {
	claim.Kind = firstPodKind
	return claim
}
