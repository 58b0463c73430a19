package verify

import "github.com/aicr-bundler/aicr/pkg/internal/tree/model"

// releaseRules are about what Helm and Flux do beside applying objects.
func releaseRules() []Rule {
	return []Rule{
		{
			ID: "templated-crd", Severity: Error, For: model.Releases, check: onUnit(templatedCRDs),
			Meaning: "A chart has a CRD among its templates, and a resource of that kind that Helm looks up before it has applied the CRD.",
		},
		{
			ID: "templated-crd", Severity: Warning, For: model.Releases,
			Meaning: "A chart needs a CRD of its own templates too early, unless an earlier release that was not checked supplies it.",
		},
		{
			ID: "oversized-release", Severity: Error, For: model.Releases, check: onUnit(oversizedRelease),
			Meaning: "A release does not fit into the Secret of 1 MiB in which Helm keeps its chart, values and objects.",
		},
		{ID: "oversized-release", Severity: Warning, For: model.Releases, Meaning: "A release is within 1% of that limit, so that its notes and timestamps decide."},
		{
			ID: "repeated-object", Severity: Error, For: model.FluxReleases, check: onUnit(clashingObjects),
			Meaning: "A release has one object twice, which fails Flux's pass through Kustomize.",
		},
		{
			ID: "repeated-key", Severity: Error, For: model.FluxReleases, check: onObject(repeatedKeys),
			Meaning: "An object that is no hook has one YAML key twice, which fails Flux's pass through Kustomize.",
		},
		{ID: "null-field", Severity: Warning, For: model.FluxReleases, check: onObject(refusedNulls), Meaning: "A custom resource has a null, and its CRD is not at hand."},
		{ID: "ignored-object", Severity: Warning, For: model.FluxReleases, check: onUnit(ignoredObjects), Meaning: "A chart's `crds/` holds an object that is no CRD, which Flux never applies."},
	}
}
