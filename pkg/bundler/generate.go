package bundler

import (
	"context"
	"os"
	"path/filepath"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/assemble"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/build"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/plan"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/projects"
)

// generate has the deployer add to each cluster's folders and, for a site, write the top.
func generate(asked *plan.Plan, request deploy.Request, clusters []build.Cluster, deployer deploy.Deployer, outputDir string) (assemble.Added, error) {
	added := assemble.Added{Clusters: make([]deploy.Output, len(clusters))}
	if forSites, ok := deployer.(deploy.SiteDeployer); ok && asked.Site != nil {
		top, err := forSites.GenerateSite(request)
		if err == nil && len(clusters) < len(asked.Clusters) {
			err = checkRestOfSite(outputDir, top)
		}
		if added.Top = top.Output; err != nil {
			return added, err
		}
	}
	return added, problem.Join(parallel.Each(len(clusters), func(i int) (err error) {
		bundle := clusters[i].Bundle
		bundle.Existing = os.DirFS(filepath.Join(outputDir, clusters[i].Plan.Dir))
		added.Clusters[i], err = deployer.Generate(bundle)
		return err
	})...)
}

// offerProjects lets the deployer have each cluster rendered as Argo CD will.
// It is where the making side needs the reading side.
func offerProjects(ctx context.Context, clusters []build.Cluster, fetcher *fetch.Client) {
	deriver := projects.NewDeriver(fetcher)
	for i := range clusters {
		clusters[i].Project = deriver.For(ctx, clusters[i].Pins)
	}
}
