package walk

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/cluster"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/snapshot"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/checkout"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// prior is all that decides what a cluster is known to have before the tree is deployed.
type prior struct {
	version string
	seen    *snapshot.Snapshot
	// missing is the snapshot that its site names, if that is not there.
	missing string
}

// priorOf weighs what is said of a cluster: a typed flag wins over its site, and that over the settings.
func (d *descent) priorOf(inSite record.Cluster, isWanted bool) prior {
	options := d.options
	p := prior{version: options.Cluster.Version}
	if isWanted {
		p.seen = options.Snapshot
	}
	if own, isNamed := d.snapshots[inSite.Snapshot]; isNamed && (p.seen == nil || !options.SnapshotOverridesSites) {
		if p.seen = own; own == nil {
			p.missing = inSite.Snapshot
		} else if !options.OverridesSites {
			p.version = ""
		}
	}
	if inSite.KubeVersion != "" && !options.OverridesSites {
		p.version = inSite.KubeVersion
	}
	return p
}

// given is a prior, completed with what every cluster has.
type given struct {
	cluster.Cluster
	// apis are those that its charts are told of.
	apis []string
}

func (d *descent) given(p prior) given {
	completed, _ := d.givens.Do(p, func() (given, error) {
		all := d.options.Cluster
		all.Version = p.version
		all = all.Over(p.seen)
		return given{all, all.Capabilities()}, nil
	})
	return completed
}

// ofHome returns the snapshot of Argo CD's own cluster, or nil.
func (d *descent) ofHome() *snapshot.Snapshot {
	return d.place(map[string]directory{}, "", application.Destination{Server: application.InCluster}).prior.seen
}

// takeInSnapshots has a descent go by those that its sites name, and by what the one of Argo CD's own cluster says of that.
// Where it has none of its own, it borrows that of the newer side, since to take a first snapshot changes no cluster.
func (w *Walker) takeInSnapshots(ctx context.Context, d *descent, newer map[string]*snapshot.Snapshot) error {
	if !d.options.ReadsSnapshots {
		return nil
	}
	var names []string
	for _, clusters := range d.known.sites {
		for _, c := range clusters {
			names = append(names, c.Snapshot)
		}
	}
	names = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool { return name == "" })
	read := make([]*snapshot.Snapshot, len(names))
	err := problem.Join(parallel.Each(len(names), func(i int) (err error) {
		read[i], err = w.readSnapshot(d.checkout, names[i])
		return err
	})...)
	if err != nil && newer == nil { // the change may be the one that mends it
		return err
	}
	d.snapshots = map[string]*snapshot.Snapshot{}
	maps.Copy(d.snapshots, newer)
	for i, name := range names {
		d.snapshots[name] = cmp.Or(read[i], newer[name])
	}
	seen := d.ofHome()
	if settings := model.SettingsIn(seen, application.UsualNamespace); settings != nil {
		d.known.settings = d.known.settings.With(settings.Outline)
	}
	argoCD, _ := seen.ArgoCDIn(application.UsualNamespace)
	if d.options.Render.Helm == "" && !d.checkout.Tool.RunsHelm && argoCD.Release() != nil && application.RendersWithHelm4(argoCD.Release()) {
		d.options.Render.Helm = helmchart.Helm4
		d.session = w.sessionFor(helmchart.Helm4)
		return d.findSeeds(ctx)
	}
	return nil
}

// readSnapshot takes a path in the repository. It returns nil if no commit would have a file there.
func (w *Walker) readSnapshot(files *checkout.Checkout, name string) (*snapshot.Snapshot, error) {
	repository := files.FS
	if _, _, inClone := git.Locate(files.Dir); !inClone {
		top, _ := filepath.Rel(files.Base, ".") // both are relative
		repository = filetree.Confined(filepath.Join(files.Dir, top))
	}
	text, err := yamldoc.ReadFile(repository, name)
	if errors.Is(err, git.ErrIgnored) || errors.Is(err, fs.ErrNotExist) {
		return nil, nil //nolint:nilnil // verify says that it is missing
	} else if err == nil {
		text, err = yamldoc.Text(name, text)
	}
	if err != nil {
		return nil, problem.At(problem.Position{File: name}, err)
	}
	return w.snapshots.Read(name, text)
}

// checkOneCluster refuses to hold the workloads of several clusters against the snapshot of one.
func checkOneCluster(tree *model.Tree, seen *snapshot.Snapshot) error {
	clusters := map[string]bool{}
	for _, unit := range tree.InScope() {
		if seen != nil && unit.Index.Given.Snapshot == seen && len(unit.Children) == 0 && !unit.IsLoose && len(unit.Spec.Sources) > 0 {
			clusters[unit.Cluster] = true
		}
	}
	if len(clusters) <= 1 {
		return nil
	}
	return problem.New(problem.Flag("snapshot"), "is of one cluster, and the folder deploys to several: "+markup.FirstFew(slices.Sorted(maps.Keys(clusters))),
		"name its cluster with --cluster; in a site, give each cluster its own snapshot")
}
