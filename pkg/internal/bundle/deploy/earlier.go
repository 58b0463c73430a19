package deploy

import (
	"io/fs"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Recaller is a deployer whose files say how a bundle is deployed, which a run that replaces them must know.
type Recaller interface {
	// Recall takes a bundle of any release. What is not its own, or is damaged, says nothing.
	Recall(bundle fs.FS) Earlier
}

// Earlier is what a deployer's files say.
type Earlier struct {
	// Flags are the values, given or default, that hold for the whole bundle.
	Flags        map[string]string
	Applications []Application
	// ReadInPlace are the folders whose chart is installed as soon as it changes, and before its new values are there.
	ReadInPlace []string
}

// Application is one that deploys the folder Dir.
type Application struct {
	Name, Dir, Wave string
	// Flags are the values with which flags alone would give the same Application.
	Flags map[string]string
	// Upstream is set if the chart comes from elsewhere, and the values from the folder.
	Upstream *localformat.Upstream
	// Release is the name of its Helm release, in Namespace.
	Release, Namespace string
	SyncsByItself      bool
}

// FolderName returns a folder's name without its number.
func FolderName(dir string) string {
	_, name, _ := strings.Cut(path.Base(dir), "-")
	return name
}

// ReadApplication takes a generated one. Its Dir is the folder's path in the repository.
func ReadApplication(root *yaml.Node) Application {
	metadata, spec := yamldoc.Lookup(root, "metadata"), yamldoc.Lookup(root, "spec")
	retry := yamldoc.Lookup(spec, "syncPolicy", "retry")
	app := Application{
		Name: yamldoc.Scalar(metadata, "name"), Wave: yamldoc.Scalar(metadata, "annotations", application.WaveAnnotation),
		Namespace: yamldoc.Scalar(spec, "destination", "namespace"), SyncsByItself: yamldoc.Lookup(spec, "syncPolicy", "automated") != nil,
		Flags: map[string]string{
			"argocd-namespace":                       yamldoc.Scalar(metadata, "namespace"),
			"argocd-project":                         yamldoc.Scalar(spec, "project"),
			"argocd-destination-server":              yamldoc.Scalar(spec, "destination", "server"),
			"argocd-destination-name":                yamldoc.Scalar(spec, "destination", "name"),
			"argocd-cascade-delete":                  Switch("", len(yamldoc.Items(metadata, "finalizers")) > 0).Value,
			"argocd-revision-history-limit":          yamldoc.Scalar(spec, "revisionHistoryLimit"),
			"argocd-sync-retry-limit":                yamldoc.Scalar(retry, "limit"),
			"argocd-sync-retry-backoff-duration":     yamldoc.Scalar(retry, "backoff", "duration"),
			"argocd-sync-retry-backoff-factor":       yamldoc.Scalar(retry, "backoff", "factor"),
			"argocd-sync-retry-backoff-max-duration": yamldoc.Scalar(retry, "backoff", "maxDuration"),
		},
	}
	sources := yamldoc.Items(spec, "sources")
	if len(sources) == 0 {
		sources = append(sources, yamldoc.Lookup(spec, "source"))
	}
	chart, own := sources[0], sources[len(sources)-1]
	if app.Release = yamldoc.Scalar(chart, "helm", "releaseName"); app.Release == "" {
		app.Release = app.Name
	}
	app.Dir = yamldoc.Scalar(own, "path")
	if files := yamldoc.Items(chart, "helm", "valueFiles"); chart != own && len(files) > 0 {
		_, file, _ := strings.Cut(files[0].Value, "/")
		app.Dir, app.Upstream = path.Dir(file), upstreamOf(chart)
	}
	// A chart with its values inline says nothing of where the bundle is, and each artifact has a tag of its own.
	if repo := yamldoc.Scalar(own, "repoURL"); app.Dir != "" {
		if app.Flags["repo"] = repo; !address.IsOCI(repo) {
			app.Flags["revision"] = yamldoc.Scalar(own, "targetRevision")
		}
	}
	return app
}

func upstreamOf(source *yaml.Node) *localformat.Upstream {
	upstream := &localformat.Upstream{
		Source: yamldoc.Scalar(source, "repoURL"), Chart: yamldoc.Scalar(source, "chart"),
		Path: yamldoc.Scalar(source, "path"), Version: yamldoc.Scalar(source, "targetRevision"),
	}
	if upstream.Chart != "" && !strings.Contains(upstream.Source, "://") {
		upstream.Source = address.OCIScheme + upstream.Source
	}
	return upstream
}
