// Package shell holds the scripts that run Helm, and writes their data.
//
// No script holds anything of a recipe. What it needs to know of a folder is in
// that folder's release.env and upstream.env, which it reads and never runs.
package shell

import (
	"embed"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/vcsrules"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

//go:embed *.sh
var parts embed.FS

// Deploy installs the folders one at a time or, if parallel, a wave at a time.
func Deploy(parallel bool) filetree.File {
	order := "serial"
	if parallel {
		order = "waves"
	}
	return script("context", "steps", "crds", "deploy-options", "install", order)
}

// Undeploy uninstalls the folders.
func Undeploy() filetree.File { return script("context", "undeploy-options", "spare", "uninstall") }

// Hooks takes the steps that Deploy and Undeploy take around a release, for a tool that does the rest.
func Hooks() filetree.File { return script("steps", "crds", "spare", "hooks") }

func script(names ...string) filetree.File {
	var texts []string
	for _, name := range append([]string{"common"}, names...) {
		text, _ := parts.ReadFile(name + ".sh") // they are embedded
		texts = append(texts, string(text))
	}
	file := filetree.NewFile([]byte(strings.Join(texts, "\n")))
	file.Executable = true
	return file
}

// NamespaceFile is in each folder whose namespace gets labels or annotations.
const NamespaceFile = "bundle-namespace.yaml"

// Settings hold for the data of every folder.
type Settings struct {
	// PlainHTTP has OCI registries reached without TLS.
	PlainHTTP bool
	// Parallel has each folder's wave written down.
	Parallel bool
	// Namespaces are those that get labels or annotations, by name.
	Namespaces map[string]deploy.NamespaceObject
}

// Data returns what the scripts read of a folder, by path from the bundle's top.
func (s Settings) Data(folder localformat.Folder, component deploy.Component) (filetree.Tree, error) {
	release := variable("RELEASE", folder.ReleaseName()) + variable("COMPONENT", folder.Component) + variable("NAMESPACE", deploy.Namespace(folder))
	if s.Parallel {
		release += variable("WAVE", strconv.Itoa(folder.Wave))
	}
	if folder.UsesOwnCRDs {
		release += variable("CRDS_FIRST", manifest.SkipUnserved+"=true")
	}
	if folder.IsGate {
		release += variable("TIMEOUT", deploy.GateTimeout)
	}
	if folder.HoldsNamespace {
		release += variable("HOLDS_NAMESPACE", "true")
	}
	if deploy.OwnsCRDs(component, folder) {
		release += variable("OWNS_CRDS", "true")
		if excluded := component.CRDExcludedSubcharts; len(excluded) > 0 {
			release += variable("EXCLUDED_SUBCHARTS", strings.Join(excluded, " "))
		}
	}
	files := filetree.Tree{}
	files.Add(path.Join(folder.Dir, "release.env"), []byte(folder.Marker+release))
	if !folder.IsChart() {
		files.Add(path.Join(folder.Dir, "upstream.env"), []byte(folder.Marker+s.upstreamVariables(folder.Upstream)))
		// Many repositories ignore *.env. A chart's folder gets such rules anyway.
		files.Mount(folder.Dir, vcsrules.Unignore(localformat.ValuesFile, "release.env", "upstream.env"))
	}
	namespace, isLabelled := s.Namespaces[folder.Namespace]
	if !isLabelled {
		return files, nil
	}
	text, err := yamldoc.Encode(folder.Marker, namespace)
	files.Add(path.Join(folder.Dir, NamespaceFile), text)
	return files, err
}

func (s Settings) upstreamVariables(upstream *localformat.Upstream) string {
	version := variable("VERSION", upstream.Version)
	switch {
	case upstream.Path != "":
		return variable("GIT_REPO", upstream.Source) + variable("GIT_PATH", upstream.Path) + version
	case !address.IsOCI(upstream.Source):
		return variable("CHART", upstream.Chart) + variable("REPO", upstream.Source) + version
	case s.PlainHTTP:
		version += variable("PLAIN_HTTP", "true")
	}
	return variable("CHART", upstream.Source+"/"+upstream.Chart) + variable("REPO", "") + version
}

// variable quotes so that the line is also safe for a shell to source.
func variable(name, value string) string {
	return name + "='" + strings.ReplaceAll(value, "'", `'\''`) + "'\n"
}

// Variables reads NAME='value' lines as the scripts do.
func Variables(text []byte) map[string]string {
	fields := map[string]string{}
	for _, match := range regexp.MustCompile(`(?m)^(\w+)='(.*)'\r?$`).FindAllStringSubmatch(string(text), -1) {
		fields[match[1]] = strings.ReplaceAll(match[2], `'\''`, "'")
	}
	return fields
}
