package image

import "github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"

// Named is In for a caller that knows by itself whether the object reaches the cluster.
func (f Finder) Named(object manifest.Object) (mentions []Mention) {
	search{finder: f, visit: func(mention Mention) string {
		mentions = append(mentions, mention)
		return mention.Image
	}}.object(object.Place.Node, "")
	return mentions
}
