package plan

import (
	"context"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/source/catalogue"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
)

// Fetched returns the request with a folder in place of each Git source among its data, as Load needs it.
// A source is read at the commit that the bundle in pinnedIn has, if that is not empty.
func (r Request) Fetched(ctx context.Context, client *fetch.Client, pinnedIn string) (Request, error) {
	if !r.HasGitData() {
		return r, nil
	}
	pins := catalogue.PinsIn(pinnedIn)
	dirs, err := catalogue.Fetch(ctx, client, r.DataDirs, pins)
	r.fetched = slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return slices.Contains(r.DataDirs, dir) })
	r.DataDirs, r.catalogues = dirs, pins.Used()
	return r, err
}

// HasGitData reports whether Fetched has anything to do.
func (r Request) HasGitData() bool { return slices.ContainsFunc(r.DataDirs, catalogue.IsGit) }
