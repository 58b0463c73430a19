package argocd

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/naming"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Settings hold for all Applications of a bundle. The zero value gives AICR's defaults.
type Settings struct {
	// Repo, Revision and RepoPath say where the bundle will be: in Git, or at a tag of oci://host/repository.
	Repo, Revision, RepoPath string
	// AppName names the root Application.
	AppName string
	// Namespace is Argo CD's, and Project an AppProject in it.
	Namespace, Project string
	// DestinationServer or DestinationName is the children's cluster.
	DestinationServer, DestinationName string
	// NamePrefix starts each child's name, but not its release's.
	NamePrefix string
	// CascadeDelete makes deleting an Application delete what it deployed.
	CascadeDelete bool
	// SyncRetryLimit, if set, holds for every Application; -1 means no limit.
	SyncRetryLimit       *int
	RevisionHistoryLimit *int
	// OrderedUpgrades lets a commit reach a wave only once the earlier waves
	// have it and are Healthy. It needs Argo CD 3.2.
	OrderedUpgrades bool
	// The backoff settings, where set, space the retries. Durations are like 30s or 2m.
	SyncRetryBackoffDuration, SyncRetryBackoffMaxDuration string
	SyncRetryBackoffFactor                                *int
}

// Complete returns the settings with defaults filled in, and their problems.
func (s Settings) Complete() (Settings, error) {
	s.Repo, s.Revision = strings.TrimRight(cmp.Or(s.Repo, application.PlaceholderRepo), "/"), cmp.Or(s.Revision, "main")
	s.AppName, s.Namespace, s.Project = cmp.Or(s.AppName, "nvidia-stack"), cmp.Or(s.Namespace, "argocd"), cmp.Or(s.Project, "default")
	if s.DestinationName == "" {
		s.DestinationServer = cmp.Or(s.DestinationServer, application.InCluster)
	}
	var problems problem.List
	if s.isArtifact() {
		problems.Collect(s.checkArtifact())
	} else {
		problems.CollectAt(problem.Flag("repo"), address.CheckGit(s.Repo))
		problems.CollectAt(problem.Flag("revision"), naming.CheckRevision(s.Revision))
	}
	problems.CollectAt(problem.Flag("repo-path"), naming.CheckRepositoryPath(s.RepoPath))
	problems.CollectAt(problem.Flag("app-name"), naming.CheckApplication(s.AppName))
	problems.CollectAt(problem.Flag("argocd-namespace"), naming.CheckNamespace(s.Namespace))
	problems.CollectAt(problem.Flag("argocd-project"), naming.CheckApplication(s.Project))
	problems.CollectAt(problem.Flag("argocd-destination-server"), s.target().Check())
	if s.NamePrefix != "" && naming.CheckApplication(s.NamePrefix+"a") != nil {
		problems.Add(problem.Flag("argocd-name-prefix"), "no Application's name can start so", "use lower-case letters, digits and '-', as in tenant-a-")
	}
	problems.Collect(s.checkRetry())
	if s.RevisionHistoryLimit != nil && *s.RevisionHistoryLimit < 0 {
		problems.Add(problem.Flag("argocd-revision-history-limit"), "the limit is negative", "give the number of revisions to keep")
	}
	s.RepoPath = path.Clean(s.RepoPath)
	return s, problems.Err()
}

// Flags returns the settings by the names of their flags.
func (d Deployer) Flags() []deploy.Flag {
	s, defaults := d.Settings, Settings{}.completed()
	number := func(value *int) string {
		if value == nil {
			return ""
		}
		return strconv.Itoa(*value)
	}
	if s.RepoPath != "" {
		s.RepoPath = path.Clean(s.RepoPath)
	}
	return []deploy.Flag{
		{Name: "repo", Value: strings.TrimRight(s.Repo, "/"), Default: defaults.Repo},
		{Name: "revision", Value: s.Revision, Default: defaults.Revision},
		{Name: "repo-path", Value: s.RepoPath, Default: defaults.RepoPath},
		{Name: "app-name", Value: s.AppName, Default: defaults.AppName},
		{Name: "argocd-namespace", Value: s.Namespace, Default: defaults.Namespace},
		{Name: "argocd-project", Value: s.Project, Default: defaults.Project},
		{Name: "argocd-destination-server", Value: s.DestinationServer, Default: defaults.DestinationServer},
		{Name: "argocd-destination-name", Value: s.DestinationName},
		{Name: "argocd-name-prefix", Value: s.NamePrefix},
		deploy.Switch("argocd-cascade-delete", s.CascadeDelete),
		deploy.Switch("argocd-ordered-upgrades", s.OrderedUpgrades),
		{Name: "argocd-sync-retry-limit", Value: number(s.SyncRetryLimit)},
		{Name: "argocd-sync-retry-backoff-duration", Value: s.SyncRetryBackoffDuration},
		{Name: "argocd-sync-retry-backoff-factor", Value: number(s.SyncRetryBackoffFactor)},
		{Name: "argocd-sync-retry-backoff-max-duration", Value: s.SyncRetryBackoffMaxDuration},
		{Name: "argocd-revision-history-limit", Value: number(s.RevisionHistoryLimit)},
	}
}

// completed is Complete for settings that have been checked.
func (s Settings) completed() Settings {
	s, _ = s.Complete()
	return s
}

// forCluster returns the settings for one cluster of a site; nil stands for no site.
func (s Settings) forCluster(cluster *deploy.Cluster) Settings {
	if cluster != nil {
		s.RepoPath, s.AppName, s.NamePrefix = path.Join(s.RepoPath, cluster.Dir), cluster.Name+"-"+s.AppName, cluster.Name+"-"
		s.DestinationServer, s.DestinationName = cluster.Destination.Server, cluster.Destination.Name
	}
	return s
}

func (s Settings) target() application.Target {
	return application.Target{Server: s.DestinationServer, Name: s.DestinationName}
}
