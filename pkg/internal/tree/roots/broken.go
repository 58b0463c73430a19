package roots

import (
	"bytes"
	"context"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/kustomize"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/checkout"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

var (
	// hasLogic finds a line of a template that is no YAML.
	hasLogic    = regexp.MustCompile(`(?m)^\s*(\{\{|\{%|<%)`)
	missingFile = regexp.MustCompile(`open (\S+): (?:file does not exist|Git ignores it)`)
)

// judge records a failure of what a search has found. It is an error unless there is a sign that nobody applies the
// seed as it stands, in which case it is not checked. A merge conflict is wrong even then.
func (f *finder) judge(ctx context.Context, s *Seed, lead string, err error) {
	if yamldoc.IsConflict(err) || !f.isExcused(ctx, *s, err) {
		s.Errors = append(s.Errors, err)
	} else {
		s.NotChecked = append(s.NotChecked, lead+firstLine(err))
	}
}

func (f *finder) isExcused(ctx context.Context, s Seed, err error) bool {
	name := s.File
	for _, dir := range f.checkout.Start.Paths {
		if relative, isBelow := filetree.Below(dir, s.File); isBelow {
			name = relative
		}
	}
	switch base := path.Base(s.File); {
	case checkout.IsSpecimen(name) || path.Ext(base) == ".jsonnet":
		return true
	case base == helmchart.MetadataFile:
		return mayLackValues(s, err) && (s.Values == "" || isYAML(f.textOf(s.Values)) || f.isTemplate(s.Values))
	case kustomize.IsKustomization(base):
		return f.isUnfinished(ctx, s, err)
	}
	return f.isTemplate(s.File)
}

// mayLackValues is false for a failure that a chart would have with any values.
func mayLackValues(s Seed, err error) bool {
	if failure, ok := errors.AsType[helmchart.TemplateError](err); ok {
		return !failure.IsOfSyntax()
	} else if message := err.Error(); strings.Contains(message, "of a rendered document") {
		return s.unset != "" || strings.Contains(message, "not a Kubernetes object")
	}
	return !problem.Is(err) && !helmchart.IsOfMetadata(err)
}

// isUnfinished is true for a kustomization that is a component, that is made of templates, or that
// needs what is kept out of Git: whoever applies it by hand may have that.
func (f *finder) isUnfinished(ctx context.Context, s Seed, err error) bool {
	data, _ := yamldoc.ReadFile(f.checkout.FS, s.File) // the search has read it
	if k, err := kustomize.Parse(s.File, data); err == nil && k.Kind == types.ComponentKind {
		return true
	}
	for _, match := range missingFile.FindAllStringSubmatch(err.Error(), -1) {
		hasSample := slices.ContainsFunc([]string{".example", ".sample", ".template", ".dist"}, func(end string) bool { return filetree.Exists(f.checkout.FS, match[1]+end) })
		if ignored, _ := f.checkout.IgnoredAmong(ctx, match[1:]); len(ignored) > 0 || hasSample || strings.ContainsAny(match[1], "$<{") { // without an answer it is just missing
			return true
		}
	}
	return f.isTemplate(s.File) || slices.ContainsFunc(s.Read, f.isTemplate)
}

// isTemplate is true for a file that only a template engine makes YAML of. The actions in an ApplicationSet's templatePatch are Argo CD's own.
func (f *finder) isTemplate(name string) bool {
	text := f.textOf(name)
	return !isYAML(text) && ((hasLogic.Match(text) && !bytes.Contains(text, []byte("templatePatch:"))) || isYAML(manifest.WithoutActions(text)))
}

func isYAML(text []byte) bool {
	_, err := yamldoc.Parse("", text, yamldoc.Lenient)
	return err == nil
}
