package quirks

import (
	_ "embed"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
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
	Of Words `yaml:"of"`
	// At leads to the parts that are judged one by one. Fields, When and Unless start there, and any other path at the top.
	At string `yaml:"at"`

	// The row is about a change at or below one of Fields, about the object's arrival or deletion, about its run as a delete hook,
	// or about a change of the ConfigMap that it names, unless that comes with one of Fields.
	Fields       Words  `yaml:"fields"`
	Arrives      bool   `yaml:"arrives"`
	Leaves       bool   `yaml:"leaves"`
	IsDeleteHook bool   `yaml:"deleteHook"`
	ConfigMap    string `yaml:"configMap"`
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
		if message, remedy := row.fault(); message != "" {
			problems.Add(place.AtItem("disruptions", i), message, remedy)
		}
	}
	return file.Rows, problems.Err()
}

var (
	kindWithGroup = regexp.MustCompile(`^[A-Z]\w*(\.[a-z0-9-]+)+$`)
	dottedPath    = regexp.MustCompile(`^[\w*/-]+(\.[\w*/-]+)*$`)
)

// fault finds what would keep a row from ever matching, or from being worded.
func (d Disruption) fault() (message, remedy string) {
	if len(d.Of) == 0 || d.Effect == "" {
		return "the row needs of and effect", "write them like of: Database.example.com, effect: restarts each replica"
	} else if len(d.Fields) == 0 && d.ConfigMap == "" && !d.Arrives && !d.Leaves && !d.IsDeleteHook {
		return "the row does not say what sets it off", "give it fields, configMap, arrives: true or leaves: true"
	}
	for _, kind := range d.Of {
		if !kindWithGroup.MatchString(kind) {
			return kind + " is no kind with its group", "write it like Database.example.com"
		}
	}
	paths := slices.Concat(d.Fields, strings.Fields(d.At+" "+d.ConfigMap+" "+d.Nodes), slices.Sorted(maps.Keys(d.When)), slices.Sorted(maps.Keys(d.Unless)))
	for _, dotted := range paths {
		if !dottedPath.MatchString(dotted) {
			return dotted + " is no path of a field", "write it like spec.driver.version"
		}
	}
	for _, pattern := range slices.Concat(slices.Concat(slices.Collect(maps.Values(d.When))...), slices.Concat(slices.Collect(maps.Values(d.Unless))...)) {
		if _, err := path.Match(pattern, ""); err != nil {
			return pattern + " is no pattern", "close its bracket, or put a backslash before it"
		}
	}
	for _, found := range placeholder.FindAllString(d.Effect, -1) {
		if found != "{nodes}" && !strings.Contains(found, ".") {
			return found + " stands for nothing", "write {nodes}, or a path such as {spec.version}"
		}
	}
	return "", ""
}

// Words are written as a list, or as one text with spaces or commas between them.
type Words []string

// DecodePlace reads either form.
func (w *Words) DecodePlace(place yamldoc.Place) error {
	if place.Node.Kind == yaml.ScalarNode {
		*w = strings.Fields(strings.ReplaceAll(place.Node.Value, ",", " "))
		return nil
	}
	return yamldoc.Decode(place, (*[]string)(w))
}

// Of returns the rows of a kind, which is written as Kind.group.
func (d Disruptions) Of(kind string) Disruptions {
	return slices.DeleteFunc(slices.Clone(d), func(row Disruption) bool { return !slices.Contains(row.Of, kind) })
}

// NamingConfigMaps returns the kinds that have a row about a ConfigMap.
func (d Disruptions) NamingConfigMaps() (kinds []schema.GroupKind) {
	for _, row := range d {
		for _, name := range row.Of {
			if kind := schema.ParseGroupKind(name); row.ConfigMap != "" && !slices.Contains(kinds, kind) {
				kinds = append(kinds, kind)
			}
		}
	}
	return kinds
}
