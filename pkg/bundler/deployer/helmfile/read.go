package helmfile

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/shell"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/releases"
)

// Read returns the releases of helmfile.yaml.
func (Deployer) Read(fsys fs.FS, dir string) (releases.Bundle, bool, error) {
	return releases.Read(fsys, dir, releases.Tool{Name: "helmfile", RunsHelm: true, IsLocal: true}, stateFile, readState)
}

// readState shares no type with what is written, so that a misspelt field there shows.
func readState(r *releases.Reader) {
	text := r.Text(stateFile)
	state := releases.Decode[struct {
		Bases        []string
		Repositories []struct{ Name, URL string }
		Releases     []json.RawMessage
	}](r, stateFile, text)
	urls, depths := map[string]string{}, releases.Waves{}
	for _, repository := range state.Repositories {
		urls[repository.Name] = repository.URL
	}
	const harmless = "createNamespace wait waitForJobs timeout deleteWait atomic cleanupOnFail historyMax skipDeps takeOwnership"
	top := releases.KeysOf(text)
	unfollowed := slices.Concat(top.Besides("", "bases helmDefaults repositories releases commonLabels"), top.At("helmDefaults").Besides("helmDefaults.", harmless+" kubeContext"))
	for _, base := range state.Bases {
		if base != helm4File || string(r.Text(base)) != helm4Text {
			unfollowed = append(unfollowed, "the base "+base)
		}
	}
	for _, raw := range state.Releases {
		entry := releases.Decode[struct {
			Name, Namespace, Chart, Version string
			Needs                           []string
			Values                          []any
			Hooks                           []struct{ Events, Args []string }
		}](r, stateFile, raw)
		release := releases.HelmRelease{File: stateFile, Name: entry.Name, Namespace: entry.Namespace, Wave: depths.Add(entry.Namespace+"/"+entry.Name, entry.Needs)}
		release.Unfollowed = slices.Concat(unfollowed,
			releases.KeysOf(raw).Besides("", "name namespace chart version values needs hooks labels disableValidation disableValidationOnInstall "+harmless))
		for _, values := range entry.Values {
			if file, isFile := values.(string); isFile && path.Ext(file) != ".gotmpl" {
				release.ValueFiles, release.Folder = append(release.ValueFiles, file), cmp.Or(release.Folder, path.Dir(file))
			} else {
				release.Unfollowed = append(release.Unfollowed, "inline or templated values")
			}
		}
		release.Policy = apply.Helm{LeavesCRDs: true}
		for _, hook := range entry.Hooks {
			if slices.Contains(hook.Events, "presync") && len(hook.Args) > 2 && hook.Args[0] == hooksFile {
				followHook(r, &release, hook.Args[2])
			}
		}
		repository, chart, _ := strings.Cut(entry.Chart, "/")
		inGit, isGit := parseGitChart(entry.Chart)
		switch {
		case repository == ".":
			release.Folder = chart
		case isGit:
			release.Upstream = inGit
		case urls[repository] != "":
			release.Upstream = declared.Source{RepoURL: urls[repository], Chart: chart, TargetRevision: entry.Version}
		default:
			r.Refuse(stateFile, "the chart of "+entry.Name+" is in none of the repositories")
		}
		r.Add(release)
	}
}

// followHook notes what hooks.sh applies for a folder, ahead of its release.
func followHook(r *releases.Reader, release *releases.HelmRelease, folder string) {
	release.Policy = apply.Helm{LeavesCRDs: shell.Variables(r.Text(path.Join(folder, "release.env")))["OWNS_CRDS"] == ""}
	release.NamespaceMetadata = r.NamespaceMetadata(path.Join(folder, shell.NamespaceFile))
}

// parseGitChart reads git::REPOSITORY@PATH?ref=REVISION.
func parseGitChart(chart string) (declared.Source, bool) {
	rest, isGit := strings.CutPrefix(chart, "git::")
	rest, revision, _ := strings.Cut(rest, "?ref=")
	at := strings.LastIndex(rest, "@")
	dir, dirErr := url.PathUnescape(rest[at+1:])
	revision, revisionErr := url.QueryUnescape(revision)
	return declared.Source{RepoURL: rest[:max(at, 0)], Path: dir, TargetRevision: revision}, isGit && at > 0 && dirErr == nil && revisionErr == nil
}
