package verify

import (
	"slices"
	"sync"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/image"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/update"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/workload"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/rollout"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/schema"
)

// object is one use of an object, with all its nodes.
type object struct {
	model.Object
	unit  *model.Unit
	whole manifest.Object
	pods  []workload.Pods
	// crd is zero unless the cluster is known to have one for the object's kind.
	crd manifest.Object
	// faults are those that the API server finds. images are looked for only if some registries are allowed.
	faults []schema.Fault
	images []image.Mention
}

// examination is what stays of the objects once their nodes are dropped.
type examination struct {
	found []placedFinding
	// facts are nil unless a rule is about the roll-out.
	facts    *rollout.Facts
	coverage Coverage
}

// examine parses each distinct object once, for every rule that reads more of it than its outline.
func (v *verifier) examine(rows []*row) examination {
	all := examination{coverage: Coverage{KindsNotChecked: map[string]int{}}}
	if slices.ContainsFunc(rows, func(r *row) bool { _, isOfRollout := r.check.(onObstacle); return isOfRollout }) {
		all.facts = rollout.NewFacts(v.references)
	}
	mayMatter := v.mayMatter()
	var mutex sync.Mutex
	v.tree.EachObjectOf(func(use model.Use) bool { return all.facts != nil || mayMatter(use) }, func(whole manifest.Object, uses []model.Use) {
		first, pods := uses[0].Object(), workload.Of(whole)
		if all.facts != nil {
			all.facts.Add(first.Outline, whole, pods)
		}
		found, applied, withoutSchema := v.examineUses(rows, object{whole: whole, pods: pods}, slices.DeleteFunc(uses, func(use model.Use) bool { return !mayMatter(use) }))
		mutex.Lock()
		defer mutex.Unlock()
		if all.found = append(all.found, found...); first.IsArgo("Application") {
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

// mayMatter picks the objects that can have one of the findings that are looked for.
func (v *verifier) mayMatter() func(model.Use) bool {
	if v.options.Like == nil {
		return func(model.Use) bool { return true }
	}
	names := map[string]bool{}
	for _, finding := range v.options.Like {
		names[finding.Object] = true
	}
	return func(use model.Use) bool { return names[nameOf(use.Unit, use.Object())] }
}

// examineUses completes o, which has what all uses share, for each of them.
func (v *verifier) examineUses(rows []*row, o object, uses []model.Use) (found []placedFinding, applied, withoutSchema int) {
	if len(v.options.AllowedRegistries) > 0 && len(uses) > 0 {
		o.images = image.Finder(nil).In(o.whole)
	}
	r := &reporter{verifier: v, found: &found}
	for _, use := range uses {
		if o.Object, o.unit = use.Object(), use.Unit; !o.IsApplied() {
			continue
		}
		request := schema.Request{Object: o.whole, Digest: o.Digest, ServerSide: o.Method == update.ServerSide, Cluster: use.Unit.Index.Known}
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
