// Package helm adds to a bundle the scripts that install its folders with Helm.
//
// The scripts are the same in every bundle. What they need to know of a folder
// is in its release.env and upstream.env, which they read as data.
package helm

import (
	"cmp"
	_ "embed"
	"path"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/vcsrules"
)

var (
	//go:embed common.sh
	common string
	//go:embed deploy.sh
	deployScript string
	//go:embed undeploy.sh
	undeployScript string
)

// Files returns what the Helm deployer adds to a bundle. With plainHTTP, OCI
// registries are reached without TLS.
func Files(folders []localformat.Folder, plainHTTP bool) filetree.Tree {
	return filesFor(deploy.Bundle{Folders: folders}, plainHTTP)
}

func filesFor(bundle deploy.Bundle, plainHTTP bool) filetree.Tree {
	files := filetree.Tree{"deploy.sh": script(deployScript), "undeploy.sh": script(undeployScript)}
	for folder, component := range bundle.Each() {
		release := variable("RELEASE", folder.ReleaseName()) + variable("COMPONENT", folder.Component) + variable("NAMESPACE", cmp.Or(folder.Namespace, "default"))
		if folder.UsesOwnCRDs {
			release += variable("CRDS_FIRST", manifest.SkipUnserved+"=true")
		}
		if folder.HoldsNamespace {
			release += variable("HOLDS_NAMESPACE", "true")
		}
		if component.OwnsCRDs && folder.Name == component.Name {
			release += variable("OWNS_CRDS", "true") + variable("EXCLUDED_SUBCHARTS", strings.Join(component.CRDExcludedSubcharts, " "))
		}
		files.Add(path.Join(folder.Dir, "release.env"), []byte(folder.Marker+release))
		if !folder.IsChart() {
			files.Add(path.Join(folder.Dir, "upstream.env"), []byte(folder.Marker+upstreamVariables(folder.Upstream, plainHTTP)))
			// Many repositories ignore *.env. A chart's folder gets such rules anyway.
			files.Mount(folder.Dir, vcsrules.Unignore(localformat.ValuesFile, "release.env", "upstream.env"))
		}
	}
	return files
}

func script(body string) filetree.File {
	file := filetree.NewFile([]byte(common + "\n" + body))
	file.Executable = true
	return file
}

func upstreamVariables(upstream *localformat.Upstream, plainHTTP bool) string {
	version := variable("VERSION", upstream.Version)
	switch {
	case upstream.Path != "":
		return variable("GIT_REPO", upstream.Source) + variable("GIT_PATH", upstream.Path) + version
	case !address.IsOCI(upstream.Source):
		return variable("CHART", upstream.Chart) + variable("REPO", upstream.Source) + version
	case plainHTTP:
		version += variable("PLAIN_HTTP", "true")
	}
	return variable("CHART", upstream.Source+"/"+upstream.Chart) + variable("REPO", "") + version
}

// variable quotes so that the line is also safe for a shell to source.
func variable(name, value string) string {
	return name + "='" + strings.ReplaceAll(value, "'", `'\''`) + "'\n"
}
