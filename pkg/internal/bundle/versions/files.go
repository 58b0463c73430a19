package versions

import (
	"context"
	"encoding/json"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/plan"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/safewrite"
	"github.com/aicr-bundler/aicr/pkg/internal/textfile"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// files are the user's files, edited in memory. A parser does not tell which
// bytes a node came from, so an edit is tried wherever the node's text occurs,
// and the one is taken after which the file reads as it should.
type files struct{ open map[string]*file }

type file struct {
	*textfile.File
	// first is the document before any edit, and root as it is now.
	first, root *yaml.Node
}

// readFor reads the files that an update of uses may edit. It comes before anything that takes time,
// while they are as the plan found them, so that write knows of each edit that is made meanwhile.
func readFor(asked *plan.Plan, uses []use) *files {
	f := &files{open: map[string]*file{}}
	for _, u := range uses {
		_, _ = f.get(u.spot().file) // a fault shows again if the file is to be edited
	}
	if asked.Site != nil {
		_, _ = f.get(asked.Site.Place.File) // likewise
	} else if name := asked.Overrides.Place.File; name != "" {
		_, _ = f.get(name) // likewise
	}
	return f
}

func (f *files) get(name string) (*file, error) {
	name = filepath.Clean(name)
	key := safewrite.Resolve(name)
	if f.open[key] != nil {
		return f.open[key], nil
	}
	text, err := textfile.Read(name)
	if err != nil {
		return nil, problem.New(problem.Position{File: name}, "cannot be edited: "+err.Error(), "name a file, not standard input")
	}
	root := read(text.Text)
	f.open[key] = &file{File: text, first: root, root: root}
	return f.open[key], nil
}

// write changes all the files that were edited, or none.
func (f *files) write(ctx context.Context) error {
	var edits []safewrite.Edit
	for _, key := range slices.Sorted(maps.Keys(f.open)) {
		if edited := f.open[key]; edited.root != edited.first {
			edit, err := edited.Edit()
			if err != nil {
				return err
			}
			edits = append(edits, edit)
		}
	}
	return safewrite.Edits(ctx, edits)
}

// replace gives a scalar another text. Its line is known once all edits are made.
func (f *files) replace(at spot, from, text string) (line func() int, err error) {
	edited, err := f.get(at.file)
	if err != nil {
		return nil, err
	}
	path, found := pathTo(edited.first, at)
	if found && follow(edited.first, path).Value != from {
		return nil, safewrite.Changed(at.file)
	}
	old := follow(edited.root, path)
	if !found || !edited.try(old, func(start, end int) string { return edited.Text[:start] + text + edited.Text[end:] }, func(root *yaml.Node) bool {
		now := follow(root, path)
		return now != nil && now.Kind == yaml.ScalarNode && now.Value == text
	}) {
		return nil, problem.New(problem.Position{File: at.file, Line: at.line}, "the version is not written as plain or quoted text", "write "+text+" there by hand")
	}
	return func() int { return follow(edited.root, path).Line }, nil
}

// replaceOnLine is replace for a scalar of which only the line is known.
func (f *files) replaceOnLine(at problem.Position, from, text string) (line func() int, err error) {
	found := spot{file: at.File, line: at.Line}
	if edited, err := f.get(at.File); err == nil && edited.first != nil {
		yamldoc.Visit(edited.first, func(node *yaml.Node) {
			if node.Line == at.Line && node.Value == from {
				found.column = node.Column
			}
		})
	}
	return f.replace(found, from, text)
}

// addVersion gives a cluster of a site file a version of its own or, without a cluster, adds one to the file of --overrides.
func (f *files) addVersion(name, cluster, component, version string) (line func() int, err error) {
	site, err := f.get(name)
	if err != nil {
		return nil, err
	}
	var above []string
	if cluster != "" {
		i := slices.IndexFunc(yamldoc.Items(site.root, "clusters"), func(entry *yaml.Node) bool { return yamldoc.Scalar(entry, "name") == cluster })
		if i < 0 {
			return nil, safewrite.Changed(name)
		}
		above = []string{"clusters", strconv.Itoa(i)}
	} else if site.root == nil || len(site.root.Content) == 0 {
		return nil, problem.New(problem.Position{File: name}, "has no versions to add to", "write versions: {"+component+": "+version+"} there")
	}
	path, written := append(slices.Clip(above), "versions", component), follow(site.root, above)

	wanted := yamldoc.WritableTree(site.root)
	entry := follow(wanted, above)
	if yamldoc.Lookup(entry, "versions") == nil {
		entry.Content = append(entry.Content, yamldoc.String("versions"), &yaml.Node{})
	}
	versions := yamldoc.Lookup(entry, "versions")
	*versions = yaml.Node{Kind: yaml.MappingNode, Content: append(versions.Content, yamldoc.String(component), yamldoc.String(version))}

	anchor, insert := site.insertion(written, component, version)
	if !site.try(anchor, insert, func(root *yaml.Node) bool { return isSame(root, wanted) }) {
		subject := "the cluster " + cluster
		if cluster == "" {
			subject = "the file"
		}
		return nil, problem.New(problem.Position{File: name, Line: written.Line}, subject+" cannot be given a version without changing another, because of an alias or a merge key",
			"write out its versions, with "+component+": "+version)
	}
	return func() int { return follow(site.root, path).Line }, nil
}

// insertion returns the scalar of a cluster's entry, or of the whole file, beside which a version goes, and how to put it there in the file's own style.
func (f *file) insertion(entry *yaml.Node, component, version string) (anchor *yaml.Node, insert func(start, end int) string) {
	isJSON := json.Valid([]byte(f.Text))
	word := func(text string) string {
		if isJSON || yamldoc.String(text).Style != 0 {
			return strconv.Quote(text)
		}
		return text
	}
	parent, pair := entry, word(component)+": "+word(version)
	versions := yamldoc.Lookup(entry, "versions")
	switch {
	case versions == nil && entry == f.root:
		separator := f.LineEnd()
		if isJSON || entry.Style&yaml.FlowStyle != 0 {
			separator = ", "
		}
		return entry.Content[0], func(start, _ int) string {
			start = len(strings.TrimRight(f.Text[:start], `"'`))
			return f.Text[:start] + word("versions") + ": {" + pair + "}" + separator + f.Text[start:]
		}
	case versions == nil:
		anchor, pair = yamldoc.Lookup(entry, "name"), word("versions")+": {"+pair+"}"
	case len(versions.Content) > 0:
		parent, anchor = versions, versions.Content[len(versions.Content)-1]
	default:
		return &yaml.Node{Value: "versions", Line: versions.Line}, func(_, end int) string {
			return f.Text[:end] + regexp.MustCompile(`^(["']?\s*:)([ \t]*(\{\s*\}|null|~))?`).ReplaceAllString(f.Text[end:], "$1 {"+strings.ReplaceAll(pair, "$", "$$")+"}")
		}
	}
	return anchor, func(_, end int) string {
		if isJSON || parent.Style&yaml.FlowStyle != 0 {
			end += len(regexp.MustCompile(`^["']?`).FindString(f.Text[end:]))
			return f.Text[:end] + ", " + pair + f.Text[end:]
		}
		end += len(regexp.MustCompile(`^[^\r\n]*`).FindString(f.Text[end:]))
		return f.Text[:end] + f.LineEnd() + strings.Repeat(" ", parent.Content[0].Column-1) + pair + f.Text[end:]
	}
}

// try makes the first edit that is right, on the node's line or just below.
func (f *file) try(node *yaml.Node, edit func(start, end int) string, isRight func(root *yaml.Node) bool) bool {
	const reach = 10 // lines: an anchor, a tag or a comment may stand before the text
	lines := f.Lines()
	start := func(line int) int { return len(strings.Join(lines[:min(line-1, len(lines))], "")) }
	from, to := start(node.Line), start(node.Line+reach)
	for _, found := range regexp.MustCompile(regexp.QuoteMeta(node.Value)).FindAllStringIndex(f.Text[from:to], -1) {
		text := edit(from+found[0], from+found[1])
		if root := read(text); root != nil && isRight(root) {
			f.Text, f.root = text, root
			return true
		}
	}
	return false
}
