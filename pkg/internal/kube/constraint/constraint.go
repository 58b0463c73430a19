// Package constraint judges what a recipe says that its cluster must be, as far as the version and the nodes can answer.
package constraint

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/cluster"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/snapshot"
)

// Constraint is one of a recipe's, as in {name: K8s.server.version, value: ">= 1.30"}.
type Constraint struct {
	Name  string `yaml:"name"`
	Value string `yaml:"value"`
}

func (c Constraint) String() string { return c.Name + " " + c.Value }

// Verdict is what a cluster answers.
type Verdict struct {
	IsKnown bool
	// Breach, if the constraint does not hold, says what the cluster has.
	Breach string
	// IsSure is false if the nodes that it is about cannot be told from the others.
	IsSure bool
}

// Judge takes a constraint on nodes for one on those with GPUs. Where none is known to have any, it is enough that one meets it.
func (c Constraint) Judge(given cluster.Cluster) Verdict {
	if c.Name == "K8s.server.version" {
		holds, isKnown := compare(given.Version, c.Value)
		if isKnown && !holds {
			return Verdict{true, "the cluster has " + given.Version, true}
		}
		return Verdict{IsKnown: isKnown}
	} else if given.Snapshot == nil {
		return Verdict{}
	}
	pools := slices.DeleteFunc(slices.Clone(given.Snapshot.Pools), func(pool snapshot.Pool) bool { return !hasGPUs(pool) })
	verdict := Verdict{IsSure: len(pools) > 0}
	if !verdict.IsSure {
		pools = given.Snapshot.Pools
	}
	verdict.IsKnown = len(pools) > 0
	var others []string
	for _, pool := range pools {
		switch has, holds, isKnown := c.judgePool(pool); {
		case !isKnown:
			verdict.IsKnown = verdict.Breach != ""
		case holds && !verdict.IsSure:
			return Verdict{IsKnown: true}
		case !holds && verdict.IsSure:
			verdict.IsKnown, verdict.Breach = true, "a pool with GPUs has "+has
		case !holds:
			others = append(others, has)
			verdict.IsKnown, verdict.Breach = true, "the nodes have only "+strings.Join(slices.Compact(slices.Sorted(slices.Values(others))), ", ")
		}
	}
	return verdict
}

func hasGPUs(pool snapshot.Pool) bool {
	for name := range pool.Allocatable {
		if strings.HasPrefix(string(name), "nvidia.com/") {
			return true
		}
	}
	for _, taint := range pool.Taints {
		if taint.Key == "nvidia.com/gpu" {
			return true
		}
	}
	return pool.Labels["nvidia.com/gpu.present"] == "true" || pool.Labels["feature.node.kubernetes.io/pci-10de.present"] == "true" || pool.Labels["cloud.google.com/gke-accelerator"] != ""
}

func (c Constraint) judgePool(pool snapshot.Pool) (has string, holds, isKnown bool) {
	switch c.Name {
	case "OS.release.ID":
		holds, isKnown = compare(systemOf(pool.OS), c.Value)
		return pool.OS, holds, isKnown
	case "OS.release.VERSION_ID":
		holds, isKnown = compare(regexp.MustCompile(`\d+(\.\d+)*`).FindString(pool.OS), c.Value)
		return pool.OS, holds, isKnown
	case "OS.sysctl./proc/sys/kernel/osrelease":
		holds, isKnown = compare(pool.Kernel, c.Value)
		return "the kernel " + pool.Kernel, holds, isKnown
	case "NodeTopology.gpu-nodes.label":
		wanted, isBarred := strings.CutPrefix(c.Value, "!")
		key, value, hasValue := strings.Cut(wanted, "=")
		if have, has := pool.Labels[key]; has {
			return "the label " + key + "=" + have, isBarred != (!hasValue || have == value), hasGPUs(pool)
		}
		return "no label " + key, isBarred, hasGPUs(pool)
	}
	return "", false, false
}

// systemOf returns the ID in /etc/os-release, given the name that the kubelet reports, or "".
func systemOf(image string) string {
	for _, known := range [][2]string{
		{"Ubuntu", "ubuntu"}, {"Debian", "debian"}, {"Amazon Linux", "amzn"}, {"Bottlerocket", "bottlerocket"}, {"Container-Optimized OS", "cos"}, {"Flatcar", "flatcar"},
		{"Oracle Linux", "ol"}, {"Red Hat Enterprise Linux CoreOS", ""}, {"Red Hat Enterprise Linux", "rhel"}, {"Rocky Linux", "rocky"}, {"Talos", "talos"},
	} {
		if strings.HasPrefix(image, known[0]) {
			return known[1]
		}
	}
	return ""
}

var (
	comparison    = regexp.MustCompile(`^\s*(>=|<=|==|!=|>|<|)\s*(\S+)\s*$`)
	leadingNumber = regexp.MustCompile(`^v?(\d+(?:\.\d+)*)`)
)

// compare holds versions against each other in as many parts as are wanted, and any other text as it stands.
func compare(have, wanted string) (holds, isKnown bool) {
	parts := comparison.FindStringSubmatch(wanted)
	if parts == nil || have == "" {
		return false, false
	}
	operator, mine, theirs := parts[1], numbersOf(have), numbersOf(parts[2])
	order := strings.Compare(have, parts[2])
	if shared := min(len(mine), len(theirs)); shared > 0 {
		if order = slices.Compare(mine[:shared], theirs[:shared]); order == 0 && slices.ContainsFunc(theirs[shared:], func(part int) bool { return part > 0 }) {
			return false, false // 1.32 may be before or after 1.32.4
		}
	} else if strings.ContainsAny(operator, "<>") {
		return false, false
	}
	return map[string]bool{">=": order >= 0, "<=": order <= 0, ">": order > 0, "<": order < 0, "!=": order != 0, "==": order == 0, "": order == 0}[operator], true
}

func numbersOf(version string) (numbers []int) {
	if match := leadingNumber.FindStringSubmatch(version); match != nil {
		for part := range strings.SplitSeq(match[1], ".") {
			number, _ := strconv.Atoi(part) // too many digits give the largest number
			numbers = append(numbers, number)
		}
	}
	return numbers
}
