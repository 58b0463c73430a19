package tests

import (
	"encoding/json"
	"errors"
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
	"github.com/aicr-bundler/aicr/tests/internal/tools"
)

// eachHelm runs test with a value of --helm-version, and the program that it stands for.
func eachHelm(t *testing.T, test func(t *testing.T, major, program string)) {
	t.Helper()
	for major, version := range map[string]string{"3": tools.Helm3Version, "4": tools.Helm4Version} {
		t.Run("Helm "+major, func(t *testing.T) {
			t.Parallel()
			program, err := tools.Helm(version).Path(t.Context())
			require.NoError(t, err)
			test(t, major, program)
		})
	}
}

// asArgoCDReads returns the objects of a text, in order. It trims none of them, as Helm's own splitting would.
func asArgoCDReads(t *testing.T, text string) (objects []object) {
	t.Helper()
	for documents := utilyaml.NewYAMLOrJSONDecoder(strings.NewReader(text), 4096); ; {
		var next object
		err := documents.Decode(&next)
		if errors.Is(err, io.EOF) {
			return objects
		}
		require.NoError(t, err)
		if next != nil {
			objects = append(objects, next)
		}
	}
}

// templateWith runs a Helm program on the chart in the folder of that name, as Argo CD would for the Application of appWith.
func (w *workspace) templateWith(program, name string, more ...string) ([]object, error) {
	w.t.Helper()
	command := exec.CommandContext(w.t.Context(), program, append([]string{"template", name, "--name-template", name, "--namespace", name, "--include-crds", "--kube-version", "1.36.0"}, more...)...)
	command.Dir = w.dir
	out, err := command.Output()
	return asArgoCDReads(w.t, strings.TrimSuffix(string(out), "\n")), err
}

// helmCases are charts for what differs between the Helms, and for what only seems to. Each gets its file user.yaml as values.
func helmCases() map[string]fixture.Files {
	const last = "{apiVersion: v1, kind: Service, metadata: {name: last}}\n"
	saying := func(expression string) string { return configMap("a", "a: {{ "+expression+" | toJson | quote }}") }
	withValues := func(defaults, user string) fixture.Files {
		return fixture.Files{"templates/a.yaml": saying(".Values"), "values.yaml": defaults, "user.yaml": user}
	}
	schema := fixture.Files{"values.schema.json": `{"properties": {"db": {"properties": {"host": {"type": "string"}}}}}`}
	block := configMap("a", "a: |\n    serve ")
	return map[string]fixture.Files{
		"users-nulls":        withValues("db: {host: h, port: null}", "db: {host: null, port: null, new: null}"),
		"null-defaults":      withValues("{top: null, db: {host: null}}", ""),
		"null-in-schema":     merged(withValues("db: {host: null}", ""), schema),
		"new-null-in-schema": merged(withValues("db: {port: 1}", "db: {host: null}"), schema),
		"subcharts-nulls":    merged(withValues("sub: {a: null}", "sub: {b: null}"), fixture.Files{"charts/sub/Chart.yaml": "{apiVersion: v2, name: sub, version: 1.0.0}", "charts/sub/values.yaml": "{a: 1, b: 2, c: null}"}),
		"documents":          withValues("a: 1\n---\nb: 2", "c: {d: 3}\n---\nc: {e: 4}"),
		"bad-document":       withValues("", "a: 1\n---\n- list"),
		"unended-values":     withValues("", "a: |\n  text"),
		"blanks":             {"templates/a.yaml": block, "templates/z.yaml": last},
		"blanks-of-the-last": {"templates/a.yaml": block, "templates/z.yaml": "{apiVersion: v1, kind: ServiceAccount, metadata: {name: first}}"},
		"blanks-of-a-hook":   {"templates/a.yaml": strings.Replace(block, "name: a", "name: a\n  annotations: {helm.sh/hook: pre-install}", 1)},
		"blanks-within":      {"templates/a.yaml": block + "---\n" + last},
		"blanks-of-a-crd":    {"crds/a.yaml": block, "templates/z.yaml": last},
		"blanks-of-all":      {"crds/a.yaml": block},
		"kept-lines":         {"templates/a.yaml": configMap("a", "a: |+\n    serve\n"), "templates/z.yaml": last},
		"idle-lines":         {"templates/a.yaml": configMap("a", "a: |\n    serve\n\n  b: c\n  \n"), "templates/z.yaml": last},
		"functions":          {"templates/a.yaml": saying("mustToYaml .Release.Name")},
		"chart-as-a-map":     {"templates/a.yaml": saying("kindOf .Chart")},
		"format":             {"templates/a.yaml": last, "Chart.yaml": "{apiVersion: v9, name: c, version: 1.0.0}"},
		"capabilities": {"templates/a.yaml": `{{ $has := dict }}{{ range list "autoscaling/v2beta2" "scheduling.k8s.io/v1alpha1" "scheduling.k8s.io/v1alpha2" "scheduling.k8s.io/v1alpha3" ` +
			`"lifecycle.k8s.io/v1alpha1" "storagemigration.k8s.io/v1alpha1" "storagemigration.k8s.io/v1beta1" "storagemigration.k8s.io/v1" "policy/v1beta1" }}` +
			`{{ $_ := set $has . ($.Capabilities.APIVersions.Has .) }}{{ end }}` + "\n" + saying(`list $has .Capabilities.KubeVersion (substr 0 4 .Capabilities.HelmVersion.Version)`)},
	}
}

