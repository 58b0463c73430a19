package verify

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/workload"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// links are the facts by which an object is held against others.
type links struct {
	needs       []workload.Need
	makesSecret string
}

func linksOf(whole manifest.Object) links {
	linked := links{makesSecret: secretMadeBy(whole)}
	for _, pods := range workload.Of(whole) {
		linked.needs = append(linked.needs, pods.Needs()...)
	}
	slices.SortStableFunc(linked.needs, func(a, b workload.Need) int { return whole.LineOf(a.Field) - whole.LineOf(b.Field) })
	return linked
}

// secretMadeBy returns the name of the Secret that an operator will make of an object, or "".
func secretMadeBy(object manifest.Object) string {
	spec := yamldoc.Lookup(object.Place.Node, "spec")
	switch object.Kind + "." + object.Group() {
	case "ExternalSecret.external-secrets.io":
		if policy := yamldoc.Scalar(spec, "target", "creationPolicy"); policy != "Merge" && policy != "None" {
			return cmp.Or(yamldoc.Scalar(spec, "target", "name"), object.Name)
		}
	case "SealedSecret.bitnami.com":
		return object.Name
	case "Certificate.cert-manager.io":
		return yamldoc.Scalar(spec, "secretName")
	}
	return ""
}

// lateNeed is something that an object waits for, and that waits for the object or that nothing puts first.
type lateNeed struct {
	unit   *model.Unit
	object model.Object
	// config is what the object's Pods need. It is zero if the object needs its CRD.
	config   model.Identity
	provider *model.Unit
	when     string
}

func findLateNeeds(tree *model.Tree, linked map[string]links) (late []lateNeed) {
	madeSecrets := map[model.Identity][]*model.Unit{}
	for _, unit := range tree.Units {
		for _, object := range unit.Objects {
			if name := linked[object.Digest].makesSecret; name != "" {
				secret := model.Identity{Cluster: unit.Cluster, Kind: "Secret", Namespace: unit.Identify(object).Namespace, Name: name}
				madeSecrets[secret] = append(madeSecrets[secret], unit)
			}
		}
	}
	for _, unit := range tree.Units {
		for _, object := range unit.Objects {
			note := func(config model.Identity, providers []*model.Unit) {
				if provider, when := comesLate(tree, unit, providers); provider != nil && object.IsApplied() {
					late = append(late, lateNeed{unit: unit, object: object, config: config, provider: provider, when: when})
				}
			}
			if object.Name != "" && tree.Given.CRD(object.Group(), object.Kind) == nil {
				note(model.Identity{}, unitsOf(unit.Index.Defining(object.Group(), object.Kind)))
			}
			for _, need := range linked[object.Digest].needs {
				config := model.Identity{Cluster: unit.Cluster, Kind: need.Kind, Namespace: unit.Identify(object).Namespace, Name: need.Name}
				note(config, append(unitsOf(unit.Index.Find(config)), madeSecrets[config]...))
			}
		}
	}
	return late
}

func unitsOf(uses []model.Use) (units []*model.Unit) {
	for _, use := range uses {
		units = append(units, use.Unit)
	}
	return units
}

// comesLate returns a provider and words when it comes, if there are some and each comes after unit or with it.
// Of one wave, either may be first.
func comesLate(tree *model.Tree, unit *model.Unit, providers []*model.Unit) (provider *model.Unit, when string) {
	comesWith := func(p *model.Unit) bool { return tree.ComesWith(p, unit) }
	if len(providers) == 0 || slices.ContainsFunc(providers, func(p *model.Unit) bool { return !tree.ComesAfter(p, unit) && !comesWith(p) }) {
		return nil, ""
	}
	switch i := slices.IndexFunc(providers, comesWith); {
	case i < 0:
		return providers[0], "in a later wave"
	case unit.Release != nil && providers[i].Wave != unit.Wave:
		return providers[i], "for which " + tree.Tool().Name + " does not wait"
	default:
		return providers[i], "in the same wave"
	}
}

// mayCountOnRetries is true if someone has by hand put an Application into the wave of its provider.
func (r *reporter) mayCountOnRetries(unit, provider *model.Unit) bool {
	return r.tree.ComesWith(provider, unit) && !r.tree.Checkout.IsGenerated(unit.File)
}

func putFirst(provider *model.Unit) string {
	return "put " + provider.Name + " first, with dependencyRefs in a recipe"
}

func lateCRD(r *reporter, late lateNeed) {
	if !r.mayCountOnRetries(late.unit, late.provider) {
		r.reportLateCRD(late)
	}
}

func racingCRD(r *reporter, late lateNeed) {
	if r.mayCountOnRetries(late.unit, late.provider) {
		r.reportLateCRD(late)
	}
}

func (r *reporter) reportLateCRD(late lateNeed) {
	if late.config.Name == "" {
		r.reportObject(late.unit, late.object, fmt.Sprintf("the CRD of %s comes with %s, %s", late.unit.Identify(late.object), late.provider.Name, late.when), putFirst(late.provider))
	}
}

func lateConfig(r *reporter, late lateNeed) {
	if late.config.Name == "" {
		return
	}
	remedy := "move it to an earlier wave, with preManifestFiles in a recipe"
	if r.tree.ComesWith(late.provider, late.unit) {
		remedy = putFirst(late.provider)
	}
	r.reportObject(late.unit, late.object,
		fmt.Sprintf("the Pods of %s need %s, which comes with %s, %s", nameOf(late.unit, late.object), late.config, late.provider.Name, late.when), remedy)
}
