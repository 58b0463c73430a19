package render

import (
	"io/fs"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/stash"
)

// This file keeps results from run to run. A failure is never kept, since it may come of the machine.

// saved is a Result as it lies on disk. Its objects are indexes in Outlines, from 1 on, so that 0 is none.
type saved struct {
	Outlines         []manifest.Saved
	Objects, Dropped []savedObject
	Read             []string
	Inputs           map[string]string
	// The rest is of Result.Helm4, which has differences if it is set.
	Helm4Objects, Helm4Dropped []savedObject
	Differences                []savedDifference
}

type savedObject struct {
	Outline, Again int
	File           string
}

type savedDifference struct {
	Only   helmchart.Helm
	Object int
	File   string
	Fields []fields.Path
}

// mostVariants is how many results are kept under one key. A kustomization has one for each state of its files, such as the two sides of a change.
const mostVariants = 4

// recall returns a result of an earlier run that read just what this one would.
func (r *Renderer) recall(key string, files fs.FS) (Result, bool) {
	variants, _ := stash.Get[[]saved](r.options.Store, key)
	i := slices.IndexFunc(variants, func(s saved) bool { return holds(files, s.Inputs) })
	if i < 0 {
		return Result{}, false
	}
	s, outlines := variants[i], []*manifest.Outline{nil}
	for _, one := range s.Outlines {
		// Clusters mostly differ in an object or two, and share the rest.
		outline, _ := r.recalled.Do(one.Identity(), func() (*manifest.Outline, error) { return one.Outline(), nil })
		outlines = append(outlines, outline)
	}
	objectsOf := func(list []savedObject) (objects []Object) {
		for _, o := range list {
			objects = append(objects, Object{Outline: outlines[o.Outline], Again: outlines[o.Again], File: o.File})
		}
		return objects
	}
	result := Result{Objects: objectsOf(s.Objects), Dropped: objectsOf(s.Dropped), Read: s.Read, Inputs: s.Inputs}
	if len(s.Differences) > 0 {
		result.Helm4 = &Comparison{Attempt: Attempt{Objects: objectsOf(s.Helm4Objects), Dropped: objectsOf(s.Helm4Dropped)}}
		for _, d := range s.Differences {
			result.Helm4.Differences = append(result.Helm4.Differences, helmchart.Difference{Only: d.Only, Object: outlines[d.Object], File: d.File, Fields: d.Fields})
		}
	}
	return result, true
}

func (r *Renderer) remember(key string, result Result) {
	if r.options.Store == nil || (result.Helm4 != nil && result.Helm4.Err != nil) {
		return
	}
	s, places, isWhole := saved{Read: result.Read, Inputs: result.Inputs}, map[*manifest.Outline]int{nil: 0}, true
	place := func(outline *manifest.Outline) int {
		if _, isPlaced := places[outline]; !isPlaced {
			one, canBeSaved := outline.Save()
			s.Outlines, isWhole = append(s.Outlines, one), isWhole && canBeSaved
			places[outline] = len(s.Outlines)
		}
		return places[outline]
	}
	save := func(objects []Object) (list []savedObject) {
		for _, o := range objects {
			list = append(list, savedObject{place(o.Outline), place(o.Again), o.File})
		}
		return list
	}
	s.Objects, s.Dropped = save(result.Objects), save(result.Dropped)
	if other := result.Helm4; other != nil {
		s.Helm4Objects, s.Helm4Dropped = save(other.Objects), save(other.Dropped)
		for _, d := range other.Differences {
			s.Differences = append(s.Differences, savedDifference{d.Only, place(d.Object), d.File, d.Fields})
		}
	}
	if isWhole {
		others, _ := stash.Get[[]saved](r.options.Store, key)
		stash.Put(r.options.Store, key, append([]saved{s}, others[:min(len(others), mostVariants-1)]...))
	}
}

// isRepeatable reports whether the next render of a chart would give the same. A Helm program may be replaced meanwhile.
func (r *Renderer) isRepeatable(request Request, rendered Attempt) bool {
	return r.options.HelmBinary == "" && !rendered.hasDrawn && !r.chanceIn(request).MayVary &&
		!slices.ContainsFunc(rendered.Objects, func(o Object) bool { return o.Again != nil })
}

func (r *Renderer) chanceIn(request Request) helmchart.Chance {
	own, _ := r.chances.Do(request.Files, func() (helmchart.Chance, error) { return helmchart.ChanceIn(request.content.chart), nil })
	ofValues := helmchart.ChanceIn(filetree.Tree{"values": {Data: request.content.valuesJSON}})
	return helmchart.Chance{ReadsClock: own.ReadsClock || ofValues.ReadsClock, MayVary: own.MayVary || ofValues.MayVary}
}
