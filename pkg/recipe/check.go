package recipe

import (
	"fmt"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/naming"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Check reports what keeps a component that Fill has completed from being deployed.
func (c *Component) Check() error {
	check := checker{Component: c}
	if c.Type != typeHelm && c.Type != typeKustomize {
		check.add("type", fmt.Sprintf("unknown type %q", c.Type), problem.Suggest(c.Type, []string{typeHelm, typeKustomize}))
		return check.problems.Err()
	}
	shape := c.Shape()
	switch shape {
	case RepositoryChart:
		check.repositoryChart()
	case GitChart, GitKustomization:
		check.git()
	case LocalChart, LocalKustomization, ManifestsOnly:
		check.local()
	}
	if c.Namespace != "" {
		check.collect("namespace", naming.CheckNamespace(c.Namespace))
	} else if shape.IsChart() {
		check.add("namespace", c.Name+" has no namespace", "set namespace, or pass --data with a component registry that gives one")
	}
	if c.ReleaseName != "" {
		check.collect("releaseName", naming.CheckRelease(c.ReleaseName))
	}
	if len(c.Patches) > 0 && c.Type != typeKustomize {
		check.add("patches", "patches apply to Kustomize components only", "change a chart through its values, and a manifest in its file")
	}
	if at := c.CRDsDisownedAt(); at != nil && !shape.IsChart() {
		check.problems.Add(*at, "ownsCRDs applies to a chart's crds/ only, and "+c.Name+" has no chart", "remove it, and leave the CRDs of others out of the component")
	}
	check.problems.Collect(c.ArgoCD.Check(c.Namespace))
	return check.problems.Err()
}

type checker struct {
	*Component
	problems problem.List
}

func (c *checker) add(field, message, remedy string) {
	c.problems.Add(c.Place.At(field), message, remedy)
}

func (c *checker) collect(field string, err error) { c.problems.CollectAt(c.Place.At(field), err) }

func (c *checker) repositoryChart() {
	if c.Tag != "" {
		c.add("tag", c.Name+" has a tag but no path", "for a chart in Git, set path (. for the top); for a chart repository, use version instead of tag")
		return
	}
	c.collect("source", address.CheckChartRepository(c.Source))
	if strings.HasSuffix(c.Source, "/index.yaml") || strings.HasSuffix(c.Source, ".tgz") || strings.HasSuffix(c.Source, ".git") {
		c.add("source", "this is not the URL of a chart repository", "give the URL that helm repo add takes; a chart in Git needs path and tag")
	}
	if strings.ContainsFunc(c.Chart, func(r rune) bool { return !isChartNameRune(r) }) || strings.HasPrefix(c.Chart, "-") || strings.HasPrefix(c.Chart, ".") {
		c.add("chart", fmt.Sprintf("%q is not the name of a chart", c.Chart), "give the bare name; the rest of its address belongs in source")
	}
	if c.Version == "" {
		c.add("version", c.Name+" has no version", "set version to an exact one, such as 1.2.3")
	} else {
		c.collect("version", helmchart.CheckExact(c.Name, c.Version, address.IsOCI(c.Source)))
	}
}

func isChartNameRune(r rune) bool {
	return (r >= 'a' && r <= 'z') || (r >= 'A' && r <= 'Z') || (r >= '0' && r <= '9') || r == '-' || r == '_' || r == '.'
}

func (c *checker) git() {
	c.collect("source", address.CheckRemoteGit(c.Source))
	c.collect("path", naming.CheckRepositoryPath(c.Path))
	switch {
	case c.Tag == "":
		c.add("tag", c.Name+" has no tag", "set tag to a Git tag or commit")
	case c.Tag == "HEAD" || strings.HasSuffix(c.Tag, ".x"):
		c.add("tag", fmt.Sprintf("%s follows %q, which moves", c.Name, c.Tag), "set tag to a Git tag or commit")
	default:
		c.collect("tag", naming.CheckRevision(c.Tag))
	}
}

func (c *checker) local() {
	const fromRegistry = "; if a component registry should supply it, --data takes the recipes/ folder of an AICR checkout"
	switch {
	case c.Tag != "":
		c.add("tag", c.Name+" has a tag but no source", "set source to the Git repository, or remove the tag")
	case c.Type == typeKustomize && c.Path == "":
		c.add("path", c.Name+" has no path", "set path to the folder of its kustomization.yaml")
	case c.Path == "" && !c.hasManifests():
		c.add("source", c.Name+" has nothing to deploy", "give it a source, a path or manifestFiles"+fromRegistry)
	}
}
