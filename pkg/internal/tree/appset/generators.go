package appset

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"dario.cat/mergo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"
)

// generator has the fields of every kind of generator.
type generator struct {
	Elements     []object `json:"elements"`
	ElementsYAML string   `json:"elementsYaml"`

	Selector metav1.LabelSelector `json:"selector"`
	FlatList bool                 `json:"flatList"`

	RepoURL         string    `json:"repoURL"`
	Revision        string    `json:"revision"`
	Directories     []pattern `json:"directories"`
	Files           []pattern `json:"files"`
	PathParamPrefix string    `json:"pathParamPrefix"`

	Generators []object `json:"generators"`
	MergeKeys  []string `json:"mergeKeys"`

	Values map[string]string `json:"values"`
}

// kindsOf returns the generators that one entry names, which is nearly always one. The controller sees no other key.
func kindsOf(entry object) []string {
	kinds := []string{"list", "clusters", "git", "scmProvider", "clusterDecisionResource", "pullRequest", "matrix", "merge", "plugin"}
	return slices.DeleteFunc(kinds, func(kind string) bool { return entry[kind] == nil })
}

func convert[T any](from any) (to T, err error) {
	text, err := json.Marshal(from)
	if err == nil {
		err = json.Unmarshal(text, &to)
	}
	return to, err
}

// stored is convert for what has passed the API server, which drops a field in the wrong case.
func stored[T any](from any) (to T, err error) {
	text, err := json.Marshal(from)
	if err == nil {
		err = kjson.UnmarshalCaseSensitivePreserveInts(text, &to)
	}
	if err != nil {
		return to, err
	}
	return convert[T](to) // the controller has every number as a float
}

// generate returns the sets of parameters that pass the entry's selector. Depth counts the generators around it.
func (e expansion) generate(kind string, entry object, depth int) ([]object, error) {
	readGenerator, readSelector := stored[generator], stored[selector]
	if depth > 1 { // the server does not look this deep
		readGenerator, readSelector = convert[generator], convert[selector]
	}
	g, generatorErr := readGenerator(entry[kind])
	filter, selectorErr := readSelector(entry["selector"])
	if err := errors.Join(generatorErr, selectorErr, filter.check()); err != nil {
		return nil, fmt.Errorf("%s: %w", kind, err)
	}
	sets, err := e.parametersOf(kind, g, depth)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", kind, err)
	}
	return slices.DeleteFunc(sets, func(parameters object) bool { return !filter.matches(flatten(parameters)) }), nil
}

func (e expansion) parametersOf(kind string, g generator, depth int) ([]object, error) {
	if (kind == "matrix" || kind == "merge") && depth > 1 {
		return nil, errors.New("matrix and merge generators nest only once")
	}
	switch kind {
	case "list":
		return e.list(g)
	case "clusters":
		return e.clusters(g)
	case "git":
		return e.fromGit(g)
	case "matrix":
		return e.matrix(g, depth)
	case "merge":
		return e.merge(g, depth)
	}
	return nil, UnavailableError("its " + kind + " generator needs a service")
}

func (e expansion) list(g generator) ([]object, error) {
	for _, element := range g.Elements {
		if e.GoTemplate {
			break
		}
		if values, found := element["values"]; found {
			if _, isMap := values.(object); !isMap {
				return nil, errors.New("an element's values are no map, which they must be without goTemplate")
			}
		}
		for key, value := range mapAt(element, "values") {
			element["values."+key] = value
		}
		delete(element, "values")
		for _, key := range slices.Sorted(maps.Keys(element)) {
			if _, isText := element[key].(string); !isText {
				return nil, fmt.Errorf("the value of %s is no string, which it must be without goTemplate", key)
			}
		}
	}
	var more []object
	if err := yaml.Unmarshal([]byte(g.ElementsYAML), &more); err != nil {
		return nil, fmt.Errorf("elementsYaml: %w", err)
	}
	return append(g.Elements, more...), nil
}

// child generates from an entry of a matrix or a merge.
func (e expansion) child(entry object, depth int) ([]object, error) {
	kinds := kindsOf(entry)
	if len(kinds) != 1 {
		return nil, errors.New("each of its entries must name one generator")
	}
	return e.generate(kinds[0], entry, depth+1)
}

// matrix runs its second generator once for each set of the first, with that set filled in.
func (e expansion) matrix(g generator, depth int) ([]object, error) {
	if len(g.Generators) != 2 {
		return nil, errors.New("it takes exactly two generators")
	}
	firsts, err := e.child(g.Generators[0], depth)
	if err != nil {
		return nil, err
	}
	var sets []object
	for _, first := range firsts {
		entry, err := e.fillGenerator(g.Generators[1], first)
		if err != nil {
			return nil, err
		}
		// The controller reads the entry's own selector before it fills the entry in.
		entry["selector"] = g.Generators[1]["selector"]
		seconds, err := e.child(entry, depth)
		if err != nil {
			return nil, err
		}
		for _, second := range seconds {
			both, err := e.combine(first, second)
			if err != nil {
				return nil, err
			}
			sets = append(sets, both)
		}
		if len(sets) > maxApplications {
			return nil, fmt.Errorf("it is past the limit of %d Applications", maxApplications)
		}
	}
	return sets, nil
}

// combine lets the first set win with goTemplate, and otherwise refuses a disagreement.
func (e expansion) combine(first, second object) (object, error) {
	both := object{}
	if e.GoTemplate {
		return both, errors.Join(override(both, second), override(both, first))
	}
	for _, set := range []object{first, second} {
		for _, key := range slices.Sorted(maps.Keys(set)) {
			text := fmt.Sprint(set[key])
			if earlier, found := both[key]; found && earlier != text {
				return nil, fmt.Errorf("its generators give %s different values", key)
			}
			both[key] = text
		}
	}
	return both, nil
}

// merge overrides the first generator's sets with those of the others that have the same keys.
func (e expansion) merge(g generator, depth int) ([]object, error) {
	if len(g.Generators) < 2 || len(g.MergeKeys) == 0 {
		return nil, errors.New("it takes mergeKeys, and two generators or more")
	}
	var merged []object
	base := map[string]object{}
	for i, entry := range g.Generators {
		sets, err := e.child(entry, depth)
		if err != nil {
			return nil, err
		}
		seen := map[string]bool{}
		for _, set := range sets {
			key := mergeKey(set, g.MergeKeys)
			switch target := base[key]; {
			case seen[key]:
				return nil, fmt.Errorf("its generator %d gives %s twice", i+1, key)
			case i == 0:
				base[key], merged = set, append(merged, set)
			case target == nil:
			case !e.GoTemplate:
				maps.Copy(target, set)
			default:
				if err := override(target, set); err != nil {
					return nil, err
				}
			}
			seen[key] = true
		}
	}
	return merged, nil
}

func mergeKey(set object, keys []string) string {
	picked := object{}
	for _, key := range keys {
		picked[key] = set[key]
	}
	text, _ := json.Marshal(picked) // parameters come from JSON
	return string(text)
}

// override fails where the controller, which has the same library, panics.
func override(target, with object) (err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("Argo CD cannot merge a map from a list or a file into the values or labels of a generator; give it another key") //nolint:staticcheck // Argo CD is a name
		}
	}()
	return mergo.Merge(&target, with, mergo.WithOverride)
}
