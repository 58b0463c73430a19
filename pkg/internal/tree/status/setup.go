package status

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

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
	if slices.ContainsFunc(bundle.apps, refreshesOnRetry) {
		warnings = append(warnings, checkVersion(ctx, cluster, namespace, live))
	}
	return slices.DeleteFunc(warnings, func(warning string) bool { return warning == "" })
}

func healthScript(settings application.Settings) string {
	return settings.HealthCheck("argoproj.io", "Application")
}

var versionLine = regexp.MustCompile(`-- aicr health check, version (\d+)`)

// scriptVersion is 0 for a script that is not aicr's. The first of those states no version.
func scriptVersion(script string) int {
	if stated := versionLine.FindStringSubmatch(script); stated != nil {
		version, _ := strconv.Atoi(stated[1]) // too many digits give the largest number
		return version
	}
	if strings.Contains(script, application.HeldAnnotation) {
		return 1
	}
	return 0
}

func checkHealthScript(ctx context.Context, bundle *Bundle, cluster *Cluster, namespace string) string {
	settings, err := get[application.Settings](ctx, cluster, apiPath("v1", namespace, "configmaps", application.SettingsName), nil)
	if err != nil && !apierrors.IsNotFound(err) {
		return "not checked: the health check in argocd-cm (" + err.Error() + ")"
	}
	have, want := healthScript(settings), bundle.healthScript
	remedy := "; apply the health check: " + cluster.kubectl(namespace) + " patch cm argocd-cm --patch-file " + markup.Shell(bundle.file(application.HealthPatchFile))
	switch {
	case strings.TrimSpace(have) == "":
		return "the health check for Applications is missing from argocd-cm, so no wave waits for another" + remedy
	case want == "":
		return "not checked: the health check in argocd-cm, since the bundle has no " + application.HealthPatchFile
	case slices.Equal(strings.Fields(have), strings.Fields(want)) || scriptVersion(have) > scriptVersion(want):
		return ""
	case scriptVersion(have) > 0 && scriptVersion(have) < scriptVersion(want):
		return "the health check in argocd-cm is older than the bundle's" + remedy
	}
	return "the health check in argocd-cm is not the bundle's, so waves may not wait as they should" + remedy
}
