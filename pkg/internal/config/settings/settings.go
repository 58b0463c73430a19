// Package settings reads and writes the settings file, which is AICR's
// AICRConfig with a key for each of our flags. It deals in flags as they are
// typed, so what a setting means, and which values it takes, is said once, by its flag.
package settings

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

const (
	// FileName is the file that a run reads if it is given no input.
	FileName = "aicr.yaml"

	kind, apiVersion = "AICRConfig", "aicr.run/v1beta1"
)

// File is a settings file. The zero value is an empty one.
type File struct {
	Name     string
	settings []Setting
}

// Setting is one value of a flag. Its path, if any, starts at the working directory.
type Setting struct {
	Value string
	At    problem.Position
	row   row
	// isJoined is true if the flag is typed too, so that a fault in the list may not be the file's.
	isJoined bool
}

// Flag returns the name of the setting's flag.
func (s Setting) Flag() string { return s.row.flag }

// Load reads a settings file; "-" is stdin.
func Load(name string, stdin io.Reader) (File, error) {
	file, err := input.Load(name, stdin)
	if err != nil {
		return File{}, problem.At(problem.Flag("config"), err)
	}
	return parse(file.Name, file.Text)
}

func parse(name string, text []byte) (File, error) {
	place, err := yamldoc.ParseOne(name, text, yamldoc.Standard)
	if err != nil || place.Node == nil {
		return File{Name: name}, err
	}
	if err := input.CheckHeader(place, kind); err != nil {
		return File{Name: name}, err
	}
	r := reader{rows: table()}
	r.readMap(place, nil)
	var named []Setting
	for _, s := range r.settings {
		if s.row.key == recipeOutput || s.row.key == bundleInput {
			named = append(named, s)
		}
	}
	if len(named) == 2 && named[0].Value != named[1].Value {
		r.problems.Add(named[1].At, fmt.Sprintf("spec.%s and spec.%s name different files", recipeOutput, bundleInput), "let aicr bundle read what aicr recipe writes")
	}
	return File{Name: name, settings: r.settings}, r.problems.Err()
}

type reader struct {
	rows     []row
	settings []Setting
	problems problem.List
}

func (r *reader) readMap(place yamldoc.Place, above []string) {
	if place.Node.Kind != yaml.MappingNode {
		if !yamldoc.IsNull(place.Node) {
			r.problems.Add(place.Position(), append([]string{"the document"}, above...)[len(above)]+" must be a map", "write it like {key: value}")
		}
		return
	}
	known := namesBelow(r.rows, above)
	for key, node := range yamldoc.Entries(place.Node) {
		keys, value := append(slices.Clip(above), key.Value), yamldoc.Place{File: place.File, Node: node}
		switch i := slices.IndexFunc(r.rows, func(candidate row) bool { return slices.Equal(candidate.keys(), keys) }); {
		case i >= 0:
			r.readValue(r.rows[i], value)
		case !slices.Contains(known, key.Value) && !strings.HasPrefix(key.Value, "x-"):
			r.problems.Add(problem.Position{File: place.File, Line: key.Line}, fmt.Sprintf("unknown field %q", key.Value), r.suggest(key.Value, known))
		case len(namesBelow(r.rows, keys)) > 0:
			r.readMap(value, keys)
		}
	}
}

// namesBelow returns the keys that the map at the given keys may have.
func namesBelow(rows []row, above []string) []string {
	var names []string
	if len(above) == 0 {
		names = []string{"kind", "apiVersion", "metadata"}
	}
	for _, r := range rows {
		if keys := r.keys(); len(keys) > len(above) && slices.Equal(keys[:len(above)], above) {
			names = append(names, keys[len(above)])
		}
	}
	return names
}

// suggest also knows a key that stands in the wrong place, or is spelt as its flag.
func (r *reader) suggest(key string, known []string) string {
	if _, isNear := problem.Nearest(key, known); !isNear {
		for _, candidate := range slices.Backward(r.rows) {
			if candidate.name() == key || candidate.flag == key {
				return "did you mean spec." + candidate.key + "?"
			}
		}
	}
	return problem.Suggest(key, known)
}

func (r *reader) readValue(of row, place yamldoc.Place) {
	node := place.Node
	add := func(value string, at *yaml.Node) {
		position := problem.Position{File: place.File, Line: at.Line}
		value = of.withPath(value, func(path string) string {
			if strings.HasPrefix(path, "~/") {
				r.problems.Add(position, "only a shell reads ~ as your home folder", "write the path from this file's folder, or in full")
			}
			return resolve(filepath.Dir(place.File), path)
		})
		r.settings = append(r.settings, Setting{Value: value, At: position, row: of})
	}
	refuse := func(at *yaml.Node, want, example string) {
		r.problems.Add(problem.Position{File: place.File, Line: at.Line}, of.name()+" must be "+want, "write it like "+example)
	}
	on, isBool := yamldoc.Bool(node)
	_, notNumber := strconv.Atoi(node.Value)
	switch {
	case of.shape == passedOver, isEmpty(node), of.shape == lacking && isBool && !on:
	case of.shape == lacking:
		add("", node)
	case of.shape == boolean && !isBool:
		refuse(node, "true or false", "true, without quotes")
	case of.shape == boolean:
		add(strconv.FormatBool(on), node)
	case of.shape == number && notNumber != nil:
		refuse(node, "a whole number", "3")
	case node.Kind == yaml.ScalarNode:
		add(node.Value, node)
	case of.shape == text:
		refuse(node, "text", `"text"`)
	case of.shape == labels && node.Kind == yaml.MappingNode:
		for key, value := range yamldoc.Entries(node) {
			if add(key.Value+"="+yamldoc.Scalar(value), key); value.Kind != yaml.ScalarNode {
				refuse(value, "a map of labels", "{pool: system}")
			}
		}
	case node.Kind == yaml.MappingNode:
		refuse(node, "a list", "[first, second]")
	default:
		for _, item := range node.Content {
			if add(item.Value, item); item.Kind != yaml.ScalarNode {
				refuse(item, "a list of texts", "the value of --"+of.flag+", in quotes")
			}
		}
	}
}

// isEmpty is true for what AICR's files write for a setting that is not made.
func isEmpty(node *yaml.Node) bool {
	return yamldoc.IsNull(node) || (node.Value == "" && len(node.Content) == 0)
}
