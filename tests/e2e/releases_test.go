//go:build e2e

package e2e

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// release is where one scenario makes its bundles and runs Helm. Its name is its namespace, and the kind of its CRD.
type release struct {
	name  string
	shell lab.Shell
}

// TestWhatIsSaidOfReleases holds what verify and diff say of Helm against Helm.
func TestWhatIsSaidOfReleases(t *testing.T) {
	t.Parallel()
	server := lab.StartBareCluster(t)
	t.Run("size", func(t *testing.T) { sizeOfRealCharts(t, server) })
	scenarios := map[string]func(*testing.T, release){"split": splitManifests}
	maps.Copy(scenarios, templatedCRDs())
	maps.Copy(scenarios, moves())
	run := func(name string, helm lab.Helm, scenario func(*testing.T, release)) {
		t.Run(name+"-"+string(helm), func(t *testing.T) {
			t.Parallel()
			scenario(t, release{name: name + string(helm), shell: server.Shell(t).Preferring(helm.Path())})
		})
	}
	for name, scenario := range scenarios {
		run(name, lab.Helm3, scenario)
		run(name, lab.Helm4, scenario)
	}
	run("serverside", lab.Helm4, serverSideRefusals)
}

func chartOf(template string) fixture.Files {
	return fixture.Files{"Chart.yaml": "{apiVersion: v2, name: chart, version: 1.0.0}", "templates/all.yaml": template}
}

// bundle makes one of a single component, which has the given fields.
func (r release) bundle(t *testing.T, dir, deployer, fields string, files fixture.Files) {
	t.Helper()
	merged(files, fixture.Files{"recipe.yaml": "componentRefs: [{namespace: " + r.name + ", " + fields + "}]"}).Write(t, r.shell.Dir)
	r.shell.Run(t, "aicr", "bundle", "--offline", "--recipe=recipe.yaml", "--deployer="+deployer, "--output="+dir)
}

func (r release) deploy(t *testing.T, dir string, options ...string) lab.Result {
	t.Helper()
	return r.shell.Try(t, dir+"/deploy.sh", append(options, "--retries=0")...)
}

func (r release) crd() string { return "---\n" + crd(r.kind(), "One.") }

func (r release) kind() string { return strings.ToUpper(r.name[:1]) + r.name[1:] }

func (r release) resource(spec string) string {
	return "---\napiVersion: example.com/v1\nkind: " + r.kind() + "\nmetadata:\n  name: one\nspec: {" + spec + "}\n"
}

// verify returns the message of each finding, by its severity and its rule.
func (r release) verify(t *testing.T, dir string) map[string]string {
	t.Helper()
	var report struct {
		Findings []struct{ Severity, Rule, Message string }
	}
	result := r.shell.Try(t, "aicr", "verify", dir, "--offline", "--kube-version=1.34", "--format=json")
	require.NoError(t, json.Unmarshal([]byte(result.Stdout), &report), result.Stderr)
	messages := map[string]string{}
	for _, finding := range report.Findings {
		messages[finding.Severity+" "+finding.Rule] = finding.Message
	}
	return messages
}

func templatedCRDs() map[string]func(*testing.T, release) {
	hook := func(object, hook string) string {
		return strings.Replace(object, "metadata:\n", "metadata:\n  annotations: {helm.sh/hook: "+hook+"}\n", 1)
	}
	scenario := func(fails bool, template func(crd, resource string) string) func(*testing.T, release) {
		return func(t *testing.T, r release) {
			t.Helper()
			r.bundle(t, "out", "helm", "name: app, path: chart", under("chart", chartOf(template(r.crd(), r.resource("")))))
			installed := r.deploy(t, "out")
			assert.Equal(t, fails, r.verify(t, "out")["error templated-crd"] != "")
			assert.Equal(t, fails, installed.ExitCode != 0, installed.Stderr)
			assert.Equal(t, fails, strings.Contains(installed.Stderr, "no matches for kind"), installed.Stderr)
		}
	}
	return map[string]func(*testing.T, release){
		"together": scenario(true, func(crd, resource string) string { return crd + resource }),
		"crdhook":  scenario(true, func(crd, resource string) string { return hook(crd, "pre-install") + resource }),
		"prehook":  scenario(true, func(crd, resource string) string { return crd + hook(resource, "pre-install") }),
		"posthook": scenario(false, func(crd, resource string) string { return crd + hook(resource, "post-install") }),
		"guarded": scenario(false, func(crd, resource string) string {
			return crd + `{{ if .Capabilities.APIVersions.Has "example.com/v1/` + regexp.MustCompile(`kind: (\w+)`).FindStringSubmatch(resource)[1] + "\" }}\n" + resource + "{{ end }}"
		}),
	}
}

