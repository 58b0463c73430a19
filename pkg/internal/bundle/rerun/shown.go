package rerun

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/config/settings"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
)

// evidence is a bundle that has no record of its settings: one of an earlier release, or of AICR.
type evidence struct {
	lastRun
	scope
	deployed deploy.Earlier
	// listed are its generated files, and dirs its folders by their names.
	listed []string
	dirs   map[string]string
}

// shown returns the settings that the bundle's files show.
func (l lastRun) shown() (shown []record.Setting) {
	files := l.files
	text, _ := fs.ReadFile(files, record.ChecksumsFile) // a new folder has none
	sums, _ := record.ParseChecksums(text)              // the writer reports a damaged one
	if !sums.IsBundle() {
		return nil
	}
	e := evidence{lastRun: l, deployed: l.heirs[0].run.Deployer.Recall(files), listed: slices.Sorted(maps.Keys(sums)), dirs: map[string]string{}}
	for _, name := range e.listed {
		if dir, _, inFolder := strings.Cut(name, "/"); inFolder && dir[0] >= '0' && dir[0] <= '9' {
			e.dirs[deploy.FolderName(dir)] = dir
		}
	}
	e.scope = l.heirs[0]
	items := slices.Concat(e.deployerFlags(), e.inputs(), e.imageMirrors())
	for _, item := range items {
		shown = append(shown, settingOf(item))
	}
	e.scope = l.heirsOf(shown)[0]
	if !l.IsSite {
		items = slices.Concat(items, e.chartSources(), e.values())
	}
	shown = nil
	for _, item := range items {
		// Nothing tells that a settings file had it. Unchanged inputs say now what they said then.
		setting := settingOf(item)
		setting.Unsaved = "unknown"
		if (!l.isEdited || item.IsValue()) && l.IsSite == l.isAboveItsHeirs() {
			setting.Over = e.statedDigest(item)
		}
		shown = append(shown, setting)
	}
	return shown
}

// isEdited takes the hashes of two runs' input files. One that only the earlier run read is no edit, but may be a forgotten flag.
func isEdited(before, now map[string]string) bool {
	for name, sum := range now {
		if before[name] != sum && (before[name] != "" || name == "recipe" || strings.HasPrefix(name, "values:")) {
			return true
		}
	}
	return false
}

// deployerFlags returns those of the root, and those on which all children agree.
func (e evidence) deployerFlags() (items []settings.Item) {
	var flags map[string]string
	waves := map[string]int{}
	for _, app := range e.deployed.Applications {
		name := deploy.FolderName(app.Dir)
		own := maps.Clone(app.Flags)
		own["argocd-name-prefix"] = strings.TrimSuffix(app.Name, name)
		waves[app.Wave]++
		if e.hasArgoCDBlock(name) {
			for _, flag := range []string{"argocd-destination-server", "argocd-destination-name", "argocd-cascade-delete"} {
				delete(own, flag)
			}
		}
		for flag, value := range flags {
			if other, isKnown := own[flag]; isKnown && other != value {
				value = ""
			}
			own[flag] = value
		}
		flags = own
	}
	flags = merged(flags, e.deployed.Flags)
	if delete(waves, ""); len(waves) > 0 && len(waves) < len(e.deployed.Applications) {
		flags["parallel"] = "true"
	}
	if e.cluster.Entry != nil && !e.isAboveItsHeirs() {
		e.keepWhatASiteLeavesToFlags(flags)
	}
	for _, flag := range slices.Sorted(maps.Keys(flags)) {
		if item := (settings.Item{Flag: flag, Value: flags[flag]}); item.Value != "" && !e.run.Deployer.isDefault(item) && !e.isUsualRetry(item, flags) {
			items = append(items, item)
		}
	}
	return items
}

func merged(lower, upper map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, lower)
	maps.Copy(all, upper)
	return all
}

// keepWhatASiteLeavesToFlags removes what follows from a cluster's name and entry.
func (e evidence) keepWhatASiteLeavesToFlags(flags map[string]string) {
	maps.DeleteFunc(flags, func(flag, value string) bool {
		return slices.Contains([]string{"app-name", "repo-path", "argocd-name-prefix"}, flag) || strings.HasPrefix(flag, "argocd-destination-") ||
			(flag == "argocd-project" && value == e.cluster.Entry.Name)
	})
}

func (e evidence) hasArgoCDBlock(folder string) bool {
	for own, component := range e.bundle.Each() {
		if own.Name == folder {
			return component.ArgoCD.Place.Node != nil
		}
	}
	return false
}

