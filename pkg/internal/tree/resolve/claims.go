package resolve

import (
	"context"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/checkout"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// ofPullRequest finds the parameters by which a preview follows its pull request, on which no other change bears.
var ofPullRequest = regexp.MustCompile(`\{\{\W*head_(short_)?sha`)

// MayRead returns the paths of the checkout that the Applications of an ApplicationSet may read, whatever its generators give.
func (r *Resolver) MayRead(ctx context.Context, set model.Object) (paths []string) {
	spec := yamldoc.Lookup(set.Whole().Place.Node, "spec")
	var candidates []string
	readsCheckout := false
	yamldoc.Visit(spec, func(source *yaml.Node) {
		dir, revision := yamldoc.Scalar(source, "path"), yamldoc.Scalar(source, "targetRevision")
		if r.checkout.IsOwn(yamldoc.Scalar(source, "repoURL")) && !ofPullRequest.MatchString(revision) {
			if r.mayReadCheckout(ctx, revision, dir) {
				readsCheckout, candidates = true, append(candidates, dir)
			}
		}
		for _, file := range yamldoc.Items(source, "helm", "valueFiles") {
			if _, fromTop, isRef := strings.Cut(file.Value, "/"); isRef && strings.IndexAny(file.Value, "$/") == 0 {
				candidates = append(candidates, fromTop)
			} else if dir != "" {
				// A parameter may stand for several steps, so what seems to lie above the top is taken to start there.
				candidates = append(candidates, path.Join("/", dir, file.Value)[1:])
			}
		}
	})
	if !readsCheckout {
		return nil
	}
	for _, candidate := range candidates {
		if fixed := path.Clean(declared.BeforeParameters(candidate)); fixed != "." || candidate == "." {
			paths = append(paths, fixed)
		} else if given := slices.DeleteFunc(pathsAmong(yamldoc.Lookup(spec, "generators")), r.lacks); strings.HasPrefix(candidate, "{{") && len(given) > 0 {
			paths = append(paths, given...)
		} else {
			paths = append(paths, r.matching(candidate)...)
		}
	}
	return paths
}

func (r *Resolver) mayReadCheckout(ctx context.Context, revision, dir string) bool {
	at, found := r.checkout.At(ctx, checkout.Read{Revision: revision, Path: path.Clean(declared.BeforeParameters(dir))})
	return strings.Contains(revision, "{{") || (found && at.InCheckout)
}

// IdleInTemplate returns the paths of this repository in an ApplicationSet's template that lead nowhere, whatever its generators give.
func (r *Resolver) IdleInTemplate(ctx context.Context, set model.Object) (idle []model.IdlePath) {
	spec := yamldoc.Lookup(set.Whole().Place.Node, "spec")
	if yamldoc.Lookup(spec, "templatePatch") != nil {
		return nil
	}
	template := yamldoc.Lookup(spec, "template", "spec")
	for _, source := range append(yamldoc.Items(template, "sources"), yamldoc.Lookup(template, "source")) {
		dir, revision := yamldoc.Scalar(source, "path"), yamldoc.Scalar(source, "targetRevision")
		fixed := path.Clean(declared.BeforeParameters(dir))
		if strings.Contains(revision, "{{") {
			revision = ""
		}
		if at, found := r.checkout.At(ctx, checkout.Read{Revision: revision, Path: fixed}); found && r.checkout.IsOwn(yamldoc.Scalar(source, "repoURL")) && !filetree.Exists(at.FS, fixed) {
			idle = append(idle, model.IdlePath{Path: dir, InTemplate: true, Nearest: nearestPath(at.FS, dir)})
		}
	}
	return idle
}

func (r *Resolver) lacks(name string) bool { return !filetree.Exists(r.checkout.FS, name) }

var parameter = regexp.MustCompile(`\{\{.*?\}\}`)

// matching returns the paths that a template could give. One without an extension is that of a folder.
func (r *Resolver) matching(template string) []string {
	pattern := parameter.ReplaceAllString(template, "*")
	matches, _ := fs.Glob(r.checkout.FS, pattern) // a bad pattern matches nothing
	return slices.DeleteFunc(matches, func(name string) bool {
		info, err := fs.Stat(r.checkout.FS, name)
		return strings.HasPrefix(name, ".") || (err == nil && !info.IsDir() && path.Ext(pattern) == "")
	})
}

// pathsAmong returns all that generators could give for the start of a path.
func pathsAmong(generators *yaml.Node) (paths []string) {
	yamldoc.Visit(generators, func(node *yaml.Node) {
		for key, value := range yamldoc.Entries(node) {
			if fixed := path.Clean(declared.BeforeParameters(value.Value)); fixed != "." || (key.Value == "path" && strings.HasPrefix(value.Value, "*")) {
				paths = append(paths, fixed)
			}
		}
	})
	return paths
}
