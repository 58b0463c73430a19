package schema

import (
	"strings"

	core "k8s.io/api/core/v1"
	node "k8s.io/api/node/v1"
	scheduling "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

func schedulingRules() []rule {
	return []rule{
		enum[core.TaintEffect]("NoSchedule", "PreferNoSchedule", "NoExecute"),
		enum[core.NodeSelectorOperator]("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"),
		enum[core.UnsatisfiableConstraintAction]("DoNotSchedule", "ScheduleAnyway"),
		enum[core.NodeInclusionPolicy]("Honor", "Ignore"),
		on(fields{"key": qualifiedName()}, checkToleration),
		on[core.Taint](fields{"key": required(qualifiedName()), "value": text(validation.IsValidLabelValue), "effect": required()}),
		on(fields{"nodeSelectorTerms": required()}, checkRequiredTerms),
		on(fields{"key": required(qualifiedName()), "operator": required()}, func(p at, r *core.NodeSelectorRequirement) {
			checkOperands(p, string(r.Operator), r.Values)
		}),
		on[core.NodeSelectorTerm](fields{"matchFields": each(func(p at, r core.NodeSelectorRequirement) {
			p.refuseIf(r.Key != "metadata.name" || len(r.Values) != 1, "can only compare metadata.name with one value")
		})}),
		on[core.PreferredSchedulingTerm](fields{"weight": required(between(1, 100))}),
		on[core.WeightedPodAffinityTerm](fields{"weight": required(between(1, 100))}),
		on(fields{"topologyKey": required(qualifiedName()), "namespaces": dnsLabel(), "matchLabelKeys": qualifiedName(), "mismatchLabelKeys": qualifiedName()},
			func(p at, term *core.PodAffinityTerm) {
				if term.LabelSelector == nil {
					forbid(p, term, "needs a labelSelector", "matchLabelKeys", "mismatchLabelKeys")
				}
			}),
		on(fields{"maxSkew": required(atLeast(1)), "topologyKey": required(), "whenUnsatisfiable": required(), "minDomains": atLeast(1), "matchLabelKeys": qualifiedName()},
			func(p at, spread *core.TopologySpreadConstraint) {
				p.child("minDomains").refuseIf(spread.MinDomains != nil && spread.WhenUnsatisfiable != core.DoNotSchedule, "needs whenUnsatisfiable: DoNotSchedule")
				p.child("matchLabelKeys").refuseIf(len(spread.MatchLabelKeys) > 0 && spread.LabelSelector == nil, "needs a labelSelector")
			}),
		on(nil, checkPriorityClass),
		on[node.RuntimeClass](fields{"handler": required(dnsLabel())}),
		on[node.Scheduling](fields{"nodeSelector": labelSet()}),
	}
}

func checkToleration(p at, toleration *core.Toleration) {
	switch operator := p.child("operator"); toleration.Operator {
	case "", core.TolerationOpEqual:
		operator.refuseIf(toleration.Key == "", "must be Exists when there is no key")
		p.child("value").refuseText(toleration.Value, validation.IsValidLabelValue(toleration.Value))
	case core.TolerationOpExists:
		p.child("value").refuseIf(toleration.Value != "", "must be empty with the operator Exists")
	case "Gt", "Lt":
		operator.refuseWithout("TaintTolerationComparisonOperators", "can only be Equal or Exists")
	default:
		operator.refuseUnlisted(string(toleration.Operator), []string{"Equal", "Exists"})
	}
	p.child("effect").refuseIf(toleration.TolerationSeconds != nil && toleration.Effect != core.TaintEffectNoExecute, "must be NoExecute with tolerationSeconds")
}

func checkOperands(p at, operator string, values []string) {
	switch p = p.child("values"); operator {
	case "In", "NotIn":
		p.refuseIf(len(values) == 0, "is required with the operator "+operator)
	case "Exists", "DoesNotExist":
		p.refuseIf(len(values) > 0, "must be empty with the operator "+operator)
	case "Gt", "Lt":
		p.refuseIf(len(values) != 1, "must be one value with the operator "+operator)
	}
}

// checkRequiredTerms checks values, which a preferred term may choose freely.
func checkRequiredTerms(p at, selector *core.NodeSelector) {
	p = p.from(nodeAffinityValuesChecked)
	for i, term := range selector.NodeSelectorTerms {
		for j, requirement := range term.MatchExpressions {
			for _, value := range requirement.Values {
				p.child("nodeSelectorTerms").index(i).child("matchExpressions").index(j).child("values").refuseText(value, validation.IsValidLabelValue(value))
			}
		}
	}
}

func checkPriorityClass(p at, class *scheduling.PriorityClass) {
	const highest = 1_000_000_000
	if class.Name != "system-node-critical" && class.Name != "system-cluster-critical" {
		p.child("metadata", "name").refuseIf(strings.HasPrefix(class.Name, "system-"), "cannot start with system-")
		p.child("value").refuseIf(class.Value > highest, "cannot be over 1000000000")
	}
}
