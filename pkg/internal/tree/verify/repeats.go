package verify

import (
	"fmt"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

func repeatedObjects(r *reporter, unit *model.Unit) {
	named := map[model.Identity]model.Object{}
	for _, object := range unit.Objects {
		if !object.IsApplied() || object.IsArgo("Application") || object.Name == "" {
			continue
		}
		identity := unit.Identify(object)
		if earlier, isRepeat := named[identity]; isRepeat && !clashInKustomize(unit, earlier, object) {
			message := fmt.Sprintf("%s is in %s too", identity, r.tree.Checkout.Display(earlier.File))
			if unit.Spec.IsApplication() {
				message += ", and Argo CD applies only the last"
			}
			r.reportObject(unit, object, message, "keep one, or rename one")
		}
		named[identity] = object
	}
}

func repeatedHooks(r *reporter, unit *model.Unit) {
	type generated struct {
		model.Identity
		prefix string
		phase  apply.Phases
	}
	seen := map[generated]bool{}
	for _, object := range unit.Objects {
		if object.Name != "" || !object.IsHook || object.IsArgo("Application") {
			continue
		}
		for _, phase := range object.Phases.Each() {
			key := generated{unit.Identify(object), object.GenerateName, phase}
			if seen[key] {
				r.reportObject(unit, object, fmt.Sprintf("two %s hooks share the generateName of %s, and Argo CD gives both the same name", phase, nameOf(unit, object)),
					"give each a generateName of its own")
			}
			seen[key] = true
		}
	}
}

// sharedObjects finds those that two units would fight over.
func sharedObjects(r *reporter) {
	isOwned := func(use model.Use) bool {
		object := use.Object()
		return !object.IsHook && object.IsApplied() && (!object.IsPartial || isWholeWorkload(object)) && !r.mayBeIgnored(use.Unit)
	}
	for _, unit := range r.tree.Units {
		for i, object := range unit.Objects {
			if object.Name == "" || object.IsArgo("Application") || len(unit.Index.Find(unit.Identify(object))) == 1 || !isOwned(model.Use{Unit: unit, Index: i}) {
				continue
			}
			identity := unit.Identify(object)
			uses := unit.Index.Find(identity)
			if first := uses[slices.IndexFunc(uses, isOwned)]; first.Unit != unit && !mayShare(first.Object(), object, unit) {
				second := model.Use{Unit: unit, Index: i}
				if first.Unit.Doubt != "" {
					first, second = second, first
				}
				r.reportShared(first.Unit, second)
			}
		}
	}
}

func (r *reporter) reportShared(first *model.Unit, second model.Use) {
	unit, about := second.Unit, second.Object()
	finding := Finding{Object: nameOf(unit, about), Remedy: "leave it to one of the two", mayChange: about.MayChange}
	finding.Message = finding.Object + " belongs to " + first.Name + " too"
	if one, other, isGuess := r.separateArgoCDs(first, unit); one != "" && r.tree.Checkout.Start.IsSearched && unit.Cluster == unit.HomeCluster {
		finding.Severity, finding.Message = Warning, fmt.Sprintf("%s, unless %s and %s have an Argo CD each", finding.Message, one, other)
		finding.Remedy, finding.cause, finding.NeedsConfirming = "if they do, check each by its --root; otherwise "+finding.Remedy, one+" "+other, isGuess
	}
	r.addAt(unit, r.objectPlace(object{Object: about, unit: unit}, ""), finding)
}

// separateArgoCDs names the two that a pair of units may be for, or none. isGuess is true if only their folders tell.
func (v *verifier) separateArgoCDs(a, b *model.Unit) (one, other string, isGuess bool) {
	differ := func(nameOf func(*model.Unit) string) bool {
		return nameOf(a) != "" && nameOf(b) != "" && nameOf(a) != nameOf(b)
	}
	switch rootA, rootB := a.Lineage()[0], b.Lineage()[0]; {
	case v.mayBeRunning() && areAlternatives(a, b):
		return a.Name, b.Name, false
	case differ(environmentOf):
		return environmentOf(a), environmentOf(b), false
	case v.mayBeRunning() && areApart(rootA, rootB):
		return rootA.Name, rootB.Name, false
	case differ(clusterFolderOf):
		return clusterFolderOf(a), clusterFolderOf(b), true
	}
	return "", "", false
}

// areAlternatives is true for two roots that install one chart of the repository into one namespace, with different value files.
func areAlternatives(a, b *model.Unit) bool {
	isRootOfChart := func(unit *model.Unit) bool {
		return unit.Parent == nil && unit.Set == nil && len(unit.Charts) == 1 && unit.Charts[0].Dir != ""
	}
	return isRootOfChart(a) && isRootOfChart(b) && a.Charts[0].Dir == b.Charts[0].Dir &&
		a.Spec.Destination.Namespace == b.Spec.Destination.Namespace && !slices.Equal(a.Charts[0].ValueFiles, b.Charts[0].ValueFiles)
}

// areApart is true for two roots that each create Applications, and lie in different folders at the top of the repository.
func areApart(a, b *model.Unit) bool {
	top := func(root *model.Unit) string {
		dir, _, _ := strings.Cut(path.Dir(root.File), "/")
		return dir
	}
	return len(a.Children) > 0 && len(b.Children) > 0 && top(a) != top(b)
}

var (
	environment   = regexp.MustCompile(`\b(dev|development|test|testing|qa|uat|sandbox|stage|staging|stg|preprod|prod|production|prd)\b`)
	clusterFolder = regexp.MustCompile(`(?:^|/)(?:clusters|environments|envs)/([^/]+)/`)
)

// environmentOf returns the one that the file of a unit's root is named after, or "".
func environmentOf(unit *model.Unit) string {
	return environment.FindString(strings.ReplaceAll(unit.Lineage()[0].File, "_", "-"))
}

// clusterFolderOf returns the name of the folder for a cluster in which a unit's root lies, or "".
func clusterFolderOf(unit *model.Unit) string {
	if match := clusterFolder.FindStringSubmatch(unit.Lineage()[0].File); match != nil {
		return match[1]
	}
	return ""
}

// isWholeWorkload is true for one that needs no other to create it, and so is no amendment.
func isWholeWorkload(object model.Object) bool {
	spec := yamldoc.Lookup(object.Whole().Place.Node, "spec")
	return yamldoc.Lookup(spec, "selector") != nil && len(yamldoc.Items(spec, "template", "spec", "containers")) > 0
}

// overwrittenCRDs finds those in crds/ that replace another unit's each time they are applied.
func overwrittenCRDs(r *reporter, unit *model.Unit) {
	for _, object := range unit.Objects {
		if object.Phases != apply.CRDs || object.Defines == nil || unit.Leaves(object) {
			continue
		}
		others := unit.Index.Defining(object.Defines.Group, object.Defines.Kind)
		first := others[slices.IndexFunc(others, func(crd model.Use) bool { return !crd.Unit.Leaves(crd.Object()) })]
		if first.Unit != unit && !areEqual(first.Object(), object, "spec") {
			r.reportObject(unit, object, fmt.Sprintf("%s differs from that of %s, and overwrites it, so the server drops any field that only the other has", unit.Identify(object), first.Unit.Name),
				"set ownsCRDs: false on the component with the older one")
		}
	}
}

func areEqual(a, b model.Object, path ...string) bool {
	return a.Digest == b.Digest || reflect.DeepEqual(a.Whole().Fields().At(path), b.Whole().Fields().At(path))
}

// mayShare is true for what lies in crds/, which no release owns, and for an equal CRD that its unit applies over the first.
func mayShare(first, second model.Object, unit *model.Unit) bool {
	if second.Defines == nil || second.Phases == apply.CRDs {
		return second.Phases == apply.CRDs
	}
	return unit.Spec.Policy.Adopts() && areEqual(first, second)
}

// labelledOwnNamespace finds a Namespace that is there before the release that has it, and that Helm then does not adopt.
// The bundle has it adopted if it is among wrapped manifests.
func labelledOwnNamespace(r *reporter, unit *model.Unit) {
	chart, _ := unit.ReleasedChart()
	if unit.Spec.NamespaceMetadata.IsEmpty() || chart.IsWrapped() || unit.Spec.Policy.Adopts() {
		return
	}
	for _, object := range unit.Objects {
		if object.IsCore("Namespace") && object.Name == unit.Spec.Destination.Namespace && object.IsInRelease() {
			r.reportObject(unit, object, nameOf(unit, object)+" is created for its labels and annotations before the release, and Helm refuses to adopt it",
				"turn it off in the chart's values, or set its labels there and not with namespaceLabels")
		}
	}
}
