package walk

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/kustomize"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// resolved is one source of an Application, with all decided that bears on what it renders.
type resolved struct {
	// index is the source's place among the Application's.
	index int
	// input is nil if the source cannot be rendered.
	input toolInput
	// Rendering holds what showed on the way: the files read, and what failed.
	Rendering
}

// resolver resolves one source.
type resolver struct {
	*Walker
	checkout *Checkout
	app      *App
	Rendering
}

// resolve decides what an Application would render: it finds each source's
// files, fetching them if need be, picks the tool and merges the values.
func (w *Walker) resolve(ctx context.Context, checkout *Checkout, app *App) []resolved {
	if release := app.Definition.release; release != nil && len(release.Unfollowed) > 0 {
		return []resolved{{Rendering: Rendering{NotChecked: []string{"what comes of " + strings.Join(release.Unfollowed, ", ") + ", which aicr neither writes nor follows"}}}}
	}
	if err := checkSources(app.Sources()); err != nil {
		return []resolved{{Rendering: Rendering{Errors: []error{err}}}}
	}
	var sources []resolved
	for i, source := range app.Sources() {
		if source.Ref != "" && source.Path == "" && source.Chart == "" {
			continue
		}
		r := resolver{Walker: w, checkout: checkout, app: app}
		input, err := r.input(ctx, source)
		r.record(err)
		if len(r.NotChecked) > 0 && source.Path != "" && checkout.IsOwn(source.RepoURL) {
			r.claimed = append(r.claimed, path.Clean(source.Path))
		}
		sources = append(sources, resolved{index: i, input: input, Rendering: r.Rendering})
	}
	return sources
}

var refName = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)

// checkSources refuses what Argo CD refuses before it fetches anything.
func checkSources(sources []Source) error {
	refs := map[string]Source{}
	for _, source := range sources {
		_, isTaken := refs[source.Ref]
		switch {
		case source.RepoURL == "":
			return errors.New("a source has no repoURL")
		case source.Ref == "" || len(sources) == 1:
		case !refName.MatchString(source.Ref):
			return fmt.Errorf("the ref %q may hold only letters, digits, _ and -", source.Ref)
		case isTaken:
			return fmt.Errorf("two sources have ref: %s", source.Ref)
		default:
			refs[source.Ref] = source
		}
	}
	for _, source := range sources {
		revisions := map[string]string{}
		for _, file := range source.ValueFiles() {
			first, _, _ := strings.Cut(file, "/")
			lender, found := refs[strings.TrimPrefix(first, "$")]
			if !found || first[0] != '$' {
				continue
			}
			url := address.NormalizeGit(lender.RepoURL)
			if earlier, found := revisions[url]; found && earlier != lender.TargetRevision {
				return fmt.Errorf("its value files come from two revisions of %s, %q and %q, which Argo CD refuses", address.Redact(lender.RepoURL), earlier, lender.TargetRevision)
			}
			revisions[url] = lender.TargetRevision
		}
	}
	return nil
}

func (r *resolver) input(ctx context.Context, source Source) (toolInput, error) {
	at, err := r.locate(ctx, source)
	if err != nil {
		// The value files that come through refs can be checked all the same.
		_, valuesErr := r.values(ctx, source, folder{})
		r.record(valuesErr)
		return nil, err
	}
	if source, err = r.withOverrides(source, at); err != nil {
		return nil, err
	}
	tool, err := toolFor(source, at)
	switch {
	case err != nil:
		return nil, err
	case tool == "helm":
		return r.helm(ctx, source, at)
	case tool == "kustomize":
		return r.kustomize(ctx, source, at)
	case tool == "plugin":
		return nil, notCheckedError("what a config management plugin renders")
	}
	return r.directory(source, at), nil
}

// withOverrides applies the .argocd-source files in the source's folder.
func (r *resolver) withOverrides(source Source, at folder) (Source, error) {
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + r.app.instanceName() + ".yaml"} {
		text, err := r.readYAML(at, path.Join(at.dir, name))
		if problem.Is(err) {
			return source, err
		} else if err != nil {
			continue
		}
		var patched Source
		if text, err = yaml.YAMLToJSON(text); err == nil && string(text) != "null" {
			if text, err = jsonpatch.MergePatch(source.raw, text); err == nil {
				err = json.Unmarshal(text, &patched)
			}
			patched.RepoURL, patched.Path, patched.Chart, patched.TargetRevision = source.RepoURL, source.Path, source.Chart, source.TargetRevision
			source = patched
		}
		if err != nil {
			return source, fmt.Errorf("%s: %w", name, err)
		}
	}
	return source, nil
}

func (r *resolver) read(at folder, name string) ([]byte, error) {
	text, err := yamldoc.ReadFile(at.fsys, name)
	if (err == nil || errors.Is(err, git.ErrIgnored)) && at.inCheckout {
		r.Read = append(r.Read, name)
	}
	return text, cmp.Or(err, checkUnlocked(name, text))
}

// readYAML is read for a file that is then parsed as Argo CD or Helm would.
func (r *resolver) readYAML(at folder, name string) ([]byte, error) {
	text, err := r.read(at, name)
	if err != nil {
		return nil, err
	}
	return text, vet(at, r.checkout.Display(name), text)
}

// vet holds any YAML to the limits. In the checkout, which the user can mend,
// it also refuses what would be misread.
func vet(at folder, name string, text []byte) error {
	if at.inCheckout {
		return yamldoc.CheckUnseen(name, text)
	}
	return yamldoc.CheckLimits(name, text)
}

// toolFor decides as Argo CD does: by the source's own settings, else by the files in its folder.
func toolFor(source Source, at folder) (string, error) {
	var stated []string
	for tool, isSet := range map[string]bool{
		"helm": source.Helm != nil, "kustomize": source.Kustomize != nil, "directory": source.Directory != nil, "plugin": source.Plugin != nil,
	} {
		if isSet {
			stated = append(stated, tool)
		}
	}
	if len(stated) > 1 {
		return "", errors.New("a source has settings for more than one of helm, kustomize, directory and plugin")
	} else if len(stated) == 1 {
		return stated[0], nil
	}
	entries, err := fs.ReadDir(at.fsys, at.dir)
	tool := "directory"
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), helmchart.MetadataFile) {
			tool = "helm"
		} else if kustomize.IsKustomization(entry.Name()) {
			tool = "kustomize"
		}
	}
	return tool, err
}

// expand replaces Argo CD's build variables. As there, an unknown one becomes empty.
func (r *resolver) expand(text string, source Source) string {
	return os.Expand(text, func(name string) string {
		return map[string]string{
			"$": "$", "ARGOCD_APP_NAME": r.app.instanceName(), "ARGOCD_APP_NAMESPACE": r.app.Spec.Destination.Namespace,
			"ARGOCD_APP_PROJECT_NAME": r.app.Spec.Project, "ARGOCD_APP_SOURCE_PATH": source.Path, "ARGOCD_APP_SOURCE_REPO_URL": source.RepoURL,
			"ARGOCD_APP_SOURCE_TARGET_REVISION": source.TargetRevision,
			// The commit does not exist yet.
			"ARGOCD_APP_REVISION": source.TargetRevision, "ARGOCD_APP_REVISION_SHORT": source.TargetRevision, "ARGOCD_APP_REVISION_SHORT_8": source.TargetRevision,
		}[name]
	})
}
