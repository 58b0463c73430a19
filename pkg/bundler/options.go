package bundler

import (
	"context"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/argocd"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/output"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/plan"
	"github.com/aicr-bundler/aicr/pkg/internal/config/scheduling"
	"github.com/aicr-bundler/aicr/pkg/internal/config/settings"
	"github.com/aicr-bundler/aicr/pkg/internal/deployers"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

// Options mirror the flags of aicr bundle, which docs/user/cli-reference.md describes.
type Options struct {
	// Recipe or Site names the input file; "-" reads Stdin.
	Recipe, Site string
	Stdin        io.Reader
	// Without either, Criteria or Overlay have a recipe composed from the data.
	Criteria recipe.Criteria
	Overlay  string
	// Overrides names a file of versions and values by component, for anything but a site.
	Overrides string
	// Clusters limits a run to these clusters of the site.
	Clusters []string
	// DataDirs are layers of data, the later winning: folders, or Git sources as in URL//recipes?ref=TAG.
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
	// ReadinessHooks adds a gate after each component whose readiness no deployer knows.
	ReadinessHooks bool

	VendorCharts, UpdatePins bool
	// RenderTimeout bounds each render of a chart or a kustomization; by default to 90 s.
	RenderTimeout time.Duration
	// Force replaces hand edits and strangers' files. Check writes nothing.
	Force, Check bool
	// Drop names the settings of the output folder's last run that this one goes without on purpose, each
	// as its flag without the dashes, or as in set=COMPONENT:PATH. Any other that is not given again stops the run.
	Drop []string
	// AllowSkew lets a chart and its values change together, though the old chart would fail or prune with the new values.
	AllowSkew bool
}

type (
	// Scheduling holds node selectors, tolerations and workload settings.
	Scheduling = scheduling.Flags
	// Fetch says how charts and Git repositories are reached.
	Fetch = fetch.Options
)

// flags returns the options that shape a bundle, as they would be typed.
func (o Options) flags() settings.Flags {
	flags := settings.Flags{
		"data": o.request().Layers(), "overrides": slices.DeleteFunc([]string{o.Overrides}, func(name string) bool { return name == "" }),
		"values": o.ValueFiles, "set": o.Set, "set-string": o.SetString, "set-json": o.SetJSON, "set-file": o.SetFile, "unset": o.Unset,
		"runtime-metrics-series": o.MetricSeries, "runtime-metrics-namespace": o.MetricNamespaces, "chart-mirror": o.Fetch.Mirrors, "image-mirror": o.ImageMirrors,
	}
	maps.Copy(flags, o.Scheduling.Typed())
	own := []deploy.Flag{{Name: "profile", Value: o.Profile}, {Name: "deployer", Value: o.Deployer}, deploy.Switch("vendor-charts", o.VendorCharts), deploy.Switch("parallel", o.Parallel),
		deploy.Switch("readiness-hooks", o.ReadinessHooks)}
	for _, flag := range append(own, deployers.Flags(o.deployerSettings())...) {
		if flag.Value != "" {
			flags[flag.Name] = []string{flag.Value}
		}
	}
	return flags
}

func (o Options) request() plan.Request {
	return plan.Request{
		Recipe: o.Recipe, Site: o.Site, Stdin: o.Stdin, Clusters: o.Clusters, DataDirs: o.DataDirs, Profile: o.Profile, ImageMirrors: o.ImageMirrors,
		Criteria: o.Criteria, Overlay: o.Overlay, Overrides: o.Overrides,
		Scheduling: o.Scheduling, Metrics: plan.Metrics{Series: o.MetricSeries, Namespaces: o.MetricNamespaces},
		Values: plan.ValueFlags{Files: o.ValueFiles, SetJSON: o.SetJSON, Set: o.Set, SetString: o.SetString, SetFile: o.SetFile, Unset: o.Unset},
	}
}

// load returns a plan even beside the first error, which is that of the input. The second is that of fetching its data.
func (o Options) load(ctx context.Context, fetcher *fetch.Client, outputDir string) (asked *plan.Plan, planErr, err error) {
	request := o.request()
	if o.UpdatePins {
		outputDir = ""
	}
	if request.HasGitData() {
		if err = fetch.Check(o.Fetch); err == nil {
			request, err = request.Fetched(ctx, fetcher, outputDir)
		}
	}
	if err != nil {
		return nil, nil, err
	}
	asked, planErr = plan.Load(request)
	return asked, planErr, nil
}

func (o Options) deployerSettings() deployers.Settings {
	return deployers.Settings{ArgoCD: o.ArgoCD, FluxNamespace: o.FluxNamespace, PlainHTTP: o.Fetch.PlainHTTP}
}

func (o Options) deployerRequest(asked *plan.Plan, target output.Target) deployers.Request {
	return deployers.Request{Name: o.Deployer, Settings: o.deployerSettings(), ForSite: o.Site != "", Site: asked.Site, Artifact: target.Artifact}
}
