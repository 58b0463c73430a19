// Package bundler turns a recipe, or a site of them, into a bundle:
//
//	plan.Load -> build.Prepare -> Deployer.Check -> rerun -> Draft.Fetch -> skew -> Deployer.Generate -> assemble -> output.Write
package bundler

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/assemble"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/build"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/output"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/plan"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/rerun"
	"github.com/aicr-bundler/aicr/pkg/internal/config/settings"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
	"github.com/aicr-bundler/aicr/pkg/internal/worker"
)

// Bundle generates a bundle and writes it. Everything is checked before
// anything is fetched or written, and one error lists all bad input.
//
// Charts and kustomizations are rendered in copies of the calling program, so
// that their time and memory are bounded. A copy never reaches main.
func Bundle(ctx context.Context, options Options) (*Result, error) {
	ctx, release := worker.Together(worker.WithTimeout(ctx, options.RenderTimeout, options.Fetch.Progress))
	defer release()
	result, err := bundle(ctx, options)
	if cause := context.Cause(ctx); errors.Is(cause, worker.ErrStopped) {
		return nil, cause // whatever else failed may have failed for that
	}
	return result, err
}

func bundle(ctx context.Context, options Options) (_ *Result, err error) {
	fetcher := fetch.New(options.Fetch)
	defer fetcher.Close()
	named, targetErr := output.ParseTarget(options.OutputDir, options.Fetch.Offline)
	checkFlags := func(deployerErr error) error {
		return problem.All(fetch.Check(options.Fetch), deployerErr, targetErr, git.CheckLinks(ctx, named.Dir), options.request().Check(), settings.Drops(options.Drop).Check())
	}
	// An earlier artifact has the commits of the data, and what the checks go by. With bad flags there is no reading it.
	target := named
	defer func() {
		if named.Dir == "" && target.Dir != "" {
			err = target.Rename(err)
			target.Close()
		}
	}()
	if target.Dir == "" && options.request().HasGitData() && checkFlags(nil) == nil {
		if target, err = named.Open(ctx, fetcher.Registries(), options.Check); err != nil {
			return nil, err
		}
	}
	asked, planErr, err := options.load(ctx, fetcher, target.Dir)
	if err != nil {
		return nil, err
	}
	defer asked.Close()
	deployer, deployerErr := chooseDeployer(ctx, options, asked, named)
	flagsErr := checkFlags(deployerErr)
	if target.Dir == "" {
		if flagsErr != nil {
			return nil, problem.All(flagsErr, planErr)
		} else if target, err = named.Open(ctx, fetcher.Registries(), options.Check); err != nil {
			return nil, err
		}
	}

	lenient := options.Force || (options.Check && target.Artifact == nil)
	draft, draftErr := build.Prepare(ctx, asked, build.Options{
		Vendor: options.VendorCharts, Mirror: fetcher.Mirror, Parallel: options.Parallel, Check: options.Check, Settings: settings.OriginOf(ctx, nil).Taken,
		OutputDir: target.Dir, Records: target.Records(), UpdatePins: options.UpdatePins, Lenient: lenient,
		Releases: rerun.PrefixedReleases(filetree.Confined(target.Dir), options.ArgoCD.NamePrefix), Storage: deploy.StorageOf(deployer.Deployer),
		Deployer: deployer.Name, Gates: options.ReadinessHooks,
	})
	request := draft.Request()
	warnings, checkErr := deployer.Check(request)
	warnings = append(warnings, deployer.warnings...)
	if err := problem.All(flagsErr, problem.InFlags(checkErr), planErr, draftErr, checkErr); err != nil {
		return nil, err
	}
	run := deployer.rerun(ctx, target, asked, request, lenient)
	forgotten, err := run.Forgotten(ctx)
	if options.Check {
		warnings = append(warnings, forgotten.Warnings()...)
	} else {
		err = cmp.Or(err, forgotten.Err())
	}
	if err != nil {
		return nil, err
	}

	clusters, err := draft.Fetch(ctx, fetcher)
	if err == nil && !options.Check {
		err = deployer.skewGuard(target.Dir, fetcher, options).Check(ctx, clusters)
	}
	if err != nil {
		return nil, err
	}
	added, err := assemble.Generate(deployer.Deployer, request, withProjects(ctx, asked, clusters, fetcher), target.Dir)
	if err != nil {
		return nil, err
	}
	files, err := assemble.Files(asked, clusters, added, deployer.Maker, run.Records())
	if err != nil {
		return nil, err
	}
	changes, err := target.Write(ctx, files, output.Options{
		Force: options.Force, Check: options.Check, IfAbsent: assemble.IfAbsent(), Superseded: assemble.Superseded(clusters, added),
		Untouched: options.request().LeavesAlone, Disowned: options.request().InputsIn(target.Dir),
	})
	if err != nil {
		return nil, err
	}

	result := &Result{Warnings: append(warnings, added.Top.Warnings...), NextSteps: added.NextSteps}
	result.addChanges(target.Dir, changes)
	for i, cluster := range clusters {
		own := added.Clusters[i]
		cluster.Warnings, cluster.Notes = append(cluster.Warnings, own.Warnings...), append(cluster.Notes, own.Notes...)
		result.addCluster(cluster)
	}
	return result, nil
}

// withProjects lets the deployer have each cluster rendered as Argo CD will, if the site asks for projects.
// It is where the making side needs the reading side. What is rendered lives only as long as the result.
func withProjects(ctx context.Context, asked *plan.Plan, clusters []build.Cluster, fetcher *fetch.Client) []build.Cluster {
	if asked.Site == nil || !asked.Site.Projects {
		return clusters
	}
	offered, deriver := slices.Clone(clusters), deriver{fetcher, map[string]*walk.Walker{}}
	for i := range offered {
		offered[i].Project = deriver.For(ctx, offered[i].Pins, offered[i].Plan.Entry.KubeVersion)
	}
	return offered
}
