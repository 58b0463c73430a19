package resolve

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
	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/source/oci"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/checkout"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

func (l *lookup) locate(ctx context.Context, source declared.Source) (checkout.Folder, error) {
	if address.IsOCI(source.RepoURL) && strings.Contains(source.TargetRevision, "+") && !declared.IsRange(source.TargetRevision) && l.unit.Spec.IsApplication() {
		return checkout.Folder{}, problem.Advise(fmt.Errorf("with oci://, Argo CD takes %s for a tag, which cannot hold a +", source.TargetRevision), "write _ in place of +")
	}
	if source.Chart != "" {
		return l.pull(ctx, source)
	} else if address.IsOCI(source.RepoURL) && !l.checkout.IsOwn(source.RepoURL) {
		return l.artifact(ctx, source)
	}
	if source.Path == "" {
		return checkout.Folder{}, fmt.Errorf("%w: a source has no path, chart or ref", model.ErrBadPath)
	}
	dir, err := within(".", source.Path)
	if err != nil {
		return checkout.Folder{}, err
	}
	at, err := l.repository(ctx, source.WithWholeTag())
	if err != nil {
		return checkout.Folder{}, err
	}
	if info, err := fs.Stat(at.FS, dir); git.AbsentSubmodule(err) != nil {
		return checkout.Folder{}, err
	} else if err != nil || !info.IsDir() {
		return checkout.Folder{}, fmt.Errorf("%w: the repository has no folder %s", model.ErrBadPath, source.Path)
	}
	at.Dir = dir
	return at, nil
}

// within resolves name from dir, and refuses to leave the repository.
func within(dir, name string) (string, error) {
	joined := path.Join(dir, name)
	if path.IsAbs(name) {
		return "", fmt.Errorf("%w: %s is absolute", model.ErrBadPath, name)
	} else if !fs.ValidPath(joined) {
		return "", fmt.Errorf("%w: %s leaves the repository", model.ErrBadPath, name)
	}
	return joined, nil
}

// repository returns the top of a source's Git repository, if its deployer would read from it.
func (l *lookup) repository(ctx context.Context, source declared.Source) (checkout.Folder, error) {
	at, err := l.revision(ctx, source)
	if err != nil || !l.unit.Spec.IsApplication() {
		return at, err
	}
	return at, l.checkLinks(at)
}

// checkLinks fails as the repo-server does on a link, anywhere in the repository, that leaves it.
func (l *lookup) checkLinks(at checkout.Folder) error {
	link, err := l.checkout.LeavingLink(at)
	if link != "" {
		return fmt.Errorf("%w: the link %s leaves the repository, so Argo CD reads nothing from it", model.ErrBadPath, link)
	}
	return err
}

func (l *lookup) revision(ctx context.Context, source declared.Source) (checkout.Folder, error) {
	_, inBundle := filetree.Below(l.checkout.Base, source.Path)
	if !l.checkout.IsOwn(source.RepoURL) || (l.checkout.IsPartial && !inBundle && source.Path != "") {
		return l.remoteRevision(ctx, source)
	} else if l.checkout.IsGenerated(l.unit.File) {
		return l.checkout.Top(), nil // a bundle is checked as it will be once each of its revisions has caught up
	}
	read := model.OwnRead{Read: checkout.Read{Revision: source.TargetRevision, Path: path.Clean(source.Path)}}
	defer func() { l.out.OwnReads = append(l.out.OwnReads, read) }()
	if at, found := l.checkout.At(ctx, read.Read); found {
		read.StoodIn = l.checkout.StandsIn(ctx, read.Read)
		return at, nil
	}
	// The clone lacks the revision. The remote tells whether it is a branch or, if that is out of reach, its name does.
	at, err := l.remoteRevision(ctx, source)
	isBranch := (err == nil && l.session.fetcher.IsBranch(source.RepoURL, read.Revision)) ||
		(fetch.IsOutOfReach(err) && !git.LooksFixed(read.Revision) && !strings.HasPrefix(read.Revision, "refs/tags/"))
	if read.StoodIn = isBranch && l.checkout.MayStandIn(read.Read); read.StoodIn {
		return l.checkout.Top(), nil
	}
	return at, err
}

func (l *lookup) remoteRevision(ctx context.Context, source declared.Source) (checkout.Folder, error) {
	if l.checkout.IsPartial && l.unit.Depth > 1 && address.CheckRemoteGit(source.RepoURL) != nil {
		// This Application is among a recipe's manifests.
		return checkout.Folder{}, notCheckedError("a repository whose URL a recipe may not use")
	}
	if isPlaceholder(source.RepoURL) {
		return checkout.Folder{}, notCheckedError("the repository " + address.Redact(source.RepoURL) + ", which is a placeholder")
	}
	revision := cmp.Or(source.TargetRevision, "HEAD")
	if declared.IsRange(revision) {
		return checkout.Folder{}, notCheckedError("the tag of " + address.Redact(source.RepoURL) + " that " + revision + " selects")
	}
	fsys, err := l.fetchRepository(ctx, source.RepoURL, revision, l.checkout.Pins)
	return checkout.Folder{ID: source.RepoURL + " " + revision, FS: fsys, Dir: "."}, err
}

