package releases

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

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
	// Upstream is zero if the folder is the chart.
	Upstream application.Source
	// Policy is by default Helm's own.
	Policy apply.Policy
	// Unfollowed is as in Release.
	Unfollowed []string
}

// Add takes the bundle to be at the reader's Repo and Base.
func (r *Reader) Add(release HelmRelease) {
	_, name, _ := strings.Cut(release.Folder, "-")
	app := application.Application{
		APIVersion: application.APIVersion, Kind: "Application",
		Metadata: application.Metadata{Name: cmp.Or(name, release.Name), Annotations: map[string]string{application.WaveAnnotation: strconv.Itoa(release.Wave)}},
		Spec: application.Spec{
			Project: "default", Destination: application.Destination{Server: application.InCluster, Namespace: release.Namespace},
			SyncPolicy: application.SyncPolicy{Automated: &application.Automated{Prune: true}, SyncOptions: []string{application.CreateNamespace}},
		},
	}
	chart, helm := release.Upstream, &application.Helm{ReleaseName: release.Name, Values: release.Values}
	if chart.RepoURL == "" {
		app.Spec.Source = &application.Source{RepoURL: r.Repo, Path: path.Join(r.Base, release.Folder), Helm: helm}
		for _, file := range release.ValueFiles {
			name, inFolder := strings.CutPrefix(file, release.Folder+"/")
			if !inFolder {
				name = path.Join("..", file)
			}
			helm.ValueFiles = append(helm.ValueFiles, name)
		}
	} else {
		chart.RepoURL, chart.Helm = strings.TrimPrefix(chart.RepoURL, address.OCIScheme), helm
		for _, file := range release.ValueFiles {
			helm.ValueFiles = append(helm.ValueFiles, path.Join("$values", r.Base, file))
		}
		app.Spec.Sources = &application.ChartWithValues{Chart: chart, Values: application.Ref{RepoURL: r.Repo, Ref: "values"}}
	}
	text, err := yamldoc.Encode("", app)
	r.problems.Collect(err)
	r.AddRelease(Release{File: release.File, Dir: ".", Application: text, Policy: cmp.Or(release.Policy, apply.Policy(apply.Helm{})), Unfollowed: release.Unfollowed}, release.ID, release.Needs)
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
