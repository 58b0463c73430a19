package roots

import (
	"path"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/kustomize"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// reach is what follows from a seed: the files that are read, and the Applications that others create.
type reach struct {
	files, apps map[string]bool
	// folders are those whose plain files give Applications.
	folders     []string
	hasChildren bool
}

func reachOf(s Seed, follow func(Seed) []*model.Unit) reach {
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
	for _, unit := range follow(s) {
		found.hasChildren = found.hasChildren || unit.Parent != nil || unit.Set != nil
		if unit.Parent != nil || unit.Set != nil {
			found.apps[unit.Spec.Name] = true
		}
		if !unit.HasGaps || len(unit.Errors) > 0 || len(unit.Objects) > 0 {
			note(renderedFrom(unit))
		}
		if sources := unit.Spec.Sources; len(unit.Children) > 0 && len(sources) == 1 && len(unit.Charts) == 0 && path.Clean(sources[0].Path) != "." &&
			len(unit.Read) > 0 && !slices.ContainsFunc(unit.Read, func(name string) bool { return kustomize.IsKustomization(path.Base(name)) }) {
			found.folders = append(found.folders, path.Clean(sources[0].Path))
		}
	}
	return found
}

// renderedFrom returns what a unit reads, but for the files that only lie in the folder of one of its charts. Helm loads them all.
func renderedFrom(unit *model.Unit) []string {
	read := slices.Clone(unit.Read)
	for _, chart := range unit.Charts {
		if chart.Dir == "" || len(helmchart.ReadByTemplates(chart.Files)) > 0 {
			continue
		}
		read = slices.DeleteFunc(read, func(name string) bool {
			relative, isBelow := filetree.Below(chart.Dir, name)
			isBuilt := relative == helmchart.MetadataFile || kustomize.IsKustomization(path.Base(name))
			return isBelow && !isBuilt && !helmchart.GivesObjects(relative) && !strings.HasPrefix(relative, "charts/")
		})
	}
	return read
}

// passesOver is true for a plain file that lies in one of the folders, and is excluded or too deep to be read.
func (r reach) passesOver(s Seed) bool {
	return !r.files[s.File] && len(s.Read) == 0 && slices.ContainsFunc(r.folders, func(dir string) bool { return strings.HasPrefix(s.File, dir+"/") })
}

// Choose returns the seeds that nothing else produces. Of seeds that produce each other, the first stays. follow returns
// the units that come of one seed alone. After a search, a seed whose Applications another creates is produced too.
// Of those that a kustomization or a folder's source leaves out, only one that leads to more Applications is taken to be applied by hand.
func Choose(seeds []Seed, isSearched bool, follow func(Seed) []*model.Unit) (roots []Seed, leftOut []LeftOut) {
	if i := slices.IndexFunc(seeds, Seed.IsLoose); i >= 0 {
		roots, leftOut = Choose(seeds[:i], isSearched, follow)
		return append(roots, unreached(seeds[i:], roots, follow)...), leftOut
	} else if len(seeds) <= 1 {
		return seeds, nil
	}
	reaches := make([]reach, len(seeds))
	for i, s := range seeds {
		reaches[i] = reachOf(s, follow)
	}
	produces := func(i, j int) bool {
		from, s := seeds[i], seeds[j]
		isMissing := func(o model.Object) bool {
			return o.IsArgo("ApplicationSet") || (o.IsArgo("Application") && !reaches[i].apps[o.Name])
		}
		// One chart's value files are alternatives, though each reads the chart.
		isAlternative := from.File == s.File && from.Values != s.Values
		return !isAlternative && (reaches[i].files[s.File] || (isSearched && s.DefinesUnits() && !slices.ContainsFunc(s.Objects, isMissing)))
	}
	// What only a seed that is no root would produce is left over, and is chosen from in the next round.
	var chosen []int
	for left := indices(len(seeds)); len(left) > 0; {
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
	hasOthers := slices.ContainsFunc(chosen, func(i int) bool { return (seeds[i].LeftOut == nil && seeds[i].IsRoot()) || reaches[i].hasChildren })
	for _, i := range slices.Sorted(slices.Values(chosen)) {
		if s := seeds[i]; s.LeftOut != nil && hasOthers && !reaches[i].hasChildren && !reaches[i].files[s.LeftOut.Kustomization] {
			leftOut = append(leftOut, *s.LeftOut)
		} else if isSearched && s.DefinesUnits() && !reaches[i].hasChildren && slices.ContainsFunc(chosen, func(j int) bool { return reaches[j].passesOver(s) }) {
			leftOut = append(leftOut, LeftOut{File: s.File, IsOnPurpose: true})
		} else {
			roots = append(roots, s)
		}
	}
	return roots, leftOut
}

// unreached returns the loose seeds that no root leads to.
func unreached(loose, roots []Seed, follow func(Seed) []*model.Unit) []Seed {
	isRead := map[string]bool{}
	for _, root := range roots {
		for _, unit := range follow(root) {
			for _, name := range slices.Concat(unit.Read, unit.Claimed) {
				isRead[name] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(loose), func(s Seed) bool { return isRead[s.File] || isRead[path.Dir(s.File)] })
}

func indices(count int) []int {
	all := make([]int, count)
	for i := range all {
		all[i] = i
	}
	return all
}
