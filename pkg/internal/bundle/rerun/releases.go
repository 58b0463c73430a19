package rerun

import (
	"cmp"
	"io/fs"
	"path"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// PrefixedReleases returns, by the name of their folder, the releases of the
// bundle in existing that have the Applications' prefix. AICR leaves it to Argo
// CD to name a release after its Application, and a new name would recreate its objects.
func PrefixedReleases(existing fs.FS, prefix string) map[string]string {
	if prefix == "" {
		return nil
	}
	releases := map[string]string{}
	children, _ := fs.Glob(existing, "*-*/"+application.ChildFile) // the pattern is valid
	for _, file := range children {
		data, _ := fs.ReadFile(existing, file) // the writer reports what cannot be read
		root := yamldoc.Glance(data)
		_, folder, _ := strings.Cut(path.Dir(file), "-")
		name, spec := yamldoc.Scalar(root, "metadata", "name"), yamldoc.Lookup(root, "spec")
		release := name
		for _, source := range append(yamldoc.Items(spec, "sources"), yamldoc.Lookup(spec, "source")) {
			release = cmp.Or(yamldoc.Scalar(source, "helm", "releaseName"), release)
		}
		if name == prefix+folder && release == name {
			releases[folder] = release
		}
	}
	return releases
}
