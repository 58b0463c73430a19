package plan

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/config/generation"
	"github.com/aicr-bundler/aicr/pkg/internal/config/registry"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

// hasDefaultChart reports whether the chart is the one that the registry speaks of, in any version.
func (c *Component) hasDefaultChart() bool {
	helm := c.entry.Helm
	return c.Shape() == recipe.RepositoryChart && c.Source == strings.TrimRight(helm.Repository, "/") && c.ChartName() == path.Base(cmp.Or(helm.Chart, c.Name))
}

// CRDExcludedSubcharts returns the subcharts whose crds/ belong to someone else.
func (c *Component) CRDExcludedSubcharts() []string { return c.entry.CRDExcludedSubcharts }

// CheckDigest holds the SHA-256 of the component's chart archive against the registry's, if that is for this very chart.
func (c *Component) CheckDigest(sum string) error {
	helm := c.entry.Helm
	if helm.Digest == "" || !c.hasDefaultChart() || c.Version != helm.Version || strings.EqualFold(strings.TrimPrefix(helm.Digest, "sha256:"), sum) {
		return nil
	}
	return problem.New(c.entry.Place.Field("helm").At("defaultDigest"), fmt.Sprintf("the archive of %s %s has the digest sha256:%s, which is not the component registry's", c.ChartName(), c.Version, sum),
		"find out why the chart was published again, or what a mirror serves, before you change defaultDigest")
}

// Retry returns how the registry wants Argo CD to retry a component in this cluster, or nil.
func (c *Cluster) Retry(component *Component) *application.Retry {
	retry := component.entry.ArgoCD.SyncRetry
	if retry == nil || slices.ContainsFunc(retry.WhenComponents, func(name string) bool { return !c.deploys(name) }) {
		return nil
	}
	return &application.Retry{Limit: retry.Limit, Backoff: application.Backoff{Duration: retry.Backoff.Duration, Factor: retry.Backoff.Factor, MaxDuration: retry.Backoff.MaxDuration}}
}

// QuotaHolder returns the component that brings the quota which GKE demands for this one's Pods
// of the system's priority classes, or nil. A namespace gets one quota, from the first that needs it.
func (c *Cluster) QuotaHolder(component *Component) *Component {
	wanted := c.Recipe.Criteria
	if !component.Enabled || !component.entry.GKECriticalPriority || wanted == nil || !strings.EqualFold(wanted.Service, "gke") {
		return nil
	}
	return c.Components[slices.IndexFunc(c.Components, func(other *Component) bool {
		return other.Enabled && other.entry.GKECriticalPriority && other.Namespace == component.Namespace && other.ArgoCD.Destination == component.ArgoCD.Destination
	})]
}

// CriticalPods returns for how many Pods the component brings a quota, or 0.
func (c *Cluster) CriticalPods(component *Component) int {
	const perNode = 32
	if c.QuotaHolder(component) != component {
		return 0
	}
	return perNode * max(1, c.Recipe.Criteria.Nodes, c.scheduling.Nodes())
}

// checkRequired holds final values against the registry's required and secret paths. Those in missing are required too.
func (c *Component) checkRequired(final *values.Value, missing []string) error {
	var problems problem.List
	for _, dotted := range slices.Concat(c.entry.RequiredValues, missing) {
		remedy := fmt.Sprintf("set it in the component's overrides, or pass --set %s:%s=VALUE", c.Name, dotted)
		if slices.Contains(c.entry.SecretPaths, dotted) {
			remedy = "it is a credential, and aicr takes no values at install time: disable the component, or give the value and set allowSecrets: true"
		} else if slices.Contains(c.entry.SharedStorageClassPaths, dotted) {
			remedy = "pass --shared-storage-class"
		}
		if final.Get(values.Dotted(dotted)).IsEmpty() {
			problems.Add(c.Place.Position(), fmt.Sprintf("%s requires a value at %s", c.Name, dotted), remedy)
		}
	}
	for _, dotted := range c.entry.SecretPaths {
		if value := final.Get(values.Dotted(dotted)); !value.IsEmpty() && !c.AllowSecrets {
			problems.Add(value.Origin().At, fmt.Sprintf("the component registry marks %s:%s as a credential, which would be committed", c.Name, dotted),
				"have the chart read it from a Secret that an ExternalSecret or a SealedSecret makes, or set allowSecrets: true on the component")
		}
	}
	return problems.Err()
}

// passedOver returns a warning for each field of the registry that might change the components, and does not.
func (c *Cluster) passedOver(components []*Component) (warnings []string) {
	unknown := func(whose string, field registry.Field) string {
		return fmt.Sprintf("%sthe component registry's field %s (%s) is unknown and has no effect, though it may have one in AICR; see what it does there, and set that yourself", whose, field.Path, field.At)
	}
	for _, component := range components {
		own, top := component.entry.Unknown()
		for _, field := range own {
			warnings = append(warnings, unknown(component.Name+": ", field))
		}
		for _, field := range top {
			warnings = generation.Union(warnings, []string{unknown("", field)})
		}
		whole := c.registry[component.Name]
		if len(component.ManifestFiles) > 0 {
			whole.ManifestFiles = nil
		}
		if fields := whole.Additions(); len(fields) > 0 && !c.Rules.Derives {
			warnings = append(warnings, fmt.Sprintf("%s: the component registry has %s, which a recipe gets only with apiVersion: %s", component.Name, strings.Join(fields, " and "), generation.Current))
		}
	}
	return warnings
}

// validate runs the registry's validations, and says in one line which it could not.
func (c *Cluster) validate(components []*Component) (Remarks, error) {
	var remarks Remarks
	var problems problem.List
	var notRun []string
	for _, component := range components {
		found, err := c.scheduling.Validate(component.entry, c.Recipe.Criteria)
		problems.Collect(err)
		remarks.Warnings, remarks.Notes = append(remarks.Warnings, found.Warnings...), append(remarks.Notes, found.Notes...)
		if len(found.NotRun) > 2 {
			notRun = append(notRun, fmt.Sprintf("%s (%d)", component.Name, len(found.NotRun)))
		} else if len(found.NotRun) > 0 {
			notRun = append(notRun, fmt.Sprintf("%s (%s)", component.Name, strings.Join(found.NotRun, ", ")))
		}
	}
	if len(notRun) > 0 {
		remarks.Warnings = append(remarks.Warnings, "the component registry's validations that exist only in AICR were not run for "+strings.Join(notRun, ", ")+
			"; if you changed values of these, let AICR bundle the same input once")
	}
	return remarks, problems.Err()
}
