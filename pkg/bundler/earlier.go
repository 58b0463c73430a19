package bundler

import (
	"os"
	"path/filepath"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/plan"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
)

// readEarlier looks at the bundle that a run replaces, and returns its pins by the folder of each selected cluster.
func readEarlier(options Options, asked *plan.Plan, deployer string) (map[string]*fetch.Pins, error) {
	var problems problem.List
	read := func(dir string) record.Earlier {
		earlier, err := record.ReadEarlier(filepath.Join(options.OutputDir, dir), options.Force || options.Check)
		problems.Collect(err)
		return earlier
	}
	pins := map[string]*fetch.Pins{}
	if len(asked.Clusters) == 0 {
		return pins, nil
	}
	top := read(".")
	problems.Collect(checkReplaced(options, top, deployer))
	for _, cluster := range asked.Selected() {
		earlier := top
		if asked.Site != nil {
			earlier = read(cluster.Dir)
		}
		switch {
		case options.UpdatePins:
			pins[cluster.Dir] = fetch.NewPins(nil)
		case earlier.PinsLost:
			pins[cluster.Dir] = fetch.LostPins()
		default:
			pins[cluster.Dir] = fetch.NewPins(earlier.Pins)
		}
	}
	return pins, problems.Err()
}

// checkReplaced keeps a forgotten flag from removing every Application in the output folder.
func checkReplaced(options Options, earlier record.Earlier, deployer string) error {
	switch at := (problem.Position{File: options.OutputDir}); {
	case options.Force || options.Check:
	case earlier.IsSite && options.Site == "":
		return problem.New(at, "holds a whole site, which one recipe's bundle would replace", "use --site, name another folder, or pass --force")
	case options.Deployer == "" && earlier.Deployer != "" && earlier.Deployer != deployer:
		return problem.New(at, "holds a bundle for "+earlier.Deployer+", and no deployer is given",
			"pass --deployer "+earlier.Deployer+" to keep it so, or --deployer "+deployer+" to change it")
	}
	return nil
}

// checkRestOfSite refuses --cluster where the other clusters would no longer fit the top of the site.
func checkRestOfSite(outputDir string, top deploy.SiteOutput) error {
	_, noSite := os.Stat(filepath.Join(outputDir, record.ChecksumsFile))
	current, _ := os.ReadFile(filepath.Join(outputDir, top.Entry)) // a missing file differs too
	if !record.ChecksumsOf(top.Files).Matches(top.Entry, current) && (noSite == nil || top.NeedsEveryCluster) {
		return problem.New(problem.Flag("cluster"), top.Entry+" would change, which concerns the other clusters too", "run once without --cluster")
	}
	return nil
}
