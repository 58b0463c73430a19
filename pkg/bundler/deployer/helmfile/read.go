package helmfile

import (
	"encoding/json"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/releases"
)

// Read returns the releases of helmfile.yaml.
func (Deployer) Read(fsys fs.FS, dir string) (releases.Bundle, bool, error) {
	return releases.Read(fsys, dir, releases.Tool{Name: "helmfile", RunsHelm: true, IsLocal: true}, stateFile, readState)
}

// readState shares no type with what is written, so that a misspelt field there shows.
func readState(r *releases.Reader) {
	state := releases.Decode[struct {
		Repositories []struct{ Name, URL string }
		Releases     []struct {
			Name, Namespace, Chart, Version string
			Values, Needs                   []string
			// These are never written here, and change what a release renders.
			Set, SetString, Secrets, JSONPatches, StrategicMergePatches, Transformers []json.RawMessage
		}
	}](r, stateFile, r.Text(stateFile))
	urls, depths := map[string]string{}, releases.Waves{}
	for _, repository := range state.Repositories {
		urls[repository.Name] = repository.URL
	}
	for _, entry := range state.Releases {
		release := releases.HelmRelease{File: stateFile, Name: entry.Name, Namespace: entry.Namespace, Wave: depths.Add(entry.Namespace+"/"+entry.Name, entry.Needs)}
		if len(slices.Concat(entry.Set, entry.SetString, entry.Secrets, entry.JSONPatches, entry.StrategicMergePatches, entry.Transformers)) > 0 {
			r.Refuse(stateFile, entry.Name+" has values or patches beside its values files, which aicr cannot follow")
		}
		if len(entry.Values) > 0 {
			release.ValueFiles, release.Folder = entry.Values, path.Dir(entry.Values[0])
		}
		repository, chart, _ := strings.Cut(entry.Chart, "/")
		inGit, isGit := parseGitChart(entry.Chart)
		switch {
		case repository == ".":
			release.Folder = chart
		case isGit:
			release.Upstream = inGit
		case urls[repository] != "":
			release.Upstream = application.Source{RepoURL: urls[repository], Chart: chart, TargetRevision: entry.Version}
		default:
			r.Refuse(stateFile, "the chart of "+entry.Name+" is in none of the repositories")
		}
		r.Add(release)
	}
}

// parseGitChart reads git::REPOSITORY@PATH?ref=REVISION.
func parseGitChart(chart string) (application.Source, bool) {
	rest, isGit := strings.CutPrefix(chart, "git::")
	rest, revision, _ := strings.Cut(rest, "?ref=")
	at := strings.LastIndex(rest, "@")
	dir, dirErr := url.PathUnescape(rest[at+1:])
	revision, revisionErr := url.QueryUnescape(revision)
	return application.Source{RepoURL: rest[:max(at, 0)], Path: dir, TargetRevision: revision}, isGit && at > 0 && dirErr == nil && revisionErr == nil
}
