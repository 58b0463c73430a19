package walk

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/worker"
)

// WalkChanges is Walk for two states, but renders charts only for the clusters on which an Application
// differs between them. The others' are listed. A state before the first root gives an empty tree.
func (w *Walker) WalkChanges(ctx context.Context, old, current *Checkout) (before, after *Tree, err error) {
	ctx, release := worker.Together(ctx)
	defer release()
	shared := following()
	newer, err := w.start(ctx, current, shared)
	if err != nil {
		return nil, nil, err
	}
	older, err := w.start(ctx, old, shared)
	if old.clone.base != nil && errors.Is(err, errNoRoots) {
		newer.focus = focusOn(nil)
		after, err = newer.settle(ctx)
		return new(Tree), after, err
	} else if err != nil {
		return nil, nil, err
	}
	if err := compareWith(ctx, newer, older); err != nil {
		return nil, nil, err
	}
	for count := -1; count < len(shared.clusters); {
		apart := len(newer.apart)
		if before, err = older.settle(ctx); err == nil {
			after, err = newer.settle(ctx)
		}
		if err != nil {
			return nil, nil, err
		}
		// Each side must call Applications and clusters as the other does.
		if len(newer.apart) == apart && !older.isMisplaced(before) && (len(older.renamed) > 0 || !older.followRenames(before, after)) {
			count = len(shared.clusters)
			maps.Copy(shared.clusters, differingClusters(before, after))
		} else {
			count = -1
		}
	}
	return before, after, nil
}

// compareWith has two descents share their installations and their names for clusters.
func compareWith(ctx context.Context, newer, older *descent) (err error) {
	differ := !maps.Equal(newer.apart, older.apart)
	maps.Copy(newer.apart, older.apart)
	newer.sides = []*descent{newer, older}
	older.sides, older.apart = newer.sides, newer.apart
	// A chart's only value file counts if it is one of several on the other side.
	for i := 0; i < len(newer.sides) && differ && err == nil; i++ {
		newer.sides[i].seeds, err = newer.sides[i].findSeeds(ctx)
	}
	return err
}

// followRenames gives an installation that only the older tree has the name of one that only the newer has, if their roots are the same.
func (d *descent) followRenames(older, newer *Tree) (found bool) {
	before, after := older.rootsByInstallation(), newer.rootsByInstallation()
	for _, gone := range slices.Sorted(maps.Keys(before)) {
		for _, added := range slices.Sorted(maps.Keys(after)) {
			if _, isKept := after[gone]; !isKept && before[added] == "" && before[gone] == after[added] {
				d.renamed[gone], before[added], found = added, before[gone], true
				break
			}
		}
	}
	return found
}

func (t *Tree) rootsByInstallation() map[string]string {
	roots := map[string]string{}
	for _, app := range t.Apps {
		if app.Parent == nil {
			roots[app.Installation] += fmt.Sprintln(app.Namespace, app.OwnName(), app.Spec.digest)
		}
	}
	return roots
}

func differingClusters(before, after *Tree) map[string]bool {
	type state struct{ cluster, digest string }
	balance := map[state]int{}
	for sign, tree := range map[int]*Tree{-1: before, 1: after} {
		for _, app := range tree.Apps {
			balance[state{app.Cluster(), app.digest()}] += sign
		}
	}
	clusters := map[string]bool{}
	for state, count := range balance {
		if count != 0 {
			clusters[state.cluster] = true
		}
	}
	return clusters
}

// digest identifies all that decides what the Application deploys, given its cluster's APIs.
func (a *App) digest() string {
	text := fmt.Appendln(nil, a.Namespace, a.Name, a.Spec.digest, a.inputs, a.Remarks())
	for _, object := range a.Objects {
		if a.Sources()[object.Source].Chart == "" {
			document, _ := object.YAML() // what cannot be written fails the comparison
			text = append(text, document...)
		}
	}
	return filetree.Sum(text)
}
