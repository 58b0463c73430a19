package status

import (
	"context"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apiclient"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
)

// Cluster is the one that runs Argo CD.
type Cluster struct{ *apiclient.Cluster }

func (c *Cluster) applications(ctx context.Context, namespaces []string) (liveApps, error) {
	live := liveApps{}
	for _, namespace := range namespaces {
		apps, err := apiclient.List[*liveApp](ctx, c.Cluster, apiclient.Path(application.APIVersion, namespace, "applications", ""), nil)
		if err != nil {
			return nil, err
		}
		for _, app := range apps {
			live[appKey{namespace, app.Metadata.Name}] = app
		}
	}
	return live, nil
}
