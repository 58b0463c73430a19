// Package generation holds all that differs between AICR's two generations of
// recipes. No other code looks at a recipe's apiVersion.
package generation

import (
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
)

// Rules say what a recipe of one generation means.
type Rules struct {
	// APIVersion is that of a composed recipe, and WithProfile that of one with a profile. Both are empty if no file states one.
	APIVersion, WithProfile string

	// StrictMatching keeps nodes from selecting overlays, applies an ancestor only
	// through its descendants, and refuses criteria that the overlays do not cover.
	StrictMatching bool
	// Dependencies merges the dependencyRefs of two overlays.
	Dependencies func(lower, upper []string) []string
	// Alphabetical orders ready components by name instead of by their place in the file.
	Alphabetical bool

	// Switches are the keys of overrides that leave a component out when false.
	Switches []string
	// ExcludedIsMet takes a dependency that the recipe leaves out as met.
	ExcludedIsMet bool

	// Merge lays one of the recipe's layers of values over those before it.
	Merge func(lower, upper *values.Value) *values.Value
	// EarlyFlags come before scheduling and LateFlags after it, each from the weakest. Late ones merge into maps.
	EarlyFlags, LateFlags []values.Flag
	// AppendsScheduling adds tolerations to inline ones and replaces those of
	// files, and leaves a path alone that is emptied inline.
	AppendsScheduling bool

	// SystemToleratesAll has system Pods tolerate every taint unless a flag names some, as AICR's users expect.
	SystemToleratesAll bool

	// Derives is true if the registry and the rules for named components add to what the recipe states.
	Derives bool
	// ServerSideApply is true if Argo CD applies every component that way.
	ServerSideApply bool
}

// Current is an apiVersion of the later generation, for messages.
const Current = "aicr.run/v1"

// Of returns the rules for files that are used together, which are the later ones if any file asks for them.
func Of(apiVersions ...string) Rules {
	if !slices.ContainsFunc(apiVersions, func(version string) bool { return strings.HasPrefix(version, "aicr.run/") }) {
		stated := ""
		if slices.Contains(apiVersions, input.APIVersion) {
			stated = input.APIVersion
		}
		return Rules{
			APIVersion: stated, WithProfile: stated, SystemToleratesAll: stated != "",
			Dependencies: replace,
			Switches:     []string{"enabled"},
			Merge:        values.Merge,
			EarlyFlags:   []values.Flag{values.SetFile, values.SetJSON, values.Set, values.SetString},
		}
	}
	return Rules{
		APIVersion: Current, WithProfile: "aicr.run/v1beta2",
		StrictMatching: true, Dependencies: Union, Alphabetical: true,
		Switches: []string{"enabled", "install"}, ExcludedIsMet: true,
		Merge:      values.Patch,
		EarlyFlags: []values.Flag{values.Set, values.SetString}, LateFlags: []values.Flag{values.SetFile, values.SetJSON},
		AppendsScheduling: true, SystemToleratesAll: true, Derives: true, ServerSideApply: true,
	}
}

// OffSwitch returns the value by which overrides leave their component out, or nil.
func (r Rules) OffSwitch(overrides *values.Value) *values.Value {
	for _, key := range r.Switches {
		if on, ok := overrides.Field(key).Bool(); ok && !on {
			return overrides.Field(key)
		}
	}
	return nil
}

// Union returns first, followed by what only second has.
func Union(first, second []string) []string {
	result := slices.Clone(first)
	for _, item := range second {
		if !slices.Contains(result, item) {
			result = append(result, item)
		}
	}
	return result
}

func replace(lower, upper []string) []string {
	if len(upper) > 0 {
		return upper
	}
	return lower
}
