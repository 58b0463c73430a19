package verify

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/config/origins"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// generatedFile is a file of a bundle's folder, with what that is made from. Component is zero unless the making has told of it.
type generatedFile struct {
	model.FolderFile
	origins.Component
}

func (v *verifier) withOrigin(file model.FolderFile, isGenerated bool) (generatedFile, bool) {
	if !isGenerated {
		return generatedFile{}, false
	}
	files := v.tree.Checkout
	return generatedFile{file, v.options.Freshness.Origins.Of(filepath.Join(files.Dir, files.Display(file.Bundle)), file.Folder)}, true
}

func (v *verifier) generated(name string) (generatedFile, bool) {
	return v.withOrigin(v.tree.Checkout.InFolder(name))
}

func (v *verifier) folderOf(unit *model.Unit) (generatedFile, bool) {
	return v.withOrigin(v.tree.FolderOf(unit))
}

// recordedFlag returns the flag that set a value of the folder's chart when the bundle was made, or a zero position.
func (v *verifier) recordedFlag(file generatedFile, keys []string) problem.Position {
	for _, setting := range slices.Backward(v.tree.Provenance(file.Bundle).Settings) {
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
	recorded := v.tree.Provenance(file.Bundle)
	return !recorded.HasData() || v.recordedFlag(file, keys).IsFlag() ||
		slices.ContainsFunc(recorded.OwnValues, func(own string) bool { return isWithin(file.target(keys), own) })
}

// target names a value as flags do.
func (f generatedFile) target(keys []string) string {
	return f.Folder + ":" + values.Keys(keys...).String()
}

// isWithin reports whether a path of Helm's is another, or lies below it.
func isWithin(path, other string) bool {
	rest, found := strings.CutPrefix(path, other)
	return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

func overlap(path, other string) bool { return isWithin(path, other) || isWithin(other, path) }
