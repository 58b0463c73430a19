package plan

import (
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/config/quirks"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/image"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Images says where a cluster pulls from. Without Mirrors it is empty.
type Images struct {
	Mirrors image.Mirrors
	// At says where each FROM was given.
	At     map[string]problem.Position
	Finder image.Finder
	// NodeOS names the operating systems that the recipe allows its nodes, as a driver's tag does.
	NodeOS []string
}

// planImages lets a cluster's own mirror for a FROM win over the flag's.
func (l *loader) planImages(cluster *Cluster) {
	mirrors, err := image.ParseMirrors(l.ImageMirrors)
	l.problems.CollectAt(problem.Flag("image-mirror"), err)
	at := map[string]problem.Position{}
	for from := range mirrors {
		at[from] = problem.Flag("image-mirror")
	}
	if entry := cluster.Entry; entry != nil {
		own, err := image.ParseMirrors(entry.ImageMirrors)
		l.problems.CollectAt(entry.Place.At("imageMirrors"), err)
		for from, to := range own {
			mirrors[from], at[from] = to, entry.Place.At("imageMirrors")
		}
	}
	if len(mirrors) > 0 {
		known := l.quirks.Images
		cluster.Images = Images{Mirrors: mirrors, At: at, Finder: known.Finder, NodeOS: cluster.nodeOS(known)}
	}
}

func (c *Cluster) nodeOS(known quirks.Images) []string {
	if c.Recipe.Criteria == nil {
		return nil
	}
	system := c.Recipe.Criteria.Specific()["os"]
	if _, isKnown := known.Systems[system]; isKnown {
		for _, constraint := range c.Constraints() {
			version := strings.TrimLeft(constraint.Value, "= ")
			if constraint.Name == "OS.release.VERSION_ID" && version != "" && strings.Trim(version, "0123456789.") == "" {
				return []string{system + version}
			}
		}
	}
	return known.Systems[system]
}
