// Package argoflags is for the deployers that share --repo, --revision and --repo-path with Argo CD, but have no Applications.
package argoflags

import (
	"slices"

	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/argocd"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Shared returns those three, in that order.
func Shared(given argocd.Settings) []deploy.Flag {
	return slices.DeleteFunc(argocd.Deployer{Settings: given}.Flags(), func(flag deploy.Flag) bool { return !isShared(flag) })
}

func isShared(flag deploy.Flag) bool {
	return slices.Contains([]string{"repo", "revision", "repo-path"}, flag.Name)
}

// Refuse refuses every other setting. It names each flag, which may have come from the settings file.
func Refuse(given argocd.Settings, tool string) error {
	var problems problem.List
	for _, flag := range (argocd.Deployer{Settings: given}).Flags() {
		if flag.Value != "" && !isShared(flag) {
			problems.Add(problem.Flag(flag.Name), "describes Argo CD's Applications, and "+tool+" has none", "remove it, or use --deployer argocd")
		}
	}
	return problems.Err()
}
