package bundler

import (
	"cmp"
	"context"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/assemble"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/output"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/place"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/plan"
	"github.com/aicr-bundler/aicr/pkg/internal/deployers"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// chosen is a run's deployer, with the options as the clone completes them.
type chosen struct {
	assemble.Maker
	options  Options
	warnings []string
}

// chooseDeployer returns beside an error a deployer to go on checking with.
func chooseDeployer(ctx context.Context, options Options, asked *plan.Plan, target output.Target) (chosen, error) {
	maker, err := deployers.Choose(options.deployerRequest(asked, target))
	c := chosen{Maker: maker, options: options}
	repoPath, isInGit := c.flag("repo-path")
	if err != nil || !isInGit || target.Dir == "" {
		return c, err
	}
	repo, _ := c.flag("repo")
	found, err := place.Path(ctx, target.Dir, cmp.Or(repo.Value, repo.Default), repoPath.Value)
	if c.warnings = found.Warnings; found.Path != "" {
		if c.options.ArgoCD.RepoPath = found.Path; found.IsSure {
			// The clone names the path anew, whatever the last run had.
			c.options.Drop = append(slices.Clip(options.Drop), "repo-path")
		}
		c.Maker, err = deployers.Choose(c.options.deployerRequest(asked, target))
	}
	// A bundle that is read from elsewhere is a copy, and no second one.
	if name, hasRoot := c.flag("app-name"); hasRoot && name.Value == "" && found.Warnings == nil {
		err = problem.All(err, place.CheckRootName(ctx, target.Dir, name.Default))
	}
	revision, _ := c.flag("revision")
	c.warnings = append(c.warnings, place.BranchWarnings(ctx, target.Dir, cmp.Or(repo.Value, repo.Default), cmp.Or(revision.Value, revision.Default))...)
	return c, err
}

// flag returns one of the deployer's flags, if it reads that.
func (c chosen) flag(name string) (deploy.Flag, bool) {
	for _, flag := range c.Flags() {
		if flag.Name == name {
			return flag, true
		}
	}
	return deploy.Flag{}, false
}
