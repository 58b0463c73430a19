// Package argoflags is for the deployers that share --repo, --revision and --repo-path with Argo CD, but have no Applications.
package argoflags

import (
	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/argocd"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Refuse refuses every setting but those three.
func Refuse(given argocd.Settings, tool string) error {
	if given == (argocd.Settings{Repo: given.Repo, Revision: given.Revision, RepoPath: given.RepoPath}) {
		return nil
	}
	return problem.New(problem.Flag("deployer"), "--app-name and the --argocd- flags describe Applications, and "+tool+" has none",
		"leave them out, and their keys in the settings file, or use --deployer argocd")
}
