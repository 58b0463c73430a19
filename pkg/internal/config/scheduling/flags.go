// Package scheduling writes node selectors, tolerations and workload settings
// into values, at the paths that the registry lists.
package scheduling

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/naming"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Flags are the scheduling settings as typed, on the command line or for a
// cluster of a site. Each item of a list may be a comma list.
type Flags struct {
	SystemNodeSelector         []string `yaml:"systemNodeSelector" doc:"key=value labels of the system nodes."`
	SystemNodeTolerations      []string `yaml:"systemNodeTolerations" doc:"key=value:Effect taints of the system nodes."`
	AcceleratedNodeSelector    []string `yaml:"acceleratedNodeSelector" doc:"key=value labels of the GPU nodes."`
	AcceleratedNodeTolerations []string `yaml:"acceleratedNodeTolerations" doc:"key=value:Effect taints of the GPU nodes."`
	WorkloadSelector           []string `yaml:"workloadSelector" doc:"key=value labels of Pods that must not be interrupted."`
	WorkloadGate               string   `yaml:"workloadGate" doc:"The taint that keeps workloads off a node until it is tuned."`
	Nodes                      int      `yaml:"nodes" doc:"The number of GPU nodes."`
	StorageClass               string   `yaml:"storageClass" doc:"The StorageClass of components' own volumes."`
	SharedStorageClass         string   `yaml:"sharedStorageClass" doc:"The StorageClass of volumes that many nodes mount."`
	DRAEvictionNodeLabel       string   `yaml:"draEvictionNodeLabel" doc:"The key=value label by which the GPU driver's manager evicts the DRA plugin."`

	Place yamldoc.Place `yaml:"-"`
}

// Plan is checked scheduling settings.
type Plan struct {
	system, accelerated    class
	workload               selector
	gate, nodes            *values.Value
	storage, sharedStorage *values.Value
	eviction               Label
}

// Label is a node label, and where it was given.
type Label struct {
	Key, Value string
	At         problem.Position
}

// EvictionLabel returns the zero Label if none is given.
func (p *Plan) EvictionLabel() Label { return p.eviction }

// Nodes returns the number of GPU nodes, or 0.
func (p *Plan) Nodes() int {
	count, _ := strconv.Atoi(p.nodes.Text())
	return count
}

type class struct {
	selector    selector
	tolerations tolerations
}

type selector struct {
	labels map[string]string
	at     problem.Position
}

type tolerations struct {
	taints []taint
	at     problem.Position
}

type taint struct{ key, value, effect string }

// Parse checks layers of settings. For each setting, the last layer that has it wins.
func Parse(layers ...Flags) (*Plan, error) {
	var plan Plan
	var problems problem.List
	for _, f := range layers {
		at := func(field, flag string) problem.Position {
			if f.Place.Node == nil {
				return problem.Flag(flag)
			}
			return f.Place.At(field)
		}
		plan.system.selector.parse(f.SystemNodeSelector, at("systemNodeSelector", "system-node-selector"), &problems)
		plan.system.tolerations.parse(f.SystemNodeTolerations, at("systemNodeTolerations", "system-node-toleration"), &problems)
		plan.accelerated.selector.parse(f.AcceleratedNodeSelector, at("acceleratedNodeSelector", "accelerated-node-selector"), &problems)
		plan.accelerated.tolerations.parse(f.AcceleratedNodeTolerations, at("acceleratedNodeTolerations", "accelerated-node-toleration"), &problems)
		plan.workload.parse(f.WorkloadSelector, at("workloadSelector", "workload-selector"), &problems)
		if origin := (values.Origin{At: at("workloadGate", "workload-gate")}); f.WorkloadGate != "" {
			_, err := parseTaint(f.WorkloadGate)
			problems.CollectAt(origin.At, err)
			plan.gate = values.String(f.WorkloadGate, origin)
		}
		if origin := (values.Origin{At: at("nodes", "nodes")}); f.Nodes < 0 {
			problems.Add(origin.At, "the number of nodes is negative", "give the number of GPU nodes, or leave it out")
		} else if f.Nodes > 0 {
			plan.nodes = values.Plain(fmt.Sprint(f.Nodes), origin)
		}
		plan.storage = cmp.Or(parseStorageClass(f.StorageClass, at("storageClass", "storage-class"), &problems), plan.storage)
		plan.sharedStorage = cmp.Or(parseStorageClass(f.SharedStorageClass, at("sharedStorageClass", "shared-storage-class"), &problems), plan.sharedStorage)
		plan.eviction.parse(f.DRAEvictionNodeLabel, at("draEvictionNodeLabel", "dra-eviction-node-label"), &problems)
	}
	return &plan, problems.Err()
}

func parseStorageClass(name string, at problem.Position, problems *problem.List) *values.Value {
	if name == "" {
		return nil
	}
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		problems.Add(at, fmt.Sprintf("%q is not the name of a StorageClass", name), "use one that kubectl get storageclass shows")
	}
	return values.String(name, values.Origin{At: at})
}

func (l *Label) parse(text string, at problem.Position, problems *problem.List) {
	if text == "" {
		return
	}
	key, value, _ := strings.Cut(text, "=")
	if *l = (Label{Key: key, Value: value, At: at}); value == "" {
		problems.Add(at, fmt.Sprintf("%q is not a label with a value", text), "write key=value")
	} else {
		problems.CollectAt(at, naming.CheckLabel(key, value))
	}
}

func (s *selector) parse(texts []string, at problem.Position, problems *problem.List) {
	if len(texts) == 0 {
		return
	}
	*s = selector{labels: map[string]string{}, at: at}
	for text := range strings.SplitSeq(strings.Join(texts, ","), ",") {
		key, value, found := strings.Cut(strings.TrimSpace(text), "=")
		if !found {
			problems.Add(at, fmt.Sprintf("%q is not a label", text), "write key=value")
			continue
		}
		if other, repeated := s.labels[key]; repeated && other != value {
			problems.Add(at, fmt.Sprintf("%s is to be both %q and %q, which no node is", key, other, value), "keep one")
		}
		problems.CollectAt(at, naming.CheckLabel(key, value))
		s.labels[key] = value
	}
}

func (t *tolerations) parse(texts []string, at problem.Position, problems *problem.List) {
	if len(texts) == 0 {
		return
	}
	*t = tolerations{at: at}
	for text := range strings.SplitSeq(strings.Join(texts, ","), ",") {
		var parsed taint
		if text = strings.TrimSpace(text); text != "*" {
			var err error
			parsed, err = parseTaint(text)
			problems.CollectAt(at, err)
		}
		t.taints = append(t.taints, parsed)
	}
}

func parseTaint(text string) (taint, error) {
	label, effect, found := strings.Cut(text, ":")
	if !found {
		return taint{}, problem.New(problem.Position{}, fmt.Sprintf("%q has no effect", text), "write key=value:NoSchedule or key:NoSchedule")
	}
	if effects := []string{"NoSchedule", "PreferNoSchedule", "NoExecute"}; !slices.Contains(effects, effect) {
		return taint{}, problem.New(problem.Position{}, fmt.Sprintf("unknown effect %q", effect), problem.Suggest(effect, effects))
	}
	key, value, _ := strings.Cut(label, "=")
	return taint{key: key, value: value, effect: effect}, naming.CheckLabel(key, value)
}
