package identity

import (
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// compareMirrors takes the earlier provenance of the bundle in dir. Another
// mirror is a choice, and an image that no mirror takes is told of as it is found.
func (c *comparison) compareMirrors(dir string, provenance []byte) {
	cluster := c.clusters[dir]
	if cluster == nil || len(cluster.Images.Mirrors) > 0 {
		return
	}
	var hosts []string
	for _, moved := range yamldoc.Items(yamldoc.Glance(provenance), "images") {
		host, _, _ := strings.Cut(yamldoc.Scalar(moved, "image"), "/")
		hosts = append(hosts, host)
	}
	slices.Sort(hosts)
	name := ""
	if cluster.Entry != nil {
		name = cluster.Entry.Name
	}
	c.compare("the image mirror", "image-mirror", strings.Join(slices.Compact(hosts), ", "), "none", name)
}
