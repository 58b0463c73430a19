package resolve

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/checkout"
)

// This file tells which of a chart's files matter, where git-crypt or Git LFS withholds their content.

// withheldError is about the first of them in the chart in dir. If that did not load, it is about a packed subchart that was read.
func withheldError(watched *checkout.Watched, dir string, chart filetree.Tree) error {
	if names := withheldIn(chart); len(names) > 0 {
		return git.Withheld(path.Join(dir, names[0]), chart[names[0]].Data)
	}
	for _, name := range watched.Read() {
		if err := watched.Withheld(name); err != nil && path.Ext(name) == ".tgz" {
			return err
		}
	}
	return nil
}

// withheldIn returns those that a chart may render from, sorted. An icon is none, nor are the values for another environment.
func withheldIn(chart filetree.Tree) (names []string) {
	readStarts := sync.OnceValue(func() []string { return helmchart.ReadByTemplates(chart) })
	for name, file := range chart {
		if git.Withheld(name, file.Data) == nil {
			continue
		}
		isOwn := slices.Contains([]string{"values.yaml", "values.schema.json"}, path.Base(name)) && chart.Has(path.Join(path.Dir(name), helmchart.MetadataFile))
		if isOwn || helmchart.GivesObjects(name) || path.Ext(name) == ".tgz" || slices.ContainsFunc(readStarts(), func(start string) bool { return strings.HasPrefix(name, start) }) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// givesOnlyObjects is false for a file of which other templates may use more than a checksum.
func givesOnlyObjects(chart filetree.Tree, name string) bool {
	base := path.Base(name)
	if !helmchart.GivesObjects(name) || strings.HasPrefix(base, "_") {
		return false
	}
	for _, file := range chart {
		for line := range bytes.Lines(file.Data) {
			if bytes.Contains(line, []byte(base+`"`)) && !bytes.Contains(line, []byte("sum")) {
				return false
			}
		}
	}
	return true
}
