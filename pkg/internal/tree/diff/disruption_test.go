package diff_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/diff"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
)

// disruptions compares objects in which each <old|new> differs between the sides.
func disruptions(t *testing.T, objects string) string {
	t.Helper()
	side := func(i int) treetest.Files {
		text := choice.ReplaceAllStringFunc(objects, func(both string) string { return choice.FindStringSubmatch(both)[i] })
		return state(treetest.App{Name: "a", Spec: pruning}, text)
	}
	var messages []string
	for _, hazard := range compare(t, side(1), side(2)).Hazards {
		messages = append(messages, hazard.Message)
	}
	return strings.Join(messages, "\n")
}

var choice = regexp.MustCompile(`<([^<|>]*)\|([^<|>]*)>`)

func policy(spec string) string {
	return treetest.Object("nvidia.com/v1", "ClusterPolicy", "p", "spec: {"+spec+"}")
}

func TestWhatADriverChangeDoes(t *testing.T) {
	t.Parallel()
	driver := func(fields, upgrade string) string {
		return "driver: {" + fields + ", upgradePolicy: {autoUpgrade: true, " + upgrade + "}}"
	}
	chart := func(versions string) string {
		return policy(driver("version: a", "") + ", daemonsets: {labels: {helm.sh/chart: gpu-operator-" + versions + "}}")
	}
	const bump, evicts = "spec.driver.version changes from a to b, which ", "evicts the GPU Pods of every node, "
	for objects, want := range map[string]string{
		policy(driver("version: <a|b>", "")):                                             bump + evicts + "one node at a time",
		policy(driver("version: <a|b>", "maxParallelUpgrades: 0")):                       bump + evicts + "25% of the nodes at a time",
		policy(driver("version: <a|b>", "maxParallelUpgrades: 0, maxUnavailable: 100%")): bump + evicts + "all nodes at once",
		policy(driver("version: <a|b>", "maxParallelUpgrades: 8, maxUnavailable: 3")):    bump + evicts + "3 nodes at a time",
		policy(driver("version: <a|b>", "maxParallelUpgrades: 4, drain: {enable: true}, waitForCompletion: {podSelector: job=long}")): bump + evicts +
			"4 nodes at a time and at most 25% of them, and drains the node's other Pods too, after waiting for the Pods with job=long",
		policy("driver: {version: <a|b>}"):                            bump + "does nothing on a node until someone deletes its driver Pod, and then evicts its GPU Pods",
		policy(driver("version: <a|b>, enabled: false", "")):          "",
		policy(driver("version: a", "maxParallelUpgrades: <1|2>")):    "",
		policy(driver("version: a<|, rdma: {enabled: false}>", "")):   "",
		policy(driver("env: [{name: KEY, value: <hush|quiet>}]", "")): "spec.driver.env changes, which " + evicts + "one node at a time",
		policy(driver("version: a", "") + ", gds: {version: <a|b>}"):  "",
		chart("<v25.10.0|v25.10.1>"):                                  "the chart changes from gpu-operator-v25.10.0 to gpu-operator-v25.10.1, which " + evicts + "one node at a time",
		chart("<v26.3.3|v26.7.0>"):                                    "the chart changes from gpu-operator-v26.3.3 to gpu-operator-v26.7.0, which " + evicts + "one node at a time",
		chart("<v26.7.0|v26.3.3>"):                                    "the chart changes from gpu-operator-v26.7.0 to gpu-operator-v26.3.3, which " + evicts + "one node at a time",
		chart("<v26.7.0|v26.7.1>"):                                    "",
		policy(driver("version: a<|, enabled: false>", "")):           "spec.driver.enabled becomes false, which takes the driver off every node at once, and so ends their GPU jobs",
		"<" + policy(driver("version: a", "")) + "|>":                 "it is deleted, which takes the driver off every node at once, and so ends their GPU jobs",
		"<" + policy("driver: {enabled: false}") + "|>":               "",
		"<|" + policy(driver("version: a", "")) + ">":                 "",

		treetest.Object("nvidia.com/v1alpha1", "NVIDIADriver", "d", "spec: {version: <a|b>, nodeSelector: {pool: h100}, upgradePolicy: {maxParallelUpgrades: 1}}"): "" +
			"spec.version changes from a to b, which evicts the GPU Pods of every node with pool=h100, one node at a time",
		treetest.Object("mellanox.com/v1alpha1", "NicClusterPolicy", "n", "spec: {ofedDriver: {version: <a|b>, upgradePolicy: {autoUpgrade: true, drain: {force: true}}}}"): "" +
			"spec.ofedDriver.version changes from a to b, which reloads the network driver of every node, and so breaks their RDMA jobs, one node at a time, and drains each node first",
	} {
		assert.Equal(t, want, disruptions(t, objects), objects)
	}
}

