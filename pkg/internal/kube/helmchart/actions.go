package helmchart

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

// EmptyAction prints a field that Helm does not have. That is no error to Helm.
type EmptyAction struct {
	File  string
	Line  int
	Field string
}

var (
	mayBeEmpty = regexp.MustCompile(`\{\{-?\s*\.\w+\s*[|}-]`)
	// addsFields finds a template that changes the top-level dot.
	addsFields = regexp.MustCompile(`\b(set|\w*[mM]erge\w*) +[$.] `)
)

// EmptyActions returns those of a chart's own templates.
func EmptyActions(files filetree.Tree) (found []EmptyAction) {
	for _, name := range files.Paths() {
		text := files[name].Data
		if !strings.HasPrefix(name, "templates/") || strings.HasPrefix(path.Base(name), "_") || path.Ext(name) == ".txt" || !mayBeEmpty.Match(text) {
			continue
		}
		if tree := new(usage).parse(string(text))[""]; tree != nil {
			for _, field := range foreignFields(tree.Root) {
				found = append(found, EmptyAction{name, bytes.Count(text[:field.Pos], []byte("\n")) + 1, field.String()})
			}
		}
	}
	if len(found) > 0 {
		for _, text := range AllFiles(files) {
			if addsFields.Match(text) {
				return nil
			}
		}
	}
	return found
}

// foreignFields looks only where the dot is still Helm's, and passes over a field that is tested or has a default.
func foreignFields(list *parse.ListNode) (found []*parse.FieldNode) {
	if list == nil {
		return nil
	}
	isForeign := func(pipe *parse.PipeNode) (*parse.FieldNode, bool) {
		field, isField := pipe.Cmds[0].Args[0].(*parse.FieldNode)
		return field, isField && !slices.Contains([]string{"Values", "Release", "Chart", "Capabilities", "Template", "Files", "Subcharts"}, field.Ident[0])
	}
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.ActionNode:
			if field, is := isForeign(node.Pipe); is && len(node.Pipe.Decl) == 0 && !strings.Contains(node.Pipe.String(), "default") {
				found = append(found, field)
			}
		case *parse.IfNode:
			if _, is := isForeign(node.Pipe); !is {
				found = slices.Concat(found, foreignFields(node.List), foreignFields(node.ElseList))
			}
		}
	}
	return found
}
