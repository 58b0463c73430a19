package walk

import (
	"context"
	"slices"
)

// reach is what follows from a seed: the files that are read, and the Applications that others create.
type reach struct{ files, apps map[string]bool }

func (d *descent) reachOf(ctx context.Context, s seed) reach {
	found := reach{files: map[string]bool{}, apps: map[string]bool{}}
	note := func(read []string) {
		for _, name := range read {
			found.files[name] = true
		}
	}
	// What cannot be built leaves the files that it would have read to stand for themselves.
	if len(s.Objects) == 0 {
		return found
	}
	note(s.Read)
	for _, app := range d.pass(ctx, []seed{s}, following()).Apps {
		if app.Parent != nil || app.Set != nil {
			found.apps[app.OwnName()] = true
		}
		if !app.HasGaps || len(app.Errors) > 0 || len(app.Children) > 0 {
			note(app.Read)
		}
	}
	return found
}

// chooseRoots returns the seeds that nothing else produces. Of seeds that produce each other, the first stays.
func (d *descent) chooseRoots(ctx context.Context) []seed {
	if len(d.seeds) == 1 {
		return d.seeds
	}
	reaches := make([]reach, len(d.seeds))
	for i, s := range d.seeds {
		reaches[i] = d.reachOf(ctx, s)
	}
	produces := func(i, j int) bool {
		from, s := d.seeds[i], d.seeds[j]
		isMissing := func(o Object) bool {
			return o.IsArgo("ApplicationSet") || (o.IsArgo("Application") && !reaches[i].apps[o.Name])
		}
		// One chart's value files are alternatives, though each reads the chart.
		isAlternative := from.file == s.file && from.values != s.values
		return !isAlternative && (reaches[i].files[s.file] || (d.checkout.isSearched && s.definesApps() && !slices.ContainsFunc(s.Objects, isMissing)))
	}
	// What only a seed that is no root would produce is left over, and is chosen from in the next round.
	var chosen []int
	for left := indices(len(d.seeds)); len(left) > 0; {
		tops := slices.DeleteFunc(slices.Clone(left), func(j int) bool {
			return slices.ContainsFunc(left, func(i int) bool { return i != j && produces(i, j) && (i < j || !produces(j, i)) })
		})
		if len(tops) == 0 {
			tops = []int{left[0]} // they produce each other in a ring
		}
		chosen = append(chosen, tops...)
		left = slices.DeleteFunc(left, func(j int) bool {
			return slices.ContainsFunc(tops, func(i int) bool { return i == j || produces(i, j) })
		})
	}
	var roots []seed
	for _, i := range slices.Sorted(slices.Values(chosen)) {
		roots = append(roots, d.seeds[i])
	}
	return roots
}

func indices(count int) []int {
	all := make([]int, count)
	for i := range all {
		all[i] = i
	}
	return all
}
