package argocd

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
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
	if isOrderedRoot(root) {
		flags["argocd-ordered-upgrades"] = "true"
	}
	// The root stays on Argo CD's own cluster, and with ordered upgrades has retries of its own.
	maps.DeleteFunc(flags, func(flag, _ string) bool {
		return strings.Contains(flag, "-destination-") || strings.Contains(flag, "-retry-")
	})
	return flags
}

func isOrderedRoot(root *yaml.Node) bool {
	return yamldoc.Lookup(root, "spec", "source", "kustomize") != nil
}

// warnings tell of a change that the commit alone does not make. In a site, the top root applies each cluster's.
func (d Deployer) warnings(bundle Bundle) []string {
	if bundle.Existing == nil || bundle.Cluster != nil {
		return nil
	}
	text, noRoot := fs.ReadFile(bundle.Existing, application.RootFile)
	if isOrdered := d.Settings.OrderedUpgrades; noRoot == nil && isOrderedRoot(yamldoc.Glance(text)) != isOrdered {
		return []string{fmt.Sprintf("this turns ordered upgrades %s, which takes effect once you push and then apply %s again",
			map[bool]string{true: "on", false: "off"}[isOrdered], application.RootFile)}
	}
	return nil
}
