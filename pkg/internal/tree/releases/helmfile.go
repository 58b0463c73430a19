package releases

import (
	"net/url"
	"path"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
)

const helmfileState = "helmfile.yaml"

func (r *reader) readHelmfile() {
	state := decode[struct {
		Repositories []struct{ Name, URL string }
		Releases     []struct {
			Name, Namespace, Chart, Version string
			Values, Needs                   []string
		}
	}](r, helmfileState, r.text(helmfileState))
	urls, depths := map[string]string{}, waves{}
	for _, repository := range state.Repositories {
		urls[repository.Name] = repository.URL
	}
	for _, entry := range state.Releases {
		release := helmRelease{file: helmfileState, name: entry.Name, namespace: entry.Namespace, wave: depths.add(entry.Namespace+"/"+entry.Name, entry.Needs)}
		if len(entry.Values) > 0 {
			release.values, release.folder = entry.Values[0], path.Dir(entry.Values[0])
		}
		repository, chart, _ := strings.Cut(entry.Chart, "/")
		inGit, isGit := gitChart(entry.Chart)
		switch {
		case repository == ".":
			release.folder = chart
		case isGit:
			release.upstream = inGit
		case urls[repository] != "":
			release.upstream = application.Source{RepoURL: urls[repository], Chart: chart, TargetRevision: entry.Version}
		default:
			r.refuse(helmfileState, "the chart of "+entry.Name+" is in none of the repositories")
		}
		r.add(release)
	}
}

// gitChart reads git::REPOSITORY@PATH?ref=REVISION.
func gitChart(chart string) (application.Source, bool) {
	rest, isGit := strings.CutPrefix(chart, "git::")
	rest, revision, _ := strings.Cut(rest, "?ref=")
	at := strings.LastIndex(rest, "@")
	dir, dirErr := url.PathUnescape(rest[at+1:])
	revision, revisionErr := url.QueryUnescape(revision)
	return application.Source{RepoURL: rest[:max(at, 0)], Path: dir, TargetRevision: revision}, isGit && at > 0 && dirErr == nil && revisionErr == nil
}
