package rerun

import (
	"context"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/aicr-bundler/aicr/pkg/internal/config/settings"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
)

// lastRun is the run that wrote the bundle in dir.
type lastRun struct {
	record.Earlier
	dir   string
	files fs.FS
	// fileThen asks Git when it is first called.
	fileThen func() pastFile
	// heirs are the clusters that take the bundle's place: one, unless a site does.
	heirs []scope
	// isEdited is true if an input file has changed since, or may have.
	isEdited bool
}

// lastRun reads the bundle at dir among the files of the output folder.
func (r Run) lastRun(ctx context.Context, output fs.FS, dir string, heirs []scope) (last lastRun, err error) {
	last = lastRun{dir: filepath.Join(r.Dir, dir), heirs: heirs}
	last.files, _ = fs.Sub(output, dir) // the path is valid
	last.fileThen = sync.OnceValue(func() pastFile { return last.pastFile(ctx, r.Origin.File) })
	last.Earlier, err = record.ReadEarlierIn(last.files, last.dir, r.Lenient)
	now := heirs[0].cluster.Inputs.Sums()
	if last.IsSite && r.Plan.Site != nil {
		now = r.Plan.Site.Sums
	}
	last.isEdited = isEdited(last.Inputs, now)
	return last, err
}

func (l lastRun) forgotten() (items []settings.Item) {
	had, run := l.Settings, l.heirs[0].run
	if had == nil {
		had = l.shown()
	} else if run.IsArtifact {
		had = append(had, record.Setting{Flag: "repo", Value: run.Deployer.Recall(l.files).Flags["repo"]})
	}
	heirs := l.heirsOf(had)
	for _, setting := range had {
		setting = heirs[0].renamed(setting)
		if !l.lapses(setting, heirs) && !slices.ContainsFunc(heirs, func(s scope) bool { return l.isNamed(s, setting, had) }) {
			items = append(items, itemOf(setting))
		}
	}
	return items
}

// heirsOf narrows a site down to the cluster that the settings deployed to, if it has that.
func (l lastRun) heirsOf(had []record.Setting) []scope {
	destination := "in-cluster"
	for _, setting := range had {
		if setting.Flag == "argocd-destination-name" || setting.Flag == "argocd-destination-server" {
			destination = setting.Value
		}
	}
	for _, s := range l.heirs {
		if entry := s.cluster.Entry; entry != nil && entry.Destination.In("").Cluster() == destination {
			return []scope{s}
		}
	}
	return l.heirs
}

// lapses reports whether a setting is dropped, or has gone with its component, its charts or its deployer.
func (l lastRun) lapses(setting record.Setting, heirs []scope) bool {
	run, item := heirs[0].run, itemOf(setting)
	if name, isForOne := componentOf(item); isForOne && !slices.ContainsFunc(heirs, func(s scope) bool { return s.has(name) }) {
		return true
	}
	if item.Flag == "chart-mirror" && !slices.ContainsFunc(heirs, func(s scope) bool { return s.leavesUpstream(item.Subject) }) {
		return true
	}
	if (item.Flag == "data" && l.findsItsDataElsewhere(heirs[0])) || (item.Flag == "values" && l.findsItsValuesElsewhere(heirs[0], item.Subject)) {
		return true
	}
	isDeployerKept := len(run.lostKind(record.Earlier{Deployer: l.Deployer})) > 0
	return run.Drops.Has(item) || run.Deployer.has(item) || (run.Deployer.ignores(item.Flag) && !isDeployerKept)
}

// findsItsDataElsewhere reports whether all that the only data folder gave now lies, unchanged, beside the recipe.
func (l lastRun) findsItsDataElsewhere(s scope) bool {
	isSecond := func(setting record.Setting) bool { return itemOf(setting) == settings.PathItem("data", "", 2) }
	now := s.cluster.Inputs.Sums()
	for name, sum := range l.Inputs {
		if file, isData := strings.CutPrefix(name, "data:"); isData && now["local:"+file] != sum {
			return false
		}
	}
	return !slices.ContainsFunc(l.Settings, isSecond) && len(s.run.Flags["data"]) == 0
}

// findsItsValuesElsewhere reports whether each file of a component's --values is still read, and some now through the recipe.
func (l lastRun) findsItsValuesElsewhere(s scope, component string) (found bool) {
	now := s.cluster.Inputs.Sums()
	for name, sum := range l.Inputs {
		if strings.HasPrefix(name, "values:"+component+":") {
			if found = slices.Contains(slices.Collect(maps.Values(now)), sum); !found {
				return false
			}
		}
	}
	return found && l.isEdited
}

// renamed gives a setting to the component that keeps its former name as that of its release.
func (s scope) renamed(setting record.Setting) record.Setting {
	if name, isForOne := componentOf(itemOf(setting)); isForOne && !s.has(name) {
		for _, component := range s.cluster.Components {
			if component.ReleaseName == name {
				setting.Subject = component.Name + strings.TrimPrefix(setting.Subject, name)
			}
		}
	}
	return setting
}

func (s scope) has(component string) bool {
	_, err := s.cluster.Find(component)
	return err == nil
}

// isNamed reports whether the run gives a setting again or anew, or a file was edited in its place.
func (l lastRun) isNamed(s scope, setting record.Setting, had []record.Setting) bool {
	item := itemOf(setting)
	// A new item names its whole list anew. Fewer of the old ones do not.
	isItOrNew := func(other settings.Item) bool {
		return other == item || !slices.ContainsFunc(had, func(old record.Setting) bool { return itemOf(old) == other })
	}
	typed := concerning(s.typed, item)
	if item.IsOneOfMany() {
		typed = slices.DeleteFunc(concerning(s.given, item), func(other settings.Item) bool { return !isItOrNew(other) })
	}
	switch isRead := s.run.Origin.IsRead; {
	case len(typed) > 0:
		return true
	case slices.Equal(s.run.Origin.Typed[item.Flag], []string{""}): // it displaces what a file says, and names nothing
		return false
	case isRead && len(concerning(s.saved, item)) > 0:
		return setting.Unsaved != s.savedDigest(item)
	case isRead && setting.Unsaved == "" && item.Flag != "repo-path" && l.fileThen().mayHaveHad(item, s): // the path may have come from the clone
		return true
	case l.isAboveItsHeirs() && s.followsFromName(item):
		return false
	}
	return s.stated(item) != "" && (setting.Over == "" || setting.Over != s.statedDigest(item))
}

func (l lastRun) isAboveItsHeirs() bool {
	s := l.heirs[0]
	return s.cluster.Entry != nil && l.dir == filepath.Clean(s.run.Dir)
}
