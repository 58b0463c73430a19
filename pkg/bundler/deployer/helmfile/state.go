package helmfile

import (
	"net/url"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/shell"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

const (
	// stateFile does not end in .gotmpl, so helmfile 1 runs no template over it.
	stateFile = "helmfile.yaml"
	// timeoutSeconds is deploy.sh's default.
	timeoutSeconds = 600
)

type state struct {
	Bases        []string     `yaml:"bases"`
	HelmDefaults defaults     `yaml:"helmDefaults"`
	Repositories []repository `yaml:"repositories,omitempty"`
	Releases     []release    `yaml:"releases"`
}

type defaults struct {
	CreateNamespace bool `yaml:"createNamespace"`
	Wait            bool `yaml:"wait"`
	WaitForJobs     bool `yaml:"waitForJobs"`
	Timeout         int  `yaml:"timeout"`
	DeleteWait      bool `yaml:"deleteWait"`
}

type repository struct {
	Name      string `yaml:"name"`
	URL       string `yaml:"url"`
	OCI       bool   `yaml:"oci,omitempty"`
	PlainHTTP bool   `yaml:"plainHttp,omitempty"`
}

type release struct {
	Name      string   `yaml:"name"`
	Namespace string   `yaml:"namespace"`
	Chart     string   `yaml:"chart"`
	Version   string   `yaml:"version,omitempty"`
	Values    []string `yaml:"values,omitempty"`
	Needs     []string `yaml:"needs,omitempty"`
	Timeout   int      `yaml:"timeout,omitempty"`
	// SkipDeps keeps helmfile from fetching what a folder already holds.
	SkipDeps bool `yaml:"skipDeps,omitempty"`
	// helmfile apply diffs every release before it installs any, when the CRDs of earlier ones are not there yet.
	DisableValidation          bool   `yaml:"disableValidation,omitempty"`
	DisableValidationOnInstall bool   `yaml:"disableValidationOnInstall,omitempty"`
	TakeOwnership              bool   `yaml:"takeOwnership,omitempty"`
	Hooks                      []hook `yaml:"hooks,omitempty"`
}

func (d Deployer) files(bundle deploy.Bundle) (filetree.Tree, error) {
	files, needs, namespaces := filetree.Tree{hooksFile: shell.Hooks()}, deploy.Needs(bundle), deploy.LabelledNamespaces(bundle)
	files.Add(helm4File, []byte(helm4Text))
	out := state{Bases: []string{helm4File}, HelmDefaults: defaults{CreateNamespace: true, Wait: true, WaitForJobs: true, Timeout: timeoutSeconds, DeleteWait: true}}
	for folder, component := range bundle.Each() {
		r := release{Name: folder.ReleaseName(), Namespace: deploy.Namespace(folder), TakeOwnership: folder.HoldsNamespace}
		if folder.IsGate {
			r.Timeout = deploy.GateSeconds
		}
		for _, i := range needs[len(out.Releases)] {
			r.Needs = append(r.Needs, out.Releases[i].Namespace+"/"+out.Releases[i].Name)
		}
		switch upstream := folder.Upstream; {
		case folder.IsChart():
			r.Chart, r.SkipDeps = "./"+folder.Dir, true
		case upstream.Path != "":
			r.Chart = gitChart(*upstream)
		default:
			r.Chart, r.Version = out.addRepository(upstream.Source, d.PlainHTTP)+"/"+upstream.Chart, upstream.Version
		}
		// Without validation a diff does not see the cluster's APIs, which only a chart with values may ask for.
		hasValues := folder.Files.Has(localformat.ValuesFile)
		r.DisableValidation, r.DisableValidationOnInstall = !hasValues, hasValues
		if hasValues {
			name, err := addValues(files, folder)
			if err != nil {
				return nil, err
			}
			r.Values = []string{name}
		}
		var err error
		if r.Hooks, err = d.addHooks(files, folder, component, namespaces); err != nil {
			return nil, err
		}
		out.Releases = append(out.Releases, r)
	}
	text, err := yamldoc.Encode(bundle.Marker, out)
	files.Add(stateFile, text)
	return files, err
}

// addRepository returns the repository's name.
func (s *state) addRepository(source string, plainHTTP bool) string {
	isOCI := address.IsOCI(source)
	added := repository{Name: deploy.SourceName(source, ""), URL: strings.TrimPrefix(source, address.OCIScheme), OCI: isOCI, PlainHTTP: isOCI && plainHTTP}
	if !slices.Contains(s.Repositories, added) {
		s.Repositories = append(s.Repositories, added)
	}
	return added.Name
}

// gitChart returns helmfile's address of a chart in Git, in which escapes leave no template.
func gitChart(upstream localformat.Upstream) string {
	repository := strings.ReplaceAll(deploy.GitURL(upstream.Source), "{", "%7B")
	return "git::" + repository + "@" + (&url.URL{Path: upstream.Path}).EscapedPath() + "?ref=" + url.QueryEscape(upstream.Version)
}

func isPlainGit(upstream localformat.Upstream) bool {
	chart := strings.TrimPrefix(gitChart(upstream), "git::")
	parsed, err := url.Parse(chart)
	return err == nil && strings.Count(parsed.Path, "@") == 1 && strings.Count(chart, "?") == 1 && !strings.Contains(chart, "::")
}