// fetchRepository keeps a branch from naming another repository on this machine. A bundle in memory has the user's own URLs.
func (l *lookup) fetchRepository(ctx context.Context, url, revision string, pins *fetch.Pins) (fs.FS, error) {
	if !l.checkout.IsPartial && l.session.fetcher.IsUnaskedLocal(url) {
		return nil, notCheckedError("the repository " + address.Redact(url) + ", which may be on this machine, and to which no --chart-mirror leads")
	}
	fsys, err := l.session.fetcher.Checkout(ctx, url, revision, pins)
	if !l.checkout.IsOwn(url) && l.session.fetcher.IsBranch(url, revision) {
		l.out.Branches = append(l.out.Branches, fetch.Reference{Source: url, Version: revision})
	}
	return fsys, err
}

// isPlaceholder is true for a URL that someone, or some script, has yet to fill in. Unlike a value, no real URL has a < or a {.
func isPlaceholder(url string) bool {
	return url == application.PlaceholderRepo || strings.ContainsAny(url, "<{") || declared.HasPlaceholder(url)
}

func (l *lookup) pull(ctx context.Context, source declared.Source) (checkout.Folder, error) {
	ref := fetch.Reference{Source: strings.TrimRight(source.RepoURL, "/"), Chart: source.Chart, Version: source.TargetRevision}
	_, namesChart := problem.Nearest(source.Chart, []string{path.Base(ref.Source)}) // Argo CD does not read chart here, so a slip in it is harmless
	// In charts/web-gateway, with the chart web, the last part is a chart too.
	namesChart = namesChart || (path.Base(path.Dir(ref.Source)) == "charts" && strings.HasPrefix(path.Base(ref.Source), source.Chart))
	switch {
	case address.IsOCI(ref.Source) && source.Chart != "" && path.Base(ref.Source) != source.Chart && !namesChart:
		return checkout.Folder{}, fmt.Errorf("%w: Argo CD takes %s for the whole artifact, and does not add the chart's name", model.ErrOCIParent, address.Redact(ref.Source))
	case address.IsOCI(ref.Source):
		slash := strings.LastIndex(ref.Source, "/")
		ref.Source, ref.Chart = ref.Source[:slash], ref.Source[slash+1:]
	case !strings.Contains(ref.Source, "://"):
		ref.Source = address.OCIScheme + ref.Source
	}
	if ref.Version == "" {
		return checkout.Folder{}, problem.Advise(errors.New("the source has no targetRevision"), "give a version, a tag or a digest")
	}
	at, err := l.pulled(ctx, ref)
	if err != nil || !l.unit.Spec.IsApplication() || !l.session.fetcher.IsBehindIndex(ref) {
		return at, err
	} else if address.IsOCI(source.RepoURL) || l.session.renderer.Helm(ctx) == helmchart.Helm3 {
		return checkout.Folder{}, problem.Advise(fmt.Errorf("%s is behind an OCI index, which Argo CD follows only with Helm 4 and a repoURL without oci://", ref),
			"vendor the chart; or for Argo CD 3.5 and later, leave out oci:// and pass --helm-version 4")
	}
	return at, nil
}

// artifact finds a native OCI source, which is a chart or an archive of any files.
func (l *lookup) artifact(ctx context.Context, source declared.Source) (checkout.Folder, error) {
	dir, err := within(".", source.Path)
	if err != nil {
		return checkout.Folder{}, err
	}
	at, err := l.pull(ctx, source)
	if _, isUnfetched := errors.AsType[*fetch.Error](err); isUnfetched && !errors.Is(err, fetch.ErrOffline) {
		files, digest, artifactErr := l.session.fetcher.Artifact(ctx, source.RepoURL, source.TargetRevision)
		if at, err = (checkout.Folder{ID: digest, FS: files.FS()}), artifactErr; err == nil && len(files) == 0 {
			err = fmt.Errorf("%w: the artifact holds no file", model.ErrBadPath)
		} else if errors.Is(err, oci.ErrFolderLink) {
			err = notCheckedError("the artifact " + address.Redact(source.RepoURL) + ", which holds a link to a folder")
		}
	}
	if at.Dir = dir; err == nil && !filetree.Exists(at.FS, dir) {
		err = fmt.Errorf("%w: the artifact has no folder %s", model.ErrBadPath, source.Path)
	}
	return at, err
}

func (l *lookup) pulled(ctx context.Context, ref fetch.Reference) (checkout.Folder, error) {
	return l.resolver.pulled.Do(ref, func() (checkout.Folder, error) {
		files, err := l.session.fetcher.Chart(ctx, ref, l.checkout.Pins)
		return checkout.Folder{ID: ref.Source + " " + ref.String(), FS: files.FS(), Dir: "."}, err
	})
}
