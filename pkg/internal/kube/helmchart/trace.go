package helmchart

import (
	"slices"
	"text/template/parse"
)

// tracer follows values through one template without running it. An expression
// stands for each value that it may be, and for none if it is something else.
type tracer struct {
	top       *usage
	variables map[string][]*usage
}

func useWhole(values []*usage) {
	for _, value := range values {
		value.isWhole = true
	}
}

func (t *tracer) dump(values []*usage) {
	useWhole(values)
	t.top.isDumped = t.top.isDumped || slices.Contains(values, t.top)
}

func (t *tracer) walk(list *parse.ListNode, dot []*usage) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.ActionNode:
			if values := t.evaluate(node.Pipe, dot); len(node.Pipe.Decl) == 0 {
				useWhole(values)
			}
		case *parse.IfNode:
			t.evaluate(node.Pipe, dot)
			t.walk(node.List, dot)
			t.walk(node.ElseList, dot)
		case *parse.WithNode:
			t.walk(node.List, t.evaluate(node.Pipe, dot))
			t.walk(node.ElseList, dot)
		case *parse.RangeNode:
			t.dump(t.evaluate(node.Pipe, dot))
			t.walk(node.List, nil)
			t.walk(node.ElseList, dot)
		case *parse.TemplateNode:
			if node.Pipe != nil {
				t.include(node.Name, t.evaluate(node.Pipe, dot))
			}
		}
	}
}

func (t *tracer) include(name string, values []*usage) {
	// A template that calls itself with a field of its dot would be followed for ever.
	const mostCalls = 10_000
	tree := t.top.definitions[name]
	if tree == nil || len(t.top.followed) > mostCalls {
		useWhole(values)
		return
	}
	for _, value := range append(slices.Clip(values), nil) {
		if !t.top.followed[call{name, value}] {
			t.top.followed[call{name, value}] = true
			dot := slices.DeleteFunc([]*usage{value}, func(u *usage) bool { return u == nil })
			(&tracer{top: t.top, variables: map[string][]*usage{"$": dot}}).walk(tree.Root, dot)
		}
	}
}

func (t *tracer) evaluate(node parse.Node, dot []*usage) []*usage {
	switch node := node.(type) {
	case *parse.DotNode:
		return dot
	case *parse.FieldNode:
		return t.descend(dot, node.Ident)
	case *parse.VariableNode:
		return t.descend(t.variables[node.Ident[0]], node.Ident[1:])
	case *parse.ChainNode:
		return t.descend(t.evaluate(node.Node, dot), node.Field)
	case *parse.PipeNode:
		var values []*usage
		wasWhole, wasDumped := t.top.isWhole, t.top.isDumped
		for _, command := range node.Cmds {
			values = t.run(command, values, dot)
			if command.Args[0].String() == "sha256sum" { // a checksum of all values gives none of them a meaning
				t.top.isWhole, t.top.isDumped = wasWhole, wasDumped
			}
		}
		for _, variable := range node.Decl {
			t.variables[variable.Ident[0]] = union(t.variables[variable.Ident[0]], values)
		}
		return values
	}
	return nil
}

func union(a, b []*usage) []*usage {
	return slices.Concat(a, slices.DeleteFunc(slices.Clone(b), func(u *usage) bool { return slices.Contains(a, u) }))
}

// descend takes any field named Values for the chart's, however the context was handed on.
func (t *tracer) descend(from []*usage, path []string) []*usage {
	if i := slices.Index(path, "Values"); i >= 0 {
		from, path = []*usage{t.top}, path[i+1:]
	}
	values := make([]*usage, len(from))
	for i, value := range from {
		values[i] = value.read(slices.DeleteFunc(slices.Clone(path), func(name string) bool { return name == "AsMap" }))
	}
	return values
}

func (t *tracer) run(command *parse.CommandNode, piped, dot []*usage) []*usage {
	function, isCall := command.Args[0].(*parse.IdentifierNode)
	operands, texts := piped, []string{}
	for _, argument := range command.Args {
		operands = union(operands, t.evaluate(argument, dot))
		if text, isText := argument.(*parse.StringNode); isText {
			texts = append(texts, text.Text)
		}
	}
	if !isCall {
		return operands
	}
	isLiteral := len(texts) == len(command.Args)-2 // all arguments but one
	switch name := function.Ident; {
	case slices.Contains([]string{"default", "coalesce", "required", "ternary", "and", "or", "deepCopy", "mustDeepCopy"}, name):
		return operands
	case slices.Contains([]string{"not", "empty", "eq", "ne", "kindIs", "typeIs", "kindOf", "typeOf"}, name):
	case isLiteral && (name == "index" || name == "get" || name == "hasKey"):
		return t.descend(operands, texts)
	case slices.Contains([]string{"toYaml", "toYamlPretty", "toJson", "toPrettyJson", "toRawJson", "toToml"}, name):
		t.dump(operands)
	case name == "include" && len(command.Args) > 1 && command.Args[1].Type() == parse.NodeString:
		t.include(texts[0], operands)
	default:
		useWhole(operands)
		if name == "include" { // by a name that is computed
			for defined := range t.top.definitions {
				t.include(defined, nil)
			}
		}
		for _, text := range texts { // as in dig "a" "b" "" .Values
			useWhole(t.descend(operands, []string{text}))
		}
	}
	return nil
}
