package scheduling

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/config/criteria"
	"github.com/aicr-bundler/aicr/pkg/internal/config/registry"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Findings are what a component's validations say, short of an error.
type Findings struct {
	Warnings, Notes []string
	// NotRun are the functions that exist only in AICR.
	NotRun []string
}

// Validate runs a registry entry's validations for a recipe's criteria, which may be nil.
func (p *Plan) Validate(entry registry.Entry, recipe *criteria.Criteria) (Findings, error) {
	var found Findings
	var problems problem.List
	for i, validation := range entry.Validations {
		if !applies(validation, recipe) {
			continue
		}
		flag, fault, severity := "", "is not set", strings.ToLower(validation.Severity)
		var holds bool
		switch validation.Function {
		case "CheckWorkloadSelectorMissing":
			flag, holds = "--workload-selector", len(p.workload.labels) > 0
		case "CheckAcceleratedSelectorMissing":
			flag, holds = "--accelerated-node-selector", len(p.accelerated.selector.labels) > 0
		case "CheckWildcardAcceleratedToleration":
			flag, holds = "--accelerated-node-toleration", !slices.Contains(p.accelerated.tolerations.orEverything(), taint{})
			// It fails on the default settings, so it stops a run only where its conditions are sure to hold.
			if fault = "is not set to named taints"; severity == "error" && !statesConditions(recipe, validation) {
				severity = "warning"
			}
		default:
			found.NotRun, holds = append(found.NotRun, validation.Function), true
		}
		switch message := strings.TrimSpace(fmt.Sprintf("%s: %s %s. %s", entry.Name, flag, fault, validation.Message)); {
		case holds:
		case severity == "error":
			problems.Add(entry.Place.AtItem("validations", i), message, "set "+flag)
		case severity == "info":
			found.Notes = append(found.Notes, message)
		default:
			found.Warnings = append(found.Warnings, message)
		}
	}
	return found, problems.Err()
}

func applies(validation registry.Validation, recipe *criteria.Criteria) bool {
	if recipe == nil {
		return len(validation.Conditions) == 0
	}
	for name, value := range recipe.Specific() {
		if wanted, conditional := validation.Conditions[name]; conditional && name != "nodes" && !slices.Contains(wanted, value) {
			return false
		}
	}
	return true
}

// statesConditions reports whether the recipe has a value for each criterion that the validation asks about.
func statesConditions(recipe *criteria.Criteria, validation registry.Validation) bool {
	for name := range validation.Conditions {
		if recipe == nil || recipe.Specific()[name] == "" {
			return false
		}
	}
	return true
}

// CheckSelectors refuses final values that lack a node selector which the registry requires.
func (t Target) CheckSelectors(final *values.Value) error {
	isEmpty := func(path string) bool { return final.Get(values.Dotted(path)).IsEmpty() }
	storagePaths := slices.Concat(t.Entry.StorageClassPaths, t.Entry.SharedStorageClassPaths)
	hasStorage := len(slices.DeleteFunc(storagePaths, isEmpty)) > 0
	var problems problem.List
	check := func(name string, class registry.NodeClass) {
		if !class.RequireSelector && (!class.RequireSelectorWithStorage || !hasStorage) {
			return
		}
		missing := slices.DeleteFunc(slices.Clone(class.SelectorPaths), func(path string) bool {
			return final.Get(values.Dotted(path)).Len() > 0 || t.isEmptied(values.Dotted(path))
		})
		if len(missing) > 0 {
			problems.Add(t.Entry.Place.Field("nodeScheduling").At(name), fmt.Sprintf("%s requires a node selector, and has none at %s", t.Entry.Name, strings.Join(missing, ", ")),
				fmt.Sprintf("pass --%s-node-selector, or to run it anywhere set that to {} in the component's overrides", name))
		}
	}
	check("system", t.Entry.NodeScheduling.System)
	check("accelerated", t.Entry.NodeScheduling.Accelerated)
	return problems.Err()
}
