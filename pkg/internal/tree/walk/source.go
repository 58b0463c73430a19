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
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/kustomize"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
)

// notCheckedError is the error for something that is out of reach, rather than wrong.
type notCheckedError string

func (n notCheckedError) Error() string { return string(n) }

// renderer renders one Application.
type renderer struct {
	*Walker
	checkout *Checkout
	app      *App
	Rendering
}

// folder is where a source's files are.
type folder struct {
	fsys       fs.FS
	dir        string
	inCheckout bool
}

func (w *Walker) renderApp(ctx context.Context, checkout *Checkout, app *App) {
	sources := app.Sources()
	if len(sources) == 0 {
		if len(app.Errors) == 0 {
			app.Errors = []error{errors.New("it has no source")}
		}
		return
	}
	r := renderer{Walker: w, checkout: checkout, app: app}
	for i, source := range sources {
		if source.Ref != "" && source.Path == "" && source.Chart == "" {
			continue
		}
		objects, err := r.render(ctx, source)
		r.record(err)
		for _, object := range objects {
			object.Source = i
			r.Objects = append(r.Objects, object)
		}
	}
	app.Rendering = r.Rendering
}

func (r *renderer) record(err error) {
	failure, isFetch := errors.AsType[*fetch.Error](err)
	if reason, ok := errors.AsType[notCheckedError](err); ok {
		r.NotChecked = append(r.NotChecked, string(reason))
	} else if isFetch && errors.Is(err, fetch.ErrOffline) {
		r.NotChecked = append(r.NotChecked, failure.What+" is not in the cache (--offline)")
	} else if err != nil {
		r.Errors = append(r.Errors, err)
	}
}

func (r *renderer) render(ctx context.Context, source Source) ([]Object, error) {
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
		return r.kustomize(source, at)
	case tool == "plugin":
		return nil, notCheckedError("what a config management plugin renders")
	}
	return r.directory(source, at)
}

func (r *renderer) locate(ctx context.Context, source Source) (folder, error) {
	if source.Chart != "" || address.IsOCI(source.RepoURL) {
		return r.pull(ctx, source)
	}
	if source.Path == "" {
		return folder{}, fmt.Errorf("%w: a source has no path, chart or ref", ErrBadPath)
	}
	dir, err := within(".", source.Path)
	if err != nil {
		return folder{}, err
	}
	at, err := r.repository(ctx, source)
	if err != nil {
		return folder{}, err
	}
	if info, err := fs.Stat(at.fsys, dir); err != nil || !info.IsDir() {
		return folder{}, fmt.Errorf("%w: the repository has no folder %s", ErrBadPath, source.Path)
	}
	at.dir = dir
	return at, nil
}

// within resolves name from dir, and refuses to leave the repository.
func within(dir, name string) (string, error) {
	joined := path.Join(dir, name)
	if path.IsAbs(name) {
		return "", fmt.Errorf("%w: %s is absolute", ErrBadPath, name)
	} else if !fs.ValidPath(joined) {
		return "", fmt.Errorf("%w: %s leaves the repository", ErrBadPath, name)
	}
	return joined, nil
}

// repository returns the top of a source's Git repository.
func (r *renderer) repository(ctx context.Context, source Source) (folder, error) {
	_, inBundle := below(r.checkout.Base, source.Path)
	if r.checkout.IsOwn(source.RepoURL) && (!r.checkout.isPartial || inBundle || source.Path == "") {
		return folder{fsys: r.checkout.FS, dir: ".", inCheckout: true}, nil
	}
	if r.checkout.isPartial && len(r.app.lineage()) > 2 && address.CheckRemoteGit(source.RepoURL) != nil {
		// This Application is among a recipe's manifests.
		return folder{}, notCheckedError("a repository whose URL a recipe may not use")
	}
	revision := cmp.Or(source.TargetRevision, "HEAD")
	if IsRange(revision) {
		return folder{}, notCheckedError("the tag of " + address.Redact(source.RepoURL) + " that " + revision + " selects")
	}
	fsys, err := r.fetcher.Checkout(ctx, source.RepoURL, revision, r.checkout.pins)
	return folder{fsys: fsys, dir: "."}, err
}

// IsRange reports whether Argo CD takes a Git revision as a range of tags.
func IsRange(revision string) bool {
	return strings.ContainsAny(revision, "*^~<> ") || strings.HasSuffix(revision, ".x")
}

func (r *renderer) pull(ctx context.Context, source Source) (folder, error) {
	ref := fetch.Reference{Source: strings.TrimRight(source.RepoURL, "/"), Chart: source.Chart, Version: source.TargetRevision}
	switch {
	case address.IsOCI(ref.Source) && source.Chart != "" && path.Base(ref.Source) != source.Chart:
		return folder{}, fmt.Errorf("%w: Argo CD takes %s for the whole artifact, and does not add the chart's name", ErrOCIParent, address.Redact(ref.Source))
	case address.IsOCI(ref.Source):
		slash := strings.LastIndex(ref.Source, "/")
		ref.Source, ref.Chart = ref.Source[:slash], ref.Source[slash+1:]
	case !strings.Contains(ref.Source, "://"):
		ref.Source = address.OCIScheme + ref.Source
	}
	if ref.Version == "" {
		return folder{}, errors.New("the chart " + ref.Chart + " has no targetRevision")
	}
	files, err := r.fetcher.Chart(ctx, ref, r.checkout.pins)
	return folder{fsys: files.FS(), dir: "."}, err
}

// withOverrides applies the .argocd-source files in the source's folder.
func (r *renderer) withOverrides(source Source, at folder) (Source, error) {
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + r.app.Name + ".yaml"} {
		text, err := r.read(at, path.Join(at.dir, name))
		if err != nil {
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

func (r *renderer) read(at folder, name string) ([]byte, error) {
	text, err := fs.ReadFile(at.fsys, name)
	if err == nil && at.inCheckout {
		r.Read = append(r.Read, name)
	}
	return text, err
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
func (r *renderer) expand(text string, source Source) string {
	return os.Expand(text, func(name string) string {
		return map[string]string{
			"$": "$", "ARGOCD_APP_NAME": r.app.Name, "ARGOCD_APP_NAMESPACE": r.app.Spec.Destination.Namespace,
			"ARGOCD_APP_PROJECT_NAME": r.app.Spec.Project, "ARGOCD_APP_SOURCE_PATH": source.Path, "ARGOCD_APP_SOURCE_REPO_URL": source.RepoURL,
			"ARGOCD_APP_SOURCE_TARGET_REVISION": source.TargetRevision,
			// The commit does not exist yet.
			"ARGOCD_APP_REVISION": source.TargetRevision, "ARGOCD_APP_REVISION_SHORT": source.TargetRevision, "ARGOCD_APP_REVISION_SHORT_8": source.TargetRevision,
		}[name]
	})
}
