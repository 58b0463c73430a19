package image

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

const (
	noTag       = "it has no tag or digest"
	noName      = "it has a tag or a digest, but no name"
	noReference = "it is not an image's name"
)

// spelling is an image in the fields of a map.
type spelling struct {
	// parts make up the name, in order.
	parts       []*yaml.Node
	tag, digest string
}

// whole reports a field that holds all of an image. To a kubelet, one without a tag is latest.
func (s search) whole(node *yaml.Node, field string) {
	s.report(Mention{Image: strings.TrimSpace(node.Value), Field: field}, node)
}

// named reports the image under a key of parent, if that is what the value is.
func (s search) named(parent *yaml.Node, key string, value *yaml.Node, field string) (isImage bool) {
	var found spelling
	switch {
	case value.Kind == yaml.MappingNode && key == "" && yamldoc.Lookup(value, "image") != nil:
		return false // a list's member whose name is only a label
	case value.Kind == yaml.MappingNode:
		parent, found = value, inMap(value)
	case !isText(value) || strings.Contains(value.Value, "://") || strings.Contains(value.Value, "\n"):
		return false
	default:
		found = besideKey(parent, key, value)
	}
	mention := Mention{Image: found.String(), Field: field}
	_, isValid := Parse(mention.Image)
	isOff := yamldoc.Scalar(parent, "enabled") == "false"
	switch isCertain := key == "image" && !s.isSettings; {
	case len(found.parts) == 0:
		if found.tag+found.digest == "" || s.isSettings || isOff {
			return false
		}
		mention.Doubt = noName
	case !isCertain && (!isValid || (!hasHost(mention.Image) && !hasVersion(mention.Image))):
		return false // many things are called an image
	case !hasVersion(mention.Image):
		// A bare name is a part that nobody configured.
		if isOff || !strings.ContainsAny(mention.Image, "/ ") {
			return false
		}
		mention.Doubt = noTag
	case slices.ContainsFunc(s.operands.PerOS, func(known string) bool { return strings.HasSuffix("."+field, "."+known) }) && !strings.Contains(mention.Image, "@"):
		if mention.PerOS = true; yamldoc.Scalar(parent, s.operands.PerKernel) == "true" {
			mention.PerOS, mention.Doubt = false, "its tag gets the version of each node's kernel"
		}
	}
	s.report(mention, found.parts...)
	return true
}

// inMap reads a map such as {registry, repository, name, tag, digest}.
func inMap(node *yaml.Node) spelling {
	name := texts(node, "newName", "image", "name")
	return spelling{
		parts: slices.Concat(first(texts(node, "registry", "hub")), first(texts(node, "repository", "repo")), first(name)),
		tag:   scalar(node, "newTag", "tag", "version"), digest: scalar(node, "digest", "sha"),
	}
}

// besideKey reads a name with the other parts beside it: repository and version
// for image, and agentImageTag or agentTag for agentImage.
func besideKey(parent *yaml.Node, key string, name *yaml.Node) spelling {
	found := spelling{parts: []*yaml.Node{name}}
	if key == "" {
		return found
	}
	stem := strings.TrimRight(key[:len(key)-len("image")], "_-")
	found.tag, found.digest = scalar(parent, key+"Tag", stem+"Tag", stem+"Version"), scalar(parent, key+"Digest", stem+"Digest")
	if key == "image" || key == "baseImage" {
		found.tag, found.digest = cmp.Or(found.tag, scalar(parent, "version", "tag")), cmp.Or(found.digest, scalar(parent, "digest", "sha", "containerSHA"))
		if !hasHost(name.Value) {
			found.parts = slices.Concat(first(texts(parent, "registry", "imageRegistry")), first(texts(parent, "repository", "imageRepository")), found.parts)
		}
	}
	return found
}

func (s spelling) String() string {
	names := make([]string, len(s.parts))
	for i, part := range s.parts {
		names[i] = strings.Trim(part.Value, "/ ")
	}
	if len(names) == 0 {
		return ""
	}
	text, tag, digest := strings.Join(names, "/"), s.tag, s.digest
	if strings.HasPrefix(tag, "sha256:") {
		tag, digest = "", tag
	}
	if tag != "" && !hasVersion(text) {
		text += ":" + tag
	}
	if digest != "" && !strings.Contains(text, "@") {
		if digest = strings.TrimPrefix(digest, "@"); !strings.Contains(digest, ":") {
			digest = "sha256:" + digest
		}
		text += "@" + digest
	}
	return text
}

// report hands a mention to the visitor, and respells the nodes of its name as that asks.
func (s search) report(mention Mention, parts ...*yaml.Node) {
	if _, isValid := Parse(mention.Image); !isValid && len(parts) > 0 {
		if s.isSettings {
			return
		}
		mention.Doubt, mention.PerOS = noReference, false
	}
	target := s.visit(mention)
	if target == mention.Image {
		return
	}
	written := make([]string, len(parts))
	for i, part := range parts {
		written[i] = strings.TrimSpace(part.Value)
	}
	changed, _ := Respell(written, mention.Image, target) // what stays shows when the caller looks again
	for i, part := range parts[:len(changed)] {
		part.Value = changed[i]
	}
}

func texts(node *yaml.Node, keys ...string) (found []*yaml.Node) {
	for _, key := range keys {
		if value := yamldoc.Lookup(node, key); isText(value) {
			found = append(found, value)
		}
	}
	return found
}

func first(nodes []*yaml.Node) []*yaml.Node { return nodes[:min(len(nodes), 1)] }

func scalar(node *yaml.Node, keys ...string) (text string) {
	for _, key := range keys {
		text = cmp.Or(text, yamldoc.Scalar(node, key))
	}
	return text
}
