package bundler

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/argocd"
	"github.com/aicr-bundler/aicr/pkg/internal/config/quirks"
	"github.com/aicr-bundler/aicr/pkg/internal/config/registry"
	"github.com/aicr-bundler/aicr/pkg/internal/config/site"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

// The deployers.
const (
	deployHelm      = "helm"
	deployArgoCD    = "argocd"
	deployTerraform = "argocd-terraform"
)

// Deployers returns the values that Options.Deployer takes.
func Deployers() []string { return []string{deployHelm, deployArgoCD, deployTerraform} }

// run is one call of Bundle: a job for the recipe, or one for each cluster of the site.
type run struct {
	Options
	argo              argocd.Settings // completed
	isDefaultDeployer bool
	site              *site.Site
	jobs              []*job
	fetcher           *fetch.Client
	quirks            map[string]quirks.Quirk

	// problems are those found so far. The run goes on as far as it can, to report all at once.
	problems problem.List
	warnings []string

	// What the jobs of a site have in common is worked out, and held, once.
	registries   parallel.Memo[string, registry.Registry]
	valueFiles   parallel.Memo[string, *values.Value]
	encoded      parallel.Memo[[sha256.Size]byte, []byte]
	localCharts  parallel.Memo[[2]string, filetree.Tree]
	privateFiles parallel.Memo[string, struct{}]
	inspections  parallel.Memo[[4]string, inspection]
	shared       parallel.Memo[string, filetree.File]
}

// newRun reads the input. It returns an error only if there is nothing to go on with.
func newRun(options Options) (*run, error) {
	r := &run{Options: options}
	var err error
	if r.quirks, err = quirks.Load(); err != nil {
		return nil, err
	}
	r.fetcher, err = fetch.New(options.Fetch)
	r.problems.Collect(err)
	r.checkOptions()
	switch {
	case (r.Recipe == "") == (r.Site == ""):
		r.problems.Add(problem.Position{}, "give either a recipe or a site", "pass --recipe FILE or --site FILE; aicr init writes a recipe to start from")
	case r.Site != "":
		r.loadSite()
	default:
		r.completeArgoCD(r.ArgoCD)
		if j := r.loadJob(r.Recipe, problem.Flag("recipe"), nil); j != nil {
			r.jobs = []*job{j}
		}
	}
	if len(r.jobs) == 0 {
		return r, r.problems.Err()
	}
	return r, nil
}

func (r *run) close() {
	r.fetcher.Close()
	for _, j := range r.jobs {
		j.inputs.Close()
	}
}

func (r *run) checkOptions() {
	r.isDefaultDeployer = r.Deployer == ""
	switch r.Deployer = strings.ToLower(r.Deployer); {
	case r.Deployer == "" && r.Site != "":
		r.Deployer = deployArgoCD
	case r.Deployer == "":
		r.Deployer = deployHelm
	case slices.Contains([]string{"argocd-helm", "flux", "helmfile", "fleet"}, r.Deployer):
		r.problems.Add(problem.Flag("deployer"), r.Deployer+" is not supported", "use one of: "+strings.Join(Deployers(), ", "))
	case !slices.Contains(Deployers(), r.Deployer):
		r.problems.Add(problem.Flag("deployer"), fmt.Sprintf("unknown deployer %q", r.Deployer), problem.Suggest(r.Deployer, Deployers()))
	}
	if scheme, _, isURL := strings.Cut(r.OutputDir, "://"); isURL {
		r.problems.Add(problem.Flag("output"), scheme+":// is not supported", "name a folder, and commit it to Git")
	}
	if len(r.Clusters) > 0 && r.Site == "" {
		r.problems.Add(problem.Flag("cluster"), "there are clusters only in a site", "pass --site, or leave this flag out")
	}
	if limit := r.ArgoCD.SyncRetryLimit; r.Deployer == deployTerraform && limit != nil && *limit < 0 {
		r.problems.Add(problem.Flag("argocd-sync-retry-limit"),
			"the Terraform provider has no retry.refresh, so an unlimited retry would never leave a bad commit", "give a limit")
	}
}

func (r *run) completeArgoCD(given argocd.Settings) {
	var err error
	r.argo, err = given.Complete()
	r.problems.Collect(err)
	switch {
	case r.Deployer == deployHelm && given != (argocd.Settings{}):
		r.warnings = append(r.warnings, "the Argo CD flags have no effect with the helm deployer; did you mean --deployer argocd?")
	case r.Deployer != deployHelm && given.Repo == "":
		r.warnings = append(r.warnings, "no repository is given, so the Applications name the placeholder "+application.PlaceholderRepo+"; set --repo, or a site's repo.url")
	}
}

// loadJob returns nil for a recipe that cannot be read at all.
func (r *run) loadJob(name string, at problem.Position, cluster *site.Cluster) *job {
	file, err := input.Load(name, r.Stdin)
	if !r.problems.CollectAt(at, err) {
		return nil
	}
	parsed, err := recipe.Parse(file.Name, file.Text)
	if r.problems.Collect(err); parsed == nil {
		return nil
	}
	return r.newJob(parsed, filetree.Sum(file.Text), filepath.Dir(name), cluster)
}

// build makes every job's folders: first all that takes no fetching, so that
// bad input is reported at once, and then the rest.
func (r *run) build(ctx context.Context) error {
	top := r.earlier(".")
	r.checkReplaced(top)
	var parts []*part
	for _, j := range r.selected() {
		j.check()
		if j.cluster == nil {
			j.pins = fetch.NewPins(top.Pins)
		} else {
			j.pins = fetch.NewPins(r.earlier(j.dir()).Pins)
		}
		parts = append(parts, j.parts...)
	}
	for _, err := range parallel.Each(len(parts), func(i int) error { return parts[i].prepare(ctx) }) {
		r.problems.Collect(err)
	}
	r.checkNames()
	if err := r.problems.Err(); err != nil {
		return err
	}
	parts = slices.DeleteFunc(parts, func(p *part) bool { return p.pending == nil })
	errs := parallel.Limited(parallel.Downloads, len(parts), func(i int) error { return parts[i].finish(ctx) })
	if err := ctx.Err(); err != nil {
		return err
	}
	return problem.Join(errs...)
}

// earlier returns the record of the bundle that this run replaces in a folder of the output.
func (r *run) earlier(dir string) record.Earlier {
	origin, err := record.ReadEarlier(filepath.Join(r.OutputDir, dir), r.Force || r.Check)
	if r.problems.Collect(err); r.UpdatePins {
		origin.Pins = nil
	}
	return origin
}

// checkReplaced keeps a forgotten flag from removing every Application in the output folder.
func (r *run) checkReplaced(earlier record.Earlier) {
	switch at := (problem.Position{File: r.OutputDir}); {
	case r.Force || r.Check:
	case earlier.IsSite && r.site == nil:
		r.problems.Add(at, "holds a whole site, which one recipe's bundle would replace", "use --site, name another folder, or pass --force")
	case r.isDefaultDeployer && earlier.Deployer != "" && earlier.Deployer != r.Deployer:
		r.problems.Add(at, "holds a bundle for "+earlier.Deployer+", and no deployer is given",
			"pass --deployer "+earlier.Deployer+" to keep it so, or --deployer "+r.Deployer+" to change it")
	}
}

// selected returns the jobs that this run regenerates.
func (r *run) selected() []*job {
	return slices.DeleteFunc(slices.Clone(r.jobs), func(j *job) bool {
		return j.cluster != nil && len(r.Clusters) > 0 && !slices.Contains(r.Clusters, j.cluster.Name)
	})
}
