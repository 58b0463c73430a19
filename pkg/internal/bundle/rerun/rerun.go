// Package rerun keeps a run from forgetting what the folder's last run was told. Each bundle records
// its settings, and the next run must name each again, give it a new value, or drop it on purpose.
package rerun

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/plan"
	"github.com/aicr-bundler/aicr/pkg/internal/config/settings"
	"github.com/aicr-bundler/aicr/pkg/internal/config/site"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
)

// Run is what a run is told.
type Run struct {
	// Dir is the output folder. For an artifact, it holds the one that was pushed before.
	Dir        string
	IsArtifact bool
	Plan       *plan.Plan
	// Bundles has one for each cluster of the plan, not yet fetched.
	Bundles []deploy.Bundle

	// Flags are the run's settings, from the command line and the settings file, and Origin tells which is which.
	Flags  settings.Flags
	Origin settings.Origin
	Drops  settings.Drops

	Deployer Deployer
	// Lenient goes on where the last run's record is damaged.
	Lenient bool
}

// Deployer is what a rerun needs to know of the deployers.
type Deployer struct {
	// Name is that of the chosen one, and Reads are its flags, with what a site or an artifact gives them.
	Name  string
	Reads []deploy.Flag
	// All are the flags that only some deployers read.
	All []deploy.Flag
	// Recall reads a bundle of any deployer.
	Recall func(bundle fs.FS) deploy.Earlier
}

// Forgotten are settings of the last run that this one neither names nor drops.
type Forgotten struct {
	Items []settings.Item
	// Unread names a settings file for the folder that the run did not read, if that has any of them.
	Unread string
	// IsInDoubt is true if a value may as well have gone with an edit, since the bundle has no record of its settings.
	IsInDoubt bool
	dir       string
}

// Forgotten holds the run against the bundles that it would replace. Its error is for a record that cannot be read.
func (r Run) Forgotten(ctx context.Context) (Forgotten, error) {
	found := Forgotten{dir: r.Dir}
	if len(r.Plan.Clusters) == 0 {
		return found, nil
	}
	output, done, err := r.open(ctx)
	if err != nil {
		return found, err
	}
	defer done()
	scopes := r.scopes()
	top, err := r.lastRun(ctx, output, ".", scopes)
	if err != nil {
		return found, err
	}
	top.IsSite = top.IsSite || (r.Plan.Site == nil && top.Deployer != "" && isClusterOfSite(r.Dir))
	found.add(r.lostKind(top.Earlier)...)
	found.add(top.forgotten()...)
	var problems problem.List
	for _, s := range scopes {
		if s.cluster.Selected && s.cluster.Entry != nil {
			last, err := r.lastRun(ctx, output, s.cluster.Dir, []scope{s})
			last.isEdited = last.isEdited || top.isEdited
			problems.Collect(err)
			found.add(last.forgotten()...)
		}
	}
	if saved := r.Origin.Saved.Items(); !r.Origin.IsRead && slices.ContainsFunc(found.Items, func(item settings.Item) bool { return len(concerning(saved, item)) > 0 }) {
		found.Unread = r.Origin.File
	}
	found.IsInDoubt = top.Settings == nil && top.isEdited && slices.ContainsFunc(found.Items, settings.Item.IsValue)
	return found, problems.Err()
}

func isClusterOfSite(dir string) bool {
	above, _ := filepath.Abs(filepath.Join(dir, "..")) // without a working directory, no run gets far
	if filepath.Base(above) != site.ClustersDir {
		return false
	}
	top, _ := record.ReadEarlier(filepath.Dir(above), true) // a record that cannot be read is no site's
	return top.IsSite
}

// lostKind returns the two settings without which every Application would go. Every record has them.
func (r Run) lostKind(earlier record.Earlier) []settings.Item {
	var lost []settings.Item
	if earlier.IsSite && r.Plan.Site == nil {
		lost = append(lost, settings.PathItem("site", "", 1))
	}
	if earlier.Deployer != "" && earlier.Deployer != r.Deployer.Name && len(r.Flags["deployer"]) == 0 {
		lost = append(lost, settings.Item{Flag: "deployer", Value: earlier.Deployer})
	}
	return slices.DeleteFunc(lost, r.Drops.Has)
}

func (f *Forgotten) add(items ...settings.Item) {
	for _, item := range items {
		if !slices.Contains(f.Items, item) {
			f.Items = append(f.Items, item)
		}
	}
}

// Err returns the problem that stops the run, or nil.
func (f Forgotten) Err() error {
	if len(f.Items) == 0 {
		return nil
	}
	message, remedy := "the last run had settings that this run does not name:", "pass them again"
	var drops []string
	for _, item := range f.Items {
		message += "\n    " + item.String()
		if drop := item.Drop(); !slices.Contains(drops, drop) {
			drops = append(drops, drop)
		}
	}
	if f.IsInDoubt {
		message += "\n  The bundle has no record of its settings, so a value may instead have gone with your edit of its inputs."
	}
	if f.Unread != "" {
		remedy = "leave out --recipe and --site, with which " + f.Unread + " is not read, or " + remedy
	}
	if slices.ContainsFunc(f.Items, func(item settings.Item) bool { return item.Value == withheld }) {
		remedy += " (the bundle's files show each " + withheld + ")"
	}
	return problem.New(problem.Position{File: f.dir}, message, remedy+"; to go without them on purpose, pass "+strings.Join(drops, " "))
}

// Warnings are for a run that writes nothing, and so need not stop.
func (f Forgotten) Warnings() (warnings []string) {
	for _, item := range f.Items {
		warnings = append(warnings, "the last run had "+item.String()+", which this run does not name")
	}
	return warnings
}
