package fetch

import (
	"context"
	"errors"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
)

// Published returns the versions that a source has of a chart or, without a
// chart, a Git repository's tags. It always asks the source.
func (c *Client) Published(ctx context.Context, source, chart string) ([]string, error) {
	versions, err := c.published(ctx, source, chart)
	if err == nil {
		return versions, nil
	}
	failed, _ := errors.AsType[*Error](c.failure(Reference{Source: source, Chart: chart}, err))
	if failed.What = "the versions of " + chart; chart == "" {
		failed.What = "the tags"
	}
	return nil, failed
}

func (c *Client) published(ctx context.Context, source, chart string) (versions []string, err error) {
	switch location := c.Mirror(source); {
	case c.options.Offline:
		return nil, advise("run without --offline, or point --chart-mirror at a source within reach", "--offline forbids asking for them")
	case chart == "":
		return c.gitTags(ctx, location)
	case address.IsOCI(location):
		return c.registryTags(ctx, location+"/"+chart)
	}
	_, listed, err := c.indexOf(ctx, source)
	if err != nil {
		return nil, err
	}
	found, err := listed.list(chart)
	return found.versions(), err
}

func (c *Client) registryTags(ctx context.Context, location string) (tags []string, err error) {
	repository, err := c.registryRepository(location)
	if err != nil {
		return nil, err
	}
	err = c.retrying(ctx, address.Redact(location), func(ctx context.Context) (err error) {
		tags, err = tagsOf(ctx, repository)
		return explainRegistry(err, repository.Reference.Registry)
	})
	return tags, err
}

func (c *Client) gitTags(ctx context.Context, url string) (tags []string, err error) {
	if address.CheckGit(url) != nil {
		return nil, advise("give a Git URL without a password", "the source cannot be handed to git")
	}
	repository, err := c.emptyRepository(ctx)
	if err != nil {
		return nil, err
	}
	err = c.retrying(ctx, address.Redact(url), func(ctx context.Context) (err error) {
		tags, err = remoteTags(ctx, repository, url)
		return explainGit(err)
	})
	return tags, err
}

// NoSuchVersion is the cause and the remedy for a version that is not among the published ones.
func NoSuchVersion(wanted string, published []string) (message, remedy string) {
	cause, _ := errors.AsType[advised](noSuchVersion(wanted, published))
	return cause.Error(), cause.remedy
}
