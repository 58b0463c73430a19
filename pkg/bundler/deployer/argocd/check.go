package argocd

import (
	"cmp"
	"fmt"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/naming"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Check refuses bad settings, and Applications that Argo CD could not tell apart or render.
func (d Deployer) Check(request deploy.Request) (warnings []string, err error) {
	var problems problem.List
	given := d.Settings
	if request.Site != nil && given.DestinationName+given.DestinationServer+given.NamePrefix != "" {
		problems.Add(problem.Flag("site"), "a site takes no destination or name prefix from flags", "they follow from each cluster's destination and name")
	}
	if given.Repo == "" {
		warnings = append(warnings, "no repository is given, so the Applications name the placeholder "+application.PlaceholderRepo+"; set --repo, or a site's repo.url")
	}
	settings, err := given.Complete()
	problems.Collect(err)
	taken := claims{applications: deploy.Names{}, releases: map[release]string{}}
	if request.Site != nil {
		taken.applications[settings.AppName] = "the site's root"
	}
	for _, bundle := range request.Bundles {
		own := settings.forCluster(bundle.Cluster)
		if bundle.Cluster != nil {
			problems.CollectAt(bundle.Cluster.Place.At("name"), own.checkCluster(bundle.Cluster.Name, request.Site.Projects))
		}
		for folder, component := range bundle.Each() {
			_, err := own.child(folder, component, bundle.ServerSideApply)
			problems.CollectAt(component.At, err)
		}
		for _, component := range bundle.Components {
			if at := component.CRDsDisownedAt; at != nil {
				problems.Add(*at, component.Name+" is not to upgrade its chart's crds/, and Argo CD applies them with the rest",
					"set ownsCRDs: true on the component, or use --deployer helm, helmfile or flux")
			}
		}
		problems.Collect(taken.add(own, bundle))
	}
	return append(warnings, d.tagWarnings()...), problems.Err()
}

func (s Settings) checkCluster(name string, hasProject bool) error {
	var problems problem.List
	if naming.CheckApplication(name) == nil {
		problems.Collect(naming.CheckApplication(s.AppName))
	}
	if hasProject && name == s.Project {
		problems.Add(problem.Position{}, "the cluster's AppProject would replace "+s.Project+", which the roots use", "rename the cluster")
	}
	return problems.Err()
}

func (s Settings) checkChild(app application.Application, folder localformat.Folder) error {
	switch upstream := folder.Upstream; {
	case app.Metadata.Name == s.AppName:
		return problem.New(problem.Position{}, fmt.Sprintf("the root Application is named %s too", s.AppName), "rename the component, or the root with --app-name")
	case !folder.IsChart() && upstream.Path != "" && address.SameGit(upstream.Source, s.Repo) && upstream.Version != s.Revision:
		return problem.New(problem.Position{}, "Argo CD cannot read the chart and its values from two revisions of one repository",
			"pass --vendor-charts, or give the chart as a local path")
	case s.NamePrefix != "" && len(app.Metadata.Name) > naming.MaxApplication:
		return naming.CheckApplication(app.Metadata.Name)
	case !folder.IsChart() && s.isArtifact():
		return s.checkInline(app)
	}
	return nil
}

// claims holds the owner of each Application's name, and the cluster of the site that deploys each release.
type claims struct {
	applications deploy.Names
	releases     map[release]string
}

type release struct{ cluster, namespace, name string }

func (c claims) add(settings Settings, bundle deploy.Bundle) error {
	var problems problem.List
	cluster, of := bundle.Cluster, ""
	if cluster != nil {
		of = " of " + cluster.Name
		problems.CollectAt(cluster.Place.At("name"), c.applications.Claim(settings.AppName, "the root"+of))
	}
	for _, component := range bundle.Components {
		for _, name := range component.Releases {
			_, isTaken := c.applications[settings.NamePrefix+name]
			problems.CollectAt(component.At, c.applications.Claim(settings.NamePrefix+name, "the component "+component.Name+of))
			if isTaken || cluster == nil {
				continue
			}
			key := release{cmp.Or(component.ArgoCD.Destination, cluster.Destination).In("").Cluster(), component.Namespace, name}
			if first, found := c.releases[key]; found {
				problems.Add(cluster.Place.Position(),
					fmt.Sprintf("%s and %s both deploy %s to the namespace %q of the cluster %s", first, cluster.Name, name, key.namespace, key.cluster),
					fmt.Sprintf("give one a namespace of its own, with namespaces: {%s: NAME}", component.Name))
			}
			c.releases[key] = cluster.Name
		}
	}
	return problems.Err()
}
