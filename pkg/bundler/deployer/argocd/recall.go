package argocd

import (
	"bytes"
	"io/fs"
	"maps"
	"path"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Recall reads the root and the generated children.
func (Deployer) Recall(bundle fs.FS) (earlier deploy.Earlier) {
	if text, err := fs.ReadFile(bundle, application.RootFile); err == nil {
		earlier.Flags = flagsOfRoot(yamldoc.Glance(text))
	}
	children, _ := fs.Glob(bundle, "[0-9]*-*/"+application.ChildFile) // the pattern is valid
	for _, name := range children {
		if text, err := fs.ReadFile(bundle, name); err == nil && bytes.HasPrefix(text, []byte(yamldoc.MarkerStart)) {
			child := deploy.ReadApplication(yamldoc.Glance(text))
			child.Dir = path.Dir(name)
			earlier.Applications = append(earlier.Applications, child)
		}
	}
	return earlier
}

func flagsOfRoot(root *yaml.Node) map[string]string {
	flags := deploy.ReadApplication(root).Flags
	flags["app-name"], flags["repo-path"] = yamldoc.Scalar(root, "metadata", "name"), yamldoc.Scalar(root, "spec", "source", "path")
	if yamldoc.Lookup(root, "spec", "source", "kustomize") != nil {
		flags["argocd-ordered-upgrades"] = "true"
	}
	// The root stays on Argo CD's own cluster, and with ordered upgrades has retries of its own.
	maps.DeleteFunc(flags, func(flag, _ string) bool {
		return strings.Contains(flag, "-destination-") || strings.Contains(flag, "-retry-")
	})
	return flags
}

// rootWarnings tell of a change to the root that is applied by hand, which the commit alone does not make.
func rootWarnings(existing fs.FS, files filetree.Tree) []string {
	if existing == nil {
		return nil
	}
	text, _ := fs.ReadFile(existing, application.RootFile) // a first bundle has none
	old, current := yamldoc.Glance(text), yamldoc.Glance(files[application.RootFile].Data)
	if yamldoc.Lookup(old, "spec") == nil || reflect.DeepEqual(manifest.Value(old), manifest.Value(current)) {
		return nil
	}
	return []string{"this changes the root Application, which takes effect once you push and then apply " + application.RootFile + " again"}
}
