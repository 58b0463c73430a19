package quirks

import (
	_ "embed"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

//go:embed disruptions.yaml
var disruptions []byte

// Disruptions say what operators do to running jobs when their objects change.
type Disruptions []Disruption

// Disruption is one thing that an operator does. docs/user/disruption.md explains the fields to those who add rows.
type Disruption struct {
	// Of lists kinds, each as Kind.group.
	Of string `yaml:"of"`
	// At leads to the parts that are judged one by one. Fields, When and Unless start there, and any other path at the top.
	At string `yaml:"at"`

	// The row is about a change at or below one of Fields, about the object's arrival or deletion,
	// or about a change of the ConfigMap that it names, unless that comes with one of Fields.
	Fields    string `yaml:"fields"`
	Arrives   bool   `yaml:"arrives"`
	Leaves    bool   `yaml:"leaves"`
	ConfigMap string `yaml:"configMap"`
	// In these, a path that starts with old. is one of the part before the change.
	When   Condition `yaml:"when"`
	Unless Condition `yaml:"unless"`

	// Effect continues "which". In it, {nodes} stands for those that the labels at Nodes select, and {PATH} for a field.
	Effect string   `yaml:"effect"`
	Also   []Clause `yaml:"also"`
	Nodes  string   `yaml:"nodes"`
	// AtOnce has the paths that limit how many nodes are disturbed together, each with its default. PercentAtOnce has those whose number is a percentage.
	AtOnce        map[string]string `yaml:"atOnce"`
	PercentAtOnce map[string]string `yaml:"percentAtOnce"`
	Remedy        string            `yaml:"remedy"`
}

// Clause adds to an effect if its conditions hold. Their paths start at the top.
type Clause struct {
	When   Condition `yaml:"when"`
	Unless Condition `yaml:"unless"`
	Effect string    `yaml:"effect"`
}

// LoadDisruptions returns the built-in rows, followed by those of the user's file if one is named.
func LoadDisruptions(name string) (Disruptions, error) {
	rows, err := readDisruptions("disruptions.yaml", disruptions)
	if name == "" || err != nil {
		return rows, err
	}
	file, err := input.Load(name, nil)
	if err != nil {
		return nil, problem.At(problem.Flag("disruptions"), err)
	}
	own, err := readDisruptions(file.Name, file.Text)
	return append(rows, own...), err
}

func readDisruptions(name string, text []byte) (Disruptions, error) {
	place, err := yamldoc.ParseOne(name, text, yamldoc.Standard)
	if err != nil {
		return nil, err
	}
	var file struct {
		Rows Disruptions `yaml:"disruptions"`
	}
	var problems problem.List
	problems.Collect(yamldoc.Decode(place, &file))
	for i, row := range file.Rows {
		switch at := place.AtItem("disruptions", i); {
		case row.Of == "" || row.Effect == "":
			problems.Add(at, "the row needs of and effect", "write them like of: Database.example.com, effect: restarts each replica")
		case row.Fields+row.ConfigMap == "" && !row.Arrives && !row.Leaves:
			problems.Add(at, "the row does not say what sets it off", "give it fields, configMap, arrives: true or leaves: true")
		case slices.ContainsFunc(strings.Fields(row.Of), func(kind string) bool { return kind[:1] != strings.ToUpper(kind[:1]) }):
			problems.Add(at, row.Of+" is no kind with its group", "write it like Database.example.com")
		}
	}
	return file.Rows, problems.Err()
}

// Of returns the rows of a kind, which is written as Kind.group.
func (d Disruptions) Of(kind string) Disruptions {
	return slices.DeleteFunc(slices.Clone(d), func(row Disruption) bool { return !slices.Contains(strings.Fields(row.Of), kind) })
}

// NamingConfigMaps returns the kinds that have a row about a ConfigMap.
func (d Disruptions) NamingConfigMaps() (kinds []schema.GroupKind) {
	for _, row := range d {
		for name := range strings.FieldsSeq(row.Of) {
			if kind := schema.ParseGroupKind(name); row.ConfigMap != "" && !slices.Contains(kinds, kind) {
				kinds = append(kinds, kind)
			}
		}
	}
	return kinds
}
