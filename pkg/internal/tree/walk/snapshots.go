package walk

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/cluster"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/snapshot"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/checkout"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// prior is all that decides what a cluster is known to have before the tree is deployed.
type prior struct {
	version string
	seen    *snapshot.Snapshot
	// missing is the snapshot that its site names, if that is not there.
	missing string
}

// priorOf weighs what is said of a cluster: a typed flag wins over its site, and that over the options.
func (d *descent) priorOf(inSite record.Cluster, isWanted bool) prior {
	options := d.options
	p := prior{version: options.Cluster.Version}
	if isWanted {
		p.seen = options.Snapshot
	}
	if own, isNamed := d.snapshots[inSite.Snapshot]; isNamed && (p.seen == nil || options.OnlyCluster == "") {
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

// startNewest is start for the only checkout, or the newer of two. Its snapshots hold for both, and may call for another Helm.
func (w *Walker) startNewest(ctx context.Context, files *checkout.Checkout, focus focus) (*descent, error) {
	d, err := w.start(ctx, files, focus)
	if err != nil || !w.present.options.ReadsSnapshots {
		return d, err
	} else if w.snapshots, err = d.readSnapshots(ctx); err != nil {
		return d, err
	}
	d.takeIn(w.snapshots)
	argoCD, isSeen := d.ofHome().ArgoCDIn(application.UsualNamespace)
	if options := w.present.options; isSeen && options.Render.Helm == "" && !d.checkout.Tool.RunsHelm && argoCD.Release() != nil && application.RendersWithHelm4(argoCD.Release()) {
		options.Render.Helm = helmchart.Helm4
		w.configure(options)
		return w.start(ctx, files, focus)
	}
	return d, nil
}

// readSnapshots returns those that the sites name, by their path in the repository. One that is missing is nil.
func (d *descent) readSnapshots(ctx context.Context) (map[string]*snapshot.Snapshot, error) {
	all := map[string]*snapshot.Snapshot{}
	for _, clusters := range d.known.sites {
		for _, c := range clusters {
			all[c.Snapshot] = nil
		}
	}
	delete(all, "")
	names, read := slices.Sorted(maps.Keys(all)), make([]*snapshot.Snapshot, len(all))
	var reader snapshot.Reader
	errs := parallel.Each(len(names), func(i int) error {
		fromDir, _ := filepath.Rel(d.checkout.Base, names[i]) // one that is absolute is refused below
		name := filepath.Join(d.checkout.Dir, fromDir)
		if _, err := os.Stat(name); errors.Is(err, fs.ErrNotExist) || !filepath.IsLocal(names[i]) {
			return nil
		} else if err := input.CheckInClone(ctx, filepath.Join(d.checkout.Dir, record.ProvenanceFile), name, "move it into the repository"); err != nil {
			return err
		}
		file, err := input.Load(name, nil)
		if err == nil {
			read[i], err = reader.Read(file.Name, file.Text)
		}
		return err
	})
	for i, name := range names {
		all[name] = read[i]
	}
	return all, problem.Join(errs...)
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

// takeIn has the descent go by the snapshots of the sites, and by the settings that the snapshot of Argo CD's cluster has.
func (d *descent) takeIn(ofSites map[string]*snapshot.Snapshot) {
	d.snapshots = ofSites
	if seen := model.SettingsIn(d.ofHome(), application.UsualNamespace); seen != nil {
		d.known.settings = d.known.settings.With(seen.Outline)
	}
}
