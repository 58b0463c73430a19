package verify

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/stash"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

func staleSubcharts(r *reporter) {
	known := map[string]problem.List{}
	for _, unit := range r.tree.Units {
		for _, chart := range unit.Charts {
			if _, isKnown := known[chart.Digest]; !isKnown {
				known[chart.Digest], _ = errors.AsType[problem.List](helmchart.CheckSubcharts(chart.Files))
			}
			for _, stale := range known[chart.Digest] {
				at := r.unitPlace(unit, "")
				if chart.Dir != "" {
					at = r.filePlace(path.Join(chart.Dir, helmchart.MetadataFile), 0)
				}
				r.addAt(unit, at, Finding{Message: stale.Message, Remedy: stale.Remedy})
			}
		}
	}
}

func emptyActions(r *reporter) {
	isSeen := map[string]bool{}
	for _, unit := range r.tree.Units {
		for _, chart := range unit.Charts {
			if chart.Dir == "" || isSeen[chart.Digest] {
				continue
			}
			isSeen[chart.Digest] = true
			for _, action := range helmchart.EmptyActions(chart.Files) {
				r.addAt(unit, r.filePlace(path.Join(chart.Dir, action.File), action.Line), Finding{
					Message: "Helm has no field " + action.Field + ", and prints nothing for it", cause: "empty",
					Remedy: "if it is a value, start it with .Values; if it is for another program, write {{ `{{ " + action.Field + " }}` }}",
				})
			}
		}
	}
}

type unknownValue struct {
	helmchart.UnknownValue
	chart model.Chart
	// isDefault is true for one in a wrapper's values.yaml. That is no proof, since an Application's values may read it through tpl.
	isDefault bool
}

// unknownTo returns those of its values that a chart does not read.
func (v *verifier) unknownTo(chart model.Chart) (found []unknownValue) {
	if len(chart.Values) > 0 {
		values, _ := json.Marshal(chart.Values) // it has been rendered with them
		for _, value := range v.askInputs(chart, filetree.Sum(values), func(in *helmchart.Inputs) []helmchart.UnknownValue { return in.Unknown(chart.Values) }) {
			found = append(found, unknownValue{UnknownValue: value, chart: chart})
		}
	}
	// A wrapper's values.yaml is where people configure the chart that it wraps.
	if defaults := path.Join(chart.Dir, "values.yaml"); chart.Dir != "" && !v.tree.Checkout.IsGenerated(defaults) && helmchart.IsWrapper(chart.Files) {
		wrapper := chart
		wrapper.ValueFiles = []string{defaults}
		for _, value := range v.askInputs(chart, "defaults", (*helmchart.Inputs).UnknownDefaults) {
			found = append(found, unknownValue{UnknownValue: value, chart: wrapper, isDefault: true})
		}
	}
	return found
}

// askInputs puts a question to a chart once. about tells it from the other questions to that chart.
func (v *verifier) askInputs(chart model.Chart, about string, question func(*helmchart.Inputs) []helmchart.UnknownValue) []helmchart.UnknownValue {
	key := chart.Digest + about
	unknown, _ := v.options.Memory.unknown.Do(key, func() ([]helmchart.UnknownValue, error) {
		return stash.Do(v.options.Store, key, func() []helmchart.UnknownValue {
			inputs, err := v.options.Memory.inputs.Do(chart.Digest, func() (*helmchart.Inputs, error) { return helmchart.InputsOf(chart.Files) })
			if err != nil {
				return nil
			}
			return question(inputs)
		}), nil
	})
	return unknown
}

func unknownValues(r *reporter) {
	unknown := make([][]unknownValue, len(r.tree.Units))
	parallel.Each(len(unknown), func(i int) error {
		for _, chart := range r.tree.Units[i].Charts {
			// Only a chart that has rendered whole is known to load, to be within the limits, and to have all that reads values.
			if !r.tree.Units[i].HasGaps {
				unknown[i] = append(unknown[i], r.unknownTo(chart)...)
			}
		}
		return nil
	})
	handedOut := sync.OnceValue(func() handouts { return handoutsIn(r.tree) })
	for i, unit := range r.tree.Units {
		for _, value := range unknown[i] {
			if isShared := handedOut().has(unit, value); (!isShared || value.IsMisspelt()) && !r.holdsAnchors(unit, value.chart, value.Path) {
				r.reportValue(unit, value, isShared)
			}
		}
	}
}

func (r *reporter) reportValue(unit *model.Unit, value unknownValue, isShared bool) {
	name := strings.Join(value.Path, ".")
	finding := Finding{Field: name, Message: fmt.Sprintf("the chart does not know the value %q", name), Remedy: adviceOn(value.UnknownValue, unit.ReleaseName())}
	if _, isGenerated := r.folderOf(unit); r.isUsers(unit, value.Path) {
		if value.IsMisspelt() && !isShared && !value.isDefault {
			finding.Severity = Error
		}
	} else if isGenerated {
		finding.Message += ", which the catalogue sets"
	}
	r.addAt(unit, r.valuePlace(unit, value.chart, value.Path), finding)
}

// adviceOn names the likeliest slip.
func adviceOn(value helmchart.UnknownValue, release string) string {
	last := len(value.Path) - 1
	switch key := value.Path[last]; {
	case value.Nearest != "" && value.IsMisspelt():
	case last == 0 && key == release:
		return "remove this level: these values already belong to " + release
	case strings.Contains(key, "."):
		return "a dot in a key does not nest: write each part as a key of its own"
	case len(value.Elsewhere) > 0:
		return "the chart has this name at another depth: move it to " + strings.Join(value.Elsewhere, " or ")
	case value.Nearest == "":
		return "check its name and its place against the chart's values.yaml"
	}
	return fmt.Sprintf("did you mean %q?", strings.Join(append(value.Path[:last:last], value.Nearest), "."))
}

// holdsAnchors is true for a value that is there for other values to refer to. A bundle
// has its aliases expanded, so there only the convention of a leading x- tells.
func (r *reporter) holdsAnchors(unit *model.Unit, chart model.Chart, valuePath []string) bool {
	if strings.HasPrefix(valuePath[0], "x-") {
		return true
	}
	var documents []*valuesDocument
	for _, source := range unit.Spec.Sources {
		if source.Helm != nil {
			documents = append(documents, r.inlineValues(source.Helm.Values))
		}
	}
	for _, name := range chart.ValueFiles {
		documents = append(documents, r.valuesFile(name))
	}
	return slices.ContainsFunc(documents, func(document *valuesDocument) bool { return document.refersTo(valuePath) })
}
