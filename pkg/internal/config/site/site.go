// Package site reads a site file: the clusters that one Argo CD manages, and
// what each of them runs.
package site

import (
	"context"
	"fmt"
	"path"
	"path/filepath"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/config/criteria"
	"github.com/aicr-bundler/aicr/pkg/internal/config/scheduling"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/cluster"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/naming"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

const (
	// ClustersDir holds a bundle for each cluster, in the output folder.
	ClustersDir = "clusters"

	maxClusters = 2000
)

// Site is a site file.
type Site struct {
	Kind            string                   `yaml:"kind" examples:"Site"`
	APIVersion      string                   `yaml:"apiVersion"`
	Repo            Repo                     `yaml:"repo" doc:"Where in Git the generated folder will be."`
	PinsFile        string                   `yaml:"pins" doc:"A file with versions and values by component, which win over recipes."`
	Values          map[string]*values.Value `yaml:"values" doc:"Values by component, for every cluster that has it. A ring's and a cluster's win over them."`
	Projects        bool                     `yaml:"projects" doc:"Give each cluster a least-privilege AppProject."`
	OrderedUpgrades bool                     `yaml:"orderedUpgrades" doc:"Let a commit reach each wave only after the earlier ones, as --argocd-ordered-upgrades does."`
	Clusters        []Cluster                `yaml:"clusters" required:"true"`

	Place yamldoc.Place `yaml:"-"`
	Pins  Pins          `yaml:"-"`
	// Sums are the hashes of the site file and the pins file.
	Sums map[string]string `yaml:"-"`
}

// Repo is a folder in a Git repository.
type Repo struct {
	URL      string `yaml:"url"`
	Revision string `yaml:"revision" doc:"By default main."`
	Path     string `yaml:"path" doc:"By default where the output folder lies in a clone of the repository, or else its top."`
}

// Cluster takes its components from one of Recipe, Criteria and Overlay.
type Cluster struct {
	Name         string                   `yaml:"name" required:"true" doc:"Names the cluster's folder, and starts its Applications' names."`
	Recipe       string                   `yaml:"recipe" doc:"A recipe file, from the site file's folder."`
	Criteria     *criteria.Criteria       `yaml:"criteria" doc:"Compose the recipe from the overlays in --data that match."`
	Overlay      string                   `yaml:"overlay" doc:"Compose the recipe from this overlay in --data and its ancestors."`
	Profile      string                   `yaml:"profile" doc:"name=value, for the profile that the overlays declare."`
	Destination  application.Target       `yaml:"destination" required:"true" doc:"The cluster, as Argo CD knows it."`
	KubeVersion  string                   `yaml:"kubeVersion" doc:"The cluster's Kubernetes version, for which it is checked."`
	Snapshot     string                   `yaml:"snapshot" doc:"What aicr snapshot has written of the cluster, against which it is checked."`
	PinsFile     string                   `yaml:"pins" doc:"A versions file, which wins over the site's. Clusters that share one make a ring."`
	Versions     map[string]string        `yaml:"versions" doc:"Versions by component, which win over all versions files."`
	Values       map[string]*values.Value `yaml:"values" doc:"Values by component, which win over all others."`
	Namespaces   map[string]string        `yaml:"namespaces" doc:"Namespaces by component, which win over the recipe's."`
	Enable       []string                 `yaml:"enable" doc:"Components to turn on."`
	Disable      []string                 `yaml:"disable" doc:"Components to turn off."`
	Hold         []string                 `yaml:"hold" doc:"Components that, with their dependants, sync only by hand."`
	Scheduling   scheduling.Flags         `yaml:"scheduling" doc:"The scheduling flags, for this cluster."`
	ImageMirrors []string                 `yaml:"imageMirrors" doc:"FROM=TO, as --image-mirror takes it, for this cluster."`

	Place yamldoc.Place `yaml:"-"`
	Pins  Pins          `yaml:"-"`
}

// Load reads a site file and its pins. Where the faults leave something to go
// on with, it returns the site beside the error.
func Load(file input.File) (*Site, error) {
	place, err := yamldoc.ParseOne(file.Name, file.Text, yamldoc.Standard)
	if err != nil {
		return nil, err
	}
	if err := input.CheckHeader(place, "Site"); err != nil {
		return nil, err
	}
	site := &Site{Place: place, Sums: map[string]string{record.SiteInput: filetree.Sum(file.Text)}}
	var problems problem.List
	problems.Collect(yamldoc.Decode(place, site))
	if count := len(site.Clusters); count == 0 || count > maxClusters {
		problems.Add(place.At("clusters"), fmt.Sprintf("the site has %d clusters", count), fmt.Sprintf("list from 1 to %d under clusters", maxClusters))
		return nil, problems.Err()
	}
	site.checkRepo(&problems)
	site.checkClusters(&problems)
	if !problems.Collect(site.checkPlaces()) {
		return nil, problems.Err()
	}
	site.loadPins(&problems)
	return site, problems.Err()
}

// Name returns the site file's name, without its folder.
func (s *Site) Name() string { return filepath.Base(s.Place.File) }

// Find returns the cluster with a name. Its error has no position.
func (s *Site) Find(name string) (*Cluster, error) {
	var known []string
	for i, c := range s.Clusters {
		if c.Name == name {
			return &s.Clusters[i], nil
		}
		known = append(known, c.Name)
	}
	return nil, problem.New(problem.Position{}, fmt.Sprintf("unknown cluster %q", name), problem.Suggest(name, known))
}

// Resolve returns the path of a file that the site file names.
func (s *Site) Resolve(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(filepath.Dir(s.Place.File), filepath.FromSlash(name))
}

// InRepository returns the path of such a file from the top of the site's clone or, if there is none, from the site's folder.
// It is empty if name is, or if the file lies outside that.
func (s *Site) InRepository(name string) string {
	_, dir, _ := git.Locate(filepath.Dir(s.Place.File))
	if within := path.Join(dir, filepath.ToSlash(name)); name != "" && !filepath.IsAbs(name) && filepath.IsLocal(within) {
		return within
	}
	return ""
}

// checkPlaces keeps a committed site file, which may be a stranger's, from naming a file outside its clone.
func (s *Site) checkPlaces() error {
	var problems problem.List
	checked := map[string]bool{"": true}
	check := func(name string, at problem.Position) {
		if !checked[name] {
			checked[name] = true
			problems.CollectAt(at, input.CheckInClone(context.Background(), s.Place.File, s.Resolve(name), "move it into the repository, or take an overlay from --data"))
		}
	}
	check(s.PinsFile, s.Place.At("pins"))
	for _, c := range s.Clusters {
		check(c.Recipe, c.Place.At("recipe"))
		check(c.PinsFile, c.Place.At("pins"))
	}
	return problems.Err()
}

// checkRepo clears what it refuses, so that nothing reports it again.
func (s *Site) checkRepo(problems *problem.List) {
	check := func(field string, value *string, accept func(string) error) {
		if *value != "" && !problems.CollectAt(s.Place.Field("repo").At(field), accept(*value)) {
			*value = ""
		}
	}
	check("url", &s.Repo.URL, address.CheckGit)
	check("revision", &s.Repo.Revision, naming.CheckRevision)
	check("path", &s.Repo.Path, naming.CheckRepositoryPath)
}

func (s *Site) checkClusters(problems *problem.List) {
	names, destinations := map[string]problem.Position{}, map[string]string{}
	for i := range s.Clusters {
		c := &s.Clusters[i]
		c.Place = s.Place.Field("clusters").Item(i)
		if first, repeated := names[c.Name]; repeated {
			problems.Add(c.Place.At("name"), fmt.Sprintf("duplicate cluster %q, first at %s", c.Name, first), "rename one")
		}
		names[c.Name] = c.Place.At("name")
		problems.CollectAt(c.Place.At("name"), naming.CheckApplication(c.Name))

		at, destination := c.Place.At("destination"), c.Destination.In("").Cluster()
		if other, repeated := destinations[destination]; destination == "" {
			problems.Add(at, "the cluster "+c.Name+" has no destination", "write destination: {name: NAME} or {server: URL}")
		} else if problems.CollectAt(at, c.Destination.Check()) && repeated {
			problems.Add(at, fmt.Sprintf("the clusters %s and %s have one destination", other, c.Name), "give each its own, or merge the two")
		}
		destinations[destination] = c.Name

		if c.KubeVersion != "" {
			problems.CollectAt(c.Place.At("kubeVersion"), cluster.CheckVersion(c.KubeVersion))
		}
		if c.Snapshot != "" && s.InRepository(c.Snapshot) == "" {
			problems.Add(c.Place.At("snapshot"), "the snapshot lies outside the repository", "move it in, and give its path from the site file's folder")
		}
		if !c.HasOneOrigin() {
			problems.Add(c.Place.Position(), "the cluster "+c.Name+" needs exactly one of recipe, criteria and overlay", "keep one")
		}
	}
}

// HasOneOrigin reports whether exactly one of Recipe, Criteria and Overlay is set.
func (c *Cluster) HasOneOrigin() bool {
	count := 0
	for _, isSet := range []bool{c.Recipe != "", c.Criteria != nil, c.Overlay != ""} {
		if isSet {
			count++
		}
	}
	return count == 1
}
