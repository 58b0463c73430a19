package verify

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

func staleSubcharts(r *reporter) {
	known := map[string]problem.List{}
	for _, unit := range r.tree.Units {
		for _, chart := range unit.Charts {
			if _, isKnown := known[chart.Digest]; !isKnown {
				known[chart.Digest], _ = errors.AsType[problem.List](helmchart.CheckSubcharts(chart.Files))
			}
			file := ""
			if chart.Dir != "" {
				file = path.Join(chart.Dir, helmchart.MetadataFile)
			}
			for _, stale := range known[chart.Digest] {
				r.report(unit, file, stale.Message, stale.Remedy)
			}
		}
	}
}

func unknownValues(r *reporter) {
	known := &r.options.Memory.inputs
	unknown := make([][]helmchart.UnknownValue, len(r.tree.Units))
	parallel.Each(len(unknown), func(i int) error {
		for _, chart := range r.tree.Units[i].Charts {
			// Only a chart that has rendered is known to load, and to be within the limits.
			if len(chart.Values) == 0 || len(r.tree.Units[i].Errors) > 0 {
				continue
			}
			if inputs, err := known.Do(chart.Digest, func() (*helmchart.Inputs, error) { return helmchart.InputsOf(chart.Files) }); err == nil {
				unknown[i] = append(unknown[i], inputs.Unknown(chart.Values)...)
			}
		}
		return nil
	})
	for i, unit := range r.tree.Units {
		for _, value := range unknown[i] {
			if !r.holdsAnchors(unit, value.Path) {
				r.reportValue(unit, value)
			}
		}
	}
}

func (r *reporter) reportValue(unit *model.Unit, value helmchart.UnknownValue) {
	name, remedy := strings.Join(value.Path, "."), "check its name and its place against the chart's values.yaml"
	if value.Nearest != "" {
		remedy = fmt.Sprintf("did you mean %q?", strings.TrimSuffix(name, value.Path[len(value.Path)-1])+value.Nearest)
	}
	r.add(unit, valuesFileOf(unit), Finding{
		Field: name, Message: fmt.Sprintf("the chart does not know the value %q", name), Remedy: remedy,
	})
}

// holdsAnchors is true for a value that is there for other values to refer to. A bundle
// has its aliases expanded, so there only the convention of a leading x- tells.
func (r *reporter) holdsAnchors(unit *model.Unit, valuePath []string) bool {
	if strings.HasPrefix(valuePath[0], "x-") {
		return true
	}
	var texts []string
	for _, source := range unit.Spec.Sources {
		if source.Helm != nil {
			texts = append(texts, source.Helm.Values)
		}
	}
	for _, name := range unit.Read {
		if slices.ContainsFunc(valueFilesOf(unit), func(entry string) bool { return application.Matcher(path.Base(entry))(path.Base(name)) }) {
			text, _ := fs.ReadFile(r.tree.Checkout.FS, name) // what cannot be read has failed the render
			texts = append(texts, string(text))
		}
	}
	return slices.ContainsFunc(texts, func(text string) bool { return isReferredTo(text, valuePath) })
}

// isReferredTo reports whether a document has an alias for the value at path, or for a part of it.
func isReferredTo(text string, path []string) bool {
	var document yaml.Node
	if !strings.Contains(text, "&") || yaml.Unmarshal([]byte(text), &document) != nil || len(document.Content) == 0 {
		return false
	}
	aliased, found := map[*yaml.Node]bool{}, false
	yamldoc.Visit(&document, func(node *yaml.Node) { aliased[node.Alias] = true })
	if value := yamldoc.Lookup(document.Content[0], path...); value != nil {
		yamldoc.Visit(value, func(node *yaml.Node) { found = found || aliased[node] })
	}
	return found
}

func valueFilesOf(unit *model.Unit) []string {
	var names []string
	for _, source := range unit.Spec.Sources {
		names = append(names, source.ValueFiles()...)
	}
	return names
}

// valuesFileOf returns the Application's value file, if it has just one in the checkout.
func valuesFileOf(unit *model.Unit) string {
	if names := valueFilesOf(unit); len(names) == 1 && len(unit.Read) > 0 && path.Base(unit.Read[0]) == path.Base(names[0]) {
		return unit.Read[0]
	}
	return ""
}
