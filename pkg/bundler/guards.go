package bundler

import (
	"cmp"
	"context"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/output"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/plan"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/rerun"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/skew"
	"github.com/aicr-bundler/aicr/pkg/internal/config/settings"
	"github.com/aicr-bundler/aicr/pkg/internal/deployers"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
)

// rerun returns the run as it is held against the last one for the target.
func (c chosen) rerun(ctx context.Context, target output.Target, asked *plan.Plan, request deploy.Request, lenient bool) rerun.Run {
	flags := c.options.flags()
	return rerun.Run{
		Dir: target.Dir, IsArtifact: target.Artifact != nil, Plan: asked, Bundles: request.Bundles, Lenient: lenient,
		Flags: flags, Origin: settings.OriginOf(ctx, flags), Drops: c.options.Drop,
		Deployer: rerun.Deployer{Name: c.Name, Reads: c.Flags(), All: deployers.Flags(deployers.Settings{}), Recall: deployers.Recall},
	}
}

func (c chosen) skewGuard(dir string, fetcher *fetch.Client, options Options) skew.Guard {
	revision, _ := c.flag("revision")
	_, canOrder := c.flag("argocd-ordered-upgrades")
	return skew.Guard{
		Dir: dir, Recall: deployers.Recall, Fetcher: fetcher, Revision: cmp.Or(revision.Value, revision.Default), CanOrder: canOrder,
		AllowsSkew: options.AllowSkew, AllowsSplits: options.Force || deploy.StorageOf(c.Deployer) == helmchart.NotStored,
	}
}
