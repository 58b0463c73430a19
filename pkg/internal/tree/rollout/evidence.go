package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// evidence tells a mistake from a need that the cluster, a person or an operator will meet.
// A shelf is an identity without a name: all of one kind in one namespace.
type evidence struct {
	*rollout
	// isNamed has each target with the kind of the object that names it, and with no kind.
	isNamed map[naming]bool
	// users has the components that name each target of a kind that they share.
	users map[model.Identity]map[string]bool
	// names are by shelf, and spare has those that nothing names, by shelf and component.
	names map[model.Identity][]string
	spare map[naming][]model.Identity
	slips parallel.Memo[model.Identity, problem.Slips]
}

type naming struct {
	model.Identity
	by string
}

func shelfOf(identity model.Identity) model.Identity {
	identity.Name = ""
	return identity
}

func (r *rollout) evidenceFrom(needs []need) *evidence {
	e := &evidence{
		rollout: r, isNamed: map[naming]bool{}, users: map[model.Identity]map[string]bool{}, names: map[model.Identity][]string{}, spare: map[naming][]model.Identity{},
	}
	isLacking := map[model.Identity]bool{}
	for _, n := range needs {
		if n.user.Index >= 0 {
			e.isNamed[naming{n.target, ""}], e.isNamed[naming{n.target, n.user.Object().Kind}] = true, true
		}
		if n.written.isShared {
			if e.users[n.target] == nil {
				e.users[n.target] = map[string]bool{}
			}
			e.users[n.target][r.order.componentOf(n.user.Unit)] = true
		}
		if len(r.providers[n.target]) == 0 {
			isLacking[shelfOf(n.target)] = true
		}
	}
	for identity, providers := range r.providers {
		if shelf := shelfOf(identity); isLacking[shelf] {
			e.names[shelf] = append(e.names[shelf], identity.Name)
			if !e.isNamed[naming{identity, ""}] && !e.isNamed[naming{providers[0].provides, ""}] {
				own := naming{shelf, e.order.componentOf(providers[0].Unit)}
				e.spare[own] = append(e.spare[own], identity)
			}
		}
	}
	for _, spare := range e.spare {
		slices.SortFunc(spare, func(a, b model.Identity) int { return cmp.Compare(a.Name, b.Name) })
	}
	return e
}

// explain reports a need that is never met, if anything shows that it was meant to be.
func (e *evidence) explain(n need, providers []provider) {
	const never = ", which nothing creates"
	switch {
	case n.user.Index < 0 || n.target.Kind == apiKind:
	case n.target.Kind == "":
		n.says = " mounts the subPath " + n.written.keys[0]
		e.report(n.obstacle(Dangling, false, ", which is not among the items of its volume", "give it the path of one of them"))
	case len(providers) > 0:
		e.findKeys(n, providers)
	case n.target.Kind == "Namespace":
		e.reportOnce(n.target, n.obstacle(MissingNamespace, false, never,
			"add a Namespace object, or move the object; "+n.user.Unit.Spec.Policy.Applier()+" creates only the destination's"))
	case n.target.Kind == firstPodKind:
		if !n.mayNotWait && !mayBeTemplated(n.target) && !n.user.isOverlooked() {
			e.report(n.obstacle(Dangling, false, ", but the roll-out starts none that mounts it", "mount it in a Pod that starts at once, remove it, or give it a class with volumeBindingMode: Immediate"))
		}
	default:
		if sign, remedy := e.signOf(n); sign != "" {
			e.reportOnce(n.target, n.obstacle(Dangling, false, never+", but "+sign, remedy))
		}
	}
}

// mayBeTemplated is true if a claim's name ends in a number, as those of a StatefulSet's template do.
func mayBeTemplated(claim model.Identity) bool {
	return strings.HasSuffix(strings.TrimRight(claim.Name, "0123456789"), "-")
}

