package image

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Mention is one place where an object names an image.
type Mention struct {
	// Image is as the object writes it, with its parts joined.
	Image string
	// Field is where it stands, as in spec.containers[0].image.
	Field string
	// Doubt, if set, says why Image is not all that the cluster will pull.
	Doubt string
	// PerOS is true if the nodes' operating system joins the tag at run time.
	PerOS bool
}

// Operands names the images of a custom resource whose tags its operator completes.
type Operands struct {
	Group string `yaml:"group"`
	Kind  string `yaml:"kind"`
	// PerOS lists the fields of the images whose tag gets a dash and the nodes' operating system.
	PerOS []string `yaml:"perOS"`
	// PerKernel names a field beside such an image that, if true, puts the kernel's version in the tag too.
	PerKernel string `yaml:"perKernel"`
}

// Finder finds images by the shapes in which objects write them, and knows these resources beyond that.
type Finder []Operands

// In returns the images that an object names.
func (f Finder) In(object manifest.Object) []Mention {
	var mentions []Mention
	f.search(object, func(mention Mention) string {
		mentions = append(mentions, mention)
		return mention.Image
	})
	return mentions
}

// Relocate returns the object with its images in the mirror, as far as they can be rewritten.
func (f Finder) Relocate(object manifest.Object, mirrors Mirrors) manifest.Object {
	moved, isChanged := manifest.Object{APIVersion: object.APIVersion, Kind: object.Kind, Namespace: object.Namespace, Name: object.Name, Place: object.Place}, false
	moved.Place.Node = clone(object.Place.Node)
	f.search(moved, func(mention Mention) string {
		target, _ := mirrors.Apply(mention.Image)
		isChanged = isChanged || target != mention.Image
		return target
	})
	if !isChanged {
		return object
	}
	return moved
}

func clone(node *yaml.Node) *yaml.Node {
	copied := *node
	copied.Content = slices.Clone(node.Content)
	for i, child := range copied.Content {
		copied.Content[i] = clone(child)
	}
	return &copied
}

// search is one pass over an object.
type search struct {
	finder Finder
	// visit returns what the image is to be. Only if that differs are nodes changed.
	visit    func(Mention) string
	operands Operands
	// anyField also looks outside containers, as in a custom resource.
	anyField bool
	// isSettings is true in a ConfigMap's own data, where most is no image and doubts would be noise.
	isSettings bool
	// depth counts the texts that the nodes are embedded in.
	depth int
}

func (f Finder) search(object manifest.Object, visit func(Mention) string) {
	search{finder: f, visit: visit}.object(object.Place.Node, "")
}

func (s search) object(node *yaml.Node, field string) {
	object := manifest.Object{APIVersion: yamldoc.Scalar(node, "apiVersion"), Kind: yamldoc.Scalar(node, "kind")}
	group := object.Group()
	if _, _, isCRD := object.Defines(); isCRD || (group == "" && object.Kind == "Secret") || (group == "argoproj.io" && strings.HasPrefix(object.Kind, "App")) {
		return
	}
	s.isSettings = group == "" && object.Kind == "ConfigMap"
	s.anyField, s.operands = s.isSettings || strings.Contains(group, "."), Operands{}
	for _, known := range s.finder {
		if known.Group == group && known.Kind == object.Kind {
			s.operands = known
		}
	}
	s.fields(node, field, "metadata", "status")
}

func (s search) fields(node *yaml.Node, field string, skip ...string) {
	for key, value := range yamldoc.Entries(node) {
		name, at := key.Value, strings.TrimPrefix(field+"."+key.Value, ".")
		switch lower := strings.ToLower(name); {
		case slices.Contains(skip, name):
		case strings.HasSuffix(lower, "containers") && value.Kind == yaml.SequenceNode:
			for i, container := range value.Content {
				s.container(container, item(at, i))
			}
		case name == "image" && yamldoc.Scalar(value, "reference") != "": // a volume
			s.whole(yamldoc.Lookup(value, "reference"), at+".reference")
		case s.anyField && strings.HasSuffix(lower, "image") && s.named(node, name, value, at):
		case s.anyField && strings.HasSuffix(lower, "images") && value.Kind != yaml.ScalarNode:
			s.collection(value, at)
		default:
			s.node(value, at)
		}
	}
}

func item(field string, i int) string { return field + "[" + strconv.Itoa(i) + "]" }

func (s search) node(node *yaml.Node, field string) {
	switch {
	case node.Kind == yaml.SequenceNode:
		for i, child := range node.Content {
			s.node(child, item(field, i))
		}
	case node.Kind == yaml.ScalarNode && s.anyField:
		s.text(node, field)
	case yamldoc.Scalar(node, "apiVersion") != "" && yamldoc.Scalar(node, "kind") != "" && yamldoc.Lookup(node, "metadata") != nil:
		s.object(node, field)
	default:
		s.fields(node, field, "metadata")
	}
}

// container also finds the images that an operator is told to start.
func (s search) container(node *yaml.Node, field string) {
	read := []string{"command", "args", "env"}
	if image := yamldoc.Lookup(node, "image"); isText(image) && (!s.anyField || yamldoc.Lookup(node, "repository") == nil) {
		s.whole(image, field+".image")
		read = append(read, "image")
	}
	for _, list := range []string{"command", "args"} {
		previous := ""
		for i, argument := range yamldoc.Items(node, list) {
			s.words(argument, item(field+"."+list, i), previous)
			if previous = ""; strings.HasPrefix(argument.Value, "-") {
				previous = argument.Value
			}
		}
	}
	for i, variable := range yamldoc.Items(node, "env") {
		if value := yamldoc.Lookup(variable, "value"); isText(value) {
			s.words(value, item(field+".env", i)+".value", yamldoc.Scalar(variable, "name"))
		}
	}
	s.fields(node, field, read...)
}

// collection looks at each member of a list or a map of images.
func (s search) collection(node *yaml.Node, field string) {
	member := func(value *yaml.Node, at string) {
		if !s.named(nil, "", value, at) {
			s.node(value, at)
		}
	}
	if node.Kind == yaml.SequenceNode {
		for i, value := range node.Content {
			member(value, item(field, i))
		}
		return
	}
	for key, value := range yamldoc.Entries(node) {
		if key.Value != "registry" && key.Value != "repository" {
			member(value, field+"."+key.Value)
		}
	}
}

func isText(node *yaml.Node) bool {
	return node != nil && node.Kind == yaml.ScalarNode && node.Value != "" && node.ShortTag() == "!!str"
}
