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
	var roots []seed
	for j, s := range d.seeds {
		isProduced := false
		for i := 0; i < len(d.seeds) && !isProduced; i++ {
			isProduced = i != j && produces(i, j) && (i < j || !produces(j, i))
		}
		if !isProduced {
			roots = append(roots, s)
		}
	}
	return roots
}
