package manifest

import (
	"strings"

	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Outline is what places an object, with the rest at hand through Whole. It is never changed, so any number of clusters can share one.
type Outline struct {
	APIVersion, Kind, Namespace, Name, GenerateName string
	Annotations                                     map[string]string
	// Digest is equal for objects of equal text.
	Digest string
	// Position is where the object starts in the text that it was parsed from.
	Position problem.Position
	// Defines is set for a CRD.
	Defines *Definition

	text string
	// node is nil if text must be parsed again.
	node *yaml.Node
}

// Definition is what a CRD adds to a cluster.
type Definition struct {
	Group, Kind     string
	IsClusterScoped bool
	// APIs are those that it serves, as Helm's capabilities name them.
	APIs []string
}

// Outline drops the object's nodes unless told to keep them, since they take about ten times the memory of their text.
func (o Object) Outline(keepNodes bool) *Outline {
	text, _ := o.YAML() // what cannot be written fails whoever writes it
	outline := &Outline{
		APIVersion: o.APIVersion, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name, GenerateName: yamldoc.Scalar(o.Place.Node, "metadata", "generateName"),
		Annotations: o.Annotations(), Digest: filetree.Sum(text), Position: problem.Position{File: o.Place.File, Line: o.Place.Node.Line}, text: o.text,
	}
	if keepNodes || o.text == "" {
		outline.node = o.Place.Node
	}
	if group, kind, isCRD := o.Defines(); isCRD {
		outline.Defines = &Definition{Group: group, Kind: kind, IsClusterScoped: yamldoc.Scalar(o.Place.Node, "spec", "scope") == "Cluster"}
		for _, version := range yamldoc.Items(o.Place.Node, "spec", "versions") {
			if api := group + "/" + yamldoc.Scalar(version, "name"); yamldoc.Scalar(version, "served") != "false" {
				outline.Defines.APIs = append(outline.Defines.APIs, api, api+"/"+kind)
			}
		}
	}
	return outline
}

// Outlines is Outline for each of objects.
func Outlines(objects []Object, keepNodes bool) []*Outline {
	outlines := make([]*Outline, len(objects))
	for i, object := range objects {
		outlines[i] = object.Outline(keepNodes)
	}
	return outlines
}

// Saved is an outline as plain data.
type Saved struct {
	Fields Outline
	Text   string
}

// Save is false for an object that has no text of its own, such as an item of a List.
func (o *Outline) Save() (Saved, bool) { return Saved{*o, o.text}, o.text != "" }

// Identity is the same for two saved outlines only if one can stand for the other.
func (s Saved) Identity() string { return s.Fields.Digest + s.Fields.Position.String() }

// Outline undoes Save.
func (s Saved) Outline() *Outline {
	s.Fields.text, s.Fields.node = s.Text, nil
	return &s.Fields
}

// Whole returns the object with all its nodes, each on its line. If they were dropped, that costs a parse.
func (o *Outline) Whole() Object {
	whole := Object{APIVersion: o.APIVersion, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name, Place: yamldoc.Place{File: o.Position.File, Node: o.node}, text: o.text}
	if o.node != nil {
		return whole
	}
	whole.Place, _ = yamldoc.ParseOne(o.Position.File, []byte(o.text), yamldoc.Lenient) // it was parsed before
	if offset := o.Position.Line - whole.Place.Node.Line; offset != 0 {
		moved := map[*yaml.Node]bool{}
		yamldoc.Visit(whole.Place.Node, func(node *yaml.Node) {
			if !moved[node] {
				node.Line, moved[node] = node.Line+offset, true
			}
		})
	}
	return whole
}

// YAML returns the object as one YAML document.
func (o *Outline) YAML() ([]byte, error) {
	return Object{Place: yamldoc.Place{Node: o.node}, text: o.text}.YAML()
}

// Decode reads the object as Kubernetes does, into a struct or a map.
func (o *Outline) Decode(target any) error {
	text, err := o.YAML()
	if err != nil {
		return err
	}
	return kubeyaml.Unmarshal(text, target)
}

// MayHold is false if the object is known, without a parse, not to have a word.
func (o *Outline) MayHold(word string) bool { return o.text == "" || strings.Contains(o.text, word) }

// Group returns the object's API group; the core group is "".
func (o *Outline) Group() string { return Object{APIVersion: o.APIVersion}.Group() }

// IsArgo reports whether the object is of the given kind of Argo CD's.
func (o *Outline) IsArgo(kind string) bool { return o.Kind == kind && o.Group() == "argoproj.io" }

// IsCore reports whether the object is of the given kind of the core group.
func (o *Outline) IsCore(kind string) bool { return o.Kind == kind && o.Group() == "" }
