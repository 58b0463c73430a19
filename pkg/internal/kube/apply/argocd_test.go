package apply_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/update"
)

// object reads annotations such as "argo/hook: Sync; helm/hook: test".
func object(kind, annotations string) apply.Object {
	o := apply.Object{Kind: kind, Name: "a", Annotations: map[string]string{}}
	if kind == "CustomResourceDefinition" {
		o.Group = "apiextensions.k8s.io"
	}
	for pair := range strings.SplitSeq(strings.NewReplacer("argo/", "argocd.argoproj.io/", "helm/", "helm.sh/").Replace(annotations), "; ") {
		if key, value, found := strings.Cut(pair, ": "); found {
			o.Annotations[key] = value
		}
	}
	return o
}

func argoCD(options ...string) apply.ArgoCD {
	return apply.ArgoCD{Cascades: true, Sync: application.SyncPolicy{Automated: &application.Automated{Prune: true}, SyncOptions: options}}
}

func TestArgoCDChoosesTheMethod(t *testing.T) {
	for _, c := range []struct {
		ofApplication, ofObject string
		want                    update.Method
	}{
		{"", "", update.ClientSide},
		{"ServerSideApply=true", "", update.ServerSide},
		{"", "Validate=false, ServerSideApply=true", update.ServerSide},
		{"ServerSideApply=true", "ServerSideApply=false", update.ClientSide},
		{"", "ServerSideApply=true,ServerSideApply=false", update.ClientSide},
		{"ServerSideApply=true", "Replace=true", update.Replace},
		{"Replace=true", "Replace=false", update.Replace},
	} {
		assert.Equal(t, c.want, argoCD(c.ofApplication).Treat(object("Job", "argo/sync-options: "+c.ofObject)).Method, "%+v", c)
	}
}

func TestArgoCDRecreatesOnlyWhatAsksForIt(t *testing.T) {
	const forced = "argo/sync-options: Force=true"
	assert.True(t, argoCD().Treat(object("Job", forced)).Recreates)
	assert.True(t, argoCD("Replace=true").Treat(object("Job", forced)).Recreates)
	assert.False(t, argoCD("Force=true", "Replace=true").Treat(object("Job", "")).IsForced)
	assert.False(t, argoCD("ServerSideApply=true").Treat(object("Job", forced)).Recreates)
	assert.False(t, argoCD("Replace=true").Treat(object("Namespace", forced)).Recreates)
	assert.False(t, argoCD("Replace=true").Treat(object("CustomResourceDefinition", forced)).Recreates)
}

func TestArgoCDHeedsForceAndReplaceOnTheLiveObject(t *testing.T) {
	old, current := object("StatefulSet", "argo/sync-options: Force=true,Replace=true"), object("StatefulSet", "")
	assert.Equal(t, argoCD().Treat(old), argoCD().TreatUpdate(old, current))
	assert.False(t, apply.Helm{}.TreatUpdate(old, current).Recreates)
}
