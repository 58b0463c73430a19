package rerun

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/plan"
	"github.com/aicr-bundler/aicr/pkg/internal/config/settings"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
)

// scope is all that a run says of one cluster.
type scope struct {
	run     *Run
	cluster *plan.Cluster
	bundle  deploy.Bundle
	// given are the run's settings, of which some are typed, and saved are those of the folder's settings file.
	given, typed, saved []settings.Item
	// inSite are the settings for which the site has fields of its own.
	inSite func() []settings.Item
}

func (r *Run) scopes() []scope {
	given, typed, saved := r.Flags.Items(), r.Origin.Typed.Items(), r.Origin.Saved.Items()
	scopes := make([]scope, len(r.Plan.Clusters))
	for i, cluster := range r.Plan.Clusters {
		scopes[i] = scope{
			run: r, cluster: cluster, bundle: r.Bundles[i],
			given: withoutAliases(given, cluster), typed: withoutAliases(typed, cluster), saved: withoutAliases(saved, cluster),
			inSite: sync.OnceValue(func() []settings.Item { return settings.Flags(r.Plan.SiteFlags(cluster)).Items() }),
		}
	}
	return scopes
}

// componentOf returns the name of the component that an item is for, if it is for one.
func componentOf(item settings.Item) (name string, isForOne bool) {
	name, _, _ = strings.Cut(item.Subject, ":")
	return name, item.IsValue() || item.Flag == "values"
}

func withoutAliases(items []settings.Item, cluster *plan.Cluster) []settings.Item {
	items = slices.Clone(items)
	for i, item := range items {
		if name, isForOne := componentOf(item); isForOne {
			if component, err := cluster.Find(name); err == nil {
				items[i].Subject = component.Name + strings.TrimPrefix(item.Subject, name)
			}
		}
	}
	return items
}

// concerning returns those of items that speak of what item does.
func concerning(items []settings.Item, item settings.Item) []settings.Item {
	return slices.DeleteFunc(slices.Clone(items), func(other settings.Item) bool { return !other.Concerns(item) })
}

// savedDigest identifies what the settings file says in the item's place, even if that is nothing.
func (s scope) savedDigest(item settings.Item) string {
	var texts []string
	for _, saved := range concerning(s.saved, item) {
		texts = append(texts, saved.String())
	}
	return digest(strings.Join(texts, "\n"))
}

// statedDigest identifies what the recipe or the site says in the item's place. It is "" if they say nothing else than the item.
func (s scope) statedDigest(item settings.Item) string {
	if stated := s.stated(item); stated != "" && stated != item.Value {
		return digest(stated)
	}
	return ""
}

func (s scope) stated(item settings.Item) string {
	if !item.IsValue() {
		var texts []string
		for _, own := range concerning(s.inSite(), item) {
			texts = append(texts, own.Value)
		}
		return strings.Join(texts, ",")
	}
	name, path, _ := values.ParseTarget(item.Subject) // a damaged record names no component
	component, err := s.cluster.Find(name)
	if err != nil {
		return ""
	}
	if value := s.cluster.Stated(component).Get(path); value != nil && !value.Origin().Stock {
		return textOf(value)
	}
	return ""
}

// followsFromName reports whether all that a site says in the item's place is that the cluster has a folder and a root of its own.
func (s scope) followsFromName(item settings.Item) bool {
	return s.cluster.Entry != nil && (item.Flag == "app-name" || (item.Flag == "repo-path" && s.run.Plan.Site.Repo.Path == ""))
}

// hasUpstream reports whether a chart stays at an address that starts so.
func (s scope) hasUpstream(prefix string) bool {
	return slices.ContainsFunc(s.bundle.Folders, func(f localformat.Folder) bool {
		return f.Upstream != nil && strings.HasPrefix(f.Upstream.Source, prefix)
	})
}

// leavesUpstream is hasUpstream for the address that the recipe gives, before any mirror.
func (s scope) leavesUpstream(prefix string) bool {
	return slices.ContainsFunc(s.bundle.Folders, func(f localformat.Folder) bool {
		component, err := s.cluster.Find(f.Component)
		return f.Upstream != nil && err == nil && strings.HasPrefix(component.Source, prefix)
	})
}

// textOf is equal for values that mean the same, whether or not a number is in quotes. It is "" only for no value.
func textOf(value *values.Value) string {
	if value == nil || value.Text() != "" {
		return value.Text()
	}
	text, err := json.Marshal(value.Go())
	if err != nil {
		return fmt.Sprint(value.Go())
	}
	return string(text)
}

func digest(text string) string {
	const length = 8
	return filetree.Sum([]byte(text))[:length]
}
