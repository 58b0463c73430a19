package verify

import (
	"slices"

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
	type question struct {
		argoCD              model.ArgoCD
		group, kind, server string
	}
	answers, exclusions := map[question]int{}, map[model.ArgoCD][]exclusion{}
	for _, unit := range r.tree.Units {
		if !r.applies(unit) {
			continue
		}
		argoCD := unit.ArgoCD()
		if exclusions[argoCD] == nil {
			exclusions[argoCD] = exclusionsOf(r.tree.SettingsOf(unit))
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

// exclusionsOf returns those of an Argo CD with such settings, the surest first.
func exclusionsOf(settings []model.Object, isSure bool) []exclusion {
	severity := Warning
	if isSure {
		severity = Error
	}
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
