// Package bundler turns a recipe, or a site of them, into a bundle:
//
//	recipe + data + flags -> values -> numbered folders -> deployer's files -> one safe write
package bundler

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/argocd"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/output"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/readme"
	"github.com/aicr-bundler/aicr/pkg/internal/config/scheduling"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/vcsrules"
)

// Options mirror the flags of aicr bundle, which docs/user/cli-reference.md describes.
type Options struct {
	// Recipe or Site names the input file; "-" reads Stdin.
	Recipe, Site string
	Stdin        io.Reader
	// Clusters limits a run to these clusters of the site.
	Clusters []string
	DataDir  string
	// OutputDir is by default the working directory.
	OutputDir string
	// Deployer is by default helm, and for a site argocd.
	Deployer string

	// ValueFiles are component:FILE; the others component:path=value, or for Unset component:path.
	ValueFiles, SetJSON, Set, SetString, Unset []string

	Scheduling Scheduling
	ArgoCD     argocd.Settings
	Fetch      Fetch

	VendorCharts, UpdatePins bool
	// Force replaces hand edits and strangers' files. Check writes nothing.
	Force, Check bool
}

type (
	// Scheduling holds node selectors, tolerations and workload settings.
	Scheduling = scheduling.Flags
	// Fetch says how charts and Git repositories are reached.
	Fetch = fetch.Options
)

// Result says what a run made.
type Result struct {
	Folders []Folder
	// Written and Removed list the files that changed or, with Check, would.
	Written, Removed []string
	Warnings, Notes  []string
	// NextSteps is a shell script that deploys the bundle.
	NextSteps string
}

// Folder describes one numbered folder.
type Folder struct {
	// Cluster is empty outside a site.
	Cluster, Dir, Shape string
	Wave                int
	Held                bool
}

// Bundle generates a bundle and writes it. Everything is checked before
// anything is fetched or written, and one error lists all bad input.
func Bundle(ctx context.Context, options Options) (*Result, error) {
	options.OutputDir = cmp.Or(options.OutputDir, ".")
	r, err := newRun(options)
	if r != nil {
		defer r.close()
	}
	if err != nil {
		return nil, err
	}
	if err := r.build(ctx); err != nil {
		return nil, err
	}
	files, err := r.files(ctx)
	if err != nil {
		return nil, err
	}
	changes, err := output.Write(ctx, options.OutputDir, files, output.Options{
		Force: options.Force, Check: options.Check, IfAbsent: []string{vcsrules.AttributesFile}, Untouched: r.untouched,
		Superseded: func(existing fs.FS) []string { return r.rivals(existing, files) },
	})
	if err != nil {
		return nil, err
	}
	result := &Result{
		Written: changes.Written, Removed: changes.Removed, Warnings: r.warnings,
		NextSteps: readme.Script(r.steps()(filepath.ToSlash(options.OutputDir))),
	}
	for _, dir := range changes.Stranded {
		result.Warnings = append(result.Warnings, filepath.Join(options.OutputDir, dir)+" is no longer part of the bundle, but holds files of yours; move or delete them")
	}
	for _, j := range r.selected() {
		j.report(result)
	}
	return result, nil
}
