// Package manifest reads Kubernetes objects from the user's files, renders
// AICR's manifest templates, and wraps objects so that Helm hands them on
// unchanged.
package manifest

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Object is one Kubernetes object.
type Object struct {
	APIVersion, Kind, Namespace, Name string
	Place                             yamldoc.Place

	// text is the object as written, or empty if Place.Node must be encoded.
	text string
}

// Group returns the object's API group; the core group is "".
func (o Object) Group() string {
	if group, _, found := strings.Cut(o.APIVersion, "/"); found {
		return group
	}
	return ""
}

// Defines returns the kind that the object defines, if it is a CRD.
func (o Object) Defines() (group, kind string, isCRD bool) {
	if o.Kind != "CustomResourceDefinition" || o.Group() != "apiextensions.k8s.io" {
		return "", "", false
	}
	return yamldoc.Scalar(o.Place.Node, "spec", "group"), yamldoc.Scalar(o.Place.Node, "spec", "names", "kind"), true
}

// YAML returns the object as one YAML document.
func (o Object) YAML() ([]byte, error) {
	if o.text != "" {
		return []byte(o.text), nil
	}
	return yamldoc.Encode("", helmProof(o.Place.Node))
}

// Parse returns the objects in one of the user's files, with the items of
// lists in their place.
func Parse(name string, text []byte) ([]Object, error) {
	objects, err := parseObjects(name, text, yamldoc.Kubernetes)
	var problems problem.List
	problems.Collect(err)
	for _, object := range objects {
		object.checkMetadata(&problems)
	}
	return objects, problems.Err()
}

// ParseLeniently is Parse for what Argo CD reads: it takes what Argo CD takes.
func ParseLeniently(name string, text []byte) ([]Object, error) {
	return parseObjects(name, text, yamldoc.Lenient)
}

func parseObjects(name string, text []byte, dialect yamldoc.Dialect) ([]Object, error) {
	// kubectl and Argo CD end the last line, which shows in a block scalar there.
	if !bytes.HasSuffix(text, []byte("\n")) {
		text = append(slices.Clip(text), '\n')
	}
	documents, err := yamldoc.Parse(name, text, dialect)
	if err != nil {
		return nil, err
	}
	var objects []Object
	var problems problem.List
	for _, document := range documents {
		objects = appendObjects(objects, yamldoc.Place{File: name, Node: document.Root}, document.Text, dialect, &problems)
	}
	return objects, problems.Err()
}

func appendObjects(objects []Object, place yamldoc.Place, text string, dialect yamldoc.Dialect, problems *problem.List) []Object {
	node := place.Node
	object := Object{
		APIVersion: yamldoc.Scalar(node, "apiVersion"),
		Kind:       yamldoc.Scalar(node, "kind"),
		Namespace:  yamldoc.Scalar(node, "metadata", "namespace"),
		Name:       yamldoc.Scalar(node, "metadata", "name"),
		Place:      place,
		text:       text,
	}
	if items := yamldoc.Lookup(node, "items"); object.isList(items, dialect) {
		if items != nil && items.Kind != yaml.SequenceNode && !yamldoc.IsNull(items) {
			problems.Add(place.At("items"), "items must be a list", "start each object with a dash")
		} else if items != nil {
			for i := range items.Content {
				objects = appendObjects(objects, place.Field("items").Item(i), "", dialect, problems)
			}
		}
		return objects
	}
	if missing := object.missingField(); missing != "" {
		problems.Add(place.Position(), "this is not a Kubernetes object: it has no "+missing, "give each document an apiVersion, a kind and a metadata.name")
		return objects
	}
	return append(objects, object)
}

// isList goes by the kind in the user's files. Argo CD goes by items alone: any list, or a null on an object with no spec or status.
func (o Object) isList(items *yaml.Node, dialect yamldoc.Dialect) bool {
	switch {
	case o.Kind == "List":
		return true
	case items == nil:
		return false
	case dialect != yamldoc.Lenient:
		return strings.HasSuffix(o.Kind, "List") && o.Name == ""
	}
	isBare := yamldoc.Lookup(o.Place.Node, "spec") == nil && yamldoc.Lookup(o.Place.Node, "status") == nil
	return o.Kind != "" && (items.Kind == yaml.SequenceNode || (yamldoc.IsNull(items) && isBare))
}

