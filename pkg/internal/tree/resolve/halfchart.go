package resolve

import (
	"context"
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/checkout"
)

// partAtHand returns a chart of the checkout without the dependencies that it would have to fetch, and with its withheld files
// empty, so that the rest can be checked. It finds none if the chart cannot be read even so.
func (l *lookup) partAtHand(ctx context.Context, at checkout.Folder) foundChart {
	watched := &checkout.Watched{FS: at.FS}
	files, err := helmchart.ReadFolder(watched, at.Dir)
	if err != nil {
		return foundChart{}
	}
	maps.DeleteFunc(files, func(name string, file filetree.File) bool {
		return path.Ext(name) == ".tgz" && git.Withheld(name, file.Data) != nil
	})
	files, names, err := helmchart.WithoutRemoteDependencies(files)
	if err == nil {
		files, err = l.session.fetcher.WithDependencies(ctx, files, watched, at.Dir, nil)
	}
	if err != nil {
		return foundChart{}
	}
	readsMissing := len(names) > 0 && readsValuesOf(files, names)
	for _, name := range withheldIn(files) {
		files.Add(name, nil) // a checksum annotation may still include it
		readsMissing = readsMissing || !givesOnlyObjects(files, name)
	}
	chart := examine(files, files.Digest())
	chart.isPartial, chart.isLeaf, chart.readsMissing = true, false, readsMissing
	return foundChart{chart, watched.Read()}
}

// readsValuesOf reports whether a chart may read the defaults of some of its dependencies.
func readsValuesOf(files filetree.Tree, names []string) bool {
	for i, name := range names {
		names[i] = regexp.QuoteMeta(name)
	}
	reads := regexp.MustCompile(`\.Subcharts|(\{\{[^}]*([\w)]\.|\s\.)|(Values|\$\w+) +")(` + strings.Join(names, "|") + `)\b`)
	return slices.ContainsFunc(files.Paths(), func(name string) bool { return reads.Match(files[name].Data) })
}

// excuse turns a failure of a partial chart into what is not checked, if what is missing could mend it.
func (c *loadedChart) excuse(err error) error {
	failure, _ := errors.AsType[helmchart.TemplateError](err)
	if err == nil || !c.isPartial || failure.IsOfSyntax() {
		return err
	} else if c.readsMissing || strings.Contains(err.Error(), "no template") || strings.Contains(err.Error(), "not defined") {
		return notCheckedError("the rest of the chart, which does not render without that part")
	}
	return err
}
