//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// The journey of docs/user/air-gapped.md, and then an ordered upgrade under the same tag.
func TestAcrossTheAirGap(t *testing.T) {
	t.Parallel()
	if !lab.ArgoCDIsAtLeast("3.2") {
		t.Skip("artifacts need Argo CD 3.1, and ordered upgrades 3.2")
	}
	public, mirror := lab.ServeRegistry(t), lab.ServeRegistry(t)
	digests := map[string]string{"app:1": public.AddImage(t, "app:1"), "agent:1": public.AddImage(t, "agent:1")}
	deployment := func(name, image string) string {
		return "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: " + name + "}\nspec:\n  selector: {matchLabels: {app: " + name + "}}\n" +
			"  template:\n    metadata: {labels: {app: " + name + "}}\n    spec: {containers: [{name: main, image: '" + image + "'}]}\n"
	}
	chart := fixture.NewChart(t, "workload", "1.0.0", fixture.Files{
		"values.yaml":               "image: {registry: '" + public.Host + "', repository: app}\nsettings: {colour: grey, shape: round}",
		"templates/deployment.yaml": deployment("app", "{{ .Values.image.registry }}/{{ .Values.image.repository }}:1"),
		"templates/settings.yaml":   "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata: {{ toJson .Values.settings }}\n",
	})
	charts := lab.ServeHelm(t, chart)
	recipe := func(colour string) string {
		app := workload(charts.URL, "gap", "app", values{"settings": values{"colour": colour}})
		app.Manifests = []string{"agent.yaml"}
		return writeRecipe(t, fixture.Files{"agent.yaml": deployment("agent", public.Host+"/agent:1")}, app)
	}
	argo := lab.StartArgoCD(t)
	shell, repository := argo.Shell(t), mirror.Host+"/stack"
	bundle := func(colour string, more ...string) (digest string) {
		return strings.TrimSpace(shell.Run(t, "aicr", append([]string{
			"bundle", "--recipe=" + recipe(colour), "--app-name=gap", "--vendor-charts", "--image-mirror=*=" + mirror.Host + "/mirror", "--argocd-ordered-upgrades",
		}, more...)...))
	}

	digest := bundle("red", "--output=oci-layout:disk/bundle:v1", "--repo=oci://"+repository)
	shell.Run(t, "aicr", "verify", "oci-layout:disk/bundle:v1", "--allowed-registry="+mirror.Host)
	shell.Run(t, "aicr", "mirror", "oci-layout:disk/bundle:v1", "--to=oci-layout:disk/images")
	public.Close()
	charts.Close()

	shell.Run(t, "aicr", "mirror", "oci-layout:disk/bundle:v1", "--from=oci-layout:disk/images")
	shell.Run(t, "crane", "push", "disk/bundle", repository+":v1")
	assert.Equal(t, digest, strings.TrimSpace(shell.Run(t, "crane", "digest", repository+":v1")))
	shell.Run(t, "bash", "-c", "crane export "+repository+":v1 - | tar -x app-of-apps.yaml argocd-cm-patch.yaml")
	argo.Configure(t, filepath.Join(shell.Dir, "argocd-cm-patch.yaml"))
	argo.Kubectl(t, "apply", "-f", filepath.Join(shell.Dir, "app-of-apps.yaml"))
	settle := func(digest string) {
		for _, name := range []string{"gap", "app", "app-post"} {
			app := argo.AwaitApplication(t, name, "has settled at "+digest, func(app lab.Application) bool { return app.IsSettled(digest) })
			assert.Equal(t, map[bool]string{true: "v1", false: digest}[name == "gap"], app.Spec.Source.TargetRevision)
		}
	}
	settle(digest)
	settings := func(namespace string) string {
		return argo.Kubectl(t, "get", "configmap", "settings", "--namespace="+namespace, "--output=jsonpath={.data}")
	}

	var mirrored []string
	for name, digest := range digests {
		image := mirror.Host + "/mirror/" + strings.ReplaceAll(public.Host, ":", "-") + "/" + name
		mirrored = append(mirrored, image)
		assert.Equal(t, digest, strings.TrimSpace(shell.Run(t, "crane", "digest", image)))
	}
	assert.ElementsMatch(t, mirrored, strings.Fields(argo.Kubectl(t, "get", "pods", "--all-namespaces", "--output=jsonpath={..spec.containers[*].image}")))

	next := bundle("blue", "--output=oci://"+repository+":v1", "--force")
	argo.Refresh(t, "gap")
	settle(next)
	assert.JSONEq(t, `{"colour": "blue", "shape": "round"}`, settings("gap"))
	shell.Run(t, "aicr", "status", "oci://"+repository+":v1", "--wait", "--timeout=5m")
	assert.Equal(t, 1, shell.Try(t, "aicr", "status", "oci://"+repository+"@"+digest).ExitCode)

	// An upstream chart has its values inline, where a null still removes a default.
	upstream := writeRecipe(t, nil, workload(lab.ServeHelm(t, chart).URL, "inline", "inline", values{"settings": values{"shape": nil}}))
	digest = strings.TrimSpace(shell.Run(t, "aicr", "bundle", "--recipe="+upstream, "--app-name=upstream", "--output=oci://"+mirror.Host+"/upstream:v1"))
	shell.Run(t, "bash", "-c", "crane export "+mirror.Host+"/upstream:v1 - | tar -xO app-of-apps.yaml | kubectl apply -f -")
	argo.AwaitApplication(t, "upstream", "has settled", func(app lab.Application) bool { return app.IsSettled(digest) })
	argo.AwaitApplication(t, "inline", "has settled", func(app lab.Application) bool { return app.IsSettled("1.0.0") })
	assert.JSONEq(t, `{"colour": "grey"}`, settings("inline"))
}
