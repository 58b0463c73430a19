// Package releases reads a bundle that has no root Application. From the files
// that its tool goes by, it makes for each release the Application that renders the same.
package releases

import (
	"cmp"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Tool is what deploys a bundle. The zero value is Argo CD, from a root Application.
type Tool struct {
	Name string
	// RunsHelm is true if the releases are Helm's, so that nothing holds that is particular to Argo CD.
	RunsHelm bool
	// IsLocal is true if the tool reads the bundle where it lies, and not from Git.
	IsLocal bool
	// Uninstalls is true if it removes a Helm release that has left the bundle.
	Uninstalls bool
}

// Bundle is what a bundle deploys.
type Bundle struct {
	Tool Tool
	// Repo is the URL of its repository, and Base its path there. Either is "." if the files do not say.
	Repo, Base string
	Releases   []Release
}

// Release is one folder's.
type Release struct {
	// File defines it, and Dir is the bundle of a site that it belongs to, or ".". Both are from the top.
	File, Dir string
	// Application is a YAML document.
	Application []byte
}

// Read returns false if fsys holds no generated bundle of such a tool. Its errors name files from dir.
func Read(fsys fs.FS, dir string) (bundle Bundle, found bool, err error) {
	r := &reader{fsys: fsys, dir: dir, Bundle: Bundle{Repo: ".", Base: "."}}
	if _, err := fs.Stat(fsys, record.ProvenanceFile); err != nil {
		return Bundle{}, false, nil //nolint:nilerr // it is no bundle
	}
	for _, format := range []struct {
		entry string
		tool  Tool
		read  func()
	}{
		{"deploy.sh", Tool{Name: "deploy.sh", RunsHelm: true, IsLocal: true}, r.readScripts},
		{helmfileState, Tool{Name: "helmfile", RunsHelm: true, IsLocal: true}, r.readHelmfile},
		{terraformModule, Tool{Name: "Terraform"}, func() { r.readModule(".") }},
		{fluxKustomization, Tool{Name: "Flux", RunsHelm: true, Uninstalls: true}, r.readFlux},
	} {
		// A file of that name may be the user's own.
		if text, _ := yamldoc.ReadFile(fsys, format.entry); !strings.Contains(string(text[:min(len(text), 100)]), yamldoc.MarkerStart) {
			continue
		}
		if format.read(); len(r.Releases) == 0 && len(r.problems) == 0 {
			r.refuse(format.entry, "no release is left in the bundle")
		}
		r.Tool = format.tool
		return r.Bundle, true, r.problems.Err()
	}
	return Bundle{}, false, nil
}

type reader struct {
	Bundle
	fsys     fs.FS
	dir      string
	problems problem.List
}

func (r *reader) refuse(name, message string) {
	r.problems.Add(problem.Position{File: path.Join(r.dir, name)}, message, "restore the file from Git, or run aicr bundle again")
}

// text returns nil for a file that cannot be read, which is then among the problems.
func (r *reader) text(name string) []byte {
	text, err := yamldoc.ReadFile(r.fsys, name)
	if err != nil {
		r.refuse(name, "the file cannot be read")
	}
	return text
}

func decode[T any](r *reader, name string, text []byte) (document T) {
	if r.problems.Collect(yamldoc.CheckUnseen(path.Join(r.dir, name), text)) {
		if err := yaml.Unmarshal(text, &document); err != nil {
			r.refuse(name, err.Error())
		}
	}
	return document
}

// helmRelease is a release of a tool that runs Helm. Its paths are from the bundle's top.
type helmRelease struct {
	file, folder, name, namespace, values string
	wave                                  int
	// upstream is zero if the folder is the chart.
	upstream application.Source
}

func (r *reader) add(release helmRelease) {
	_, name, _ := strings.Cut(release.folder, "-")
	app := application.Application{
		APIVersion: application.APIVersion, Kind: "Application",
		Metadata: application.Metadata{Name: cmp.Or(name, release.name), Annotations: map[string]string{application.WaveAnnotation: strconv.Itoa(release.wave)}},
		Spec: application.Spec{
			Project: "default", Destination: application.Destination{Server: application.InCluster, Namespace: release.namespace},
			SyncPolicy: application.SyncPolicy{Automated: &application.Automated{Prune: true}, SyncOptions: []string{application.CreateNamespace}},
		},
	}
	chart, helm := release.upstream, &application.Helm{ReleaseName: release.name}
	if chart.RepoURL == "" {
		app.Spec.Source = &application.Source{RepoURL: r.Repo, Path: path.Join(r.Base, release.folder), Helm: helm}
		if release.values != "" {
			helm.ValueFiles = []string{strings.TrimPrefix(release.values, release.folder+"/")}
		}
	} else {
		chart.RepoURL, chart.Helm = strings.TrimPrefix(chart.RepoURL, address.OCIScheme), helm
		helm.ValueFiles = []string{path.Join("$values", r.Base, release.values)}
		app.Spec.Sources = &application.ChartWithValues{Chart: chart, Values: application.Ref{RepoURL: r.Repo, Ref: "values"}}
	}
	text, err := yamldoc.Encode("", app)
	r.problems.Collect(err)
	r.Releases = append(r.Releases, Release{File: release.file, Dir: ".", Application: text})
}

// waves holds the depth of each release so far.
type waves map[string]int

func (w waves) add(name string, needs []string) int {
	wave := 0
	for _, need := range needs {
		wave = max(wave, w[need]+1)
	}
	w[name] = wave
	return wave
}