// signOf looks for the object that was meant: a namesake of another kind or in another namespace, a near name, or one of the component's own that nothing uses.
func (e *evidence) signOf(n need) (sign, remedy string) {
	component, kind, shelf := e.order.componentOf(n.user.Unit), n.user.Object().Kind, shelfOf(n.target)
	if slices.Contains(e.facts.table.Usual[n.target.Kind], n.target.Name) {
		return "", ""
	}
	isOperated := e.operated[namespaceOn(shelf.Cluster, cmp.Or(shelf.Namespace, n.user.namespace().Name))]
	// An address is often of what a chart, an operator or another Application runs.
	if n.written.isAddress && (isOperated || n.user.Unit.IsLoose) {
		return "", ""
	}
	for _, sibling := range n.written.siblings {
		other, groupKind := anywhere(n.target), schema.ParseGroupKind(sibling)
		other.Group, other.Kind = groupKind.Group, groupKind.Kind
		for _, p := range e.providers[other] {
			if p.provides.Namespace == n.target.Namespace || strings.HasPrefix(other.Kind, "Cluster") || n.target.Namespace == "" {
				return fmt.Sprintf("%s has a %s of that name", p.Unit.Name, other.Kind), "write kind: " + other.Kind
			}
		}
	}
	for _, p := range e.providers[anywhere(n.target)] {
		if p.provides.Namespace != "" && !e.isNamed[naming{p.provides, kind}] && !e.facts.of(p.step).isManaged && (e.order.componentOf(p.Unit) == component || n.written.target.Namespace != "") {
			return fmt.Sprintf("%s puts one of that name into the namespace %s", p.Unit.Name, p.provides.Namespace), "make the two namespaces agree"
		}
	}
	slips, _ := e.slips.Do(shelf, func() (problem.Slips, error) {
		return problem.NewSlips(slices.Sorted(slices.Values(e.names[shelf]))...), nil
	})
	near := n.target
	if near.Name, _ = slips.Meant(n.target.Name); near.Name != "" {
		if from := e.providers[near][0].Unit; e.order.componentOf(from) == component || near.Namespace == "" || !e.isNamed[naming{near, ""}] {
			return from.Name + " has one with the similar name " + near.Name, fmt.Sprintf("did you mean %q?", near.Name)
		}
	}
	for _, spare := range e.spare[naming{shelf, component}] {
		hasSuffix := strings.HasPrefix(spare.Name, n.target.Name+"-")
		isAkin := hasSuffix || strings.HasPrefix(n.target.Name, spare.Name+"-")
		hasKey := len(n.written.keys) > 0 && slices.Contains(e.providers[spare][0].keys, n.written.keys[0])
		// Secrets and ConfigMaps are often made by hand, and often used in ways that no table knows.
		if (shelf.Kind == "ConfigMap" && (hasSuffix || hasKey)) || (!isOperated && shelf.Namespace != "" && (isAkin || (n.cause() != LateConfig && !n.written.isAddress))) {
			return "beside it is " + spare.String() + ", which nothing uses", fmt.Sprintf("did you mean %q?", spare.Name)
		}
	}
	return e.whatOthersUse(n)
}

// whatOthersUse finds an object of a shared kind that three or more components use, if only one names the missing one.
func (e *evidence) whatOthersUse(n need) (sign, remedy string) {
	if len(e.users[n.target]) != 1 {
		return "", ""
	}
	usual := n.target
	for _, usual.Name = range slices.Sorted(slices.Values(e.names[shelfOf(n.target)])) {
		if len(e.users[usual]) > 2 {
			return "others use " + usual.String(), "name that one, or accept this if the other is made by hand or by a chart"
		}
	}
	return "", ""
}

// findKeys reports a provider that does not stay, or that lacks a key or a port.
func (e *evidence) findKeys(n need, providers []provider) {
	// Argo CD deletes its hooks when the sync ends, and Helm when those of their event have run.
	stays := func(p provider) bool {
		return p.Index < 0 || !p.Object().IsDeletedAfter || (n.user.Object().IsHook && (n.user.Unit.Spec.IsApplication() || p.Object().Phases&n.user.phase != 0))
	}
	if n.written.until != "" && n.target.Kind != firstPodKind && !slices.ContainsFunc(providers, stays) {
		e.reportOnce(n.target, n.obstacle(Dangling, false, ", which is a hook that is deleted once it has succeeded", "take the hook annotations from what it needs"))
	}
	if n.written.isAddress && slices.ContainsFunc(providers, e.isHeadless) {
		return // its name leads to the Pods, with all their ports
	}
	for _, key := range n.written.keys {
		if slices.ContainsFunc(providers, func(p provider) bool { return len(p.keys) == 0 || slices.Contains(p.keys, key) }) {
			continue
		}
		what, remedy := "key", "add it there, or correct the name"
		if n.target.Kind == "Service" {
			what, remedy = "port", "use one of its ports: "+markup.FirstFew(providers[0].keys)
		} else if near, isNear := problem.Nearest(key, providers[0].keys); isNear && n.target.Kind != "Secret" {
			remedy = fmt.Sprintf("did you mean %q?", near)
		}
		e.report(n.obstacle(Dangling, false, fmt.Sprintf(", which comes with %s but lacks the %s %s", providers[0].Unit.Name, what, key), remedy))
	}
}
