package application

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/naming"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Override is a component's argocd block. It holds for the component's -pre
// and -post Applications too.
type Override struct {
	SyncOptions          []string           `yaml:"syncOptions,omitempty" doc:"Sync options, as Key=value. Each replaces a default with the same key."`
	IgnoreDifferences    []IgnoreDifference `yaml:"ignoreDifferences,omitempty" doc:"Fields that do not count as drift."`
	NamespaceLabels      map[string]string  `yaml:"namespaceLabels,omitempty" doc:"Labels for the component's namespace."`
	NamespaceAnnotations map[string]string  `yaml:"namespaceAnnotations,omitempty" doc:"Annotations for the component's namespace."`
	Destination          Target             `yaml:"destination,omitempty" doc:"Another cluster than the bundle's."`
	Cluster              string             `yaml:"cluster,omitempty" doc:"Another cluster of the site, by its name in the site file."`
	ManualSync           bool               `yaml:"manualSync,omitempty" doc:"Sync only by hand. Later waves wait until then."`
	CascadeDelete        *bool              `yaml:"cascadeDelete,omitempty" doc:"Whether deleting its Applications deletes what they deployed. It wins over --argocd-cascade-delete."`

	// Held is set by a site: sync only by hand, and let later waves pass.
	Held  bool          `yaml:"-"`
	Place yamldoc.Place `yaml:"-"`
}

// Target is a cluster as the user names it.
type Target struct {
	Server string `yaml:"server,omitempty" doc:"The URL of its API server."`
	Name   string `yaml:"name,omitempty" doc:"The name under which it is registered with Argo CD."`
}

// In returns the destination of a namespace in the cluster.
func (t Target) In(namespace string) Destination {
	return Destination{Server: strings.TrimRight(t.Server, "/"), Name: t.Name, Namespace: namespace}
}

// Check accepts a target that is empty or names one cluster.
func (t Target) Check() error {
	switch {
	case t.Server != "" && t.Name != "":
		return problem.New(problem.Position{}, "the destination has both a server and a name, which Argo CD refuses", "keep one")
	case t.Server != "":
		return address.CheckServer(t.Server)
	case strings.ContainsFunc(t.Name, func(r rune) bool { return r < ' ' || r == '*' }):
		return problem.New(problem.Position{}, fmt.Sprintf("%q is not the name of a cluster", t.Name), "use the name that argocd cluster list shows")
	}
	return nil
}

// Check reports the block's problems. The namespace is the component's.
func (o *Override) Check(namespace string) error {
	var problems problem.List
	problems.CollectAt(o.Place.At("destination"), o.Destination.Check())
	if o.Cluster != "" && o.Destination != (Target{}) {
		problems.Add(o.Place.At("cluster"), "both cluster and destination are set", "keep one")
	}
	for i, option := range o.SyncOptions {
		problems.CollectAt(o.Place.AtItem("syncOptions", i), CheckSyncOption(option))
	}
	for i, ignored := range o.IgnoreDifferences {
		if ignored.Kind == "" {
			problems.Add(o.Place.AtItem("ignoreDifferences", i), "the entry has no kind", `name one, or "*" for all`)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(o.NamespaceLabels)) {
		problems.CollectAt(o.Place.Field("namespaceLabels").At(key), naming.CheckLabel(key, o.NamespaceLabels[key]))
	}
	for _, key := range slices.Sorted(maps.Keys(o.NamespaceAnnotations)) {
		problems.CollectAt(o.Place.Field("namespaceAnnotations").At(key), naming.CheckLabel(key, ""))
	}
	if o.Place.Node != nil {
		yamldoc.Visit(o.Place.Node, func(node *yaml.Node) {
			// The encoder would write a block that Argo CD cannot read.
			if strings.HasPrefix(node.Value, "\t") && strings.Contains(node.Value, "\n") {
				problems.Add(problem.Position{File: o.Place.File, Line: node.Line}, "a text of several lines starts with a tab", "remove that tab")
			}
		})
	}
	if len(o.NamespaceLabels)+len(o.NamespaceAnnotations) > 0 && (namespace == "" || slices.Contains(o.SyncOptions, "CreateNamespace=false")) {
		problems.Add(o.Place.Position(), "Argo CD labels and annotates only a namespace that it may create",
			"give the component a namespace, and leave CreateNamespace on")
	}
	return problems.Err()
}

// CheckSyncOption refuses a near miss of a known option, or of its value, which Argo CD would
// ignore in silence. Other options pass: Argo CD keeps gaining them.
func CheckSyncOption(option string) error {
	known := []string{
		"ApplyOutOfSyncOnly", "ClientSideApplyMigration", "CreateNamespace", "Delete", "FailOnSharedResource", "Force", "Prune", "PruneLast",
		"PrunePropagationPolicy", "Replace", "RespectIgnoreDifferences", "ServerSideApply", "SkipDryRunOnMissingResource", "Validate",
	}
	key, value, _ := strings.Cut(option, "=")
	if key == "" || value == "" {
		return problem.New(problem.Position{}, fmt.Sprintf("the sync option %q is not Key=value", option), "write it like ServerSideApply=true")
	}
	nearestKey, isKnown := problem.Nearest(key, known)
	if isKnown && nearestKey != key {
		return problem.New(problem.Position{}, fmt.Sprintf("unknown sync option %q", key), problem.Suggest(key, known))
	}
	values := []string{"true", "false", "confirm", "background", "foreground", "orphan"}
	if nearest, isNear := problem.Nearest(value, values); isKnown && isNear && nearest != value {
		return problem.New(problem.Position{}, fmt.Sprintf("unknown value in the sync option %q", option), problem.Suggest(value, values))
	}
	return nil
}
