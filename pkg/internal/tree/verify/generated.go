package verify

import (
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/config/origins"
	"github.com/aicr-bundler/aicr/pkg/internal/config/site"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/releases"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// generatedFile is one in a numbered folder of a bundle, or in the copy of that folder's chart.
type generatedFile struct {
	// bundle is the path in the checkout of its cluster's bundle, folder is without its number, and within is the file's path from there.
	bundle, folder, within string
	// Component is zero unless the making has told of it.
	origins.Component
}

var inFolder = regexp.MustCompile(`^(` + site.ClustersDir + `/[^/]+/)?(?:\d{3,}-([^/]+)|` + releases.CopiesDir + `/([^/]+)-[0-9a-f]+)/(.+)$`)

func (v *verifier) generated(name string) (generatedFile, bool) {
	files := v.tree.Checkout
	for _, bundle := range slices.Backward(files.Bundles) {
		relative, _ := filetree.Below(bundle.Path, name)
		if match := inFolder.FindStringSubmatch(relative); match != nil && bundle.Checksums[relative] != nil {
			dir, folder := path.Join(bundle.Path, match[1]), match[2]+match[3]
			return generatedFile{dir, folder, match[4], v.options.Freshness.Origins.Of(filepath.Join(files.Dir, files.Display(dir)), folder)}, true
		}
	}
	return generatedFile{}, false
}

// folderOf returns a file of the folder that a unit is generated for. An Application among a component's manifests has none.
func (v *verifier) folderOf(unit *model.Unit) (generatedFile, bool) {
	if file, found := v.generated(unit.File); found || unit.Release == nil {
		return file, found && !strings.Contains(file.within, "/")
	}
	for _, name := range unit.Read {
		if file, found := v.generated(name); found {
			return file, true
		}
	}
	return generatedFile{}, false
}

// provenance returns what the file's bundle records, as far as that can be read.
func (v *verifier) provenance(file generatedFile) record.Earlier {
	recorded, _ := v.provenances.Do(file.bundle, func() (record.Earlier, error) { // file-changed reports a damaged one
		files, err := fs.Sub(v.tree.Checkout.FS, file.bundle)
		if err != nil {
			return record.Earlier{}, err
		}
		return record.ReadEarlierIn(files, file.bundle, true)
	})
	return recorded
}

// recordedFlag returns the flag that set a value of the folder's chart when the bundle was made, or a zero position.
func (v *verifier) recordedFlag(file generatedFile, keys []string) problem.Position {
	for _, setting := range slices.Backward(v.provenance(file).Settings) {
		if strings.HasPrefix(setting.Flag, "set") && overlap(setting.Subject, file.target(keys)) {
			return problem.Flag(setting.Flag + " " + setting.Subject)
		}
	}
	return problem.Position{}
}

// isUsers is false for a value that may come from a catalogue under --data, or from another's chart of Applications.
func (v *verifier) isUsers(unit *model.Unit, keys []string) bool {
	file, isGenerated := v.folderOf(unit)
	if !isGenerated {
		return unit.Definition == nil || unit.Definition.InCheckout
	}
	recorded := v.provenance(file)
	return !recorded.HasData() || v.recordedFlag(file, keys).IsFlag() ||
		slices.ContainsFunc(recorded.OwnValues, func(own string) bool { return isWithin(file.target(keys), own) })
}

// target names a value as flags do.
func (f generatedFile) target(keys []string) string {
	return f.folder + ":" + values.Keys(keys...).String()
}

// isWithin reports whether a path of Helm's is another, or lies below it.
func isWithin(path, other string) bool {
	rest, found := strings.CutPrefix(path, other)
	return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

func overlap(path, other string) bool { return isWithin(path, other) || isWithin(other, path) }
