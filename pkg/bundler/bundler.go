// Package bundler turns a recipe, or a site of them, into a bundle:
//
//	plan.Load -> build.Prepare -> Deployer.Check -> Draft.Fetch -> Deployer.Generate -> assemble -> output.Write
package bundler

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/assemble"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/build"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/identity"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/output"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/plan"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/source/oci"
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
	var result *Result
	var err error
	if oci.IsLocation(options.OutputDir) {
		result, err = publish(ctx, options)
	} else {
		result, err = bundle(ctx, options, false)
	}
	if cause := context.Cause(ctx); errors.Is(cause, worker.ErrStopped) {
		return nil, cause // whatever else failed may have failed for that
	}
	return result, err
}

func bundle(ctx context.Context, options Options, isArtifact bool) (*Result, error) {
	options.OutputDir = cmp.Or(options.OutputDir, ".")
	fetcher := fetch.New(options.Fetch)
	defer fetcher.Close()
	asked, planErr := plan.Load(options.request())
	defer asked.Close() //nolint:staticcheck // there is a plan even beside an error
	deployer, deployerErr := chooseDeployer(options, asked)
	pins, earlierErr := readEarlier(options, asked, deployer.Name)
	draft, draftErr := build.Prepare(ctx, asked, build.Options{
		Vendor: options.VendorCharts, Mirror: fetcher.Mirror, OutputDir: options.OutputDir,
		Releases: identity.PrefixedReleases(os.DirFS(options.OutputDir), options.ArgoCD.NamePrefix),
	})
	request := draft.Request()
	request.Artifact = isArtifact
	// The settings are also checked by themselves, so that faults in flags head the list.
	_, settingsErr := deployer.Check(deploy.Request{Site: request.Site})
	warnings, checkErr := deployer.Check(request)
	if err := badInput(fetch.Check(options.Fetch), deployerErr, options.checkOutput(), options.checkInput(), options.checkFlux(deployer), settingsErr, planErr, earlierErr, draftErr, checkErr); err != nil {
		return nil, err
	}

	clusters, err := draft.Fetch(ctx, fetcher, pins)
	if err != nil {
		return nil, err
	}
	if options.Parallel {
		for i := range clusters {
			clusters[i].InParallel()
		}
	}
	if asked.Site != nil && asked.Site.Projects {
		offerProjects(ctx, clusters, fetcher)
	}
	added, err := generate(asked, request, clusters, deployer.Deployer, options.OutputDir)
	if err != nil {
		return nil, err
	}
	files, err := assemble.Files(asked, clusters, added, deployer)
	if err != nil {
		return nil, err
	}
	warnings = append(warnings, identity.Changes(os.DirFS(options.OutputDir), files, asked, options.Scheduling)...)
	warnings = append(warnings, identity.Misplaced(ctx, options.OutputDir, files)...)
	changes, err := output.Write(ctx, options.OutputDir, files, output.Options{
		Force: options.Force, Check: options.Check, IfAbsent: assemble.IfAbsent(), Untouched: options.request().LeavesAlone, Superseded: assemble.Superseded(clusters, added),
		Disowned: options.request().InputsIn(options.OutputDir),
	})
	if err != nil {
		return nil, err
	}

	result := &Result{Warnings: warnings, NextSteps: deploy.Script(deployer.Steps(filepath.ToSlash(options.OutputDir)))}
	result.addChanges(options.OutputDir, changes)
	for i, cluster := range clusters {
		cluster.Warnings = append(cluster.Warnings, added.Clusters[i].Warnings...)
		result.addCluster(cluster)
	}
	return result, nil
}

// badInput returns the errors of steps that only read the input as one list of problems, or nil.
func badInput(errs ...error) error {
	var problems problem.List
	for _, err := range errs {
		problems.Collect(err)
	}
	return problems.Err()
}
