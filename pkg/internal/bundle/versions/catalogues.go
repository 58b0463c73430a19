package versions

import (
	"context"
	"fmt"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/plan"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/catalogue"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
)

// Catalogue is a layer of --data that comes from Git.
type Catalogue struct {
	// Name is what outdated and update call it, and Layer is as it is written At some line or flag.
	Name, Layer string
	At          problem.Position
	// Load returns the plan with another layer in its place. The caller must close it.
	Load func(layer string) (*plan.Plan, error)
}

func (c Catalogue) source() catalogue.Source {
	source, _ := catalogue.Parse(c.Layer) // it has been fetched
	return source
}

func (c Catalogue) outdated(ctx context.Context, client *fetch.Client) (pinned Pinned, err error) {
	source := c.source()
	pinned = Pinned{Component: c.Name, Source: address.Redact(source.URL), Version: source.Ref, File: c.At.File, Line: c.At.Line}
	var found listing
	if _, isVersion := parse(source.Ref); isVersion {
		found.versions, found.err = client.Published(ctx, source.URL, "")
	}
	err = pinned.compare(&found)
	return pinned, err
}

// update moves the catalogue, and with it each component whose version it decides.
func (c Catalogue) update(ctx context.Context, asked *plan.Plan, client *fetch.Client, goal Goal, edited *files, updated *Updated) error {
	source := c.source()
	if c.At.IsFlag() {
		return problem.New(c.At, "update changes files, and this source is in none", "name another ref in the flag, or keep it in aicr.yaml with aicr bundle --save-config")
	}
	published, err := client.Published(ctx, source.URL, "")
	if err != nil {
		return err
	}
	to, err := goal.version(c.Name, source.Ref, c.At, published)
	if err != nil {
		return err
	} else if to == source.Ref {
		updated.note("%s stays at %s%s", c.Name, to, goal.whyNot())
		return nil
	}
	layer := catalogue.WithRef(c.Layer, to)
	next, err := c.Load(layer)
	if err != nil {
		return err
	}
	defer next.Close()
	var problems problem.List
	for _, u := range usesIn(next.Clusters) {
		if i := slices.IndexFunc(usesIn(asked.Clusters), u.isLike); i >= 0 && u.Enabled {
			if from := usesIn(asked.Clusters)[i].Pin().Version; from != u.Pin().Version {
				updated.note("%s %s moves %s from %s to %s", c.Name, to, u.Name, from, u.Pin().Version)
				problems.CollectAt(c.At, updated.judge(u, from, u.Pin().Version, nil))
			}
		}
	}
	line, err := edited.replaceOnLine(c.At, c.Layer, layer)
	if problems.Collect(err); len(problems) > 0 {
		return problems.Err()
	}
	updated.Moves = append(updated.Moves, Move{Component: c.Name, From: source.Ref, To: to, File: c.At.File, Line: line()})
	return nil
}

func (u use) isLike(other use) bool {
	return u.Name == other.Name && u.cluster.Dir == other.cluster.Dir
}

// NameCatalogue returns what the nth Git source among the data is called, from 1.
func NameCatalogue(n int) string {
	if n > 1 {
		return fmt.Sprint("catalogue-", n)
	}
	return "catalogue"
}