// isUsualRetry reports whether children get that retry setting without its flag, beside the others that they show.
func (e evidence) isUsualRetry(item settings.Item, shown map[string]string) bool {
	const limit, duration, factor, longest = "argocd-sync-retry-limit", "argocd-sync-retry-backoff-duration", "argocd-sync-retry-backoff-factor", "argocd-sync-retry-backoff-max-duration"
	usual := []map[string]string{{limit: "23", duration: "5s", factor: "2", longest: "1m"}}
	if slices.ContainsFunc([]string{duration, factor, longest}, func(flag string) bool { return e.gives(flag) || shown[flag] != usual[0][flag] }) {
		usual = append(usual, map[string]string{limit: "5"}) // Argo CD's own, which a backoff alone gets
	}
	for _, component := range e.bundle.Components {
		if retry := component.DefaultRetry; retry != nil {
			usual = append(usual, map[string]string{limit: strconv.Itoa(retry.Limit), duration: retry.Backoff.Duration, factor: strconv.Itoa(retry.Backoff.Factor), longest: retry.Backoff.MaxDuration})
		}
	}
	return slices.ContainsFunc(usual, func(retry map[string]string) bool { return retry[item.Flag] == item.Value })
}

// inputs returns the flags that named files, which the provenance lists by where they came from.
func (e evidence) inputs() (items []settings.Item) {
	valueFiles := map[string]int{}
	for _, name := range slices.Sorted(maps.Keys(e.Inputs)) {
		switch origin, subject, _ := strings.Cut(name, ":"); origin {
		case "data":
			items = append(items, settings.PathItem("data", "", 1))
		case "set-file":
			items = append(items, settings.PathItem(origin, subject, 1))
		case "values":
			component, _, _ := strings.Cut(subject, ":")
			valueFiles[component]++
			items = append(items, settings.PathItem(origin, component, valueFiles[component]))
		}
	}
	return slices.Compact(items)
}

// imageMirrors returns, if the run has none, one for each registry that images were moved from.
func (e evidence) imageMirrors() (items []settings.Item) {
	if len(e.cluster.Images.Mirrors) > 0 {
		return nil
	}
	for _, moved := range e.Images {
		from, rest, _ := strings.Cut(moved.Source, "/")
		items = append(items, settings.Item{Flag: "image-mirror", Subject: from, Value: strings.TrimSuffix(moved.Image, "/"+rest)})
	}
	return items
}

// chartSources finds the charts that were vendored, or that came from elsewhere than an unchanged recipe says.
func (e evidence) chartSources() (items []settings.Item) {
	for _, folder := range e.bundle.Folders {
		dir, existed := e.dirs[folder.Name]
		component, err := e.cluster.Find(folder.Name)
		if !existed || err != nil || folder.Upstream == nil {
			continue
		}
		isPinned := slices.ContainsFunc(e.Pins, func(pin fetch.Pin) bool { return pin.Source == component.Source })
		if filetree.Exists(e.files, path.Join(dir, helmchart.MetadataFile)) {
			if isPinned {
				items = append(items, settings.Item{Flag: "vendor-charts", Value: "true"})
			}
		} else if folder.Upstream.Source == component.Source && !e.isEdited {
			items = append(items, e.chartMirror(dir, component.Source)...)
		}
	}
	return items
}

func (e evidence) chartMirror(dir, source string) []settings.Item {
	mirror := settings.Item{Flag: "chart-mirror", Subject: source, Value: "URL"}
	for _, app := range e.deployed.Applications {
		if app.Dir == dir && app.Upstream != nil {
			if mirror.Value = app.Upstream.Source; mirror.Value == source {
				return nil
			}
			return []settings.Item{mirror}
		}
	}
	// Each other deployer names the source in some file, in the folder or at the top, though not always with its scheme.
	spellings := []string{strings.TrimPrefix(source, address.OCIScheme), deploy.GitURL(source)}
	if slices.ContainsFunc(e.listed, func(name string) bool {
		if (path.Dir(name) != dir && path.Dir(name) != ".") || name == record.ProvenanceFile || path.Base(name) == localformat.ValuesFile {
			return false
		}
		text, _ := fs.ReadFile(e.files, name) // a missing file names nothing
		return strings.Contains(string(text), spellings[0]) || strings.Contains(string(text), spellings[1])
	}) {
		return nil
	}
	return []settings.Item{mirror}
}
