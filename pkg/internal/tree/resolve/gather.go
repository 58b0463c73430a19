package resolve

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/kustomize"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/checkout"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// gatheredMark starts the names of what an overlay adds to a repository.
const gatheredMark = ".aicr-gathered-"

func isGathered(name string) bool { return strings.Contains(name, gatheredMark) }

var gatheredPath = regexp.MustCompile(`(\.\./)*` + regexp.QuoteMeta(gatheredMark) + `\w+/`)

// withoutMarks has a failure name the files of a remote base by their paths within it.
func withoutMarks(err error) error {
	if !gatheredPath.MatchString(err.Error()) {
		return err
	}
	return errors.New(gatheredPath.ReplaceAllString(err.Error(), ""))
}

// overlay is a repository with some files replaced or added, and with other repositories at its top.
type overlay struct {
	base   fs.FS
	files  filetree.Tree
	mounts map[string]fs.FS
}

// holder returns the file system that has name, and its name there.
func (o overlay) holder(name string) (fs.FS, string) {
	if file, found := o.files[name]; found {
		return filetree.Tree{name: file}.FS(), name
	}
	if top, rest, _ := strings.Cut(name, "/"); o.mounts[top] != nil {
		return o.mounts[top], cmp.Or(rest, ".")
	}
	return o.base, name
}

func (o overlay) Open(name string) (fs.File, error) {
	fsys, name := o.holder(name)
	return fsys.Open(name)
}

func (o overlay) Stat(name string) (fs.FileInfo, error) { return fs.Stat(o.holder(name)) }

func (o overlay) ReadFile(name string) ([]byte, error) { return fs.ReadFile(o.holder(name)) }

// gatherer goes through kustomizations before Kustomize does. It fetches what is
// remote and resolves helmCharts, and rewrites their entries to name local files.
type gatherer struct {
	lookup  *lookup
	at      checkout.Folder
	overlay overlay
	charts  map[string]inflation
	source  declared.Source
	gaps    gaps
	// hasCharts counts those that are not at hand too.
	hasCharts bool
	// isBlocked is true if no build can stand for the real one.
	isBlocked bool
	// seen has each kustomization's file, with the namespace of those above it.
	seen map[[2]string]bool
	// inherited has, by folder, the namespace that a chart there takes from a kustomization.
	inherited map[string]string
}

// gather leaves a kustomization that it cannot read, or need not change, for Kustomize to judge.
// Namespace is that of the kustomizations above. It reports whether the kustomization lacks a part.
func (g *gatherer) gather(ctx context.Context, dir, namespace string) (hasGap bool) {
	name, found := kustomize.In(g.overlay, dir)
	if _, hasGap = g.gaps.around[name]; !found || g.seen[[2]string{name, namespace}] {
		return hasGap
	}
	g.seen[[2]string{name, namespace}] = true
	data, _ := yamldoc.ReadFile(g.overlay, name)
	k, err := kustomize.Parse(name, data)
	if g.noteRead(name); err != nil {
		return false
	}
	written, _ := yaml.Marshal(k) // it was read from YAML
	if dir == g.at.Dir && g.source.Kustomize != nil {
		expand := func(text string) string { return g.lookup.expand(text, g.source) }
		g.record(edit(g.source.Kustomize, k, expand, func(component string) bool { return filetree.Exists(g.overlay, path.Join(dir, component)) }))
	}
	namespace = cmp.Or(k.Namespace, namespace)
	if earlier, found := g.inherited[dir]; found && earlier != namespace {
		g.record(notCheckedError("the helmCharts of " + dir + ", which one build includes under two namespaces"))
		g.isBlocked = true
	}
	lacks := []bool{
		hasGap, g.include(ctx, &k.Resources, dir, namespace), g.include(ctx, &k.Bases, dir, namespace), //nolint:staticcheck // people still write bases
		!g.resolveCharts(ctx, k, dir, namespace), g.dropPlugins(k, dir), g.dropURLs(k, dir),
	}
	// A component amends what has been included before it.
	hasGap = slices.Contains(lacks, true) || (k.Kind == types.ComponentKind && len(g.lookup.out.NotChecked) > 0)
	count := len(k.Components) + len(k.Patches)
	hasGap = g.include(ctx, &k.Components, dir, namespace) || hasGap
	k.Patches = g.withLocalPatches(ctx, k.Patches, dir)
	if len(k.Components)+len(k.Patches) < count {
		hasGap, g.gaps.changeOthers = true, true
	}
	if hasGap {
		if len(k.Resources) == 0 {
			k.Resources = []string{g.emptyFile(dir)} // Kustomize refuses an empty kustomization
		}
		aimed := *k
		kustomize.AimPatches(&aimed, func(file string) ([]byte, error) { return g.read(dir, file) })
		g.gaps.around[name] = aimed
	}
	if text, err := yaml.Marshal(k); !bytes.Equal(text, written) {
		g.record(err)
		g.overlay.files.Add(name, text)
	}
	return hasGap
}

