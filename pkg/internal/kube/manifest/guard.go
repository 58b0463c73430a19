package manifest

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

const (
	maxTemplateSteps = 1_000_000
	maxTemplateWork  = 128 << 20
)

// refusal is a guard's reason to stop a template.
type refusal struct{ message, remedy string }

func (r refusal) Error() string { return r.message }

func tooLong() error {
	return refusal{fmt.Sprintf("it makes more than the limit of %d MiB of text", yamldoc.MaxFileSize>>20), "check its loops"}
}

// guard watches one run of a template. It bounds time and memory, and stops
// two kinds of silently wrong output: a missing value printed as "<no value>",
// and a value whose line breaks would become YAML structure.
type guard struct {
	output      bytes.Buffer
	steps, work int
	multiline   []string
}

func newGuard(v *values.Value) *guard {
	g := &guard{}
	g.findMultiline(v)
	return g
}

func (g *guard) findMultiline(v *values.Value) {
	if text := strings.TrimRight(v.Text(), "\n"); yamldoc.IsMultiline(text) {
		g.multiline = append(g.multiline, text)
	}
	for _, item := range v.Items() {
		g.findMultiline(item)
	}
	for _, field := range v.Fields() {
		g.findMultiline(field)
	}
}

func (g *guard) Write(text []byte) (int, error) {
	if g.output.Len()+len(text) > yamldoc.MaxFileSize {
		return 0, tooLong()
	}
	return g.output.Write(text)
}

func (g *guard) functions() template.FuncMap {
	bounded := func(format func(...any) string) func(...any) (string, error) {
		return func(args ...any) (string, error) {
			if err := checkPrint(args); err != nil {
				return "", err
			}
			return g.made(format(args...))
		}
	}
	return template.FuncMap{
		"guardStep":  g.step,
		"guardPrint": g.print,
		"print":      bounded(fmt.Sprint),
		"println":    bounded(fmt.Sprintln),
		"html":       bounded(template.HTMLEscaper),
		"js":         bounded(template.JSEscaper),
		"urlquery":   bounded(template.URLQueryEscaper),
		"printf": func(format string, args ...any) (string, error) {
			if err := checkPrintf(format, args); err != nil {
				return "", err
			}
			return g.made(fmt.Sprintf(format, args...))
		},
	}
}

// made counts a text that a function returns.
func (g *guard) made(text string) (string, error) {
	if len(text) > yamldoc.MaxFileSize {
		return "", tooLong()
	}
	if g.work += len(text); g.work > maxTemplateWork {
		return "", refusal{fmt.Sprintf("its functions return more than the limit of %d MiB of text", maxTemplateWork>>20), "check its loops"}
	}
	return text, nil
}

func (g *guard) step() (string, error) {
	if g.steps++; g.steps > maxTemplateSteps {
		return "", refusal{fmt.Sprintf("it takes more than the limit of %d loop steps", maxTemplateSteps), "check its loops"}
	}
	return "", nil
}

func (g *guard) print(value any) (string, error) {
	if value == nil {
		return "", refusal{
			`it prints a value that is not set, which would put "<no value>" into the object`,
			`set the value (templates find it under index .Values "<component>"), use default, or list the file under rawManifestFiles`,
		}
	}
	text := fmt.Sprint(value)
	if slices.ContainsFunc(g.multiline, func(value string) bool { return strings.Contains(text, value) }) {
		return "", refusal{
			"it prints a value that has line breaks, which would change the YAML around it",
			`remove the line breaks, or print the value with printf "%q" or through nindent`,
		}
	}
	return text, nil
}

// install makes every loop and template call count a step, and every action
// print through the guard.
func (g *guard) install(parsed *template.Template) error {
	probe, err := template.New("probe").Funcs(g.functions()).Parse("{{ guardStep }}")
	if err != nil {
		return err
	}
	step := probe.Root.Nodes[0]
	for _, defined := range parsed.Templates() {
		instrument(defined.Root, step)
		defined.Root.Nodes = slices.Insert(defined.Root.Nodes, 0, step)
	}
	return nil
}

func instrument(list *parse.ListNode, step parse.Node) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.ActionNode:
			pipe := node.Pipe
			if len(pipe.Decl) == 0 && pipe.Cmds[len(pipe.Cmds)-1].Args[0].String() != "nindent" {
				pipe.Cmds = append(pipe.Cmds, call("guardPrint", node.Pos))
			}
		case *parse.IfNode:
			instrument(node.List, step)
			instrument(node.ElseList, step)
		case *parse.WithNode:
			instrument(node.List, step)
			instrument(node.ElseList, step)
		case *parse.RangeNode:
			instrument(node.List, step)
			instrument(node.ElseList, step)
			node.List.Nodes = slices.Insert(node.List.Nodes, 0, step)
		}
	}
}
