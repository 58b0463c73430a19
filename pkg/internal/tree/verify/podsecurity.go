package verify

import (
	"fmt"
	"maps"
	"slices"

	psapi "k8s.io/pod-security-admission/api"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// labelFault is about one label of a namespace. Its message follows the namespace's name.
type labelFault struct{ label, message, remedy string }

// labelCheck finds faults among the labels of a namespace, whether those are an object's or set by a unit.
type labelCheck func(labels map[string]string) []labelFault

func (c labelCheck) ofObject(r *reporter, o object) {
	if !o.IsCore("Namespace") || len(o.faults) > 0 {
		return
	}
	labels := map[string]string{}
	for key, value := range yamldoc.Entries(yamldoc.Lookup(o.whole().Place.Node, "metadata", "labels")) {
		labels[key.Value] = value.Value
	}
	for _, fault := range c(labels) {
		r.reportInvalid(o, "metadata.labels["+fault.label+"]", fault.message, fault.remedy)
	}
}

func (c labelCheck) ofUnit(r *reporter, unit *model.Unit) {
	for _, fault := range c(unit.Spec.NamespaceMetadata.Labels) {
		r.reportSpec(unit, "spec.syncPolicy.managedNamespaceMetadata.labels["+fault.label+"]", "its namespace"+fault.message, fault.remedy)
	}
}

// invalidSecurityLabels asks Pod Security's own code, which refuses such a namespace.
func invalidSecurityLabels(labels map[string]string) (faults []labelFault) {
	for _, label := range slices.Sorted(maps.Keys(labels)) {
		if _, invalid := psapi.PolicyToEvaluate(map[string]string{label: labels[label]}, psapi.Policy{}); len(invalid) > 0 {
			faults = append(faults, labelFault{label, fmt.Sprintf(" has %q for the label %s, so the API server refuses it", labels[label], label), "the value " + invalid[0].Detail})
		}
	}
	return faults
}

// misspeltSecurityLabels finds a level of Pod Security under a label that is nearly one of Pod Security's.
func misspeltSecurityLabels(labels map[string]string) (faults []labelFault) {
	for _, label := range slices.Sorted(maps.Keys(labels)) {
		_, err := psapi.ParseLevel(labels[label])
		if meant, isNear := problem.Nearest(label, []string{psapi.EnforceLevelLabel, psapi.AuditLevelLabel, psapi.WarnLevelLabel}); err == nil && isNear && labels[meant] == "" {
			faults = append(faults, labelFault{label, " has the label " + label + ", which Pod Security ignores", fmt.Sprintf("did you mean %q?", meant)})
		}
	}
	return faults
}
