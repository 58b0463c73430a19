package deploy

import "slices"

// Needs returns, for each folder, the indexes of the earlier folders that it waits for directly.
//
// That is the folder before it. In a parallel bundle, a component's first folder
// waits instead for the last one of each dependency, or for what a dependency
// without folders would have waited for.
func Needs(b Bundle) [][]int {
	needs := make([][]int, len(b.Folders))
	own := map[string][]int{}
	for i, folder := range b.Folders {
		if own[folder.Component] = append(own[folder.Component], i); i > 0 {
			needs[i] = []int{i - 1}
		}
	}
	if !b.Parallel {
		return needs
	}
	ends := map[string][]int{}
	for _, component := range b.Components {
		var awaited []int
		for _, name := range component.DependsOn {
			awaited = append(awaited, ends[name]...)
		}
		slices.Sort(awaited)
		awaited = slices.Compact(awaited)
		for _, i := range own[component.Name] {
			needs[i], awaited = awaited, []int{i}
		}
		ends[component.Name] = awaited
	}
	return needs
}

// SetWaves gives each folder its depth in the graph of Needs.
func SetWaves(b Bundle) {
	for i, needs := range Needs(b) {
		b.Folders[i].Wave = 0
		for _, earlier := range needs {
			b.Folders[i].Wave = max(b.Folders[i].Wave, b.Folders[earlier].Wave+1)
		}
	}
}
