package fetch

import (
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
)

// IsUnaskedLocal reports whether a Git URL may lead to a repository on this machine to which none of the user's mirrors leads.
func (c *Client) IsUnaskedLocal(url string) bool {
	if address.CheckGit(url) != nil || address.CheckRemoteGit(url) == nil {
		return false
	}
	for _, to := range c.mirrors {
		// What follows the mirror must not climb out of it.
		if rest, found := strings.CutPrefix(url+"/", to+"/"); found && address.CheckRemoteGit("https://mirror/"+rest) == nil {
			return false
		}
	}
	return true
}
