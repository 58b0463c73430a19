package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/config/registry"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/naming"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Metrics say what Prometheus collects: the series that match these patterns, or without any all series, from the monitors in these namespaces.
type Metrics struct {
	Series, Namespaces []string
}

func (m Metrics) check() error {
	var problems problem.List
	problems.CollectAt(problem.Flag("runtime-metrics-series"), checkSeries(m.Series))
	for _, namespace := range m.Namespaces {
		problems.CollectAt(problem.Flag("runtime-metrics-namespace"), naming.CheckNamespace(namespace))
	}
	return problems.Err()
}

func checkSeries(patterns []string) error {
	var problems problem.List
	for _, pattern := range patterns {
		if _, err := regexp.Compile(pattern); err != nil || pattern == "" {
			problems.Add(problem.Position{}, fmt.Sprintf("%q is not a pattern for series", pattern), "give a name, or a regular expression for whole names")
		}
	}
	return problems.Err()
}

// scopeMetrics works out what the cluster's Prometheus collects: what is asked for, and what components read.
func (c *Cluster) scopeMetrics(asked Metrics) error {
	enabled := c.Enabled()
	servers := slices.DeleteFunc(slices.Clone(enabled), func(component *Component) bool { return component.entry.Telemetry.Server == nil })
	if len(servers) == 0 {
		if len(asked.Series)+len(asked.Namespaces) > 0 {
			c.warn("--runtime-metrics-series and --runtime-metrics-namespace have no effect: no component here is a telemetry.promqlServer")
		}
		return nil
	}
	var problems problem.List
	server := servers[0]
	for _, other := range servers[1:] {
		problems.Add(other.Place.Position(), fmt.Sprintf("both %s and %s are a telemetry.promqlServer", server.Name, other.Name), "disable one")
	}
	series, namespaces := slices.Clone(asked.Series), append(slices.Clone(asked.Namespaces), server.Namespace)
	for _, component := range enabled {
		consumer := component.entry.Telemetry.Consumer
		if consumer == nil {
			continue
		}
		problems.CollectAt(component.entry.Place.At("telemetry"), checkSeries(consumer.Series))
		series = append(series, consumer.Series...)
		for _, name := range consumer.MonitorsFrom {
			if source := c.byName[name]; source != nil && source.Namespace != "" {
				namespaces = append(namespaces, source.Namespace)
			} else if len(asked.Namespaces) == 0 {
				problems.Add(component.Place.Position(), fmt.Sprintf("%s reads series of %s, whose namespace the recipe does not have, so %s would not collect them", component.Name, name, server.Name),
					"give that namespace with --runtime-metrics-namespace")
			}
		}
	}
	if len(series) == 0 {
		c.remarks.Notes = append(c.remarks.Notes, fmt.Sprintf("%s keeps all series of the monitors in %s; --runtime-metrics-namespace adds a namespace",
			server.Name, strings.Join(sortedSet(namespaces), ", ")))
	}
	c.metrics = Metrics{Series: sortedSet(series), Namespaces: sortedSet(namespaces)}
	return problems.Err()
}

func sortedSet(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }

// The parts of a Prometheus resource that are written.
type (
	labelSelector struct {
		MatchExpressions []labelRequirement `yaml:"matchExpressions"`
	}
	labelRequirement struct {
		Key      string   `yaml:"key"`
		Operator string   `yaml:"operator"`
		Values   []string `yaml:"values"`
	}
	scrapeClass struct {
		Name        string       `yaml:"name"`
		Default     bool         `yaml:"default"`
		Relabelings []relabeling `yaml:"metricRelabelings"`
	}
	relabeling struct {
		Action       string   `yaml:"action"`
		SourceLabels []string `yaml:"sourceLabels"`
		Regex        string   `yaml:"regex"`
	}
)

// apply writes the scope to a server's values. It replaces nothing that the user set.
func (m Metrics) apply(v *values.Value, server *registry.MetricsServer) (*values.Value, error) {
	groups := make([]string, len(m.Series))
	for i, pattern := range m.Series {
		groups[i] = "(?:" + pattern + ")"
	}
	text, err := yamldoc.Encode("", struct {
		Namespaces labelSelector `yaml:"namespaces"`
		// The chart takes {} for unset, so every monitor is selected by an empty list.
		Monitors labelSelector `yaml:"monitors"`
		Classes  []scrapeClass `yaml:"classes"`
	}{
		Namespaces: labelSelector{[]labelRequirement{{"kubernetes.io/metadata.name", "In", m.Namespaces}}},
		Classes:    []scrapeClass{{"aicr-promql-consumers", true, []relabeling{{"keep", []string{"__name__"}, "^(?:" + strings.Join(groups, "|") + ")$"}}}},
	})
	if err != nil {
		return v, err
	}
	scope, err := values.Parse("the component registry's telemetry", text, true)
	var problems problem.List
	problems.Collect(err)
	write := func(field string, paths ...string) {
		for _, dotted := range paths {
			if present := v.Get(values.Dotted(dotted)); !present.IsEmpty() && !present.Origin().Stock {
				problems.Add(present.Origin().At, dotted+" is derived from the component registry's telemetry", "remove it, and use --runtime-metrics-series and --runtime-metrics-namespace")
			} else if dotted != "" {
				v = v.With(values.Dotted(dotted), scope.Field(field))
			}
		}
	}
	write("namespaces", server.NamespaceSelectorPaths...)
	write("monitors", server.MonitorSelectorPaths...)
	if len(m.Series) > 0 {
		write("classes", server.ScrapeClassesPath)
	}
	return v, problems.Err()
}
