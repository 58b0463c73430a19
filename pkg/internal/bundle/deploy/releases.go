package deploy

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Namespace returns where a folder's Helm release goes.
func Namespace(folder localformat.Folder) string { return cmp.Or(folder.Namespace, "default") }

// A deployer that gives up at all waits this long for a gate, since drivers are built on each node.
const (
	GateTimeout = "90m"
	GateSeconds = 90 * 60
)

// OwnsCRDs reports whether the files in the crds/ of a folder's chart are to be upgraded.
func OwnsCRDs(c Component, folder localformat.Folder) bool {
	return c.OwnsCRDs && folder.Name == c.Name
}

// ExcludedCRDsNote is for a tool that cannot leave alone the crds/ of single subcharts. It returns one note, or none.
func ExcludedCRDsNote(c Component, folder localformat.Folder, tool string) []string {
	if !OwnsCRDs(c, folder) || len(c.CRDExcludedSubcharts) == 0 {
		return nil
	}
	return []string{folder.Name + ": " + tool + " applies the crds/ of every enabled subchart, even of " + strings.Join(c.CRDExcludedSubcharts, " and ") + " in ownsCRDsExcludeSubcharts"}
}

// ReleaseTable returns the README's section on the bundle's Helm releases.
func ReleaseTable(b Bundle) string {
	var page strings.Builder
	page.WriteString("\n## Releases\n\n| Folder | Namespace | Holds |\n|---|---|---|\n")
	for folder, component := range b.Each() {
		fmt.Fprintf(&page, "| %s | %s | %s |\n", markup.Cell(folder.Dir), markup.Cell(folder.Namespace), component.Describe(folder))
	}
	return page.String()
}

// CheckReleases is for a tool that makes Helm releases in one cluster. It refuses two
// releases of one name, and what in an argocd block decides where or when one is deployed.
// It warns of sync options other than those that the tool honours.
func CheckReleases(r Request, tool string, honoured ...string) (warnings []string, err error) {
	isIgnored := func(option string) bool { return !slices.Contains(honoured, option) }
	var problems problem.List
	for _, bundle := range r.Bundles {
		for _, component := range bundle.Components {
			switch block := component.ArgoCD; {
			case block.Destination != (application.Target{}) && block.Cluster == "":
				problems.Add(block.Place.At("destination"), component.Name+" is meant for another cluster, and this bundle has "+tool+" install into one",
					"use --deployer argocd, or disable the component")
			case block.ManualSync:
				problems.Add(block.Place.At("manualSync"), component.Name+" is to be synced by hand, and "+tool+" would install it with the rest",
					"use --deployer argocd, or remove manualSync")
			case slices.ContainsFunc(block.SyncOptions, isIgnored) || len(block.IgnoreDifferences) > 0 || block.CascadeDelete != nil:
				warnings = append(warnings, component.Name+": syncOptions, ignoreDifferences and cascadeDelete tune Argo CD, and have no effect with "+tool)
			}
		}
		problems.Collect(CheckNames(bundle))
	}
	return warnings, problems.Err()
}

// SourceName returns a DNS label for a source: its host, and a hash of its URL and
// revision. So the name stays when other sources come and go.
func SourceName(url, revision string) string {
	_, rest, _ := strings.Cut(url, "://")
	host, _, _ := strings.Cut(rest, "/")
	return Label(host[strings.LastIndex(host, "@")+1:], url+" "+revision)
}

// Label returns a DNS label with the words of hint, which a hash of identity makes unique.
func Label(hint, identity string) string {
	const maxStem, hashLength = 40, 8
	words := regexp.MustCompile(`[a-z0-9]+`).FindAllString(strings.ToLower(hint), -1)
	stem := strings.Join(append([]string{"aicr"}, words...), "-")
	return strings.TrimRight(stem[:min(len(stem), maxStem)], "-") + "-" + filetree.Sum([]byte(identity))[:hashLength]
}

// GitURL gives user@host:path the scheme that some tools need, and leaves any other URL alone.
func GitURL(repository string) string {
	if strings.Contains(repository, "://") {
		return repository
	}
	host, dir, _ := strings.Cut(repository, ":")
	return "ssh://" + host + "/" + strings.TrimPrefix(dir, "/")
}
