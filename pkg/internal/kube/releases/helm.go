package releases

import (
	"cmp"
	"encoding/json"
	"path"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
)

// CopiesDir holds copies of a bundle's charts, for a tool that must not see one change in place. Each is named NAME-DIGEST.
const CopiesDir = "flux-charts"

// HelmRelease is a release of a tool that runs Helm.
type HelmRelease struct {
	Name, Namespace string
	// File defines it. Like Folder and ValueFiles, it is from the bundle's top.
	File, Folder string
	// ValueFiles lie over each other in order, and Values, which are YAML, over all.
	ValueFiles []string
	Values     string
	Wave       int
	// ID is what the Needs of others call it. Only a tool that ignores waves must give them.
	ID    string
	Needs []string
	// Upstream is zero if the chart is in the bundle: at ChartDir, or else in the folder.
	Upstream declared.Source
	ChartDir string
	// Policy is by default Helm's own.
	Policy apply.Policy
	// These are as in declared.Unit.
	NamespaceMetadata application.NamespaceMetadata
	Unfollowed        []string
}

// Add takes the bundle to be at the reader's Repo and Base.
func (r *Reader) Add(release HelmRelease) {
	unit := declared.Unit{
		Sources: r.sourcesOf(release), IsMultiSource: release.Upstream.RepoURL != "", Unfollowed: release.Unfollowed,
		Destination: application.Destination{Server: application.InCluster, Namespace: release.Namespace},
		Policy:      cmp.Or(release.Policy, apply.Policy(apply.Helm{})), NamespaceMetadata: release.NamespaceMetadata,
	}
	text, err := json.Marshal(unit)
	r.problems.Collect(err)
	_, name, _ := strings.Cut(release.Folder, "-")
	unit.Name, unit.Digest = cmp.Or(name, release.Name), filetree.Sum(text)
	r.add(Release{Unit: unit, File: release.File, Dir: ".", Wave: release.Wave}, release.ID, release.Needs)
}

// NamespaceMetadata returns that of the Namespace in a file, if the bundle has the file.
func (r *Reader) NamespaceMetadata(file string) application.NamespaceMetadata {
	if !r.Has(file) {
		return application.NamespaceMetadata{}
	}
	return Decode[struct{ Metadata application.NamespaceMetadata }](r, file, r.Text(file)).Metadata
}

// sourcesOf returns the chart in the bundle, or else its upstream chart and the bundle that lends that its values.
func (r *Reader) sourcesOf(release HelmRelease) []declared.Source {
	chart, helm := release.Upstream, &declared.Helm{ReleaseName: release.Name, Values: release.Values}
	if chart.RepoURL != "" {
		chart.RepoURL, chart.Helm = strings.TrimPrefix(chart.RepoURL, address.OCIScheme), helm
		for _, file := range release.ValueFiles {
			helm.ValueFiles = append(helm.ValueFiles, path.Join("$values", r.Base, file))
		}
		return []declared.Source{chart, {RepoURL: r.Repo, Ref: "values"}}
	}
	dir := cmp.Or(release.ChartDir, release.Folder)
	for _, file := range release.ValueFiles {
		name, inFolder := strings.CutPrefix(file, dir+"/")
		if !inFolder {
			name = strings.Repeat("../", strings.Count(dir, "/")+1) + file
		}
		helm.ValueFiles = append(helm.ValueFiles, name)
	}
	return []declared.Source{{RepoURL: r.Repo, Path: path.Join(r.Base, dir), Helm: helm}}
}

// Waves holds the depth of each release so far.
type Waves map[string]int

// Add returns the wave of a release that waits for earlier ones.
func (w Waves) Add(name string, needs []string) int {
	wave := 0
	for _, need := range needs {
		wave = max(wave, w[need]+1)
	}
	w[name] = wave
	return wave
}
