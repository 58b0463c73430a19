// Package terraform writes Argo CD Applications as resources of the
// argoproj-labs/argocd provider.
package terraform

import (
	"slices"

	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/argocd"
	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/readme"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/overview"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Deployer is the argocd-terraform deployer. Its Applications are those of the argocd deployer, without the root.
type Deployer struct{ Settings argocd.Settings }

// Check refuses what the argocd deployer does, and what the provider lacks.
func (d Deployer) Check(request deploy.Request) (warnings []string, err error) {
	var problems problem.List
	if limit := d.Settings.SyncRetryLimit; limit != nil && *limit < 0 {
		problems.Add(problem.Flag("argocd-sync-retry-limit"),
			"the Terraform provider has no retry.refresh, so an unlimited retry would never leave a bad commit", "give a limit")
	}
	if d.Settings.OrderedUpgrades {
		problems.Add(problem.Flag("argocd-ordered-upgrades"), "ordered upgrades need a root Application to hand each commit down, and Terraform creates the children itself",
			"use --deployer argocd, or turn this off (orderedUpgrades in a site); to choose when a commit arrives, give --revision a tag and apply again")
	}
	if address.IsOCI(d.Settings.Repo) {
		problems.Add(problem.Flag("repo"), "this deployer cannot read a bundle from a registry", "name a Git repository, or use --deployer argocd")
	}
	for _, bundle := range request.Bundles {
		problems.Collect(checkDependants(bundle))
	}
	warnings, err = argocd.Deployer{Settings: d.Settings}.Check(request)
	problems.Collect(err)
	return warnings, problems.Err()
}

// checkDependants refuses a component that would sync by itself before a dependency that is synced by hand.
func checkDependants(bundle deploy.Bundle) error {
	var problems problem.List
	isByHand := map[string]bool{}
	for _, component := range bundle.Components {
		isByHand[component.Name] = component.ArgoCD.ManualSync || component.ArgoCD.Held
		for _, name := range component.DependsOn {
			if isByHand[name] && !isByHand[component.Name] {
				problems.Add(component.At, component.Name+" depends on "+name+", which is synced by hand, and Terraform cannot wait for that",
					"give "+component.Name+" manualSync too, or use --deployer argocd")
			}
		}
	}
	return problems.Err()
}

// Generate returns a module with the bundle's Applications.
func (d Deployer) Generate(bundle deploy.Bundle) (deploy.Output, error) {
	bundle.Components = slices.Clone(bundle.Components)
	for i, component := range bundle.Components {
		if retry := component.DefaultRetry; retry != nil && retry.Limit < 0 {
			bundle.Components[i].DefaultRetry = nil // without retry.refresh it would never leave a bad commit
		}
	}
	out, err := argocd.Generate(d.Settings, bundle)
	if err != nil {
		return deploy.Output{}, err
	}
	for _, component := range bundle.Components {
		if component.ArgoCD.ManualSync {
			out.Notes = append(out.Notes, component.Name+" has manualSync, so Terraform goes on without waiting for it; sync it in Argo CD after the apply")
		}
	}
	return deploy.Output{
		Files: moduleOf(bundle, out.Children, out.Project), Readme: readme.Applications(overview.Generated(nil, out.Children)),
		Notes: out.Notes,
	}, nil
}

// Flags returns those of the argocd deployer that need no root.
func (d Deployer) Flags() []deploy.Flag {
	return slices.DeleteFunc(argocd.Deployer{Settings: d.Settings}.Flags(), func(flag deploy.Flag) bool {
		return flag.Name == "app-name" || flag.Name == "argocd-ordered-upgrades"
	})
}

// GenerateSite returns a module that calls each cluster's.
func (Deployer) GenerateSite(request deploy.Request) (deploy.SiteOutput, error) {
	var dirs []string
	for _, bundle := range request.Bundles {
		dirs = append(dirs, bundle.Cluster.Dir)
	}
	return deploy.SiteOutput{Output: deploy.Output{Files: parentOf(dirs, request.Site.Marker)}, Entry: moduleFile, NeedsEveryCluster: true}, nil
}

// Steps deploy through Terraform or OpenTofu.
func (d Deployer) Steps(dir string) []deploy.Step {
	s, _ := d.Settings.Complete() // Check has reported its problems
	terraform := "terraform -chdir=" + deploy.ShellPath(dir, ".")
	return []deploy.Step{
		deploy.Commit(s.Repo, s.Revision, s.RepoPath),
		{Purpose: "configure the argocd provider in a .tf file of your own, then", Command: terraform + " init"},
		{Purpose: "create the Applications in order", Command: terraform + " apply"},
	}
}