// moves have a ConfigMap go to another release. Without the steps that diff gives, Helm refuses it or deletes it.
func moves() map[string]func(*testing.T, release) {
	files := merged(under("chart", chartOf(configMap("own", "a"))), under("holder", chartOf(configMap("moving", "a"))),
		under("hooked", chartOf(strings.Replace(configMap("moving", "a"), "}", ", annotations: {helm.sh/hook: pre-install} }", 1))),
		fixture.Files{"moving.yaml": configMap("moving", "a"), "before.yaml": configMap("before", "a"), "after.yaml": configMap("after", "a")})
	scenario := func(deployer, hazard, from, to string) func(*testing.T, release) {
		return func(t *testing.T, r release) {
			t.Helper()
			deploy := func(dir string, options ...string) lab.Result { return r.deploy(t, dir, options...) }
			if deployer == "helmfile" {
				deploy = func(dir string, options ...string) lab.Result {
					return r.shell.Try(t, "helmfile", append([]string{"--file=" + dir + "/helmfile.yaml", "sync"}, options...)...)
				}
			}
			uid := func() string {
				return r.shell.Run(t, "kubectl", "get", "configmap", "moving", "--namespace="+r.name, "--output=jsonpath={.metadata.uid}")
			}
			r.bundle(t, "old", deployer, from, files)
			r.bundle(t, "new", deployer, to, files)
			require.Zero(t, deploy("old").ExitCode)
			first, hazards := uid(), runDiff(t, r.shell, "old", "new", "--offline").Hazards
			require.Len(t, hazards, 1)
			if assert.Equal(t, hazard, hazards[0].Name); hazard == "orphan" {
				assert.Contains(t, deploy("new").Stderr, "invalid ownership metadata")
			}
			for _, step := range regexp.MustCompile(`kubectl [^,]+|--take-ownership`).FindAllString(hazards[0].Remedy, -1) {
				if command, isKubectl := strings.CutPrefix(step, "kubectl "); isKubectl {
					r.shell.Run(t, "kubectl", strings.Fields(strings.Replace(command, "KIND NAME", "ConfigMap moving --namespace="+r.name, 1))...)
				} else {
					result := deploy("new", step)
					require.Zero(t, result.ExitCode, result.Stderr)
				}
			}
			again := deploy("new")
			require.Zero(t, again.ExitCode, again.Stderr)
			assert.Equal(t, first, uid())
		}
	}
	const early = "name: app, path: chart, rawPreManifestFiles: [before.yaml, moving.yaml], rawManifestFiles: [after.yaml]"
	const late = "name: app, path: chart, rawPreManifestFiles: [before.yaml], rawManifestFiles: [after.yaml, moving.yaml]"
	return map[string]func(*testing.T, release){
		"earlier":  scenario("helm", "orphan", late, early),
		"later":    scenario("helm", "recreate", early, late),
		"renamed":  scenario("helm", "orphan", "name: app, path: holder", "name: other, path: holder"),
		"unhooked": scenario("helm", "orphan", "name: app, path: hooked", "name: app, path: holder"),
		"helmfile": scenario("helmfile", "orphan", "name: app, path: holder", "name: app, releaseName: other, path: holder"),
	}
}

