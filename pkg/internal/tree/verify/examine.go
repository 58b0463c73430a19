package verify

import (
	"slices"
	"sync"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/image"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/update"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/schema"
)

// object is one use of an object, with all its nodes.
type object struct {
	model.Object
	unit  *model.Unit
	whole manifest.Object
	// crd is zero unless the cluster is known to have one for the object's kind.
	crd manifest.Object
	// faults are those that the API server finds. images are looked for only if some registries are allowed.
	faults []schema.Fault
	images []image.Mention
}

// examination is what stays of the objects once their nodes are dropped.
type examination struct {
	found []placedFinding
	// links are by digest.
	links    map[string]links
	coverage Coverage
}

// examine parses each distinct object once, for every rule that reads more of it than its outline.
func (v *verifier) examine(rows []*row) examination {
	all := examination{links: map[string]links{}, coverage: Coverage{KindsNotChecked: map[string]int{}}}
	var mutex sync.Mutex
	v.tree.EachObjectOf(v.mayMatter(rows), func(whole manifest.Object, uses []model.Use) {
		found, applied, withoutSchema := v.examineUses(rows, whole, uses)
		linked, first := linksOf(whole), uses[0].Object()
		mutex.Lock()
		defer mutex.Unlock()
		if all.found, all.links[first.Digest] = append(all.found, found...), linked; first.IsArgo("Application") {
			return
		}
		if all.coverage.Objects += applied; withoutSchema > 0 {
			all.coverage.ObjectsNotChecked += withoutSchema
			all.coverage.KindsNotChecked[first.Kind+"."+first.Group()] += withoutSchema
		}
	})
	for _, unit := range v.tree.InScope() {
		if len(unit.Remarks()) > 0 {
			all.coverage.ApplicationsNotChecked++
		}
	}
	return all
}

// mayMatter picks the objects that bear on the findings that are looked for. What comes too late takes all of them to tell.
func (v *verifier) mayMatter(rows []*row) func(model.Use) bool {
	if v.options.Like == nil || slices.ContainsFunc(rows, func(r *row) bool { _, isLate := r.check.(onLateNeed); return isLate }) {
		return func(model.Use) bool { return true }
	}
	names := map[string]bool{}
	for _, finding := range v.options.Like {
		names[finding.Object] = true
	}
	return func(use model.Use) bool { return names[nameOf(use.Unit, use.Object())] }
}

func (v *verifier) examineUses(rows []*row, whole manifest.Object, uses []model.Use) (found []placedFinding, applied, withoutSchema int) {
	var images []image.Mention
	if len(v.options.AllowedRegistries) > 0 {
		images = image.Finder(nil).In(whole)
	}
	r := &reporter{verifier: v, found: &found}
	for _, use := range uses {
		o := object{Object: use.Object(), unit: use.Unit, whole: whole, images: images}
		if !o.IsApplied() {
			continue
		}
		request := schema.Request{Object: whole, Digest: o.Digest, ServerSide: o.Method == update.ServerSide, Cluster: use.Unit.Index.Known}
		request.CRD, request.CRDDigest = use.Unit.Index.CRD(o.Object)
		verdict := v.schemas.Check(request)
		if applied, o.crd, o.faults = applied+1, request.CRD, verdict.Faults; verdict.NoSchema {
			withoutSchema++
		}
		for _, row := range rows {
			r.row, r.item, r.part = row, use.Index, 0
			if check, isForObjects := row.check.(onObject); isForObjects && r.applies(use.Unit) {
				check(r, o)
			}
		}
	}
	return found, applied, withoutSchema
}
