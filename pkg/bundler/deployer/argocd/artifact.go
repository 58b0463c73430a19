package argocd

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/oci"
)

// Into has the Applications read the artifact, unless the settings say that Argo CD will find it elsewhere.
func (d Deployer) Into(artifact deploy.Artifact) (deploy.Deployer, error) {
	var problems problem.List
	s := d.Settings
	if s.Repo == "" && artifact.Repository == "" {
		problems.Add(problem.Flag("repo"), "the Applications must name the registry that the layout will be pushed to", "pass --repo oci://HOST/REPO")
	} else if s.Repo != "" && !s.isArtifact() {
		problems.Add(problem.Flag("repo"), "a bundle in a registry is not read from Git", "give the oci://HOST/REPO at which Argo CD will find it")
	}
	if s.RepoPath != "" && s.RepoPath != "." {
		problems.Add(problem.Flag("repo-path"), "a bundle lies at the top of its artifact", "leave it out")
	}
	s.Repo, s.Revision, s.RepoPath = cmp.Or(s.Repo, address.OCIScheme+artifact.Repository), cmp.Or(s.Revision, artifact.Tag), "."
	if s.Repo == address.OCIScheme+artifact.Repository && s.Revision != artifact.Tag && s.checkArtifact() == nil {
		problems.Add(problem.Flag("revision"), fmt.Sprintf("the Applications would deploy the tag %s, and this bundle goes to %s", s.Revision, artifact.Tag),
			"make the two agree; to give one bundle both tags, write it to oci-layout:PATH and push that")
	}
	return Deployer{Settings: s, artifact: &artifact}, problems.Err()
}

// tagWarnings are for a bundle that is to be copied to another repository. A layout's tag is no more than a label on the disk.
func (d Deployer) tagWarnings() []string {
	if d.artifact == nil || d.artifact.Repository == "" || d.artifact.Tag == d.Settings.Revision {
		return nil
	}
	return []string{fmt.Sprintf("the Applications read the tag %s, and this bundle goes to %s; give it that tag when you copy it", d.Settings.Revision, d.artifact.Tag)}
}

// isArtifact reports whether Argo CD will read the bundle from a registry, as it can from 3.1 on.
func (s Settings) isArtifact() bool { return address.IsOCI(s.Repo) }

func (s Settings) checkArtifact() error {
	if _, err := oci.ParseLocation(s.Repo + ":any"); err != nil {
		return problem.New(problem.Flag("repo"), "this is not a repository of a registry", "write oci://HOST/REPO, and give the tag with --revision")
	}
	if at, err := oci.ParseLocation(s.Repo + ":" + s.Revision); err != nil || at.Tag != s.Revision {
		return problem.New(problem.Flag("revision"), "this is not a tag", "use letters, digits, '.', '_' and '-'; a bundle cannot hold its own digest")
	}
	return nil
}

// inlineSource is the upstream chart with the folder's values in it, since only Git can lend files to another source.
func (s Settings) inlineSource(folder localformat.Folder) *application.Source {
	chart := s.upstreamSources(folder).Chart
	text := bytes.TrimPrefix(folder.Files[localformat.ValuesFile].Data, []byte(folder.Marker))
	chart.Helm.ValueFiles, chart.Helm.Values = nil, string(text)
	return &chart
}

func (s Settings) checkInline(app application.Application) error {
	const vendor = "pass --vendor-charts"
	if s.OrderedUpgrades {
		return problem.New(problem.Position{}, "ordered upgrades follow the artifact's digest, which the Application of an upstream chart does not name, "+
			"so later waves could not tell whether it has its new values", vendor)
	}
	if text, err := encode("", app); err == nil && manifest.HoldsOversized(text) {
		return problem.New(problem.Position{}, "the values go into the Application, which is then too large to apply", vendor)
	}
	return nil
}

// artifactSteps take the two files that the user applies out of the registry.
func (s Settings) artifactSteps() []deploy.Step {
	reference := s.Repo + ":" + s.Revision
	return []deploy.Step{
		{Purpose: "once the bundle is in the registry, see what Argo CD will do", Command: "aicr verify " + markup.Shell(reference)},
		{
			Purpose: "take out its root and the health check",
			Command: fmt.Sprintf("crane export %s - | tar -x %s %s", markup.Shell(strings.TrimPrefix(reference, address.OCIScheme)), application.RootFile, application.HealthPatchFile),
		},
	}
}
