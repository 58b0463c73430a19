package bundler

import (
	"cmp"
	"fmt"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

// releaseNames returns the names that the component's folders have or, with
// other values, could have. So a collision does not come and go with a value.
func (p *part) releaseNames() []string {
	names := []string{p.Name}
	if len(p.PreManifestFiles) > 0 || (len(p.folders) > 0 && p.folders[0].Name == p.Name+"-pre") {
		names = append(names, p.Name+"-pre")
	}
	if len(p.ManifestFiles)+len(p.RawManifestFiles) > 0 && p.Shape() != recipe.ManifestsOnly {
		names = append(names, p.Name+"-post")
	}
	return names
}

// checkNames refuses two Applications of one name, and two releases of one
// name in one namespace of one cluster, across the whole site.
func (r *run) checkNames() {
	applications, releases := map[string]string{}, map[[3]string]*part{}
	claim := func(name, owner string, at problem.Position) bool {
		first, taken := applications[name]
		if taken && first != owner {
			r.problems.Add(at, fmt.Sprintf("%s and %s both need the name %s", first, owner, name), "rename one of them")
		}
		applications[name] = owner
		return !taken
	}
	if r.site != nil {
		claim(r.argo.AppName, "the site's root", problem.Flag("app-name"))
	}
	for _, j := range r.jobs {
		of := ""
		if j.cluster != nil {
			of = " of " + j.cluster.Name
			claim(j.argo.AppName, "the root"+of, j.cluster.Place.At("name"))
		}
		for _, p := range j.parts {
			r.checkChildren(p)
			for _, name := range p.releaseNames() {
				if !claim(j.argo.NamePrefix+name, "the component "+p.Name+of, p.Place.At("name")) || j.cluster == nil {
					continue
				}
				release := [3]string{cmp.Or(p.ArgoCD.Destination, j.cluster.Destination).In("").Cluster(), p.Namespace, name}
				if first := releases[release]; first != nil {
					r.problems.Add(j.cluster.Place.Position(),
						fmt.Sprintf("%s and %s both deploy %s to the namespace %q of the cluster %s", first.job.cluster.Name, j.cluster.Name, name, p.Namespace, release[0]),
						fmt.Sprintf("give one a namespace of its own, with namespaces: {%s: NAME}", p.Name))
				}
				releases[release] = p
			}
		}
	}
}

// checkChildren reports what the deployer will refuse, along with all other bad input.
func (r *run) checkChildren(p *part) {
	if r.Deployer == deployHelm {
		return
	}
	for _, folder := range p.folders {
		_, err := p.job.argo.Child(folder, p.ArgoCD)
		r.problems.CollectAt(p.Place.At("name"), err)
	}
}
