package identity

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/config/scheduling"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

func isWrapped(template []byte) bool { return bytes.HasPrefix(template, []byte(yamldoc.MarkerStart)) }

// scheduled is what a run says of where a folder's Pods go.
type scheduled struct {
	// paths are the registry's, and typed the labels and taints of the flags.
	paths, typed []string
}

func (c *comparison) scheduledIn(dir, folder string) scheduled {
	cluster := c.clusters[dir]
	if cluster == nil {
		return scheduled{}
	}
	var found scheduled
	if component, err := cluster.Find(folder); err == nil {
		found.paths = component.SchedulingPaths()
	}
	layers := []scheduling.Flags{c.flags}
	if cluster.Entry != nil {
		layers = append(layers, cluster.Entry.Scheduling)
	}
	for _, f := range layers {
		lists := slices.Concat(f.SystemNodeSelector, f.SystemNodeTolerations, f.AcceleratedNodeSelector, f.AcceleratedNodeTolerations, f.WorkloadSelector)
		found.typed = append(found.typed, strings.Split(strings.ReplaceAll(strings.Join(lists, ","), " ", ""), ",")...)
	}
	return found
}

// placement is the labels, taints or the one value at a path: each as it would be typed, by its key.
type placement map[string]string

func (p placement) String() string {
	return cmp.Or(strings.Join(slices.Sorted(maps.Values(p)), ","), "unset")
}

// compareScheduling looks at the registry's paths, and at every key that Kubernetes' own names give away.
// A label or a taint that has another value, or that gives way to a flag's new one, is a choice and no loss.
func (c *comparison) compareScheduling(subject string, old, now []byte, run scheduled) {
	before, after := map[string]placement{}, map[string]placement{}
	root := yamldoc.Glance(now)
	if root == nil {
		return
	}
	gather(yamldoc.Glance(old), "", run.paths, before)
	gather(root, "", run.paths, after)
	for _, path := range slices.Sorted(maps.Keys(before)) {
		isChosen := slices.ContainsFunc(after[path].beyond(before[path]), func(item string) bool { return slices.Contains(run.typed, item) })
		if len(before[path].beyond(after[path])) > 0 && !isChosen {
			c.add(change{what: path[strings.LastIndex(path, ".")+1:], old: before[path].String(), now: after[path].String(), isDropped: true}, subject)
		}
	}
}

// beyond returns the items whose keys other lacks.
func (p placement) beyond(other placement) []string {
	var items []string
	for key, item := range p {
		if _, has := other[key]; !has {
			items = append(items, item)
		}
	}
	return items
}

func gather(node *yaml.Node, above string, paths []string, found map[string]placement) {
	for i, item := range yamldoc.Items(node) {
		gather(item, above+cmp.Or(yamldoc.Scalar(item, "name"), strconv.Itoa(i))+".", paths, found)
	}
	for key, value := range yamldoc.Entries(node) {
		name := strings.ToLower(key.Value)
		if path := above + key.Value; slices.Contains(paths, path) || strings.HasSuffix(strings.TrimSuffix(name, "s"), "nodeselector") || strings.HasSuffix(name, "tolerations") {
			found[path] = placement{}
			found[path].add("", value)
		} else {
			gather(value, path+".", paths, found)
		}
	}
}

func (p placement) add(name string, node *yaml.Node) {
	switch key := yamldoc.Scalar(node, "key"); {
	case node.Kind == yaml.ScalarNode:
		if value := yamldoc.Scalar(node); value != "" || (name != "" && !yamldoc.IsNull(node)) {
			p[name] = strings.TrimPrefix(name+"="+value, "=")
		}
	case node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			p.add(name, item)
		}
	case yamldoc.Scalar(node, "operator") == "" && yamldoc.Scalar(node, "effect") == "":
		for label, value := range yamldoc.Entries(node) {
			p.add(label.Value, value)
		}
	case key != "": // a toleration of everything is the default, and has no key
		value := yamldoc.Scalar(node, "value")
		for _, item := range yamldoc.Items(node, "values") {
			value = strings.TrimPrefix(value+"|"+item.Value, "|")
		}
		effect := strings.TrimSuffix(":"+yamldoc.Scalar(node, "effect"), ":")
		p[key+effect] = strings.TrimSuffix(key+"="+value, "=") + effect
	}
}