func TestEachHelmRendersSmallChartsAsItsProgramDoes(t *testing.T) {
	t.Parallel()
	eachHelm(t, func(t *testing.T, major, program string) {
		t.Helper()
		w, apps := newWorkspace(t, nil), ""
		for name, files := range helmCases() {
			for file, text := range merged(fixture.Files{"Chart.yaml": "{apiVersion: v2, name: c, version: 1.0.0}", "user.yaml": ""}, files) {
				w.write(fixture.Files{name + "/" + file: text})
			}
			apps += appWith(name, name, ownSource("path: "+name+", helm: {valueFiles: [user.yaml]}"))
		}
		w.write(fixture.Files{"root.yaml": apps})
		w.exits(3, "render", ".", "--offline", "-o", "built-in", "--helm-version", major)
		w.exits(3, "render", ".", "--offline", "-o", "outside", "--helm-binary", program)
		builtIn, outside := w.read("built-in"), w.read("outside")
		for name := range helmCases() {
			want, err := w.templateWith(program, name, "--values", name+"/user.yaml")
			assert.Equal(t, err == nil, len(want) > 0, name)
			assert.ElementsMatch(t, want, asArgoCDReads(t, builtIn[name+".yaml"]), name)
			assert.ElementsMatch(t, want, asArgoCDReads(t, outside[name+".yaml"]), "%s with --helm-binary", name)
		}
	})
}

func TestEachHelmRendersTheRealChartsAsItsProgramDoes(t *testing.T) {
	t.Parallel()
	charts := fixture.SharedCharts(t)
	_, url := serveCharts(t, charts...)
	// Of the APIs that Argo CD would pass, the charts ask for these.
	const asked = "policy/v1/PodDisruptionBudget,storage.k8s.io/v1/VolumeAttributesClass,apiregistration.k8s.io/v1"
	eachHelm(t, func(t *testing.T, major, program string) {
		t.Helper()
		w := newWorkspace(t, realChartsAt(t, url, charts))
		w.exits(0, "render", ".", "-o", "out", "--helm-version", major)
		for _, chart := range charts {
			w.write(fixture.Files{chart.Name: string(chart.Archive), "values.json": realChartValues()[chart.Name]})
			want, err := w.templateWith(program, chart.Name, "--values", "values.json", "--api-versions", asked)
			require.NoError(t, err, chart.Name)
			assert.Equal(t, sorted(t, want), sorted(t, asArgoCDReads(t, readFile(t, w.path("out/"+chart.Name+".yaml")))), chart.Name)
		}
	})
}

// realChartValues are those without which a chart fails, or renders otherwise each time.
func realChartValues() map[string]string {
	return map[string]string{
		"kube-prometheus-stack": "grafana: {adminPassword: fixed}",
		"nvidia-dra-driver-gpu": "gpuResourcesEnabledOverride: true",
	}
}

func realChartsAt(t *testing.T, url string, charts []fixture.Chart) fixture.Files {
	t.Helper()
	var apps strings.Builder
	for _, chart := range charts {
		source, err := json.Marshal(object{"repoURL": url, "chart": chart.Name, "targetRevision": chart.Version, "helm": object{"values": realChartValues()[chart.Name]}})
		require.NoError(t, err)
		apps.WriteString(appWith(chart.Name, chart.Name, "source: "+string(source)))
	}
	return fixture.Files{"root.yaml": apps.String()}
}

func TestBundleAndExplainUseTheChosenHelm(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, fixture.Files{
		"recipe.yaml": "componentRefs: [{name: a, namespace: a, path: a}]", "a/Chart.yaml": "{apiVersion: v2, name: a, version: 1.0.0}", "a/values.yaml": "image: r.example.com/a:1",
		"a/templates/a.yaml": configMap("a", "a: {{ mustToYaml .Release.Name }}"),
		"a/templates/b.yaml": "{apiVersion: v1, kind: Pod, metadata: {name: b}, spec: {containers: [{name: b, image: '{{ .Values.image }}'}]}}",
	})
	const hint = "pass --helm-version 4"
	input := []string{"-r", "recipe.yaml", "--offline", "--image-mirror", "*=m.example.com/m"}
	bundle, explain := append([]string{"bundle", "-o", "out"}, input...), append([]string{"explain", "a:image"}, input...)
	for _, args := range [][]string{bundle, explain} {
		assert.Regexp(t, "mustToYaml.*"+hint, w.exits(2, args...).stderr)
		assert.Contains(t, w.exits(2, append(args, "--helm-version", "5")...).stderr, "write 3 or 4")
		w.exits(0, append(args, "--helm-version", "4")...)
	}
	w.write(fixture.Files{"a/templates/c.yaml": "{{ inNoHelm }}"})
	assert.NotContains(t, w.exits(2, bundle...).stderr, hint)
	w.write(fixture.Files{"a/templates/c.yaml": ""})
	w.exits(0, append(bundle, "--helm-version", "4", "--save-config")...)
	assert.Contains(t, w.exits(0, "explain", "a:image", "--offline").stdout, "m.example.com/m/")
}
