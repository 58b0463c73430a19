package status

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

const pollInterval = 2 * time.Second

// Wait looks at the cluster until all is done or, unless it is 0, timeout has
// passed, and returns the last report. It tells progress each line of news.
//
// Once the cluster has answered, an outage does not end the wait, since a
// roll-out may well restart what lies between us and the API server.
func Wait(ctx context.Context, bundle *Bundle, cluster *Cluster, timeout time.Duration, progress func(string)) (Report, error) {
	var deadline <-chan time.Time
	if timeout > 0 {
		deadline = time.After(timeout)
	}
	report, err := Check(ctx, bundle, cluster)
	if err != nil || report.Done {
		return report, err
	}
	for _, warning := range report.Warnings {
		progress("warning: " + warning)
	}
	var told []string
	for !report.Done {
		lines := []string{"the cluster does not answer; trying again"}
		if err == nil {
			lines = report.progress()
		}
		for _, line := range lines {
			if !slices.Contains(told, line) {
				progress(line)
			}
		}
		told = lines
		select {
		case <-ctx.Done():
			return report, ctx.Err()
		case <-deadline:
			progress(fmt.Sprintf("gave up after %s", timeout))
			return Check(ctx, bundle, cluster)
		case <-time.After(pollInterval):
		}
		// Argo CD's setup takes large reads, so it is checked only at the start and the end.
		report, err = look(ctx, bundle, cluster, func(context.Context, *Bundle, *Cluster, liveApps) []string { return nil })
		if report.Done {
			report, err = Check(ctx, bundle, cluster)
		}
		if apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) {
			return report, err
		}
	}
	return report, nil
}
