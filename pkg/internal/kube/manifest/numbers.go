package manifest

import (
	"reflect"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
)

// To a template, a number that keeps its spelling is text. These functions make
// it a number again where it is tested, compared or counted with.
const asCondition, asOperand, asFraction = "asCondition", "asOperand", "asFraction"

func numberFunctions() template.FuncMap {
	unwrapping := func(isWanted func(number reflect.Value) bool) func(reflect.Value) reflect.Value {
		return func(value reflect.Value) reflect.Value {
			if !value.IsValid() {
				return reflect.Zero(reflect.TypeFor[any]())
			}
			if written, ok := reflect.TypeAssert[values.WrittenNumber](value); ok {
				if number := reflect.ValueOf(written.Value()); number.IsValid() && (number.IsZero() || isWanted(number)) {
					return number
				}
			}
			return value
		}
	}
	return template.FuncMap{
		asCondition: unwrapping(func(reflect.Value) bool { return false }),
		// A fraction such as 580.10 is more often a version, and compares as text, except with a fraction in the template.
		asOperand:  unwrapping(func(number reflect.Value) bool { return !number.CanFloat() }),
		asFraction: unwrapping(func(reflect.Value) bool { return true }),
	}
}

func holdsWrittenNumber(value any) bool {
	found := false
	eachLeaf(value, func(leaf any) {
		_, isWritten := leaf.(values.WrittenNumber)
		found = found || isWritten
	})
	return found
}

// unwrapNumbers puts those functions into the pipelines below node.
func unwrapNumbers(node parse.Node) {
	branch := func(b *parse.BranchNode, function string) {
		unwrapNumbers(b.Pipe)
		unwrapNumbers(b.List)
		unwrapNumbers(b.ElseList)
		b.Pipe.Cmds = append(b.Pipe.Cmds, call(function, b.Pos))
	}
	if reflect.ValueOf(node).IsNil() {
		return
	}
	switch node := node.(type) {
	case *parse.ListNode:
		for _, child := range node.Nodes {
			unwrapNumbers(child)
		}
	case *parse.ActionNode:
		unwrapNumbers(node.Pipe)
	case *parse.TemplateNode:
		unwrapNumbers(node.Pipe)
	case *parse.ChainNode:
		unwrapNumbers(node.Node)
	case *parse.IfNode:
		branch(&node.BranchNode, asCondition)
	case *parse.WithNode:
		branch(&node.BranchNode, asCondition)
	case *parse.RangeNode:
		branch(&node.BranchNode, asOperand)
	case *parse.PipeNode:
		for i, command := range slices.Backward(node.Cmds) {
			if function := unwrapArguments(command); function != "" && i > 0 {
				node.Cmds = slices.Insert(node.Cmds, i, call(function, command.Pos))
			}
		}
	}
}

// unwrapArguments returns the function, if any, through which the command takes its arguments.
func unwrapArguments(command *parse.CommandNode) (function string) {
	switch command.Args[0].String() {
	case "and", "or", "not":
		function = asCondition
	case "eq", "ne", "lt", "le", "gt", "ge", "trunc", "nindent":
		if function = asOperand; slices.ContainsFunc(command.Args, isFraction) {
			function = asFraction
		}
	}
	for i, argument := range command.Args {
		unwrapNumbers(argument)
		if function != "" && i > 0 && slices.Contains([]parse.NodeType{parse.NodeField, parse.NodeVariable, parse.NodeChain, parse.NodePipe, parse.NodeDot}, argument.Type()) {
			command.Args[i] = &parse.PipeNode{NodeType: parse.NodePipe, Pos: command.Pos, Cmds: []*parse.CommandNode{call(function, command.Pos, argument)}}
		}
	}
	return function
}

func isFraction(node parse.Node) bool {
	return node.Type() == parse.NodeNumber && strings.Contains(node.String(), ".")
}

func call(function string, at parse.Pos, arguments ...parse.Node) *parse.CommandNode {
	return &parse.CommandNode{NodeType: parse.NodeCommand, Pos: at, Args: append([]parse.Node{parse.NewIdentifier(function).SetPos(at)}, arguments...)}
}
