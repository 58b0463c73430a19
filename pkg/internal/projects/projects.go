// Package projects works out what Applications need of their AppProject: to
// write a least-privilege one, and to check one that is there.
package projects

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/application"
	"github.com/aicr-bundler/aicr/pkg/internal/walk"
)

// needs is what one Application does.
type needs struct {
	repositories []string
	destinations []application.Destination
	// The entries of these have the object's name. undecided are custom
	// resources without a namespace whose CRD is not in the tree.
	clusterScoped, namespaced, undecided []application.GroupKind
}

func needsOf(tree *walk.Tree, app *walk.App) needs {
	destination := app.Spec.Destination
	n := needs{destinations: []application.Destination{destination}}
	for _, source := range app.Sources() {
		n.repositories = append(n.repositories, source.RepoURL)
	}
	if destination.Namespace != "" && slices.Contains(app.Spec.SyncPolicy.SyncOptions, application.CreateNamespace) {
		n.clusterScoped = append(n.clusterScoped, application.GroupKind{Kind: "Namespace", Name: destination.Namespace})
	}
	for _, object := range app.Objects {
		if !object.IsApplied() {
			continue
		}
		kind := application.GroupKind{Group: object.Group(), Kind: object.Kind, Name: object.Name}
		switch clusterScoped, known := tree.Scope(object); {
		case clusterScoped:
			n.clusterScoped = append(n.clusterScoped, kind)
		case !known && object.Namespace == "":
			n.undecided = append(n.undecided, kind)
		default:
			destination.Namespace = tree.Identify(app, object).Namespace
			n.namespaced, n.destinations = append(n.namespaced, kind), append(n.destinations, destination)
		}
	}
	return n
}

// For returns the AppProject that allows what the root's children do, and no more.
func For(tree *walk.Tree, metadata application.Metadata) (*application.Project, error) {
	if err := walk.Incomplete(tree.Apps); err != nil {
		return nil, err
	}
	var spec application.ProjectSpec
	for _, app := range tree.Apps[0].Children {
		n := needsOf(tree, app)
		spec.SourceRepos, spec.Destinations = append(spec.SourceRepos, n.repositories...), append(spec.Destinations, n.destinations...)
		for _, kind := range slices.Concat(n.clusterScoped, n.undecided) {
			spec.ClusterResourceWhitelist = append(spec.ClusterResourceWhitelist, application.GroupKind{Group: kind.Group, Kind: kind.Kind})
		}
	}
	spec.SourceRepos = sortedSet(spec.SourceRepos, func(url string) string { return url })
	spec.Destinations = sortedSet(spec.Destinations, func(d application.Destination) string { return d.Cluster() + " " + d.Namespace })
	spec.ClusterResourceWhitelist = sortedSet(spec.ClusterResourceWhitelist, func(k application.GroupKind) string { return k.Group + " " + k.Kind })
	// Argo CD needs a project for as long as its Applications, and deletes the lowest wave last.
	metadata.Annotations = map[string]string{application.WaveAnnotation: "-1"}
	return &application.Project{APIVersion: application.APIVersion, Kind: "AppProject", Metadata: metadata, Spec: spec}, nil
}

func sortedSet[T comparable](items []T, key func(T) string) []T {
	slices.SortFunc(items, func(a, b T) int { return cmp.Compare(key(a), key(b)) })
	return slices.Compact(items)
}

// Forbids returns what an Application does and its project does not allow.
func Forbids(project application.ProjectSpec, tree *walk.Tree, app *walk.App) []string {
	n := needsOf(tree, app)
	var forbidden []string
	for _, url := range n.repositories {
		if !allowsRepository(project.SourceRepos, url) {
			forbidden = append(forbidden, "the repository "+address.Redact(url))
		}
	}
	for _, destination := range n.destinations {
		if !allowsDestination(project.Destinations, destination) {
			forbidden = append(forbidden, fmt.Sprintf("the namespace %q of the cluster %s", destination.Namespace, destination.Cluster()))
		}
	}
	for _, kind := range n.clusterScoped {
		if !lists(project.ClusterResourceWhitelist, kind) || lists(project.ClusterResourceBlacklist, kind) {
			forbidden = append(forbidden, "the cluster-scoped kind "+strings.TrimPrefix(kind.Group+"/"+kind.Kind, "/"))
		}
	}
	for _, kind := range n.namespaced {
		if (project.NamespaceResourceWhitelist != nil && !lists(project.NamespaceResourceWhitelist, kind)) || lists(project.NamespaceResourceBlacklist, kind) {
			forbidden = append(forbidden, "the kind "+strings.TrimPrefix(kind.Group+"/"+kind.Kind, "/"))
		}
	}
	return sortedSet(forbidden, func(text string) string { return text })
}

func lists(entries []application.GroupKind, kind application.GroupKind) bool {
	return slices.ContainsFunc(entries, func(entry application.GroupKind) bool {
		return walk.Matcher(entry.Group)(kind.Group) && walk.Matcher(entry.Kind)(kind.Kind) && (entry.Name == "" || walk.Matcher(entry.Name)(kind.Name))
	})
}

// matches reads a pattern in which a leading ! means anything but.
func matches(pattern, text string, separators ...rune) bool {
	positive, negated := strings.CutPrefix(pattern, "!")
	return pattern == "*" || (positive == text || walk.Matcher(positive, separators...)(text)) != negated
}

func allowsRepository(patterns []string, url string) bool {
	allowed := false
	for _, pattern := range patterns {
		if matches(address.NormalizeGit(pattern), address.NormalizeGit(url), '/') {
			allowed = true
		} else if strings.HasPrefix(pattern, "!") {
			return false
		}
	}
	return allowed
}

func allowsDestination(entries []application.Destination, wanted application.Destination) bool {
	if wanted.Cluster() == "in-cluster" {
		wanted.Name, wanted.Server = "in-cluster", application.InCluster
	}
	allowed := false
	for _, entry := range entries {
		// Only Argo CD knows which name goes with which server, so the one cannot rule out the other.
		undecided := (entry.Name == "" && wanted.Server == "" && entry.Server != application.InCluster) ||
			(entry.Server == "" && wanted.Name == "" && entry.Name != "in-cluster")
		cluster := undecided || (wanted.Name != "" && entry.Name != "" && matches(entry.Name, wanted.Name)) ||
			(wanted.Server != "" && entry.Server != "" && matches(entry.Server, wanted.Server)) || entry.Server == "*" || entry.Name == "*"
		namespace := matches(entry.Namespace, wanted.Namespace)
		switch {
		case cluster && namespace:
			allowed = true
		case cluster && !undecided && strings.HasPrefix(entry.Namespace, "!"), namespace && strings.HasPrefix(entry.Name+entry.Server, "!"):
			return false
		}
	}
	return allowed
}
