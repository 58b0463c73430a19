package identity

import (
	"cmp"
	"path"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// app is what makes an Application the one that it is. The zero value is one that cannot be read.
type app struct {
	name, namespace, project string
	destination              application.Destination
	// repo and path are those of the bundle's own files: for a child, of its folder.
	repo, path string
}

// source is as much of one as says where an Application's folder is.
type source struct{ repo, path, ref, valueFile string }

func (a *app) locate(sources []source) {
	for _, s := range sources {
		if file, isLent := strings.CutPrefix(s.valueFile, "$"); isLent {
			_, file, _ = strings.Cut(file, "/")
			a.path = path.Dir(file)
		} else if s.ref != "" {
			a.repo = s.repo
		} else {
			a.repo, a.path = s.repo, path.Clean(s.path)
		}
	}
}

func (a app) folderName() string {
	_, name, _ := strings.Cut(path.Base(a.path), "-")
	return name
}

func deployerOf(provenance []byte) string {
	return yamldoc.Scalar(yamldoc.Glance(provenance), "deployer")
}

func fromYAML(data []byte) app {
	root := yamldoc.Glance(data)
	spec := yamldoc.Lookup(root, "spec")
	found := app{
		name: yamldoc.Scalar(root, "metadata", "name"), namespace: yamldoc.Scalar(root, "metadata", "namespace"), project: yamldoc.Scalar(spec, "project"),
		destination: application.Destination{Server: yamldoc.Scalar(spec, "destination", "server"), Name: yamldoc.Scalar(spec, "destination", "name")},
	}
	var sources []source
	for _, node := range append(yamldoc.Items(spec, "sources"), yamldoc.Lookup(spec, "source")) {
		// A chart with inline values says nothing of where the bundle is.
		if node == nil || yamldoc.Lookup(node, "helm", "values") != nil {
			continue
		}
		s := source{repo: yamldoc.Scalar(node, "repoURL"), path: yamldoc.Scalar(node, "path"), ref: yamldoc.Scalar(node, "ref")}
		if files := yamldoc.Items(node, "helm", "valueFiles"); len(files) > 0 {
			s.valueFile = files[0].Value
		}
		sources = append(sources, s)
	}
	found.locate(sources)
	return found
}

// compare passes over what is unknown on either side.
func (c *comparison) compare(what, flag, old, now, subject string) {
	if old != "" && now != "" {
		c.add(change{what: what, flag: flag, old: old, now: now}, subject)
	}
}

func (c *comparison) compareRoots(old, now app) {
	c.compareHomes(old, now)
	c.compare("the root Application's name", "app-name", old.name, now.name, "")
	c.compare("the project", "argocd-project", old.project, now.project, "")
}

func (c *comparison) compareHomes(old, now app) {
	if !address.SameGit(old.repo, now.repo) && old.repo != application.PlaceholderRepo {
		c.compare("the repository", "repo", address.Redact(old.repo), address.Redact(now.repo), "")
	}
	c.compare("the path in the repository", "repo-path", old.path, now.path, "")
	c.compare("Argo CD's namespace", "argocd-namespace", old.namespace, now.namespace, "")
}

// compareChildren takes the folder of the children's bundle, from the top of the output.
func (c *comparison) compareChildren(dir string, old, now app) {
	if old.name == "" || now.name == "" {
		return
	}
	name := subject(dir, now.folderName())
	prefix := func(a app) string { return cmp.Or(strings.TrimSuffix(a.name, a.folderName()), "none") }
	c.compare("the name prefix", "argocd-name-prefix", prefix(old), prefix(now), "")
	c.compare("the project", "argocd-project", old.project, now.project, name)
	flag := "argocd-destination-server"
	if old.destination.Name+now.destination.Name != "" {
		flag = "argocd-destination-name"
	}
	c.compare("the destination", flag, old.destination.Cluster(), now.destination.Cluster(), name)
	top := func(a app) string {
		return path.Clean(strings.TrimSuffix(path.Dir(a.path), strings.TrimPrefix(dir, ".")))
	}
	old.path, now.path = top(old), top(now)
	c.compareHomes(old, now)
}
