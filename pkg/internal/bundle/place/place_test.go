package place

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestARepositoryIsKnownByAnyOfItsURLs(t *testing.T) {
	for want, urls := range map[string][]string{
		"team/gitops": {
			"https://git.example.com/team/gitops.git", "git@git.example.com:Team/gitops", "ssh://git@git.example.com:7999/team/gitops.git/", "work:team/gitops",
			"https://git.example.com/scm/team/gitops.git", "https://dev.example.com/org/team/_git/gitops", "git@ssh.dev.example.com:v3/org/team/gitops",
		},
		"gitops": {"https://git.example.com/gitops.git", "ssh://git@git.example.com:7999/gitops.git", "git@work:gitops.git"},
	} {
		for _, url := range urls {
			assert.Equal(t, want, ownerAndName(url), url)
		}
	}
}
