package bundler

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/argocd"
	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/terraform"
	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/readme"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/overview"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/projects"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// siteFiles returns a whole bundle for each selected cluster, and the top of the site.
func (r *run) siteFiles(ctx context.Context) (filetree.Tree, error) {
	var walker *walk.Walker
	if r.site.Projects {
		walker = walk.New(r.fetcher, walk.Options{DropCRDSchemas: true})
	}
	files, err := r.siteTop()
	if err != nil {
		return nil, err
	}
	if err := r.checkRestOfSite(files); err != nil {
		return nil, err
	}
	jobs := r.selected()
	bundles := make([]filetree.Tree, len(jobs))
	if err := problem.Join(parallel.Each(len(jobs), func(i int) (err error) {
		if bundles[i], err = jobs[i].files(ctx, walker); err == nil {
			bundles[i].Add(record.ChecksumsFile, record.ChecksumsOf(bundles[i]).Encode())
		}
		return err
	})...); err != nil {
		return nil, err
	}
	for i, j := range jobs {
		files.Mount(j.dir(), bundles[i])
		bundles[i] = nil
	}
	return files, nil
}

// siteTop returns the files that bootstrap all the clusters.
func (r *run) siteTop() (filetree.Tree, error) {
	marker := yamldoc.Marker(r.siteName())
	root := r.argo.Root()
	root.Spec.Source.Directory = &application.Directory{
		Recurse: true, Exclude: "*/*/*/*",
		Include: fmt.Sprintf("{%s/*/%s,%[1]s/*/%[3]s}", clustersDir, application.RootFile, application.ProjectFile),
	}
	page := readme.Page{Title: "Site", Input: r.siteName(), Steps: r.steps()}
	var roots []application.Application
	var dirs []string
	for _, j := range r.jobs {
		roots, dirs = append(roots, j.argo.Root()), append(dirs, j.dir())
		page.Clusters = append(page.Clusters, readme.Cluster{Dir: j.dir(), Destination: j.cluster.Destination.In("").Cluster()})
	}
	files := terraform.Parent(dirs, marker)
	if r.Deployer == deployArgoCD {
		var err error
		if files, err = argocd.Files(root, nil, nil, marker); err != nil {
			return nil, err
		}
		page.Applications = overview.Generated(&root, roots)
	}
	origin, err := record.Provenance(marker, r.Deployer, r.site.Sums, nil)
	addTopFiles(files, page, origin)
	return files, err
}

// checkRestOfSite refuses --cluster where the other clusters would no longer fit the top of the site.
func (r *run) checkRestOfSite(top filetree.Tree) error {
	_, noSite := os.Stat(filepath.Join(r.OutputDir, record.ChecksumsFile))
	for _, name := range []string{application.RootFile, terraform.FileName} {
		current, _ := os.ReadFile(filepath.Join(r.OutputDir, name)) // a missing file differs too
		differs := top.Has(name) && !bytes.Equal(bytes.ReplaceAll(current, []byte("\r\n"), []byte("\n")), top[name].Data)
		if differs && len(r.selected()) < len(r.jobs) && (noSite == nil || name == terraform.FileName) {
			return problem.New(problem.Flag("cluster"), name+" would change, which concerns the other clusters too", "run once without --cluster")
		}
	}
	return nil
}

// untouched reports whether a file belongs to a cluster that this run leaves alone.
func (r *run) untouched(name string) bool {
	rest, inCluster := strings.CutPrefix(name, clustersDir+"/")
	cluster, _, _ := strings.Cut(rest, "/")
	return inCluster && len(r.Clusters) > 0 && !slices.Contains(r.Clusters, cluster)
}

// project renders the cluster's bundle as Argo CD will, and allows just that.
func (j *job) project(ctx context.Context, walker *walk.Walker, folders []localformat.Folder, added filetree.Tree) (*application.Project, error) {
	files, err := localformat.Assemble(folders, added)
	if err != nil {
		return nil, err
	}
	checkout, err := walk.InMemory(files, j.argo.RepoPath, j.pins)
	if err != nil {
		return nil, err
	}
	tree, err := walker.Walk(ctx, checkout)
	if err != nil {
		return nil, err
	}
	project, err := projects.For(tree, application.Metadata{Name: j.cluster.Name, Namespace: j.argo.Namespace})
	if err != nil {
		return nil, fmt.Errorf("the AppProject of %s needs every Application rendered: %w", j.cluster.Name, err)
	}
	return project, nil
}
