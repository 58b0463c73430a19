package bundler

import (
	"io"
	"slices"
	"time"

	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/argocd"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/output"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/plan"
	"github.com/aicr-bundler/aicr/pkg/internal/config/scheduling"
	"github.com/aicr-bundler/aicr/pkg/internal/deployers"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
)

// Options mirror the flags of aicr bundle, which docs/user/cli-reference.md describes.
type Options struct {
	// Recipe or Site names the input file; "-" reads Stdin.
	Recipe, Site string
	Stdin        io.Reader
	// Clusters limits a run to these clusters of the site.
	Clusters []string
	// DataDir and then DataDirs are layers of data, the later winning.
	DataDir  string
	DataDirs []string
	// Profile is name=value.
	Profile string
	// OutputDir is by default the working directory. It may be oci://HOST/REPO:TAG or oci-layout:PATH[:TAG].
	OutputDir string
	// Deployer is by default helm, and for a site argocd.
	Deployer string

	// ValueFiles are component:FILE; the others component:path=value, or for Unset component:path.
	ValueFiles, SetJSON, Set, SetString, Unset []string
	// SetFile are component:path=FILE.
	SetFile []string
	// MetricSeries and MetricNamespaces widen what Prometheus collects.
	MetricSeries, MetricNamespaces []string

	// ImageMirrors are FROM=TO pairs that relocate images.
	ImageMirrors []string

	Scheduling Scheduling
	ArgoCD     argocd.Settings
	Fetch      Fetch
	// FluxNamespace is by default flux-system.
	FluxNamespace string
	// Parallel lets components that do not depend on each other go together.
	Parallel bool

	VendorCharts, UpdatePins bool
	// RenderTimeout bounds each render of a chart or a kustomization; by default to 90 s.
	RenderTimeout time.Duration
	// Force replaces hand edits and strangers' files. Check writes nothing.
	Force, Check bool
}

type (
	// Scheduling holds node selectors, tolerations and workload settings.
	Scheduling = scheduling.Flags
	// Fetch says how charts and Git repositories are reached.
	Fetch = fetch.Options
)

func (o Options) request() plan.Request {
	// An empty --data, as from a variable that is not set, is none.
	data := slices.DeleteFunc(append([]string{o.DataDir}, o.DataDirs...), func(dir string) bool { return dir == "" })
	return plan.Request{
		Recipe: o.Recipe, Site: o.Site, Stdin: o.Stdin, Clusters: o.Clusters, DataDirs: data, Profile: o.Profile, ImageMirrors: o.ImageMirrors,
		Scheduling: o.Scheduling, Metrics: plan.Metrics{Series: o.MetricSeries, Namespaces: o.MetricNamespaces},
		Values: plan.ValueFlags{Files: o.ValueFiles, SetJSON: o.SetJSON, Set: o.Set, SetString: o.SetString, SetFile: o.SetFile, Unset: o.Unset},
	}
}

func (o Options) deployerRequest(asked *plan.Plan, target output.Target) deployers.Request {
	return deployers.Request{
		Name: o.Deployer, Settings: deployers.Settings{ArgoCD: o.ArgoCD, FluxNamespace: o.FluxNamespace, PlainHTTP: o.Fetch.PlainHTTP},
		ForSite: o.Site != "", Site: asked.Site, Artifact: target.Artifact,
	}
}

// checkInput refuses flags that do not go with a recipe, or with a site.
func (o Options) checkInput() error {
	switch {
	case o.Site == "" && len(o.Clusters) > 0:
		return problem.New(problem.Flag("cluster"), "there are clusters only in a site", "pass --site, or leave this flag out")
	case o.Site != "" && len(o.ValueFiles)+len(o.Set)+len(o.SetString)+len(o.SetJSON)+len(o.SetFile)+len(o.Unset) > 0:
		// A site's values belong in its file, where the next run finds them.
		return problem.New(problem.Flag("site"), "a site takes no --set, --set-string, --set-json, --set-file, --values or --unset", "use a cluster's values, enable and disable")
	}
	return nil
}
