package settings

import (
	"slices"
	"strings"
)

// row is the place of a flag in the file. A new flag needs one, and its key in docs/user/settings.md.
type row struct {
	// key is dotted, from spec on.
	key, flag string
	shape     shape
	// path, if set, finds the part of a value that names a file or a folder.
	path pathPart
	// subjectEnd, in a list whose items each concern something else, ends the text that says what.
	subjectEnd string
	// hasCommas lets one value of the flag hold several items.
	hasCommas bool
	// displaces are the flags that cannot go with this one. Given, it takes their place too.
	displaces []string
	// isForOneRun keeps a flag from being saved: it is about this machine, or would do harm if repeated for ever.
	isForOneRun bool
	// alsoIn are other sections whose commands read it.
	alsoIn []Section
}

type shape int

const (
	text shape = iota
	boolean
	number
	// list may be given as its only item.
	list
	// labels is a map, or a list of key=value.
	labels
	// lacking is a setting of AICR's, which is refused unless it is off or empty.
	lacking
	// passedOver is a part of AICR's format that bears on nothing that aicr does.
	passedOver
)

func table() []row {
	const deployment, argocd, scheduling = "bundle.deployment.", "bundle.deployment.argocd.", "bundle.scheduling."
	overlay := []string{"overlay"}
	inBundle, inCheck, inAll := []Section{Bundle}, []Section{Check}, []Section{Recipe, Check}
	return []row{
		{key: "recipe.data", flag: "data", shape: list, path: whole, alsoIn: inBundle},
		{key: "recipe.criteria.service", flag: "service", displaces: overlay},
		{key: "recipe.criteria.accelerator", flag: "accelerator", displaces: overlay},
		{key: "recipe.criteria.intent", flag: "intent", displaces: overlay},
		{key: "recipe.criteria.os", flag: "os", displaces: overlay},
		{key: "recipe.criteria.platform", flag: "platform", displaces: overlay},
		{key: "recipe.criteria.nodes", flag: "nodes", shape: number},
		{key: "recipe.overlay", flag: "overlay", displaces: []string{"service", "accelerator", "intent", "os", "platform", "nodes"}},
		{key: "recipe.profile", flag: "profile"},
		{key: recipeOutput, flag: "output", path: whole},
		{key: "recipe.output.format", flag: "format"},
		{key: "recipe.output.force", flag: "force", shape: boolean, isForOneRun: true},

		{key: bundleInput, flag: "recipe", path: whole, displaces: []string{"site"}},
		{key: "bundle.input.site", flag: "site", path: whole, displaces: []string{"recipe"}},
		{key: "bundle.input.clusters", flag: "cluster", shape: list, isForOneRun: true},
		{key: "bundle.input.overrides", flag: "overrides", path: whole},
		{key: "bundle.input.profile", flag: "profile"},
		{key: bundleOutput, flag: "output", path: whole},
		{key: "bundle.output.check", flag: "check", shape: boolean, isForOneRun: true},
		{key: "bundle.output.force", flag: "force", shape: boolean, isForOneRun: true},
		{key: "bundle.output.updatePins", flag: "update-pins", shape: boolean, isForOneRun: true},
		{key: "bundle.output.renderTimeout", flag: "render-timeout", isForOneRun: true, alsoIn: inCheck},

		{key: deployment + "deployer", flag: "deployer"},
		{key: deployment + "repo", flag: "repo"},
		{key: deployment + "revision", flag: "revision"},
		{key: deployment + "repoPath", flag: "repo-path"},
		{key: deployment + "appName", flag: "app-name"},
		{key: deployment + "vendorCharts", flag: "vendor-charts", shape: boolean},
		{key: deployment + "parallel", flag: "parallel", shape: boolean},
		{key: deployment + "readinessHooks", flag: "readiness-hooks", shape: boolean},
		{key: deployment + "flux.namespace", flag: "flux-namespace"},
		{key: deployment + "values", flag: "values", shape: list, path: afterComponent, subjectEnd: ":"},
		{key: deployment + "set", flag: "set", shape: list, subjectEnd: "="},
		{key: deployment + "setString", flag: "set-string", shape: list, subjectEnd: "="},
		{key: deployment + "setJSON", flag: "set-json", shape: list, subjectEnd: "="},
		{key: deployment + "setFile", flag: "set-file", shape: list, path: afterTarget, subjectEnd: "="},
		{key: deployment + "unset", flag: "unset", shape: list, subjectEnd: "="},

		{key: argocd + "namespace", flag: "argocd-namespace"},
		{key: argocd + "project", flag: "argocd-project"},
		{key: argocd + "destinationServer", flag: "argocd-destination-server", displaces: []string{"argocd-destination-name"}},
		{key: argocd + "destinationName", flag: "argocd-destination-name", displaces: []string{"argocd-destination-server"}},
		{key: argocd + "namePrefix", flag: "argocd-name-prefix"},
		{key: argocd + "cascadeDelete", flag: "argocd-cascade-delete", shape: boolean},
		{key: argocd + "orderedUpgrades", flag: "argocd-ordered-upgrades", shape: boolean},
		{key: argocd + "revisionHistoryLimit", flag: "argocd-revision-history-limit", shape: number},
		{key: argocd + "syncRetry.limit", flag: "argocd-sync-retry-limit", shape: number},
		{key: argocd + "syncRetry.backoff.duration", flag: "argocd-sync-retry-backoff-duration"},
		{key: argocd + "syncRetry.backoff.factor", flag: "argocd-sync-retry-backoff-factor", shape: number},
		{key: argocd + "syncRetry.backoff.maxDuration", flag: "argocd-sync-retry-backoff-max-duration"},

		{key: scheduling + "systemNodeSelector", flag: "system-node-selector", shape: labels, hasCommas: true},
		{key: scheduling + "systemNodeTolerations", flag: "system-node-toleration", shape: list, hasCommas: true},
		{key: scheduling + "acceleratedNodeSelector", flag: "accelerated-node-selector", shape: labels, hasCommas: true},
		{key: scheduling + "acceleratedNodeTolerations", flag: "accelerated-node-toleration", shape: list, hasCommas: true},
		{key: scheduling + "workloadSelector", flag: "workload-selector", shape: labels, hasCommas: true},
		{key: scheduling + "workloadGate", flag: "workload-gate"},
		{key: scheduling + "nodes", flag: "nodes", shape: number},
		{key: scheduling + "storageClass", flag: "storage-class"},
		{key: scheduling + "sharedStorageClass", flag: "shared-storage-class"},
		{key: scheduling + "draEvictionNodeLabel", flag: "dra-eviction-node-label"},
		{key: "bundle.runtimeMetrics.series", flag: "runtime-metrics-series", shape: list},
		{key: "bundle.runtimeMetrics.namespaces", flag: "runtime-metrics-namespace", shape: list},

		{key: "bundle.registry.mirrors", flag: "chart-mirror", shape: list, subjectEnd: "=", alsoIn: inAll},
		{key: "bundle.registry.imageMirrors", flag: "image-mirror", shape: list, subjectEnd: "="},
		{key: "bundle.registry.plainHTTP", flag: "plain-http", shape: boolean, alsoIn: inAll},
		{key: "bundle.registry.caFile", flag: "ca-file", path: whole, alsoIn: inAll},
		{key: "bundle.registry.offline", flag: "offline", shape: boolean, isForOneRun: true, alsoIn: inAll},

		{key: "check.accept", flag: "accept", path: whole},
		{key: "check.disruptions", flag: "disruptions", path: whole},
		{key: "check.allowedRegistries", flag: "allowed-registry", shape: list},
		{key: "check.roots", flag: "root", shape: list, path: whole},
		{key: "check.clusters", flag: "clusters", path: whole},
		{key: "check.checkImages", flag: "check-images", shape: boolean},
		{key: "check.snapshot", flag: "snapshot", path: whole},
		{key: "check.kubeVersion", flag: "kube-version"},
		{key: "check.apiVersions", flag: "api-versions", shape: list},
		{key: "check.crds", flag: "crds", shape: list, path: whole},
		{key: "check.helmVersion", flag: "helm-version", alsoIn: inBundle},
		{key: "check.helmBinary", flag: "helm-binary"},

		{key: "recipe.input.snapshot", flag: "snapshot", shape: lacking},
		{key: "recipe.criteriaStrict", flag: "criteria-strict", shape: lacking},
		{key: "recipe.requireEvidence", flag: "require-evidence", shape: lacking},
		{key: "recipe.artifacts", flag: "artifacts", shape: lacking},
		{key: "recipe.configuration.slurm", flag: "slurm-accounting-mode", shape: lacking},
		{key: "recipe.configuration.runtimeInventory", flag: "runtime-inventory", shape: lacking},
		{key: "recipe.configuration.gke", flag: "gke-tcpxo-interfaces", shape: lacking},
		{key: "bundle.output.imageRefs", flag: "image-refs", shape: lacking},
		{key: deployment + "dynamic", flag: "dynamic", shape: lacking},
		{key: "bundle.registry.insecureTLS", flag: "insecure-tls", shape: lacking},
		{key: "bundle.attestation.enabled", flag: "attest", shape: lacking},

		{key: "bundle.attestation.certificateIdentityRegexp", shape: passedOver},
		{key: "bundle.attestation.oidcDeviceFlow", shape: passedOver},
		{key: "bundle.attestation.fulcioURL", shape: passedOver},
		{key: "bundle.attestation.rekorURL", shape: passedOver},
		{key: "bundle.attestation.signingKey", shape: passedOver},
		{key: "recipe.externalOnly", shape: passedOver},
		{key: "snapshot", shape: passedOver},
		{key: "validate", shape: passedOver},
		{key: "verify", shape: passedOver},
	}
}

