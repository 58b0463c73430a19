package deployers

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/assemble"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/config/site"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/oci"
)

// Request is what a run asks of its deployer.
type Request struct {
	// Name may be empty.
	Name     string
	Settings Settings
	// ForSite is true for a site, and Site is that site if it could be read.
	ForSite bool
	Site    *site.Site
	// Artifact is nil for a bundle that goes into a folder.
	Artifact *oci.Location
}

// Choose returns beside an error a deployer to go on checking with.
func Choose(request Request) (assemble.Maker, error) {
	all := table(request.settings())
	chosen, err := request.find(all)
	if err != nil {
		return only[deploy.SiteDeployer](all)[0], err
	}
	var problems problem.List
	for _, row := range all {
		if owner, ok := row.Deployer.(deploy.FlagOwner); ok && row.Name != chosen.Name {
			problems.Collect(owner.CheckUnused(chosen.Name))
		}
	}
	if forArtifacts, ok := chosen.Deployer.(deploy.ArtifactDeployer); ok && request.Artifact != nil {
		chosen.Deployer, err = forArtifacts.Into(deploy.Artifact{Repository: request.Artifact.Repository, Tag: request.Artifact.Tag})
		problems.Collect(err)
	}
	return chosen, problems.Err()
}

// Defaults returns the names of the deployers that a recipe and a site get if the user names none.
func Defaults() (forRecipe, forSite string) {
	all := table(Settings{})
	return all[0].Name, only[deploy.SiteDeployer](all)[0].Name
}

// settings lets the site say what the flags do not. Its place in Git is not that of an artifact.
func (r Request) settings() Settings {
	if r.Site == nil {
		return r.Settings
	}
	given, repo := &r.Settings.ArgoCD, r.Site.Repo
	if r.Artifact == nil {
		given.Repo, given.Revision, given.RepoPath = cmp.Or(given.Repo, repo.URL), cmp.Or(given.Revision, repo.Revision), cmp.Or(given.RepoPath, repo.Path)
	}
	given.OrderedUpgrades = given.OrderedUpgrades || r.Site.OrderedUpgrades
	return r.Settings
}

func (r Request) find(all rows) (assemble.Maker, error) {
	able := all
	if r.ForSite {
		able = only[deploy.SiteDeployer](able)
	}
	if r.Artifact != nil {
		able = only[deploy.ArtifactDeployer](able)
	}
	name, at := cmp.Or(strings.ToLower(r.Name), able[0].Name), problem.Flag("deployer")
	if i := slices.Index(able.names(), name); i >= 0 {
		return able[i], nil
	}
	var err error
	switch choice := strings.Join(able.names(), " or "); {
	case slices.Contains([]string{"argocd-helm", "fleet"}, name): // AICR's
		err = problem.New(at, name+" is not supported", "use one of: "+strings.Join(all.names(), ", "))
	case !slices.Contains(all.names(), name):
		err = problem.New(at, fmt.Sprintf("unknown deployer %q", name), problem.Suggest(name, all.names()))
	case r.ForSite && !slices.Contains(only[deploy.SiteDeployer](all).names(), name):
		err = problem.New(at, "a site needs Argo CD", "use "+choice)
	default:
		err = problem.New(problem.Flag("output"), "this deployer cannot read a bundle from a registry", "name a folder, or use --deployer "+choice)
	}
	return assemble.Maker{}, err
}

// only returns the rows whose deployer is a T.
func only[T any](all rows) rows {
	return slices.DeleteFunc(slices.Clone(all), func(row assemble.Maker) bool {
		_, is := row.Deployer.(T)
		return !is
	})
}
