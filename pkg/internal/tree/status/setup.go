package status

import (
	"cmp"
	"context"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apiclient"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
)

// checkSetup warns of an Argo CD that cannot keep the bundle's order.
func checkSetup(ctx context.Context, bundle *Bundle, cluster *Cluster, live liveApps) []string {
	root := bundle.apps[0]
	namespace := root.Namespace
	if app := live[appKey{root.Namespace, root.Name}]; app != nil {
		namespace = cmp.Or(app.Status.ControllerNamespace, namespace)
	}
	warnings := []string{checkHealthScript(ctx, bundle, cluster, namespace)}
	if slices.ContainsFunc(bundle.apps, (*model.Unit).RefreshesOnRetry) {
		warnings = append(warnings, checkVersion(ctx, cluster, namespace, live))
	}
	return slices.DeleteFunc(warnings, func(warning string) bool { return warning == "" })
}

func checkHealthScript(ctx context.Context, bundle *Bundle, cluster *Cluster, namespace string) string {
	settings, err := apiclient.Get[application.Settings](ctx, cluster.Cluster, apiclient.Path("v1", namespace, "configmaps", application.SettingsName), nil)
	if err != nil && !apierrors.IsNotFound(err) {
		return "not checked: the health check in argocd-cm (" + err.Error() + ")"
	}
	fault := application.JudgeHealthCheck(settings.OwnHealthCheck(), bundle.healthScript)
	if fault != "" {
		return fault + "; apply the health check: " + cluster.Kubectl(namespace) + " patch cm argocd-cm --patch-file " + markup.Shell(bundle.file(application.HealthPatchFile))
	} else if bundle.healthScript == "" {
		return "not checked: the health check in argocd-cm, since the bundle has no " + application.HealthPatchFile
	}
	return ""
}