func noise(seed byte, length int) []byte {
	data := make([]byte, length)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

// splitManifests has too much for one release, and some of it needs the Namespace and the CRD beside it.
func splitManifests(t *testing.T, r release) {
	t.Helper()
	text := r.crd() + r.resource("") + "---\n{apiVersion: v1, kind: Namespace, metadata: {name: " + r.name + "-more}}\n"
	for i := range byte(3) {
		text += fmt.Sprintf("---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: part%d, namespace: %s-more}\nbinaryData: {noise: %s}\n",
			i, r.name, base64.StdEncoding.EncodeToString(noise(i, 150_000)))
	}
	r.bundle(t, "out", "helm", "name: app, allowSecrets: true, rawManifestFiles: [all.yaml]", fixture.Files{"all.yaml": text})
	assert.Empty(t, r.verify(t, "out"))
	installed := r.deploy(t, "out")
	require.Zero(t, installed.ExitCode, installed.Stderr)
	assert.Len(t, strings.Fields(r.shell.Run(t, "kubectl", "get", "configmaps", "--namespace="+r.name+"-more", "--output=name")), 3)
}

func sizeIn(t *testing.T, message string) int {
	t.Helper()
	size, err := strconv.Atoi(regexp.MustCompile(`\d+`).FindString(message))
	require.NoError(t, err, message)
	return size
}

// assertSize demands that verify's figure is below that of a release's Secret, and by less than 1%.
func assertSize(t *testing.T, what string, ours int, shell lab.Shell, namespace, name string) {
	t.Helper()
	theirs, err := base64.StdEncoding.DecodeString(shell.Run(t, "kubectl", "get", "secret", "sh.helm.release.v1."+name+".v1", "--namespace="+namespace, "--output=jsonpath={.data.release}"))
	require.NoError(t, err)
	t.Logf("%s: %d bytes, and verify says %+d", what, len(theirs), ours-len(theirs))
	assert.LessOrEqual(t, ours, len(theirs), what)
	assert.InEpsilon(t, len(theirs), ours, 0.01, what)
}

// sizeOfRealCharts fills each chart up with a file, since verify gives a figure only near the limit.
func sizeOfRealCharts(t *testing.T, server *lab.Cluster) {
	t.Helper()
	const limit, growth = 1 << 20, 1.339
	// These turn off what needs another chart's CRDs, and what a chart refuses without it.
	overrides := map[string]string{
		"k8s-ephemeral-storage-metrics": "serviceMonitor: {enable: false}", "nvidia-dra-driver-gpu": "gpuResourcesEnabledOverride: true",
	}
	for _, chart := range fixture.SharedCharts(t) {
		if os.Getenv("AICR_E2E_FULL") == "" && chart.Name != "gpu-operator" {
			continue
		}
		r, filling := release{name: "size", shell: server.Shell(t)}, 800_000
		r.shell.Run(t, "tar", "-xzf", fixture.Shared(t, "charts", chart.FileName()))
		figure := func(severity string) int {
			r.bundle(t, "out", "helm", "name: app, allowSecrets: true, overrides: {"+overrides[chart.Name]+"}, path: "+chart.Name, fixture.Files{chart.Name + "/filling": string(noise(0, filling))})
			return sizeIn(t, r.verify(t, "out")[severity+" oversized-release"])
		}
		install := func(helm lab.Helm) lab.Result {
			args := []string{"install", "app", "out/001-app", "--namespace=size", "--create-namespace", "--no-hooks", "--values=out/001-app/bundle-values.yaml"}
			if helm == lab.Helm4 {
				args = append(args, "--server-side=false")
			}
			return r.shell.Try(t, helm.Path(), args...)
		}
		filling -= int((float64(figure("error")) - 0.992*limit) / growth)
		ours := figure("warning")
		for _, helm := range []lab.Helm{lab.Helm3, lab.Helm4} {
			installed := install(helm)
			require.Zero(t, installed.ExitCode, installed.Stderr)
			assertSize(t, chart.Name+" with "+string(helm), ours, r.shell, "size", "app")
			r.shell.Run(t, "helm", "uninstall", "app", "--namespace=size", "--no-hooks")
		}
		filling += limit / 120
		figure("error")
		for _, helm := range []lab.Helm{lab.Helm3, lab.Helm4} {
			assert.Contains(t, install(helm).Stderr, "Too long", "%s with %s", chart.Name, helm)
		}
	}
}

// serverSideRefusals are of objects that deploy.sh would install.
func serverSideRefusals(t *testing.T, r release) {
	t.Helper()
	container := func(fields string) string {
		return "{apiVersion: v1, kind: PodTemplate, metadata: {name: one}, template: {spec: {containers: [{name: main, image: main, " + fields + "}] } } }"
	}
	definition := strings.Replace(r.crd(), "x-kubernetes-preserve-unknown-fields: true", "properties: {map: {type: object}, text: {type: string}, free: {type: string, nullable: true}}", 1)
	for i, c := range []struct{ object, rule string }{
		{container("env: [{name: A}, {name: A}]"), "invalid-object"},
		{container("ports: [{containerPort: 53}, {containerPort: 53}]"), "invalid-object"},
		{container("securityContext: {fsGroup: 1}"), "unknown-field"},
		{r.resource("map: null"), "null-field"},
		{r.resource("text: null"), "null-field"},
		{r.resource("free: null") + "---\n" + container("ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}]"), ""},
	} {
		name := fmt.Sprint("app", i)
		r.bundle(t, name, "flux", "path: chart, name: "+name, under("chart", merged(chartOf(c.object), fixture.Files{"crds/crd.yaml": definition})))
		installed, found := installAsFlux(t, r.shell, name, r.name, name+"/001-"+name), r.verify(t, name)
		if assert.Equal(t, c.rule != "", installed.ExitCode != 0, "%s\n%s", c.object, installed.Stderr); c.rule == "" {
			assert.Empty(t, found)
		} else {
			assert.Contains(t, found, "error "+c.rule)
		}
	}
}
