// Package images lists the container images that a tree of Applications uses.
package images

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Use is one image on one cluster. Its JSON form is that of aicr images.
type Use struct {
	Cluster      string   `json:"cluster"`
	Image        string   `json:"image"`
	Applications []string `json:"applications"`
}

// Find returns the uses, sorted by cluster and image.
func Find(tree *walk.Tree) []Use {
	f := finder{
		reference: regexp.MustCompile(`^[\w][\w.:/-]*(@sha256:[0-9a-f]{64})?$`),
		qualified: regexp.MustCompile(`^[a-z0-9-]+(\.[a-z0-9-]+)+(:\d+)?(/[a-z0-9._-]+)+(:[\w.-]+|(:[\w.-]+)?@sha256:[0-9a-f]{64})$`),
	}
	users := map[[2]string][]string{}
	for _, app := range tree.Apps {
		for _, object := range app.Objects {
			if _, _, isCRD := object.Defines(); isCRD || !object.IsApplied() || object.Group() == "argoproj.io" && strings.HasPrefix(object.Kind, "App") {
				continue
			}
			yamldoc.Visit(object.Place.Node, func(node *yaml.Node) {
				for _, image := range f.in(node, object.IsCustom()) {
					if key := [2]string{app.Cluster(), image}; f.reference.MatchString(image) && !slices.Contains(users[key], app.Name) {
						users[key] = append(users[key], app.Name)
					}
				}
			})
		}
	}
	uses := []Use{}
	for _, key := range slices.SortedFunc(maps.Keys(users), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		uses = append(uses, Use{Cluster: key[0], Image: key[1], Applications: slices.Sorted(slices.Values(users[key]))})
	}
	return uses
}

type finder struct {
	// reference matches anything that can be an image, and qualified only what can hardly be anything else.
	reference, qualified *regexp.Regexp
}

// in returns the images that a map names in its own fields.
func (f finder) in(node *yaml.Node, isCustom bool) []string {
	var images []string
	for _, list := range []string{"containers", "initContainers", "ephemeralContainers"} {
		for _, container := range yamldoc.Items(node, list) {
			if !isCustom {
				images = append(images, yamldoc.Scalar(container, "image"))
			}
			images = append(images, f.passedTo(container)...)
		}
	}
	if image := yamldoc.Lookup(node, "image"); image != nil && image.Kind == yaml.MappingNode {
		name := cmp.Or(yamldoc.Scalar(image, "reference"), yamldoc.Scalar(image, "repository"))
		images = append(images, compose(yamldoc.Scalar(image, "registry"), name, yamldoc.Scalar(image, "tag"), yamldoc.Scalar(image, "digest")))
	} else if name := yamldoc.Scalar(node, "image"); isCustom {
		repository, version := yamldoc.Scalar(node, "repository"), cmp.Or(yamldoc.Scalar(node, "version"), yamldoc.Scalar(node, "tag"))
		// A bare name outside a container, without a repository and a version, is a part that nobody configured.
		if yamldoc.Lookup(node, "name") != nil || (repository != "" && version != "") || strings.ContainsAny(name, ":/") {
			images = append(images, compose(repository, name, version, ""))
		}
	}
	return images
}

// passedTo returns the images that an operator is told to start, in its arguments or its environment.
func (f finder) passedTo(container *yaml.Node) []string {
	var candidates []string
	for _, argument := range yamldoc.Items(container, "args") {
		candidates = append(candidates, argument.Value[strings.LastIndex(argument.Value, "=")+1:])
	}
	for _, variable := range yamldoc.Items(container, "env") {
		candidates = append(candidates, yamldoc.Scalar(variable, "value"))
	}
	return slices.DeleteFunc(candidates, func(text string) bool { return !f.qualified.MatchString(text) })
}

func compose(parent, name, version, digest string) string {
	if name == "" {
		return ""
	}
	if parent != "" {
		name = strings.TrimSuffix(parent, "/") + "/" + name
	}
	if strings.HasPrefix(version, "sha256:") {
		version, digest = "", version
	}
	if version != "" && !strings.ContainsAny(name[strings.LastIndex(name, "/")+1:], ":@") {
		name += ":" + version
	}
	if digest != "" && !strings.Contains(name, "@") {
		name += "@" + digest
	}
	return name
}
