package walk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
)

// folder is where a source's files are.
type folder struct {
	// id tells fsys from the others that one checkout leads to.
	id         string
	fsys       fs.FS
	dir        string
	inCheckout bool
}

func (r *resolver) locate(ctx context.Context, source Source) (folder, error) {
	if source.Chart != "" {
		return r.pull(ctx, source)
	} else if address.IsOCI(source.RepoURL) && !r.checkout.IsOwn(source.RepoURL) {
		return r.artifact(ctx, source)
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

// repository returns the top of a source's Git repository, if Argo CD would read from it.
func (r *resolver) repository(ctx context.Context, source Source) (folder, error) {
	at, err := r.revision(ctx, source)
	if err != nil {
		return folder{}, err
	}
	return at, r.checkout.checkLinks(ctx, at)
}

func (r *resolver) revision(ctx context.Context, source Source) (folder, error) {
	_, inBundle := below(r.checkout.Base, source.Path)
	if r.checkout.IsOwn(source.RepoURL) && (!r.checkout.isPartial || inBundle || source.Path == "") {
		// A bundle is checked as it will be once each of its revisions has caught up.
		if r.checkout.IsGenerated(r.app.Definition.File) || r.checkout.standsFor(ctx, source.TargetRevision) {
			return r.checkout.top(), nil
		} else if at, found := r.checkout.otherRevision(ctx, source.TargetRevision); found {
			return at, nil
		}
	}
	if r.checkout.isPartial && len(r.app.lineage()) > 2 && address.CheckRemoteGit(source.RepoURL) != nil {
		// This Application is among a recipe's manifests.
		return folder{}, notCheckedError("a repository whose URL a recipe may not use")
	}
	if isPlaceholder(source.RepoURL) {
		return folder{}, notCheckedError("the repository " + address.Redact(source.RepoURL) + ", which is a placeholder")
	}
	revision := cmp.Or(source.TargetRevision, "HEAD")
	if IsRange(revision) {
		return folder{}, notCheckedError("the tag of " + address.Redact(source.RepoURL) + " that " + revision + " selects")
	}
	fsys, err := r.fetchRepository(ctx, source.RepoURL, revision, r.checkout.pins)
	return folder{id: source.RepoURL + " " + revision, fsys: fsys, dir: "."}, err
}

// fetchRepository keeps a branch from naming another repository on this machine. A bundle in memory has the user's own URLs.
func (r *resolver) fetchRepository(ctx context.Context, url, revision string, pins *fetch.Pins) (fs.FS, error) {
	if !r.checkout.isPartial && r.fetcher.IsUnaskedLocal(url) {
		return nil, notCheckedError("the repository " + address.Redact(url) + ", which may be on this machine, and to which no --chart-mirror leads")
	}
	return r.fetcher.Checkout(ctx, url, revision, pins)
}

// isPlaceholder is true for a URL that someone, or some script, has yet to fill in.
func isPlaceholder(url string) bool {
	return url == application.PlaceholderRepo || strings.ContainsAny(url, "<{") || strings.HasPrefix(url, "$")
}

// IsRange reports whether Argo CD takes a Git revision as a range of tags.
func IsRange(revision string) bool {
	return strings.ContainsAny(revision, "*^~<> ") || strings.HasSuffix(revision, ".x")
}

func (r *resolver) pull(ctx context.Context, source Source) (folder, error) {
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
	return r.pulled(ctx, ref)
}

// artifact finds a native OCI source, which is a chart or an archive of any files.
func (r *resolver) artifact(ctx context.Context, source Source) (folder, error) {
	dir, err := within(".", source.Path)
	if err != nil {
		return folder{}, err
	}
	at, err := r.pull(ctx, source)
	if _, isUnfetched := errors.AsType[*fetch.Error](err); isUnfetched && !errors.Is(err, fetch.ErrOffline) {
		files, digest, artifactErr := r.fetcher.Artifact(ctx, source.RepoURL, source.TargetRevision)
		if at, err = (folder{id: digest, fsys: files.FS()}), artifactErr; err == nil && len(files) == 0 {
			err = fmt.Errorf("%w: the artifact holds no file", ErrBadPath)
		}
	}
	if at.dir = dir; err == nil && !filetree.Exists(at.fsys, dir) {
		err = fmt.Errorf("%w: the artifact has no folder %s", ErrBadPath, source.Path)
	}
	return at, err
}

func (r *resolver) pulled(ctx context.Context, ref fetch.Reference) (folder, error) {
	return r.checkout.pulled.Do(ref, func() (folder, error) {
		files, err := r.fetcher.Chart(ctx, ref, r.checkout.pins)
		return folder{id: ref.Source + " " + ref.String(), fsys: files.FS(), dir: "."}, err
	})
}
