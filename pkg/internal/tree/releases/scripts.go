package releases

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
)

// readScripts goes as deploy.sh does: by the release.env files that checksums.txt lists.
func (r *reader) readScripts() {
	listed, err := record.ParseChecksums(r.text(record.ChecksumsFile))
	if err != nil {
		r.refuse(record.ChecksumsFile, err.Error())
	}
	isRelease := regexp.MustCompile(`^[0-9]+-[^/]+/release\.env$`)
	for _, file := range slices.Sorted(maps.Keys(listed)) {
		if !isRelease.MatchString(file) {
			continue
		}
		folder, fields := path.Dir(file), r.variables(file)
		release := helmRelease{file: file, folder: folder, name: fields["RELEASE"], namespace: fields["NAMESPACE"], wave: len(r.Releases)}
		if wave, err := strconv.Atoi(fields["WAVE"]); err == nil {
			release.wave = wave
		}
		if values := path.Join(folder, "bundle-values.yaml"); listed[values] != nil {
			release.values = values
		}
		if upstream := path.Join(folder, "upstream.env"); listed[upstream] != nil {
			release.upstream = upstreamOf(r.variables(upstream))
		}
		r.add(release)
	}
}

func upstreamOf(fields map[string]string) application.Source {
	switch version := fields["VERSION"]; {
	case fields["GIT_REPO"] != "":
		return application.Source{RepoURL: fields["GIT_REPO"], Path: fields["GIT_PATH"], TargetRevision: version}
	case fields["REPO"] != "":
		return application.Source{RepoURL: fields["REPO"], Chart: fields["CHART"], TargetRevision: version}
	default:
		registry, chart := path.Split(fields["CHART"])
		return application.Source{RepoURL: strings.TrimSuffix(registry, "/"), Chart: chart, TargetRevision: version}
	}
}

// variables reads NAME='value' lines.
func (r *reader) variables(file string) map[string]string {
	fields := map[string]string{}
	for _, match := range regexp.MustCompile(`(?m)^(\w+)='(.*)'\r?$`).FindAllStringSubmatch(string(r.text(file)), -1) {
		fields[match[1]] = strings.ReplaceAll(match[2], `'\''`, "'")
	}
	return fields
}
