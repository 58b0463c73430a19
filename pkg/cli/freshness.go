package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/aicr-bundler/aicr/pkg/internal/config/origins"
	"github.com/aicr-bundler/aicr/pkg/internal/config/settings"
	"github.com/aicr-bundler/aicr/pkg/internal/config/site"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/catalogue"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/source/oci"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/verify"
)

// startFreshness has the bundle in dir made again, beside other work, if the settings file says how. The result waits for that.
func (f *settingsFile) startFreshness(dir string) func() verify.Freshness {
	if !f.file.MakesBundle() || !f.file.IsAbout(dir) {
		return func() verify.Freshness { return verify.Freshness{} }
	}
	ctx := f.command.Context()
	result := sync.OnceValue(func() verify.Freshness { return f.freshness(ctx) })
	go result()
	return result
}

// noteUnjudged says so if the tree that argument names has generated bundles that the settings file does not make again.
func (f *settingsFile) noteUnjudged(argument string, tree *model.Tree) {
	var all, unjudged []string
	for _, bundle := range tree.Checkout.Bundles {
		if oci.IsLocation(argument) {
			all = append(all, argument)
		} else {
			all = append(all, filepath.Join(argument, tree.Checkout.Display(bundle.Path)))
		}
	}
	slices.Sort(all) // a site comes before its clusters
	for _, dir := range all {
		isJudged := f.file.MakesBundle() && f.file.IsAbout(dir) && input.IsBelow(f.file.Folder(), dir)
		if !isJudged && !slices.ContainsFunc(unjudged, func(outer string) bool { return input.IsBelow(outer, dir) }) {
			unjudged = append(unjudged, dir)
		}
	}
	if len(unjudged) == 0 {
		return
	}
	remedy := "aicr bundle --save-config writes the settings that do"
	if name := settings.Find(unjudged[0]); name != "" && name != f.file.Name {
		remedy = "name the folder " + unjudged[0] + " to have " + name + " read"
	}
	tell(f.command, "note", []string{"nothing tells whether the bundle in " + markup.FirstFew(unjudged) + " is up to date; " + remedy})
}

// freshness runs aicr bundle --check with the file's settings.
func (f *settingsFile) freshness(ctx context.Context) verify.Freshness {
	dir := f.file.Folder()
	typed, unsaved := bundleFlags(f.typed, record.AllSettings(filetree.Confined(dir), site.ClustersDir))
	if !f.file.Flags().WritesTo(dir) {
		typed["output"] = []string{dir}
	}
	b := new(bundling)
	command := b.command()
	command.SetContext(ctx)
	for name, values := range typed {
		for _, value := range values {
			_ = command.Flags().Set(name, value) // the same flag of this run has taken it
		}
	}
	b.file.name, b.file.typed, b.file.isRead = f.file.Name, typed, true
	freshness := verify.Freshness{SettingsFile: f.file.Name, Unsaved: unsaved}
	if freshness.Err = b.file.take(f.file); freshness.Err != nil {
		return freshness
	}
	ctx, freshness.Origins = origins.Collect(ctx)
	result, unnamed, err := b.dryRun(b.prepare(ctx))
	if err != nil {
		freshness.Err = b.file.taken.Relocate(err)
		if missing := slices.IndexFunc(b.input.DataDirs, isMissing); missing >= 0 && problem.Is(err) {
			freshness.Err = problem.Advise(errors.New("its catalogue "+b.input.DataDirs[missing]+" is not on this machine"), "put it there")
		}
		return freshness
	}
	if freshness.Differing = slices.Concat(result.Written, result.Removed); unnamed > 0 {
		freshness.Differing = append(freshness.Differing, markup.Count(unnamed, "new file"))
	}
	return freshness
}

func isMissing(name string) bool {
	_, err := os.Stat(name)
	return err != nil && !catalogue.IsGit(name)
}

// bundleFlags returns the flags for aicr bundle --check, given those of this run, and names the other flags that the bundle
// was made with beside its settings file. A flag that would show in the bundle is passed on only if the bundle has it.
func bundleFlags(typed settings.Flags, recorded []record.Setting) (flags settings.Flags, unsaved []string) {
	flags = settings.Flags{"check": {"true"}}
	has := func(flag, value string) bool {
		return slices.ContainsFunc(recorded, func(s record.Setting) bool {
			return s.Flag == "vendor-charts" || (s.Flag == flag && strings.HasPrefix(value, s.Subject))
		})
	}
	for _, name := range []string{"offline", "ca-file", "render-timeout", "helm-version", "plain-http", "chart-mirror"} {
		for _, value := range typed[name] {
			if (name != "plain-http" && name != "chart-mirror") || has(name, value) {
				flags[name] = append(flags[name], value)
			}
		}
	}
	for _, s := range recorded {
		if name := strings.TrimSpace("--" + s.Flag + " " + s.Subject); s.Unsaved != "" && flags[s.Flag] == nil && !slices.Contains(unsaved, name) {
			unsaved = append(unsaved, name)
		}
	}
	return flags, unsaved
}
