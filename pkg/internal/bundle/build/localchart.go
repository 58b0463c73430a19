package build

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/secrets"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
)

// readLocalChart reads the user's own chart, which is an input like any other.
func (c component) readLocalChart(ctx context.Context, out *content) error {
	dir, err := c.localDir()
	if err != nil {
		return err
	}
	if sameFolder(dir.Name, c.options.OutputDir) {
		return problem.New(c.Place.At("path"), "the chart's folder is also the output folder, so the bundle would become part of the chart", "name another with --output")
	}
	// What a link may reach depends on the root, which the two names tell between them.
	files, err := c.memo.localCharts.Do([2]string{dir.Name, dir.Path}, func() (filetree.Tree, error) { return helmchart.ReadFolder(dir.FS, dir.Path) })
	if err != nil {
		return problem.At(c.Place.At("path"), helmchart.Unusable(dir.Name, err))
	}
	if err := helmchart.CheckOwn(dir.Name, files); err != nil {
		return err
	}
	out.Chart = files
	c.cluster.Inputs.Record(dir.Label+"/", files.Digest())
	if c.AllowSecrets {
		return c.checkVersion(files)
	}
	_, private := c.memo.privateFiles.Do(dir.Name, func() (struct{}, error) { return struct{}{}, checkPrivateFiles(ctx, dir.Name, files) })
	return problem.Join(c.checkVersion(files), private)
}

func sameFolder(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// checkPrivateFiles refuses what the user keeps out of Git, or should: the
// bundle makes sure that each file of a chart is committed.
func checkPrivateFiles(ctx context.Context, dir string, files filetree.Tree) error {
	var problems problem.List
	var own []string
	for _, name := range files.Paths() {
		check := secrets.CheckText
		// Dependencies and their lock are often ignored, and what templates render is the chart's business.
		if !strings.HasPrefix(name, "charts/") && path.Ext(name) != ".lock" {
			if own = append(own, "./"+name); !strings.HasPrefix(name, "templates/") {
				check = secrets.CheckFile
			}
		}
		problems.Collect(check(filepath.Join(dir, name), files[name].Data))
	}
	ignored, _ := git.Repository{Dir: dir}.Ignored(ctx, own) // outside a work tree, nothing is
	if slices.Contains(ignored, "./"+helmchart.MetadataFile) {
		ignored = nil // the whole chart is, which says nothing about single files
	}
	for _, name := range ignored {
		problems.Add(problem.Position{File: filepath.Join(dir, name)}, "Git ignores this file, but its copy in the bundle would be committed",
			"list it in the chart's .helmignore, or set allowSecrets: true on the component")
	}
	return problems.Err()
}
