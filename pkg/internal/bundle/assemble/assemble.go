// Package assemble puts together the folders, what a deployer added, and the
// files that every bundle has at its top. It comes last, so that the provenance
// knows of all that was read and fetched.
package assemble

import (
	"maps"
	"path"
	"strings"
	"sync"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/build"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/plan"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/readme"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
	"github.com/aicr-bundler/aicr/pkg/internal/vcsrules"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Files returns all that belongs in the output folder, but for the checksums.txt at its top.
// The settings to record are by the folder of their provenance.
func Files(asked *plan.Plan, clusters []build.Cluster, added Added, maker Maker, settings map[string][]record.Setting) (filetree.Tree, error) {
	if asked.Site == nil {
		return bundle(clusters[0], added.Clusters[0], maker, record.Provenance{Settings: settings["."], Catalogues: asked.Catalogues})
	}
	files, err := siteTop(asked, added.Top, maker, settings["."])
	if err != nil {
		return nil, err
	}
	var mutex sync.Mutex
	errs := parallel.Each(len(clusters), func(i int) error {
		own, err := bundle(clusters[i], added.Clusters[i], maker, record.Provenance{Settings: settings[clusters[i].Plan.Dir]})
		if err != nil {
			return err
		}
		own.Add(record.ChecksumsFile, record.ChecksumsOf(own).Encode())
		mutex.Lock()
		defer mutex.Unlock()
		files.Mount(clusters[i].Plan.Dir, own)
		return nil
	})
	return files, problem.Join(errs...)
}

// Superseded lists the files that the deployer wants gone from the output folder.
func Superseded(clusters []build.Cluster, added Added) []string {
	var found []string
	for i, cluster := range clusters {
		for _, name := range added.Clusters[i].Superseded {
			found = append(found, path.Join(cluster.Plan.Dir, name))
		}
	}
	return found
}

// IfAbsent lists the files that give way to the user's own.
func IfAbsent() []string { return []string{vcsrules.AttributesFile} }

// bundle completes made, which has what is known of the run.
func bundle(cluster build.Cluster, added deploy.Output, maker Maker, made record.Provenance) (filetree.Tree, error) {
	page := readme.Page{Title: "Bundle", Input: cluster.Plan.Input, Steps: maker.Steps("."), Rest: added.Readme}
	if cluster.Cluster != nil {
		page.Title, page.Steps = "Cluster "+cluster.Cluster.Name, maker.Steps("../..")
	}
	made.Deployer, made.Inputs, made.Pins, made.Relocation = maker.Name, cluster.Plan.Inputs.Sums(), cluster.Pins.Used(), cluster.Relocation
	made.OwnValues, made.Upgrades, made.Constraints = cluster.Plan.OwnValues(), cluster.Upgrades, cluster.Plan.Constraints()
	provenance, err := made.Encode(cluster.Marker)
	if err != nil {
		return nil, err
	}
	return localformat.Assemble(cluster.Folders, withTopFiles(added.Files, page, provenance, "[0-9]*-*/**"))
}

func siteTop(asked *plan.Plan, added deploy.Output, maker Maker, settings []record.Setting) (filetree.Tree, error) {
	page := readme.Page{Title: "Site", Input: asked.Site.Name(), Steps: maker.Steps("."), Rest: added.Readme}
	made := record.Provenance{Deployer: maker.Name, Settings: settings, Inputs: asked.Site.Sums, Catalogues: asked.Catalogues}
	for _, cluster := range asked.Clusters {
		entry := cluster.Entry
		page.Clusters = append(page.Clusters, readme.Cluster{Dir: cluster.Dir, Destination: entry.Destination.In("").Cluster()})
		made.Clusters = append(made.Clusters, record.Cluster{Name: entry.Name, Destination: entry.Destination, KubeVersion: entry.KubeVersion, Snapshot: asked.Site.InRepository(entry.Snapshot)})
	}
	provenance, err := made.Encode(yamldoc.Marker(asked.Site.Name()))
	return withTopFiles(added.Files, page, provenance), err
}

// withTopFiles takes, in below, patterns for the generated folders.
func withTopFiles(added filetree.Tree, page readme.Page, provenance []byte, below ...string) filetree.Tree {
	files := maps.Clone(added)
	files.Add(readme.FileName, page.Markdown())
	files.Add(record.ProvenanceFile, provenance)
	patterns := []string{vcsrules.AttributesFile, record.ChecksumsFile}
	for _, name := range files.Paths() {
		if !strings.Contains(name, "/") {
			patterns = append(patterns, name)
		}
	}
	files.Add(vcsrules.AttributesFile, vcsrules.ForTop(append(patterns, below...)))
	return files
}
