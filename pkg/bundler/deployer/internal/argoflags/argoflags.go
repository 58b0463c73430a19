// Package argoflags is for the deployers that share --repo, --revision and --repo-path with Argo CD, but have no Applications.
package argoflags

import (
	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/argocd"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Refuse refuses every setting but those three. It names each flag, which may have come from the settings file.
func Refuse(given argocd.Settings, tool string) error {
	var problems problem.List
	for _, setting := range []struct {
		flag    string
		isGiven bool
	}{
		{"app-name", given.AppName != ""},
		{"argocd-namespace", given.Namespace != ""},
		{"argocd-project", given.Project != ""},
		{"argocd-destination-server", given.DestinationServer != ""},
		{"argocd-destination-name", given.DestinationName != ""},
		{"argocd-name-prefix", given.NamePrefix != ""},
		{"argocd-cascade-delete", given.CascadeDelete},
		{"argocd-ordered-upgrades", given.OrderedUpgrades},
		{"argocd-sync-retry-limit", given.SyncRetryLimit != nil},
		{"argocd-sync-retry-backoff-duration", given.SyncRetryBackoffDuration != ""},
		{"argocd-sync-retry-backoff-factor", given.SyncRetryBackoffFactor != nil},
		{"argocd-sync-retry-backoff-max-duration", given.SyncRetryBackoffMaxDuration != ""},
		{"argocd-revision-history-limit", given.RevisionHistoryLimit != nil},
	} {
		if setting.isGiven {
			problems.Add(problem.Flag(setting.flag), "describes Argo CD's Applications, and "+tool+" has none", "remove it, or use --deployer argocd")
		}
	}
	return problems.Err()
}
