package yamldoc

import (
	"fmt"
	"slices"
	"sync/atomic"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// expander replaces aliases and merge keys by what they stand for, drops
// comments, and refuses what is ambiguous or past the limits.
type expander struct {
	file       string
	dialect    Dialect
	lineOffset int

	open     []*yaml.Node // the anchored nodes being expanded
	used     *tally
	stopped  bool
	problems problem.List
}

func (e *expander) at(node *yaml.Node) problem.Position {
	return problem.Position{File: e.file, Line: node.Line}
}

func (e *expander) stop(node *yaml.Node, message, remedy string) {
	if !e.stopped {
		e.problems.Add(e.at(node), message, remedy)
	}
	e.stopped = true
}

func (e *expander) expand(node *yaml.Node, depth int) *yaml.Node {
	node.Line += e.lineOffset
	node.HeadComment, node.LineComment, node.FootComment = "", "", ""
	if node.Kind == yaml.AliasNode {
		if slices.Contains(e.open, node.Alias) {
			e.stop(node, "the alias *"+node.Value+" contains itself", "remove it")
		}
		e.weigh(node, node.Alias, depth)
		return node.Alias
	}
	if e.count(node, &e.used.entries, 1); e.tooDeep(node, depth) {
		return node
	}
	if node.Anchor != "" {
		node.Anchor = ""
		e.open = append(e.open, node)
		defer func() { e.open = e.open[:len(e.open)-1] }()
	}
	for i, child := range node.Content {
		node.Content[i] = e.expand(child, depth+1)
	}
	if e.dialect != Lenient && !e.stopped {
		e.checkInvisible(node)
	}
	if node.Kind == yaml.MappingNode && !e.stopped {
		if repeats := e.checkKeys(node); repeats || Lookup(node, "<<") != nil {
			e.merge(node)
		}
	}
	return node
}

func nestedTooDeep() (message, remedy string) {
	return fmt.Sprintf("nested deeper than the limit of %d levels", MaxDepth), "flatten the data"
}

func (e *expander) tooDeep(node *yaml.Node, depth int) bool {
	if depth > MaxDepth {
		message, remedy := nestedTooDeep()
		e.stop(node, message, remedy)
	}
	return e.stopped
}

// count stops at the file's limits.
func (e *expander) count(node *yaml.Node, sum *atomic.Int64, amount int) {
	sum.Add(int64(amount))
	if !e.stopped && e.used.isOver() {
		e.problems.Collect(e.used.check(e.at(node)))
		e.stopped = true
	}
}

// weigh counts what an alias adds, without copying it.
func (e *expander) weigh(alias, target *yaml.Node, depth int) {
	if e.count(alias, &e.used.aliasWeight, nodeWeight+len(target.Value)); e.tooDeep(alias, depth) {
		return
	}
	for _, child := range target.Content {
		e.weigh(alias, child, depth+1)
	}
}

func (e *expander) checkKeys(mapping *yaml.Node) (repeats bool) {
	lines := make(map[string]int, len(mapping.Content)/2)
	for key := range Entries(mapping) {
		if key.Kind != yaml.ScalarNode {
			e.problems.Add(e.at(key), "a key is a list or a map", `quote the text if it holds "{{" or starts with "["`)
		} else if first, repeated := lines[key.Value]; repeated && !isMergeKey(key) && e.dialect != Lenient {
			e.problems.Add(e.at(key), fmt.Sprintf("duplicate key %q, first on line %d", key.Value, first), "keep one of them")
		}
		lines[key.Value] = key.Line
	}
	return len(lines) < len(mapping.Content)/2
}

func isMergeKey(key *yaml.Node) bool { return key.Tag == "!!merge" }

func (e *expander) merge(mapping *yaml.Node) {
	var content []*yaml.Node
	index, own := map[string]int{}, map[string]bool{}
	put := func(key, value *yaml.Node) {
		if i, present := index[key.Value]; present {
			content[i+1] = value
			return
		}
		index[key.Value] = len(content)
		content = append(content, key, value)
	}
	for key, value := range Entries(mapping) {
		if !isMergeKey(key) {
			own[key.Value] = true
			put(key, value)
			continue
		}
		sources := []*yaml.Node{value}
		if value.Kind == yaml.SequenceNode {
			sources = value.Content
		}
		for _, source := range slices.Backward(sources) {
			if source.Kind != yaml.MappingNode {
				e.problems.Add(e.at(key), "a merge key (<<) needs a map or a list of maps", "point it at the anchor of a map")
			}
			for mergedKey, mergedValue := range Entries(source) {
				if e.dialect != Standard || !own[mergedKey.Value] {
					put(mergedKey, mergedValue)
				}
			}
		}
	}
	mapping.Content = content
}
