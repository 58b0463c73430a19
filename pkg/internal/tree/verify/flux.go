package verify

import (
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// isKustomized reports whether Flux passes an object through Kustomize, as it does all but hooks and crds/ to label them.
func isKustomized(unit *model.Unit, object model.Object) bool {
	_, isFlux := unit.Flux()
	return isFlux && object.IsInRelease()
}

// orClientSide ends a remedy under Flux, which applies on the server although nobody has asked for that.
func orClientSide(unit *model.Unit) string {
	if _, isFlux := unit.Flux(); !isFlux {
		return ""
	}
	return "; if you cannot mend the chart, give its component argocd.syncOptions: [ServerSideApply=false]"
}

// kustomizeID tells objects apart as Kustomize does, which goes by the version too and does not know the release's namespace.
func kustomizeID(object model.Object) resid.ResId {
	group, version := resid.ParseGroupVersion(object.APIVersion)
	id := resid.NewResIdWithNamespace(resid.NewGvk(group, version, object.Kind), object.Name, object.Namespace)
	id.Namespace = id.EffectiveNamespace()
	return id
}

func clashInKustomize(unit *model.Unit, a, b model.Object) bool {
	return isKustomized(unit, a) && isKustomized(unit, b) && kustomizeID(a) == kustomizeID(b)
}

func clashingObjects(r *reporter, unit *model.Unit) {
	files := map[resid.ResId]string{}
	for _, object := range unit.Objects {
		if !isKustomized(unit, object) || object.Name == "" {
			continue
		}
		id := kustomizeID(object)
		if file, isRepeat := files[id]; isRepeat {
			r.reportObject(unit, object, fmt.Sprintf("%s is in %s too, which Flux refuses", nameOf(unit, object), r.tree.Checkout.Display(file)), "keep one, or rename one")
		}
		files[id] = object.File
	}
}

func repeatedKeys(r *reporter, o object) {
	if !isKustomized(o.unit, o.Object) {
		return
	}
	for _, field := range o.whole.RepeatedKeys() {
		message := " has the key " + field + " twice"
		if top, _, isWithin := strings.Cut(field, "."); isWithin && o.IsCore("Secret") && top != "metadata" {
			field, message = top, " has a key twice in "+top // a mistyped key may hold its own value
		}
		r.reportField(o, field, message+", which Flux refuses", "keep one of the two, in the template or in the values that it is rendered from")
	}
}

func ignoredObjects(r *reporter, unit *model.Unit) {
	for _, object := range unit.Objects {
		if !object.IsApplied() && object.InCRDsFolder {
			r.reportObject(unit, object, nameOf(unit, object)+" is in the chart's crds/, of which Flux applies only the CRDs",
				"move it to the chart's templates, or copy it to preManifestFiles in a recipe")
		}
	}
}