func (o Object) missingField() string {
	switch {
	case o.APIVersion == "":
		return "apiVersion"
	case o.Kind == "":
		return "kind"
	case o.Name == "" && yamldoc.Scalar(o.Place.Node, "metadata", "generateName") == "":
		return "metadata.name"
	}
	return ""
}

// checkMetadata refuses annotations and labels that are not strings. Argo CD
// and the API server would refuse them later, with no word of where they are.
func (o Object) checkMetadata(problems *problem.List) {
	for _, field := range []string{"annotations", "labels"} {
		for key, value := range yamldoc.Entries(yamldoc.Lookup(o.Place.Node, "metadata", field)) {
			_, isBool := yamldoc.Bool(value)
			tag := value.ShortTag()
			if (isBool || value.Kind != yaml.ScalarNode || tag == "!!int" || tag == "!!float") && !strings.HasPrefix(key.Value, hookAnnotation) {
				problems.Add(problem.Position{File: o.Place.File, Line: value.Line},
					fmt.Sprintf("the value of %s in %s is not a string", key.Value, field), "quote it")
			}
		}
	}
}

// CheckDistinct refuses two objects of one identity, of which only one would
// reach the cluster. Objects without a namespace count as in defaultNamespace.
func CheckDistinct(objects []Object, defaultNamespace string) error {
	var problems problem.List
	seen := map[[4]string]Object{}
	for _, object := range objects {
		identity := [4]string{object.Group(), object.Kind, object.Namespace, object.Name}
		if object.Namespace == "" {
			identity[2] = defaultNamespace
		}
		if first, repeated := seen[identity]; repeated && object.Name != "" {
			problems.Add(object.Place.Position(),
				fmt.Sprintf("%s %s is defined twice, first at %s", object.Kind, object.Name, first.Place.Position()), "keep one, or rename one")
		}
		seen[identity] = object
	}
	return problems.Err()
}

// MaxClientSideSize is the most JSON that client-side apply can take: it keeps
// a copy in the annotations, which may hold 256 KiB, its own key and Argo CD's
// tracking annotation included.
const MaxClientSideSize = 256<<10 - 1024

// Oversized reports whether the object needs server-side apply.
func (o Object) Oversized() bool {
	return jsonSize(o.Place.Node)+jsonSize(yamldoc.Lookup(o.Place.Node, "metadata", "annotations")) > MaxClientSideSize
}

// jsonSize never underestimates the node's size as compact JSON.
func jsonSize(node *yaml.Node) int {
	if node == nil {
		return 0
	}
	size := max(len(node.Value), 3) + 3
	for _, r := range node.Value {
		switch {
		case r > '\\' && r < '\u2028': // most text, and quickly
		case r == '"' || r == '\\' || r == '\n' || r == '\t':
			size++
		case r < ' ' || r == '<' || r == '>' || r == '&' || r == '\u2028' || r == '\u2029':
			size += 5
		}
	}
	for _, child := range node.Content {
		size += jsonSize(child)
	}
	return size
}

// HoldsOversized is Oversized for a rendered document. It parses only one that
// is large enough to matter.
func HoldsOversized(document []byte) bool {
	// In JSON each of these takes six bytes, and nothing else grows to more than twice its size.
	escaped := bytes.Count(document, []byte("<")) + bytes.Count(document, []byte(">")) + bytes.Count(document, []byte("&"))
	if 2*len(document)+5*escaped <= MaxClientSideSize {
		return false
	}
	objects, _ := ParseLeniently("", document) // what does not parse is not applied
	return slices.ContainsFunc(objects, Object.Oversized)
}

// Annotations returns the object's annotations, or nil.
func (o Object) Annotations() (annotations map[string]string) {
	for key, value := range yamldoc.Entries(yamldoc.Lookup(o.Place.Node, "metadata", "annotations")) {
		if annotations == nil {
			annotations = map[string]string{}
		}
		annotations[key.Value] = yamldoc.Scalar(value)
	}
	return annotations
}
