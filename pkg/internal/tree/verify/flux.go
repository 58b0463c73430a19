package verify

import (
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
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

// snags reports one sort of them, as in "has the NOUN PATH" and then what is wrong with that.
func snags(sort func(manifest.Snags) []string, noun, wrong, remedy string) onObject {
	return func(r *reporter, o object) {
		if !isKustomized(o.unit, o.Object) {
			return
		}
		for _, field := range sort(r.snagsOf(o)) {
			message := " has the " + noun + " " + field
			if top, _, isWithin := strings.Cut(field, "."); isWithin && o.IsCore("Secret") && top != "metadata" {
				field, message = top, " has, in "+top+", a "+noun // a mistyped key may hold its own value
			}
			r.reportField(o, field, message+" "+wrong, remedy+", in the manifest, the template or the values that it is rendered from")
		}
	}
}

func repeatedKeys() onObject {
	return snags(func(s manifest.Snags) []string { return s.RepeatedKeys }, "key", "twice, which Flux refuses", "keep one of the two")
}

// overwrittenKeys is repeatedKeys where nothing refuses them. A bundle has refused those of its manifests.
func overwrittenKeys(r *reporter, o object) {
	if isKustomized(o.unit, o.Object) || !o.InCheckout || o.IsCore("Secret") || !declared.IsManifest(o.File) || r.tree.Checkout.IsGenerated(o.File) {
		return
	}
	for _, field := range r.snagsOf(o).RepeatedKeys {
		if !strings.Contains(field, "abels.") && !strings.Contains(field, "nnotations.") && !strings.HasSuffix(field, "<<") { // helpers often repeat these, with one value
			r.reportField(o, field, " has the key "+field+" twice, and only the last counts", "merge the two, or put a missing --- between them")
		}
	}
}

func (v *verifier) snagsOf(o object) manifest.Snags {
	found, _ := v.snags.Do(o.Digest, func() (manifest.Snags, error) { return o.whole().Snags(), nil })
	return found
}

func bareKeys() onObject {
	return snags(func(s manifest.Snags) []string { return s.BareKeys }, "key", "without quotes, so it is not read as text, and Flux refuses it", "put it in quotes")
}

func bareDates() onObject {
	return snags(func(s manifest.Snags) []string { return s.Dates }, "date", "without quotes, so Flux rewrites it as in 2030-01-31T00:00:00Z", "put it in quotes")
}

func ignoredObjects(r *reporter, unit *model.Unit) {
	for _, object := range unit.Objects {
		if !object.IsApplied() && object.InCRDsFolder {
			r.reportObject(unit, object, nameOf(unit, object)+" is in the chart's crds/, of which Flux applies only the CRDs",
				"move it to the chart's templates, or copy it to preManifestFiles in a recipe")
		} else if local, isSet := object.Annotations[konfig.IgnoredByKustomizeAnnotation]; isSet && local != "false" && isKustomized(unit, object) {
			r.reportObject(unit, object, nameOf(unit, object)+" has the annotation "+konfig.IgnoredByKustomizeAnnotation+", so Flux drops it", "remove the annotation, or the object")
		}
	}
}
