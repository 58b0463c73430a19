package fetch

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/naming"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
)

type checkout struct {
	root   *os.Root
	commit string
}

// Checkout returns the files of a Git repository at a tag, branch or commit.
// It runs git, so the user's Git credentials and settings apply.
func (c *Client) Checkout(ctx context.Context, source, revision string, pins *Pins) (fs.FS, error) {
	ref := Reference{Source: source, Version: revision}
	archive, err := c.archive(ctx, ref, pins, func(ctx context.Context) (blob, error) { return c.clone(ctx, ref) })
	if err != nil {
		return nil, err
	}
	out, err := c.checkouts.Do(archive.Sum, func() (checkout, error) {
		dir, err := c.tempDir()
		if err != nil {
			return checkout{}, err
		}
		root, err := os.OpenRoot(dir)
		if err != nil {
			return checkout{}, err
		}
		c.onClose(func() { _ = root.Close() }) // nothing is pending on it
		commit, err := git.Extract(archive.Data, root)
		return checkout{root: root, commit: commit}, err
	})
	if err != nil {
		return nil, c.failure(ref, err)
	}
	pins.record(Pin{Reference: ref, Commit: out.commit, SHA256: archive.Sum})
	return out.root.FS(), nil
}

func (c *Client) clone(ctx context.Context, ref Reference) (blob, error) {
	url, revision := c.Mirror(ref.Source), ref.Version
	if address.CheckGit(url) != nil || naming.CheckRevision(revision) != nil {
		return blob{}, advise("give a Git URL without a password, and a tag, branch or commit", "the source cannot be handed to git")
	}
	repository, err := c.emptyRepository(ctx)
	if err != nil {
		return blob{}, err
	}
	fetched := "FETCH_HEAD"
	err = c.retrying(ctx, address.Redact(url), func(ctx context.Context) error {
		_, err := repository.Run(ctx, nil, "fetch", "--quiet", "--depth=1", "--no-tags", "--", url, revision)
		// Not every server hands out a single commit, and none a shortened one.
		if err != nil && (regexp.MustCompile(`^[0-9a-f]{7,64}$`).MatchString(revision) || strings.Contains(err.Error(), "shallow")) {
			fetched = revision
			_, err = repository.Run(ctx, nil, "fetch", "--quiet", "--", url, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
		}
		if err != nil && strings.Contains(err.Error(), "couldn't find remote ref") {
			tags, _ := remoteTags(ctx, repository, url) // they only improve the message
			return noSuchVersion(revision, tags)
		}
		return explainGit(err)
	})
	if err != nil {
		return blob{}, err
	}
	archive, err := repository.Archive(ctx, fetched)
	if err != nil {
		return blob{}, advised{err, "check the tag"}
	}
	c.noteKind(ref, repository)
	return filetree.NewFile(archive), nil
}

func (c *Client) emptyRepository(ctx context.Context) (repository git.Repository, err error) {
	repository.IsBare = true
	if repository.Dir, err = c.tempDir(); err != nil {
		return repository, err
	}
	if c.options.CAFile != "" {
		file, err := filepath.Abs(c.options.CAFile)
		if err != nil {
			return repository, err
		}
		repository.Env = []string{"GIT_SSL_CAINFO=" + file}
	}
	_, err = repository.Run(ctx, nil, "init", "--quiet", "--bare", "--template=")
	return repository, explainGit(err)
}

func remoteTags(ctx context.Context, repository git.Repository, url string) ([]string, error) {
	out, err := repository.Run(ctx, nil, "ls-remote", "--tags", "--refs", "--", url)
	var tags []string
	for line := range bytes.Lines(out) {
		_, tag, _ := strings.Cut(strings.TrimSpace(string(line)), "refs/tags/")
		tags = append(tags, tag)
	}
	return tags, err
}

// explainGit leaves only passing faults without a remedy, and so open to a retry.
func explainGit(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, exec.ErrNotFound):
		return advised{unreachableError{err}, "install git"}
	case regexp.MustCompile(`(?i)reset|timed out|too slow|early EOF|hung up|RPC failed|error: (5\d\d|429)`).MatchString(err.Error()):
		return err
	case !regexp.MustCompile(`(?i)repository ('.*' )?not found|does not appear to be a git repository|not our ref`).MatchString(err.Error()):
		err = unreachableError{err}
	}
	return advised{err, "check that git ls-remote reaches this URL without asking for anything"}
}
