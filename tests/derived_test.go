package tests

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

func TestRulesForNamedComponents(t *testing.T) {
	t.Parallel()
	const spared = "^(gmp-system|gpu-operator|kube-system|network-operator|nvsentinel|skyhook|apps)$"
	const drains = "global: {nodeDrainer: {enabled: true}}"
	const storage = "storage: {enabled: true, home: {name: h, storageClassName: nfs}, data: {name: d, storageClassName: nfs}}"
	for _, c := range []struct{ name, stated, want string }{
		{"agentgateway", "allowedSourceRanges: []", "allowedSourceRanges: [10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16]"},
		{"agentgateway", "allowedSourceRanges: [203.0.113.0/24]", "allowedSourceRanges: [203.0.113.0/24]"},
		{"nvidia-dra-driver-gpu", "alone: true", "alone: true"},
		{"nvsentinel", "global: {nodeDrainer: {enabled: false}}", "global: {nodeDrainer: {enabled: false}}"},
		{"nvsentinel", drains, drains + ", node-drainer: {systemNamespaces: '" + spared + "', userNamespaces: [{name: '*', mode: DeleteAfterTimeout}]}"},
		{
			"nvsentinel", drains + ", node-drainer: {systemNamespaces: ^mine$, podDrainPolicies: [a]}",
			drains + ", node-drainer: {systemNamespaces: '" + spared + "|(?:^mine$)', podDrainPolicies: [a], userNamespaces: []}",
		},
		{"nvsentinel", drains + ", node-drainer: {customDrain: {enabled: true}}", drains + ", node-drainer: {systemNamespaces: '" + spared + "', customDrain: {enabled: true}}"},
		{
			"slinky-slurm", storage + ", nodesets: {gpu: {slurmd: {volumeMounts: [{name: own}]}}}",
			storage + `, nodesets: {gpu: {slurmd: {volumeMounts: [{name: own}, {name: shared-home, mountPath: /home}, {name: shared-data, mountPath: /scratch/fsw}]},
			podSpec: {volumes: [{name: shared-home, persistentVolumeClaim: {claimName: h}}, {name: shared-data, persistentVolumeClaim: {claimName: d}}]}}}`,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			for header, want := range map[string]string{earlierGroup: c.stated, laterGroup: c.want} {
				w := newWorkspace(t, fixture.Files{"recipe.yaml": header + "componentRefs: [{name: " + c.name + ", " + someChart + ", overrides: {" + c.stated + "}}]"})
				w.bundle()
				assert.Equal(t, parse(t, "{"+strings.ReplaceAll(want, "\t", " ")+"}"), valuesByFolder(w)[c.name], header)
			}
		})
	}
}

func TestRulesThatSwitchOrDemand(t *testing.T) {
	t.Parallel()
	const manifest = "components/dynamo-platform/manifests/a4x-storage-class.yaml"
	w := newWorkspace(t, fixture.Files{
		"recipe.yaml": laterGroup + "componentRefs:\n- {name: dynamo-platform, " + someChart + ", manifestFiles: [" + manifest + "]}\n- {name: slinky-slurm, " + someChart + "}",
		manifest:      configMap("class", "a: b"),
	})
	w.bundle()
	assert.Equal(t, []string{"dynamo-platform", "dynamo-platform-post", "slinky-slurm"}, folderOrder(w))
	w.bundle("--set", "dynamo-platform:a4xStorageClass.create=false")
	assert.Equal(t, map[string]object{"dynamo-platform": {}, "slinky-slurm": {}}, valuesByFolder(w))
	assert.Equal(t, []string{"dynamo-platform", "slinky-slurm"}, folderOrder(w))

	got := w.exits(2, bundleArgs("--set-json", `slinky-slurm:storage={"enabled":true,"home":{"name":"h","storageClassName":"c"},"data":{"name":"d"}}`)...)
	assert.Equal(t, []string{"recipe.yaml:4: slinky-slurm requires a value at storage.data.storageClassName"}, said("error", got))
}

func TestTheDRADriverFollowsTheOperator(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, fixture.Files{
		"recipe.yaml": laterGroup + `metadata: {selectedProfile: {name: stack, value: cloud, advertiser: external}}
componentRefs:
- {name: gpu-operator, namespace: gpu, source: "https://charts.example.com", version: v2.10.0, overrides: {driver: {manager: {env: [{name: A, value: b}]}}}}
- {name: nvidia-dra-driver-gpu, ` + someChart + `, dependencyRefs: [dra-node-labeler]}
- {name: dra-node-labeler, namespace: gpu, manifestFiles: [labeler.yaml]}`,
		"labeler.yaml": `{{ $v := index .Values "dra-node-labeler" }}` + configMap("labeler", "label: {{ $v.labelKey }}={{ $v.labelValue }}\n  enabled: {{ quote $v.enabled }}"),
	})
	const annotated = "podAnnotations: {aicr.run/gpu-operator-chart-version: v2.10.0}"
	got := w.bundle()
	assert.Empty(t, said("warning", got))
	assert.Equal(t, []string{"dra-node-labeler is left out: it is of use only with all of gpu-operator, nvidia-dra-driver-gpu, --dra-eviction-node-label"}, said("note", got))
	assert.Equal(t, []string{"gpu-operator", "nvidia-dra-driver-gpu"}, folderOrder(w))
	assert.Equal(t, parse(t, "{controller: {"+annotated+"}, kubeletPlugin: {"+annotated+"}}"), valuesByFolder(w)["nvidia-dra-driver-gpu"])

	w.bundle("--dra-eviction-node-label", "example.com/dra=true")
	assert.Equal(t, map[string]object{
		"gpu-operator":          parse(t, "driver: {manager: {env: [{name: A, value: b}, {name: NODE_LABEL_FOR_GPU_POD_EVICTION, value: example.com/dra}]}}"),
		"nvidia-dra-driver-gpu": parse(t, "{controller: {"+annotated+"}, kubeletPlugin: {"+annotated+", nodeSelector: {example.com/dra: 'true'}}}"),
	}, valuesByFolder(w))
	assert.Equal(t, object{"label": "example.com/dra=true", "enabled": "true"}, inFolders(w, "templates/configmap-labeler.yaml")["dra-node-labeler"]["data"])

	assert.Equal(t, []string{"--dra-eviction-node-label has no effect: it takes a recipe of aicr.run with both the GPU operator and the DRA driver"},
		said("warning", w.bundle("--dra-eviction-node-label", "a=b", "--set", "nvidia-dra-driver-gpu:enabled=false")))
	assert.Equal(t, []string{`--dra-eviction-node-label: "dra" is not a label with a value`}, said("error", w.exits(2, bundleArgs("--dra-eviction-node-label", "dra")...)))
	// With GPUs advertised from outside, nothing in the recipe may start to.
	assert.Equal(t, []string{"--set nvidia-dra-driver-gpu:resources.gpus.enabled: the profile stack=cloud owns nvidia-dra-driver-gpu:resources.gpus.enabled"},
		said("error", w.exits(2, bundleArgs("--set", "nvidia-dra-driver-gpu:resources.gpus.enabled=true")...)))
}