func TestWhatOtherChangesDo(t *testing.T) {
	t.Parallel()
	slicing := treetest.Object("v1", "ConfigMap", "slices", "data: {any: <two|four>}")
	tuning := func(spec, interrupt string) string {
		return treetest.Object("skyhook.nvidia.com/v1alpha1", "Skyhook", "s", "spec: {"+spec+"packages: {tuned: {"+interrupt+"}, other: {version: a}}}")
	}
	const reboot = "interrupt: {type: reboot}, version: "
	for objects, want := range map[string]string{
		policy("toolkit: {version: <a|b>}"):                                                  "has containerd reload",
		policy("toolkit: {enabled: <true|false>}"):                                           "spec.toolkit.enabled becomes false, which removes that from every node",
		policy("toolkit: {enabled: <false|true>}"):                                           "",
		policy("driver: {useNvidiaDriverCRD: <false|true>}"):                                 "replaces the driver's Pods on every node",
		policy("driver: {enabled: <false|true>}"):                                            "installs the operator's driver",
		policy("driver: {upgradePolicy: {autoUpgrade: <false|true>}}"):                       "whose driver has yet to be replaced, one node at a time",
		policy("driver: {upgradePolicy: {autoUpgrade: <true|false>}}"):                       "",
		policy("daemonsets: {priorityClassName: <a|b>}"):                                     "does nothing on a node until",
		policy("driver: {enabled: false}, daemonsets: {labels: {a: <a|b>}}"):                 "has containerd reload",
		policy("sandboxWorkloads: {enabled: <false|true>, defaultWorkload: vm-passthrough}"): "to virtual machines",
		policy("sandboxWorkloads: {enabled: <false|true>, defaultWorkload: container}"):      "",
		policy("mig: {strategy: <single|mixed>}"):                                            "names of the GPU resources",
		policy("migManager: {config: {default: <a|b>}}"):                                     "may reboot",
		policy("dcgmExporter: {version: <a|b>}"):                                             "",
		policy("devicePlugin: {config: {name: slices}}") + slicing:                           "its data changes, which does nothing until someone restarts the device plugin's Pods",
		policy("devicePlugin: {config: {name: other}}") + slicing:                            "",
		policy("devicePlugin: {version: <a|b>, config: {name: slices}}") + slicing:           "",

		"<|" + tuning("", reboot+"a") + ">":   "it is new, which drains and reboots every node, all nodes at once",
		"<|" + tuning("", "version: a") + ">": "",
		tuning("nodeSelectors: {matchLabels: {gpu: h100}}, interruptionBudget: {percent: 10}, ", reboot+"<a|b>"): "spec.packages.tuned.version changes from a to b, which drains and reboots every node with gpu=h100, 10% of the nodes at a time",
		tuning("", reboot+"a, resources: {cpuLimit: <1|2>}"):                                                     "",

		treetest.Object("apps/v1", "DaemonSet", "nvidia-dra-driver-gpu-kubelet-plugin", "spec: {template: {spec: {containers: [{image: <a|b>}]}}}"): "restarts the DRA driver",
		treetest.Object("apps/v1", "DaemonSet", "other", "spec: {template: {spec: {containers: [{image: <a|b>}]}}}"):                                "",
	} {
		if got := disruptions(t, objects); want == "" {
			assert.Empty(t, got, objects)
		} else {
			assert.Contains(t, got, want, objects)
			assert.NotContains(t, got, "\n", objects)
		}
	}
}

func TestTheSummaryDoesNotSpeakForAnOperator(t *testing.T) {
	t.Parallel()
	database := func(size string) treetest.Files {
		return state(treetest.App{Name: "a"}, treetest.Object("example.com/v1", "Database", "d", "spec: {size: "+size+"}"))
	}
	assert.Contains(t, diff.Layout{}.Summary(compare(t, database("1"), database("2"))), "1 Application on 1 cluster, 1 custom resource whose operator may restart Pods, 0 hazards")
}

func TestADeleteHookSaysWhatItDoes(t *testing.T) {
	t.Parallel()
	hook := treetest.Object("batch/v1", "Job", "a-node-feature-discovery-prune, annotations: {helm.sh/hook: post-delete}", "")
	hazards := compare(t, state(treetest.App{Name: "a", Spec: pruning}, hook), state(treetest.App{Name: "b", Spec: pruning}, hook)).Hazards
	assert.Contains(t, fmt.Sprint(hazards), "a-node-feature-discovery-prune takes the labels of Node Feature Discovery off all nodes")
}
