package verify

import (
	"slices"
	"strings"
	"sync"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/image"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/update"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/workload"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/rollout"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/schema"
)

// object is one use of an object, whose nodes are parsed when a rule first asks for them.
type object struct {
	model.Object
	unit  *model.Unit
	whole func() manifest.Object
	pods  []workload.Pods
	// faults are those that the API server finds. images are looked for only if some registries are allowed.
	faults []schema.Fault
	images []image.Mention
}

// hasCRD is true if the cluster is known to have one for the object's kind.
func (o object) hasCRD() bool { return o.unit.Index.Known.CRD(o.Group(), o.Kind) != nil }

// crd returns the definition of the object's kind, or the zero object.
func (o object) crd() manifest.Object {
	crd, _ := o.unit.Index.CRD(o.Object)
	return crd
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
	v.tree.EachObjectOf(func(use model.Use) bool { return all.facts != nil || mayMatter(use) }, func(uses []model.Use) {
		first := uses[0].Object()
		whole := sync.OnceValue(first.Whole)
		var pods []workload.Pods
		// CRDs are most of a tree's text, make no Pod and need nothing.
		if first.Defines == nil {
			if pods = workload.Of(whole()); all.facts != nil {
				all.facts.Add(first.Outline, whole(), pods)
			}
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
	names, withUnmetNeed := map[string]bool{}, map[string]bool{}
	for _, finding := range v.options.Like {
		if names[finding.Object] = true; finding.Object == "" && finding.origin != finding.Rule {
			withUnmetNeed[finding.Application] = true
		}
	}
	return func(use model.Use) bool { return withUnmetNeed[use.Unit.Name] || names[nameOf(use.Unit, use.Object())] }
}

// examineUses completes o, which has what all uses share, for each of them.
func (v *verifier) examineUses(rows []*row, o object, uses []model.Use) (found []placedFinding, applied, withoutSchema int) {
	if len(v.options.AllowedRegistries) > 0 && len(uses) > 0 {
		o.images = image.Finder(nil).In(o.whole())
	}
	r := &reporter{verifier: v, found: &found}
	for _, use := range uses {
		if o.Object, o.unit = use.Object(), use.Unit; !o.IsApplied() {
			continue
		}
		request := schema.Request{
			Object: manifest.Object{APIVersion: o.APIVersion, Kind: o.Kind}, Digest: o.Digest, ServerSide: o.Method == update.ServerSide, Cluster: use.Unit.Index.Known,
			Load: func() (object, crd manifest.Object) { return o.whole(), o.crd() }, Store: v.options.Store,
		}
		if crd := request.Cluster.CRD(o.Group(), o.Kind); crd != nil {
			request.CRDDigest = crd.Digest
		}
		verdict := v.schemas.Check(request)
		if applied, o.faults = applied+1, verdict.Faults; verdict.NoSchema {
			withoutSchema++
		} else if len(o.faults) > 0 && model.Applications.Includes(v.tree, use.Unit) && use.IsSuperseded() {
			// The server never sees it, but Argo CD reads its metadata.
			o.faults = slices.DeleteFunc(slices.Clone(o.faults), func(fault schema.Fault) bool { return !strings.HasPrefix(fault.Field, "metadata.") })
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
