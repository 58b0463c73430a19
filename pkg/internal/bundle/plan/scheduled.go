package plan

import "slices"

// SchedulingPaths returns the dotted paths of the values that the scheduling flags write.
func (c *Component) SchedulingPaths() []string {
	nodes := c.entry.NodeScheduling
	return slices.Concat(nodes.System.SelectorPaths, nodes.System.TolerationPaths, nodes.Accelerated.SelectorPaths, nodes.Accelerated.TolerationPaths,
		nodes.Accelerated.TaintTextPaths, nodes.NodeCountPaths, c.entry.PodScheduling.Workload.SelectorPaths)
}
