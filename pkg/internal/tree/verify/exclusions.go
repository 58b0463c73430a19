package verify

import (
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

const exclusionsKey, inclusionsKey = "resource.exclusions", "resource.inclusions"

// exclusion is one reason for which Argo CD passes over a kind. Its filters are alternatives, so all must agree.
type exclusion struct {
	filters        []apply.KindFilter
	severity       Severity
	reason, remedy string
}

// excludedKinds reports those objects whose surest reason has the rule's severity.
func excludedKinds(r *reporter) {
	type question struct{ argoCD, group, kind, server string }
	answers, exclusions := map[question]int{}, map[string][]exclusion{}
	for _, unit := range r.tree.Units {
		if !r.applies(unit) {
			continue
		}
		homes := homesOf(unit)
		argoCD := unit.Installation + " " + strings.Join(homes, " ")
		if exclusions[argoCD] == nil {
			exclusions[argoCD] = exclusionsOf(settingsFor(r.tree, unit, homes))
		}
		known, server := exclusions[argoCD], unit.Registered.Server
		if unit.Cluster == unit.HomeCluster {
			server = application.InCluster
		}
		for _, object := range unit.Objects {
			asked := question{argoCD, object.Group(), object.Kind, server}
			i, isAnswered := answers[asked]
			if !isAnswered {
				allows := func(f apply.KindFilter) bool { return !f.Excludes(asked.group, asked.kind, server) }
				i = slices.IndexFunc(known, func(e exclusion) bool { return len(e.filters) > 0 && !slices.ContainsFunc(e.filters, allows) })
				answers[asked] = i
			}
			if i >= 0 && known[i].severity == r.row.Severity && object.IsApplied() {
				r.reportObject(unit, object, nameOf(unit, object)+" is of a kind that "+known[i].reason+", so it is never applied", known[i].remedy)
			}
		}
	}
}

// homesOf returns the namespaces in which a unit's Argo CD may run, the likeliest first: its own, then those of its ancestors.
func homesOf(unit *model.Unit) (homes []string) {
	for ; unit != nil; unit = unit.Parent {
		homes = append(homes, unit.Namespace)
	}
	return slices.Compact(homes)
}

// settingsFor returns the argocd-cm of a unit's Argo CD, which is proof if the tree deploys it to one of the homes on that Argo CD's cluster.
// One in the usual namespace or in none may be another's, and one that only lies beside the roots may be an example.
func settingsFor(tree *model.Tree, unit *model.Unit, homes []string) ([]model.Object, Severity) {
	deployed, beside := map[string][]model.Object{}, map[string][]model.Object{}
	for _, other := range tree.Units {
		if other.Cluster == unit.HomeCluster {
			for _, configMap := range settingsAmong(other.Objects) {
				namespace := other.Identify(configMap).Namespace
				deployed[namespace] = append(deployed[namespace], configMap)
			}
		}
	}
	for _, home := range homes {
		if found := deployed[home]; found != nil {
			return found, Error
		}
	}
	for _, configMap := range settingsAmong(tree.RootObjects[unit.Installation]) {
		beside[configMap.Namespace] = append(beside[configMap.Namespace], configMap)
	}
	for _, home := range slices.Concat(homes, []string{"", application.UsualNamespace}) {
		if found := slices.Concat(deployed[home], beside[home]); found != nil {
			return found, Warning
		}
	}
	return nil, Warning
}

// exclusionsOf returns those of an Argo CD with such settings, the surest first.
func exclusionsOf(settings []model.Object, severity Severity) []exclusion {
	var excluding, including []apply.KindFilter
	for _, configMap := range settings {
		if rules, isSet, _ := kindRules(configMap, exclusionsKey); isSet { // unreadableKindRules reports the error
			excluding = append(excluding, apply.KindFilter{Exclusions: rules})
		}
		if rules, isSet, _ := kindRules(configMap, inclusionsKey); isSet {
			including = append(including, apply.KindFilter{Inclusions: rules})
		}
	}
	all := []exclusion{
		{[]apply.KindFilter{apply.BuiltInFilter()}, Error, "Argo CD always excludes", "leave it out, or create it in another way; no setting of Argo CD lifts this"},
		{excluding, severity, "the tree's argocd-cm excludes", "take the kind out of " + exclusionsKey + ", or leave the object out"},
		{including, severity, "the tree's argocd-cm does not include", "add the kind to " + inclusionsKey + ", or leave the object out"},
	}
	if len(excluding) == 0 {
		all = append(all, exclusion{[]apply.KindFilter{apply.StockFilter()}, Warning, "the stock argocd-cm of Argo CD 3 excludes",
			"take the kind out of " + exclusionsKey + " in argocd-cm; if yours already lacks it, accept this"})
	}
	return all
}

func settingsAmong(objects []model.Object) (found []model.Object) {
	for _, object := range objects {
		if application.IsSettings(object.Kind, object.Name) && object.IsApplied() {
			found = append(found, object)
		}
	}
	return found
}

func kindRules(configMap model.Object, key string) (rules []apply.KindRule, isSet bool, err error) {
	node := yamldoc.Lookup(configMap.Whole().Place.Node, "data", key)
	if node == nil || yamldoc.IsNull(node) {
		return nil, false, nil
	} else if err := yaml.Unmarshal([]byte(node.Value), &rules); err != nil {
		return nil, true, err
	}
	return rules, true, nil
}

func unreadableKindRules(r *reporter, o object) {
	if !application.IsSettings(o.Kind, o.Name) {
		return
	}
	for _, key := range []string{exclusionsKey, inclusionsKey} {
		if _, _, err := kindRules(o.Object, key); err != nil {
			r.reportField(o, "data", " has "+key+" that Argo CD cannot read, so it will compare and sync nothing", "write a list whose entries have lists of apiGroups, kinds and clusters")
		}
	}
}
