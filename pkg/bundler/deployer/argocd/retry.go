package argocd

import (
	"cmp"
	"fmt"
	"time"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

const (
	// With the default backoff, the pauses are of 5, 10, 20 and 40 seconds, and then of a minute.
	retriesForTwentyMinutes = 23
	// retriesOfArgoCD is what Argo CD gives an Application that says nothing.
	retriesOfArgoCD = 5
)

func defaultBackoff() application.Backoff {
	return application.Backoff{Duration: "5s", Factor: 2, MaxDuration: "1m"}
}

// rootRetry never ends with ordered upgrades: a slow wave fails attempt after
// attempt, and each new one takes the newest commit.
func (s Settings) rootRetry() *application.Retry {
	if s.OrderedUpgrades {
		return &application.Retry{Limit: -1, Refresh: true, Backoff: application.Backoff{Duration: "5s", Factor: 2, MaxDuration: "30s"}}
	}
	return s.retryFrom(application.Retry{Limit: retriesForTwentyMinutes, Backoff: defaultBackoff()})
}

// childRetry returns nil for a child that keeps Argo CD's default.
//
// A path-based child retries for long, since its CRDs may be late. With ordered
// upgrades they cannot be, and a child takes no new commit until its retries end.
func (s Settings) childRetry(isPathBased bool, recipes *application.Retry) *application.Retry {
	base := application.Retry{Limit: retriesForTwentyMinutes, Backoff: defaultBackoff()}
	switch {
	case recipes != nil && (recipes.Limit >= 0 || !s.OrderedUpgrades):
		base = *recipes
	case isPathBased && !s.OrderedUpgrades:
	case s.SyncRetryLimit == nil && s.SyncRetryBackoffFactor == nil && s.SyncRetryBackoffDuration+s.SyncRetryBackoffMaxDuration == "":
		return nil
	default:
		base.Limit = retriesOfArgoCD
	}
	return s.retryFrom(base)
}

// retryFrom lays the settings over base. A retry keeps the failed revision, so
// only one that refreshes may go on for ever.
func (s Settings) retryFrom(base application.Retry) *application.Retry {
	backoff, fallback := base.Backoff, defaultBackoff()
	retry := &application.Retry{Limit: *cmp.Or(s.SyncRetryLimit, &base.Limit), Backoff: application.Backoff{
		Duration:    cmp.Or(s.SyncRetryBackoffDuration, backoff.Duration, fallback.Duration),
		Factor:      cmp.Or(*cmp.Or(s.SyncRetryBackoffFactor, &backoff.Factor), fallback.Factor),
		MaxDuration: cmp.Or(s.SyncRetryBackoffMaxDuration, backoff.MaxDuration, fallback.MaxDuration),
	}}
	retry.Refresh = retry.Limit < 0
	return retry
}

func (s Settings) checkRetry() error {
	var problems problem.List
	switch limit, at := s.SyncRetryLimit, problem.Flag("argocd-sync-retry-limit"); {
	case limit != nil && *limit < -1:
		problems.Add(at, "the limit is below -1", "give a number of retries, or -1 for no limit")
	case limit != nil && *limit < 0 && s.OrderedUpgrades:
		problems.Add(at, "with ordered upgrades a child retries the commit that the root gave it, so without a limit it would never leave a bad one",
			"give a limit, or leave the flag out; the root retries without limit anyway")
	}
	if factor := s.SyncRetryBackoffFactor; factor != nil && *factor < 1 {
		problems.Add(problem.Flag("argocd-sync-retry-backoff-factor"), "the factor is below 1", "give a whole number, such as 2")
	}
	checkDuration := func(flag, text string) {
		if duration, err := time.ParseDuration(text); text != "" && (err != nil || duration <= 0) {
			problems.Add(problem.Flag(flag), fmt.Sprintf("%q is not a time to wait", text), "write it like 30s or 2m")
		}
	}
	checkDuration("argocd-sync-retry-backoff-duration", s.SyncRetryBackoffDuration)
	checkDuration("argocd-sync-retry-backoff-max-duration", s.SyncRetryBackoffMaxDuration)
	return problems.Err()
}