// The two keys that must name one file.
const recipeOutput, bundleInput = "recipe.output.path", "bundle.input.recipe"

const bundleOutput = "bundle.output.target"

// Section is the part of the file that a command reads.
type Section string

// Recipe is for aicr recipe, Bundle for all the commands that take a bundle's inputs, and Check for those that read a folder.
const (
	Recipe Section = "recipe"
	Bundle Section = "bundle"
	Check  Section = "check"
)

// Flags returns the flags that have a place in the section.
func (s Section) Flags() []string {
	var flags []string
	for _, r := range s.rows() {
		flags = append(flags, r.flag)
	}
	return flags
}

// rowOf returns the row of a flag of aicr bundle, or the zero row.
func rowOf(flag string) row {
	for _, r := range table() {
		if r.flag == flag && r.isIn(Bundle) {
			return r
		}
	}
	return row{}
}

func (r row) isList() bool { return r.shape == list || r.shape == labels }

func (s Section) rows() []row {
	return slices.DeleteFunc(table(), func(r row) bool { return !r.isIn(s) || r.shape == lacking || r.shape == passedOver })
}

func (r row) isIn(section Section) bool {
	return slices.Contains(r.alsoIn, section) || strings.HasPrefix(r.key, string(section)+".")
}

func (r row) keys() []string { return strings.Split("spec."+r.key, ".") }

// name is the key as a message calls it.
func (r row) name() string { return r.key[strings.LastIndex(r.key, ".")+1:] }
