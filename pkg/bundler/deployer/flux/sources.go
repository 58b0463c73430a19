package flux

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

const (
	sourceAPI = "source.toolkit.fluxcd.io/v1"
	// ownInterval is that of the bundle's own repository, and of no other source. A rerun finds it so.
	ownInterval = "1m"
)

// source is a HelmRepository or a GitRepository.
type source = object[sourceSpec]

type sourceSpec struct {
	Interval string `yaml:"interval"`
	URL      string `yaml:"url"`
	Type     string `yaml:"type,omitempty"`
	Insecure bool   `yaml:"insecure,omitempty"`
	Ref      gitRef `yaml:"ref,omitempty"`
}

// gitRef has one field set.
type gitRef struct {
	Branch string `yaml:"branch,omitempty"`
	Tag    string `yaml:"tag,omitempty"`
	Name   string `yaml:"name,omitempty"`
	Commit string `yaml:"commit,omitempty"`
}

// upstreamSource gives a registry a HelmRepository too. An OCIRepository would add its digest to the chart's version, and so to labels.
func (d Deployer) upstreamSource(upstream localformat.Upstream) source {
	if upstream.Path != "" {
		repository := d.gitRepository(upstream.Source, upstream.Version, false)
		// A tag of the bundle's own repository may be spelt like the bundle's path.
		if d.ArgoCD.Repo != "" && repository.Metadata.Name == d.ownRepository().Metadata.Name {
			repository.Metadata.Name += "-charts"
		}
		return repository
	}
	spec := sourceSpec{Interval: "1h", URL: upstream.Source}
	if address.IsOCI(upstream.Source) {
		spec.Type, spec.Insecure = "oci", d.PlainHTTP
	}
	return source{sourceAPI, "HelmRepository", d.metadata(deploy.SourceName(upstream.Source, "")), spec}
}

func (d Deployer) revision() string { return cmp.Or(d.ArgoCD.Revision, "main") }

// ownRepository is for a bundle with a Repo. Its name is not that of the revision, since the user's Kustomization refers to it.
func (d Deployer) ownRepository() source {
	isVersion := regexp.MustCompile(`^v?\d+\.\d+\.\d+`).MatchString(d.revision())
	own := d.gitRepository(strings.TrimRight(d.ArgoCD.Repo, "/"), d.revision(), !isVersion)
	own.Metadata.Name, own.Spec.Interval = deploy.SourceName(own.Spec.URL, d.repoPath()), ownInterval
	return own
}

// gitRepository takes a bare name for a tag unless isBranch: Flux must be told which it is.
func (d Deployer) gitRepository(url, revision string, isBranch bool) source {
	spec := sourceSpec{Interval: "10m", URL: deploy.GitURL(url)}
	switch {
	case regexp.MustCompile(`^[0-9a-f]{40}$`).MatchString(revision):
		spec.Ref.Commit = revision
	case strings.HasPrefix(revision, "refs/"):
		spec.Ref.Name = revision
	case isBranch:
		spec.Ref.Branch = revision
	default:
		spec.Ref.Tag = revision
	}
	return source{sourceAPI, "GitRepository", d.metadata(deploy.SourceName(spec.URL, revision)), spec}
}

// flag returns the reference as flux create source git takes it.
func (r gitRef) flag() string {
	switch {
	case r.Commit != "":
		return " --commit=" + r.Commit
	case r.Name != "":
		return " --ref-name=" + markup.Shell(r.Name)
	case r.Tag != "":
		return " --tag=" + markup.Shell(r.Tag)
	}
	return " --branch=" + markup.Shell(r.Branch)
}

func checkGitURL(url string) error {
	if scheme, _, _ := strings.Cut(deploy.GitURL(url), "://"); scheme == "git" || scheme == "file" {
		return problem.New(problem.Position{}, "Flux cannot read a repository over "+scheme+"://", "give its https:// or ssh:// URL")
	}
	return nil
}

func checkRevision(revision string) error {
	isShortCommit := regexp.MustCompile(`^[0-9a-f]{7,39}$`).MatchString(revision) && strings.ContainsAny(revision, "abcdef")
	if isShortCommit || revision == "HEAD" {
		return problem.New(problem.Position{}, fmt.Sprintf("Flux cannot look up the revision %q", revision), "give a whole commit, refs/heads/BRANCH or refs/tags/TAG")
	}
	return nil
}

// checkChartRevision refuses a branch, which Flux follows only by adding each commit to the chart's version.
func checkChartRevision(revision string) error {
	if revision == "main" || revision == "master" || strings.HasPrefix(revision, "refs/heads/") {
		return problem.New(problem.Position{}, fmt.Sprintf("Flux would pass over each change to a chart on the branch %s that keeps the chart's version", revision),
			"give a tag or a whole commit, or pass --vendor-charts")
	}
	return checkRevision(revision)
}
