package gate

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// AssertionsFile lies in a component's folder of the catalogue. It is a Chainsaw Test.
const AssertionsFile = "readiness.yaml"

var (
	kindName = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`)
	plainKey = regexp.MustCompile(`^[A-Za-z_][\w./-]*$`)
	// plainText is what kubectl takes as it stands: no option, no expression, and nothing that the kubelet expands.
	plainText = regexp.MustCompile(`^\w[\w ./:+-]*$`)
	// differs is the one expression that is read, in an error operation. It says that no object may differ from a value.
	differs = regexp.MustCompile(`^\(\s*([A-Za-z][\w.]*)\s*!=\s*'(\w[\w ./:+-]*)'\s*\)$`)
)

// assertions reads one file.
type assertions struct {
	file     string
	waits    []Wait
	problems problem.List
}

// Asserted returns the waits of a readiness.yaml, and refuses all that a gate cannot judge.
func Asserted(file input.File) ([]Wait, error) {
	place, err := yamldoc.ParseOne(file.Name, file.Text, yamldoc.Kubernetes)
	if err != nil {
		return nil, err
	}
	a := assertions{file: file.Name}
	for _, step := range yamldoc.Items(place.Node, "spec", "steps") {
		if len(yamldoc.Items(step, "try")) == 0 {
			a.refuse(step, "a step without try")
		}
		for _, operation := range yamldoc.Items(step, "try") {
			a.readOperation(operation)
		}
	}
	if len(a.waits)+len(a.problems) == 0 {
		a.problems.Add(place.Position(), "it asserts nothing", "give it spec.steps, each with try and assert")
	}
	return a.waits, a.problems.Err()
}

func (a *assertions) refuse(node *yaml.Node, what string) {
	a.problems.Add(problem.Position{File: a.file, Line: node.Line}, "a gate cannot judge "+what,
		"assert only plain fields, as in status: {state: ready}, in a file of the same path in a later --data; or go without gates, with --drop readiness-hooks")
}

func (a *assertions) readOperation(operation *yaml.Node) {
	for key, body := range yamldoc.Entries(operation) {
		switch resource := yamldoc.Lookup(body, "resource"); {
		case key.Value == "description":
		case (key.Value != "assert" && key.Value != "error") || resource == nil:
			a.refuse(key, "any operation but an assert with its resource")
		default:
			a.readResource(resource, key.Value == "error")
		}
	}
}

func (a *assertions) readResource(resource *yaml.Node, mustNotMatch bool) {
	text := func(path ...string) string {
		node := yamldoc.Lookup(resource, path...)
		if node != nil && !plainText.MatchString(node.Value) {
			a.refuse(node, "an expression or a pattern in "+strings.Join(path, "."))
		}
		return yamldoc.Scalar(node)
	}
	subject := Wait{APIVersion: text("apiVersion"), Kind: text("kind"), Namespace: text("metadata", "namespace"), Name: text("metadata", "name")}
	selected := labels.Set{}
	for key := range yamldoc.Entries(yamldoc.Lookup(resource, "metadata", "labels")) {
		selected[key.Value] = text("metadata", "labels", key.Value)
	}
	if _, err := labels.ValidatedSelectorFromSet(selected); err != nil || subject.APIVersion == "" || !kindName.MatchString(subject.Kind) {
		a.refuse(resource, "a resource that lacks its apiVersion or its kind, or has labels that are not plain")
	} else if subject.resource().Resource == "secrets" {
		a.refuse(resource, "a Secret, since it would then be allowed to read every one")
	}
	// With a name, the labels are fields like any other.
	selectors := []string{"apiVersion", "kind", "metadata.namespace", "metadata.name"}
	if subject.Name == "" {
		subject.Labels, selectors = selected.String(), append(selectors, "metadata.labels")
	}
	before := len(a.waits)
	if mustNotMatch {
		a.readDifference(resource, subject)
	} else if a.readFields(resource, "", selectors, subject); len(a.waits) == before {
		a.waits = append(a.waits, subject)
	}
}

func (a *assertions) readFields(node *yaml.Node, above string, selectors []string, subject Wait) {
	for key, value := range yamldoc.Entries(node) {
		subject.Field, subject.Value = strings.TrimPrefix(above+"."+strings.ReplaceAll(key.Value, ".", `\.`), "."), value.Value
		switch {
		case slices.Contains(selectors, subject.Field):
		case !plainKey.MatchString(key.Value):
			a.refuse(key, "the expression "+key.Value)
		case value.Kind == yaml.MappingNode && len(value.Content) > 0:
			a.readFields(value, subject.Field, selectors, subject)
		case value.Kind != yaml.ScalarNode || yamldoc.IsNull(value) || !plainText.MatchString(value.Value):
			a.refuse(key, "a list, an expression or an empty value in "+subject.Field)
		default:
			a.waits = append(a.waits, subject)
		}
	}
}

func (a *assertions) readDifference(resource *yaml.Node, subject Wait) {
	var others []*yaml.Node
	for key := range yamldoc.Entries(resource) {
		if !slices.Contains([]string{"apiVersion", "kind", "metadata"}, key.Value) {
			others = append(others, key)
		}
	}
	if len(others) != 1 || !differs.MatchString(others[0].Value) || yamldoc.Scalar(resource, others[0].Value) != "true" {
		a.refuse(resource, "an error operation, unless all that it says is (FIELD != 'VALUE'): true")
		return
	}
	parts := differs.FindStringSubmatch(others[0].Value)
	subject.Field, subject.Value = parts[1], parts[2]
	a.waits = append(a.waits, subject)
}
