package scheduling

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/config/criteria"
	"github.com/aicr-bundler/aicr/pkg/internal/config/registry"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Validate runs a registry entry's validations for a recipe's criteria, which
// may be nil. Those of severity error make the error, and the rest warnings.
func (p *Plan) Validate(entry registry.Entry, recipe *criteria.Criteria) (warnings []string, err error) {
	var problems problem.List
	for i, validation := range entry.Validations {
		if !applies(validation, recipe) {
			continue
		}
		var flag string
		var given selector
		switch validation.Function {
		case "CheckWorkloadSelectorMissing":
			flag, given = "--workload-selector", p.workload
		case "CheckAcceleratedSelectorMissing":
			flag, given = "--accelerated-node-selector", p.accelerated.selector
		default:
			warnings = append(warnings, fmt.Sprintf("%s: the registry's validation %q is unknown here, and was not run", entry.Name, validation.Function))
			continue
		}
		if len(given.labels) > 0 {
			continue
		}
		message := strings.TrimSpace(fmt.Sprintf("%s: %s is not set. %s", entry.Name, flag, validation.Message))
		if strings.EqualFold(validation.Severity, "error") {
			problems.Add(entry.Place.AtItem("validations", i), message, "set "+flag)
		} else {
			warnings = append(warnings, message)
		}
	}
	return warnings, problems.Err()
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
