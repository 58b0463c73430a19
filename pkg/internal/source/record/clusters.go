package record

import (
	"io/fs"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
)

// Cluster is what the provenance at the top of a site says of one.
type Cluster struct {
	Name        string             `yaml:"name"`
	Destination application.Target `yaml:"destination,flow"`
	KubeVersion string             `yaml:"kubeVersion,omitempty"`
	// Snapshot is a path from the top of the repository.
	Snapshot string `yaml:"snapshot,omitempty"`
}

// Clusters returns those of the site in dir. Any other folder has none, and so has a site whose record is damaged.
func Clusters(fsys fs.FS, dir string) []Cluster {
	read, _ := readProvenance(fsys, dir) // verify reports the damage
	return read.Clusters
}

// AllSettings returns those of the bundle at the top of fsys, and of the bundles of its clusters, which lie in clustersDir.
func AllSettings(fsys fs.FS, clustersDir string) []Setting {
	top, _ := readProvenance(fsys, ".") // as above
	for _, cluster := range top.Clusters {
		own, _ := readProvenance(fsys, clustersDir+"/"+cluster.Name)
		top.Settings = slices.Concat(top.Settings, own.Settings)
	}
	return top.Settings
}
