package bundler

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/argocd"
	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/flux"
	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/helm"
	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/helmfile"
	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/terraform"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/assemble"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/plan"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// deployers is the one table of deployers. Without a name, a run takes the first that can serve it.
func deployers(options Options) []assemble.Maker {
	return []assemble.Maker{
		{Name: "helm", Deployer: helm.Deployer{PlainHTTP: options.Fetch.PlainHTTP, ArgoCD: options.ArgoCD}},
		{Name: "argocd", Deployer: argocd.Deployer{Settings: options.ArgoCD}},
		{Name: "argocd-terraform", Deployer: terraform.Deployer{Settings: options.ArgoCD}},
		{Name: "helmfile", Deployer: helmfile.Deployer{PlainHTTP: options.Fetch.PlainHTTP, ArgoCD: options.ArgoCD}},
		{Name: "flux", Deployer: flux.Deployer{Namespace: options.FluxNamespace, PlainHTTP: options.Fetch.PlainHTTP, ArgoCD: options.ArgoCD}},
	}
}

// checkFlux refuses Flux's setting where the deployer never gets to see it.
func (o Options) checkFlux(chosen assemble.Maker) error {
	if _, takesIt := chosen.Deployer.(flux.Deployer); o.FluxNamespace != "" && !takesIt {
		return problem.New(problem.Flag("flux-namespace"), "a bundle for "+chosen.Name+" has no objects of Flux's", "leave it out, or use --deployer flux")
	}
	return nil
}

// Deployers returns the values that Options.Deployer takes.
func Deployers() []string { return namesOf(deployers(Options{})) }

func namesOf(table []assemble.Maker) []string {
	names := make([]string, len(table))
	for i, row := range table {
		names[i] = row.Name
	}
	return names
}

// chooseDeployer returns beside an error a deployer to go on checking with.
func chooseDeployer(options Options, asked *plan.Plan) (assemble.Maker, error) {
	if s := asked.Site; s != nil {
		given := &options.ArgoCD
		given.Repo, given.Revision, given.RepoPath = cmp.Or(given.Repo, s.Repo.URL), cmp.Or(given.Revision, s.Repo.Revision), cmp.Or(given.RepoPath, s.Repo.Path)
		given.OrderedUpgrades = given.OrderedUpgrades || s.OrderedUpgrades
	}
	table := deployers(options)
	forSites := slices.DeleteFunc(slices.Clone(table), func(row assemble.Maker) bool {
		_, servesSites := row.Deployer.(deploy.SiteDeployer)
		return !servesSites
	})
	if options.Site != "" {
		table = forSites
	}
	name, at := cmp.Or(strings.ToLower(options.Deployer), table[0].Name), problem.Flag("deployer")
	switch i := slices.Index(namesOf(table), name); {
	case i >= 0:
		return table[i], nil
	case slices.Contains(Deployers(), name):
		return forSites[0], problem.New(at, "a site needs Argo CD", "use "+strings.Join(namesOf(forSites), " or "))
	case slices.Contains([]string{"argocd-helm", "fleet"}, name):
		return forSites[0], problem.New(at, name+" is not supported", "use one of: "+strings.Join(Deployers(), ", "))
	}
	return forSites[0], problem.New(at, fmt.Sprintf("unknown deployer %q", name), problem.Suggest(name, Deployers()))
}
