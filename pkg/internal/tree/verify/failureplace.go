package verify

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/kustomize"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Helm's messages name a template from its chart's name on, and the action that failed.
var (
	namesTemplate = regexp.MustCompile(`[^\s/(]+/([^\s:,]*templates/[^\s:,)]+)(?::(\d+))?`)
	namesOwnFile  = regexp.MustCompile(`^cannot load (values\.yaml|Chart\.yaml)(?:.*?line (\d+))?`)
	namesValue    = regexp.MustCompile(`at <\$?\.Values\.([\w.]+)>`)
)

// setFailure is the error of an ApplicationSet that a unit deploys, or stands for.
type setFailure interface {
	error
	ApplicationSet() model.Object
}

// failurePlace is that of the ApplicationSet, the file, the kustomization, the value, the template or the version that a unit's failure names.
func (v *verifier) failurePlace(unit *model.Unit, err error) place {
	message, files := err.Error(), v.tree.Checkout
	if failed, ok := errors.AsType[setFailure](err); ok {
		return v.writtenPlace(object{Object: failed.ApplicationSet(), unit: unit}, "")
	}
	if problems, ok := errors.AsType[problem.List](err); ok && problems[0].At.File != "" {
		for _, name := range []string{path.Join(files.Base, problems[0].At.File), problems[0].At.File} {
			if filetree.Exists(files.FS, name) {
				return v.filePlace(name, problems[0].At.Line)
			}
		}
	}
	// What the source's own settings may have caused stays with the source.
	hasEdits := slices.ContainsFunc(unit.Spec.Sources, func(source declared.Source) bool { return source.Kustomize != nil })
	if failed, ok := errors.AsType[kustomize.BuildError](err); ok && slices.Contains(unit.Read, failed.File) && (failed.IsIncluded || failed.Entry != "" || !hasEdits) {
		return v.filePlace(failed.File, v.lineOfEntry(failed.File, failed.Entry))
	}
	if _, isUnfetched := errors.AsType[*fetch.Error](err); isUnfetched {
		return v.unitPlace(unit, fieldNamedIn(unit, message))
	}
	if match := namesValue.FindStringSubmatch(message); match != nil {
		if at, found := v.placeOfSet(unit, strings.Split(match[1], ".")); found {
			return at
		}
	}
	name, line := chartFileNamedIn(err)
	for _, chart := range unit.Charts {
		if name != "" && chart.Dir != "" && filetree.Exists(files.FS, path.Join(chart.Dir, name)) {
			return v.filePlace(path.Join(chart.Dir, name), line)
		}
	}
	return v.unitPlace(unit, "")
}

// chartFileNamedIn returns the file within a chart that a failure of Helm's is about, or "".
func chartFileNamedIn(err error) (name string, line int) {
	if helmchart.IsOfMetadata(err) {
		return helmchart.MetadataFile, 0
	}
	for _, names := range []*regexp.Regexp{namesOwnFile, namesTemplate} {
		if match := names.FindStringSubmatch(err.Error()); match != nil {
			line, _ = strconv.Atoi(match[2]) // there may be none
			return match[1], line
		}
	}
	return "", 0
}

// lineOfEntry returns that of a kustomization's resource, or 0.
func (v *verifier) lineOfEntry(file, entry string) int {
	data, _ := yamldoc.ReadFile(v.tree.Checkout.FS, file) // the build has read it
	root := yamldoc.Glance(data)
	for _, item := range slices.Concat(yamldoc.Items(root, "resources"), yamldoc.Items(root, "bases")) {
		if item.Value == entry {
			return item.Line
		}
	}
	return 0
}

// placeOfSet is that of the value at keys if the user has set it, or has set something that is no map on the way to it.
func (v *verifier) placeOfSet(unit *model.Unit, keys []string) (place, bool) {
	for _, chart := range unit.Charts {
		for end := len(keys); end > 0; end-- {
			value := fields.Object(chart.Values).At(keys[:end])
			if _, isMap := value.(map[string]any); value != nil && (end == len(keys) || !isMap) {
				return v.valuePlace(unit, chart, keys[:end]), true
			}
		}
	}
	return place{}, false
}

// fieldNamedIn returns the field of a unit's sources whose text a message quotes, or "".
func fieldNamedIn(unit *model.Unit, message string) string {
	words := strings.Fields(strings.ReplaceAll(message, ": ", " "))
	for i, source := range unit.Spec.Sources {
		for n, file := range source.ValueFiles() {
			if slices.Contains(words, file) {
				return sourceField(unit, i, fmt.Sprintf("helm.valueFiles[%d]", n))
			}
		}
		if slices.Contains(words, source.Path) {
			return sourceField(unit, i, "path")
		} else if slices.Contains(words, source.TargetRevision) {
			return sourceField(unit, i, "targetRevision")
		}
	}
	return ""
}
