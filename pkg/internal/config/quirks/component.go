package quirks

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Component is what AICR derives for a component because of its name.
type Component struct {
	// OnlyWith, if it does not hold, leaves the component out.
	OnlyWith Setting `yaml:"onlyWith"`
	// Advertises are the paths that decide who offers GPUs to the kubelet.
	Advertises []string `yaml:"advertises"`
	// ManifestSwitches are paths that are not for the chart. Each, when false, leaves out a manifest.
	ManifestSwitches map[string]string `yaml:"manifestSwitches"`
	Rules            []Rule            `yaml:"rules"`
}

// Setting is a condition on the cluster.
type Setting struct {
	// Beside are components that must be deployed too.
	Beside []string `yaml:"beside"`
	// Eviction, if set, is whether there must be an eviction label or none.
	Eviction *bool `yaml:"eviction"`
}

// Rule changes values. In its texts, ${version} is that of the first component
// Beside, ${labelKey} and ${labelValue} are the eviction label, ${namespaces}
// is the recipe's with | between them, and any other name is a path in the values.
type Rule struct {
	Beside   []string `yaml:"beside"`
	Eviction *bool    `yaml:"eviction"`
	// When says of paths whether they must be on, or else false or empty, before any rule.
	When map[string]bool `yaml:"when"`

	// Require are paths that must not be empty.
	Require []string `yaml:"require"`
	// Set wins over the values, and Default yields to them.
	Set     *values.Value `yaml:"set"`
	Default *values.Value `yaml:"default"`
	// Upsert adds items to lists, each in place of one with its name. In a path, * is every key.
	Upsert  *values.Value `yaml:"upsert"`
	Note    string        `yaml:"note"`
	Warning string        `yaml:"warning"`
}

// Cluster is what the rules know beyond a component's values.
type Cluster struct {
	// Versions has each component that is deployed.
	Versions             map[string]string
	Namespaces           []string
	LabelKey, LabelValue string
}

// Holds reports whether the cluster meets the condition.
func (s Setting) Holds(cluster Cluster) bool {
	for _, name := range s.Beside {
		if _, deployed := cluster.Versions[name]; !deployed {
			return false
		}
	}
	return s.Eviction == nil || *s.Eviction == (cluster.LabelKey != "")
}

// String words a condition that asks for an eviction label, or is silent on it.
func (s Setting) String() string {
	needs := slices.Clone(s.Beside)
	if s.Eviction != nil {
		needs = append(needs, "--dra-eviction-node-label")
	}
	return strings.Join(needs, ", ")
}

// UsesLabel reports whether the eviction label changes the component's values.
func (c Component) UsesLabel(cluster Cluster) bool {
	return slices.ContainsFunc(c.Rules, func(r Rule) bool { return r.Eviction != nil && r.setting().Holds(cluster) })
}

// Derived is what the rules make of a component.
type Derived struct {
	Values *values.Value
	// Missing are required paths that are empty, and Omitted the manifests to leave out.
	Missing, Omitted []string
	Notes, Warnings  []string
}

// Derive applies the rules to the values of the component called name.
func (c Component) Derive(name string, stated *values.Value, cluster Cluster) Derived {
	out := Derived{Values: stated}
	for _, path := range slices.Sorted(maps.Keys(c.ManifestSwitches)) {
		if on, ok := stated.Get(values.Dotted(path)).Bool(); ok && !on {
			out.Omitted = append(out.Omitted, c.ManifestSwitches[path])
		}
		out.Values = withoutBranch(out.Values, values.Dotted(path))
	}
	origin := values.Origin{At: problem.Position{File: "AICR's rule for " + name}, Stock: true}
	for _, rule := range c.Rules {
		if !rule.applies(stated, cluster) {
			continue
		}
		expand := rule.expander(stated, cluster)
		out.Values = values.Merge(values.Merge(rule.Default.Rewritten(expand, origin), out.Values), rule.Set.Rewritten(expand, origin))
		for path, items := range rule.Upsert.Rewritten(expand, origin).Fields() {
			out.Values = upsert(out.Values, strings.Split(path, "."), items)
		}
		for _, path := range rule.Require {
			if stated.Get(values.Dotted(path)).IsEmpty() {
				out.Missing = append(out.Missing, path)
			}
		}
		if rule.Note != "" {
			out.Notes = append(out.Notes, name+": "+expand(rule.Note))
		}
		if rule.Warning != "" {
			out.Warnings = append(out.Warnings, name+": "+rule.Warning)
		}
	}
	return out
}

func (r Rule) setting() Setting { return Setting{Beside: r.Beside, Eviction: r.Eviction} }

func (r Rule) applies(stated *values.Value, cluster Cluster) bool {
	for path, wanted := range r.When {
		value := stated.Get(values.Dotted(path))
		if on, isBool := value.Bool(); wanted != (on || (!isBool && !value.IsEmpty())) {
			return false
		}
	}
	return r.setting().Holds(cluster)
}

func (r Rule) expander(stated *values.Value, cluster Cluster) func(string) string {
	placeholder := regexp.MustCompile(`\$\{[^}]+\}`)
	return func(text string) string {
		return placeholder.ReplaceAllStringFunc(text, func(match string) string {
			switch name := match[2 : len(match)-1]; name {
			case "version":
				return cluster.Versions[r.Beside[0]]
			case "labelKey":
				return cluster.LabelKey
			case "labelValue":
				return cluster.LabelValue
			case "namespaces":
				return strings.Join(cluster.Namespaces, "|")
			default:
				return stated.Get(values.Dotted(name)).Text()
			}
		})
	}
}

func upsert(v *values.Value, keys []string, items *values.Value) *values.Value {
	switch {
	case len(keys) == 0:
		list := slices.Clone(v.Items())
		for _, item := range items.Items() {
			if i := slices.IndexFunc(list, func(other *values.Value) bool { return values.Equal(other.Field("name"), item.Field("name")) }); i >= 0 {
				list[i] = item
			} else {
				list = append(list, item)
			}
		}
		return values.List(list, items.Origin())
	case keys[0] == "*":
		for key, field := range v.Fields() {
			if field.IsMap() {
				v = v.With(values.Keys(key), upsert(field, keys[1:], items))
			}
		}
		return v
	}
	if below := upsert(v.Field(keys[0]), keys[1:], items); below != nil {
		return v.With(values.Keys(keys[0]), below)
	}
	return v
}

// withoutBranch removes the value at path, and the maps that held nothing else.
func withoutBranch(v *values.Value, path values.Path) *values.Value {
	for v.Get(path) != nil {
		if v, path = v.Without(path), path[:len(path)-1]; len(path) == 0 || v.Get(path).Len() > 0 {
			break
		}
	}
	return v
}
