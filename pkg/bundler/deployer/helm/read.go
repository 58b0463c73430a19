package helm

import (
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/shell"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/releases"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
)

// Read returns the releases that deploy.sh installs.
func (Deployer) Read(fsys fs.FS, dir string) (releases.Bundle, bool, error) {
	return releases.Read(fsys, dir, releases.Tool{Name: deployScript, RunsHelm: true, IsLocal: true}, deployScript, readFolders)
}

// readFolders goes as deploy.sh does: by the release.env files that checksums.txt lists.
func readFolders(r *releases.Reader) {
	listed, err := record.ParseChecksums(r.Text(record.ChecksumsFile))
	if err != nil {
		r.Refuse(record.ChecksumsFile, err.Error())
	}
	isRelease := regexp.MustCompile(`^[0-9]+-[^/]+/release\.env$`)
	for _, file := range slices.Sorted(maps.Keys(listed)) {
		if !isRelease.MatchString(file) {
			continue
		}
		folder, fields := path.Dir(file), shell.Variables(r.Text(file))
		release := releases.HelmRelease{File: file, Folder: folder, Name: fields["RELEASE"], Namespace: fields["NAMESPACE"], Wave: len(r.Releases)}
		release.Policy = apply.Helm{LeavesCRDs: fields["OWNS_CRDS"] == ""}
		release.NamespaceMetadata = r.NamespaceMetadata(path.Join(folder, shell.NamespaceFile))
		if wave, err := strconv.Atoi(fields["WAVE"]); err == nil {
			release.Wave = wave
		}
		if values := path.Join(folder, localformat.ValuesFile); listed[values] != nil {
			release.ValueFiles = []string{values}
		}
		if upstream := path.Join(folder, "upstream.env"); listed[upstream] != nil {
			release.Upstream = upstreamOf(shell.Variables(r.Text(upstream)))
		}
		r.Add(release)
	}
}

func upstreamOf(fields map[string]string) declared.Source {
	switch version := fields["VERSION"]; {
	case fields["GIT_REPO"] != "":
		return declared.Source{RepoURL: fields["GIT_REPO"], Path: fields["GIT_PATH"], TargetRevision: version}
	case fields["REPO"] != "":
		return declared.Source{RepoURL: fields["REPO"], Chart: fields["CHART"], TargetRevision: version}
	default:
		registry, chart := path.Split(fields["CHART"])
		return declared.Source{RepoURL: strings.TrimSuffix(registry, "/"), Chart: chart, TargetRevision: version}
	}
}