// include gathers a list of resources or components, and takes out those that are out of reach. It reports whether anything lacks.
func (g *gatherer) include(ctx context.Context, references *[]string, dir, namespace string) (hasGap bool) {
	var kept []string
	for _, reference := range *references {
		if remote, isRemote := kustomize.ParseRemote(reference); isRemote {
			if reference = g.fetch(ctx, remote, dir); reference == "" {
				hasGap = true
				continue
			}
		}
		kept = append(kept, reference)
		if target := path.Join(dir, reference); declared.IsManifest(target) && filetree.Exists(g.overlay, target) {
			g.noteRead(target)
		} else if reference != "" {
			hasGap = g.gather(ctx, target, namespace) || hasGap
		}
	}
	*references = kept
	return hasGap
}

// withLocalPatches fetches those at a URL, and leaves out those that are out of reach.
func (g *gatherer) withLocalPatches(ctx context.Context, patches []types.Patch, dir string) (kept []types.Patch) {
	for _, patch := range patches {
		if remote, isRemote := kustomize.ParseRemote(patch.Path); isRemote && remote.Revision == "" {
			if patch.Path = g.fetch(ctx, remote, dir); patch.Path == "" {
				continue
			}
		}
		kept = append(kept, patch)
	}
	return kept
}

func (g *gatherer) record(err error) { g.lookup.out.record(err) }

func (g *gatherer) noteRead(name string) {
	if g.at.InCheckout && !isGathered(name) {
		g.lookup.out.Read = append(g.lookup.out.Read, name)
	}
}

// fetch returns the path, from dir, at which the overlay then has what is remote. It is empty on a failure.
func (g *gatherer) fetch(ctx context.Context, remote kustomize.Remote, dir string) string {
	name := gatheredMark + filetree.Sum([]byte(remote.URL + " " + remote.Revision))[:12]
	if g.lookup.checkout.IsPartial {
		g.record(notCheckedError("the remote base " + address.Redact(remote.URL) + ", for which the bundle has no pin"))
		return ""
	}
	if remote.Revision == "" {
		data, err := g.lookup.session.fetcher.File(ctx, remote.URL)
		if g.record(err); err != nil {
			return ""
		}
		g.overlay.files.Add(path.Join(dir, name+".yaml"), data)
		return name + ".yaml"
	}
	fsys, err := g.remoteBase(ctx, remote)
	if g.record(err); err != nil {
		return ""
	}
	g.overlay.mounts[name] = fsys
	up := ""
	if dir != "." {
		up = strings.Repeat("../", strings.Count(dir, "/")+1)
	}
	return path.Join(up, name, remote.Dir)
}

// remoteBase reads a base in this very repository as it would a source, so that an edit shows before it is pushed.
func (g *gatherer) remoteBase(ctx context.Context, remote kustomize.Remote) (fs.FS, error) {
	if !g.lookup.checkout.IsOwn(remote.URL) {
		return g.lookup.fetchRepository(ctx, remote.URL, remote.Revision, nil)
	}
	at, err := g.lookup.revision(ctx, declared.Source{RepoURL: remote.URL, TargetRevision: remote.Revision, Path: remote.Dir})
	return at.FS, err
}
