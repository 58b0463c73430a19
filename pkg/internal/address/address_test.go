package address

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSecretsInURLsAreRefusedAndNeverShown(t *testing.T) {
	for _, url := range []string{
		"https://me:SECRET@example.com/a", "https://ghp_SECRET@example.com/a", "ssh://me:SECRET@example.com/a",
		"https://example.com/a?private_token=SECRET", "https://me:SECRET%@example.com/a", "me:SECRET@example.com:a", "https://me:SE/CRET@example.com/a",
		"https://me:/SECRET@example.com/a", "https://me:12/SECRET@example.com/a",
	} {
		if err := CheckGit(url); assert.Error(t, err, url) {
			assert.NotContains(t, err.Error()+Redact(url), "CRET")
		}
	}
	for _, url := range []string{"git@example.com:a/b.git", "ssh://git@example.com:22/a", "https://org@dev.example.com/a/_git/b", "https://MyCompanyEngineering2024@dev.example.com/MyCompanyEngineering2024/p/_git/r"} {
		require.NoError(t, CheckGit(url), url)
		assert.Equal(t, url, Redact(url))
	}
}

func TestARecipesGitURLStaysWithinAMirror(t *testing.T) {
	for _, url := range []string{
		"file:///srv/a", "/srv/a", "https://example.com/a/../../b", "https://example.com/a/%2e%2e/b", "https://example.com/a/../b?%zz",
		"https://example.com/a/@[x]/srv/b", "https://example.com/a/%40%5Bx%5D/srv/b", `https://example.com/a/..\b`, "git@example.com:a/../../b",
	} {
		require.Error(t, CheckRemoteGit(url), url)
	}
	for _, url := range []string{"git@example.com:a/b.git", "ssh://git@[::1]:22/~a/b", "https://org@dev.example.com/My%20Project/_git/a..b"} {
		require.NoError(t, CheckRemoteGit(url), url)
	}
}
