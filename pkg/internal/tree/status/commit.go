package status

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
)

// commit is the one that a checkout has. The zero value stands for no checkout.
type commit struct {
	id string
	// tags are the ids of its annotated tags, which Argo CD may report in its place.
	tags []string
}

// commitOf also returns a warning if dir is not as that commit has it.
func commitOf(ctx context.Context, dir string) (commit, string) {
	repository := git.Repository{Dir: dir, Env: []string{"GIT_OPTIONAL_LOCKS=0"}}
	run := func(args ...string) (string, error) {
		out, err := repository.Run(ctx, nil, args...)
		return strings.TrimSpace(string(out)), err
	}
	head, err := run("rev-parse", "--verify", "HEAD")
	if err != nil && strings.Contains(err.Error(), "not a git repository") {
		return commit{}, ""
	} else if err != nil {
		return commit{}, "not checked: which commit the Applications should be on (" + err.Error() + ")"
	}
	if _, err := run("cat-file", "-e", "HEAD:./"+application.RootFile); err != nil {
		return commit{}, "not checked: which commit the Applications should be on, since " + dir + " is not committed"
	}
	tags, _ := run("for-each-ref", "--points-at=HEAD", "--format=%(objectname)", "refs/tags") // without them, only the commit's own id counts
	found := commit{id: head, tags: strings.Fields(tags)}
	if changes, _ := run("status", "--porcelain", "--", "."); changes != "" {
		return found, dir + " has changes that are not committed, which Argo CD cannot see"
	}
	return found, ""
}

// excludes reports whether id is known to be another commit.
func (c commit) excludes(id string) bool {
	return c.id != "" && id != c.id && !slices.Contains(c.tags, id)
}

var commitID = regexp.MustCompile(`^(sha256:)?[0-9a-f]{40}([0-9a-f]{24})?$`)

func short(id string) string {
	id = strings.TrimPrefix(id, "sha256:")
	return id[:min(len(id), 7)]
}
