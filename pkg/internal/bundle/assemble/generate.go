package assemble

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/build"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
)

// Maker is the deployer that a bundle is for.
type Maker struct {
	Name string
	deploy.Deployer
}

// Added is what the deployer generated.
type Added struct {
	// Clusters has an output for each built cluster, and Top one for a site.
	Clusters []deploy.Output
	Top      deploy.Output
	// NextSteps is a shell script that deploys it all from the output folder.
	NextSteps string
}

// Generate has the deployer add to each built cluster's folders and, for a site, write the top.
func Generate(deployer deploy.Deployer, request deploy.Request, clusters []build.Cluster, outputDir string) (Added, error) {
	added := Added{Clusters: make([]deploy.Output, len(clusters)), NextSteps: deploy.Script(deployer.Steps(filepath.ToSlash(outputDir)))}
	if forSites, ok := deployer.(deploy.SiteDeployer); ok && request.Site != nil {
		site := *request.Site
		site.Existing, request.Site = filetree.Confined(outputDir), &site
		top, err := forSites.GenerateSite(request)
		if err == nil && len(clusters) < len(request.Bundles) {
			err = checkRestOfSite(outputDir, top)
		}
		if added.Top = top.Output; err != nil {
			return added, err
		}
	}
	return added, problem.Join(parallel.Each(len(clusters), func(i int) (err error) {
		bundle := clusters[i].Bundle
		bundle.Existing = filetree.Confined(filepath.Join(outputDir, clusters[i].Plan.Dir))
		added.Clusters[i], err = deployer.Generate(bundle)
		return err
	})...)
}

// checkRestOfSite refuses --cluster where the other clusters would no longer fit the top of the site.
func checkRestOfSite(outputDir string, top deploy.SiteOutput) error {
	_, noSite := os.Stat(filepath.Join(outputDir, record.ChecksumsFile))
	current, _ := fs.ReadFile(filetree.Confined(outputDir), top.Entry) // a missing file differs too
	if !record.ChecksumsOf(top.Files).Matches(top.Entry, current) && (noSite == nil || top.NeedsEveryCluster) {
		return problem.New(problem.Flag("cluster"), top.Entry+" would change, which concerns the other clusters too", "run once without --cluster")
	}
	return nil
}
