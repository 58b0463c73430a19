package diff

import (
	"cmp"
	"context"
	"slices"
	"strings"

	kubeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/update"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/schema"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// judgedUpdate is what comes of applying a changed object. It is zero for any other change.
type judgedUpdate struct {
	// refusals are those of a built-in kind, and faults break a CRD's rules.
	refusals []update.Refusal
	faults   []schema.Fault
	// recreates is true if the object is deleted and created again, so that nothing is refused.
	recreates bool
}

// judgeUpdate also notes in the change whether Pods restart.
func (c *comparison) judgeUpdate(ctx context.Context, change *Change) {
	old, current := change.old, change.current
	// A hook may find no object of the old version in its way.
	if change.Action != Changed || change.Patch == "" || !current.Updates(old.Treatment) || old.Name != current.Name || old.Name == "" {
		return
	}
	if current.unit.Leaves(current.Object) {
		change.Reason = current.unit.Spec.Policy.Applier() + " will not apply this, since the component leaves its crds/ alone"
		return
	} else if c.isCreatedAnew(old, current) {
		return
	}
	treatment := current.unit.Spec.Policy.TreatUpdate(old.Subject(), current.Subject())
	request := update.Request{Kind: kubeschema.FromAPIVersionAndKind(current.APIVersion, current.Kind), Method: treatment.Method, Minor: current.unit.Index.Known.Minor()}
	crd, digest := current.unit.Index.CRD(current.Object)
	hasRules := update.HasRules(request.Kind.GroupKind())
	if hasRules || digest != "" {
		request.Old, request.New = old.Whole().Fields(), current.Whole().Fields()
		policy, _ := current.unit.Spec.ArgoCD()
		request.Kept = policy.Kept(ctx, current.unit.Placed(current.Object), request.Old, request.New)
	}
	var outcome update.Outcome
	if hasRules {
		request.FixedSize = c.hasFixedSize(change.Cluster, request.New.Text("spec.storageClassName"))
		outcome = request.Outcome()
	}
	judged := judgedUpdate{refusals: outcome.Refusals}
	// Between versions there may be a conversion that only the cluster can do.
	if digest != "" && (old.APIVersion == current.APIVersion || yamldoc.Scalar(crd.Place.Node, "spec", "conversion", "strategy") != "Webhook") {
		judged.faults = slices.DeleteFunc(c.schemas.Transitions(crd, old.Whole(), current.Whole()), func(fault schema.Fault) bool {
			return slices.ContainsFunc(request.Kept, pathOf(fault.Field).IsWithin)
		})
	}
	isRefused := len(judged.refusals)+len(judged.faults) > 0
	if change.update, change.Restarts = judged, outcome.Restarts && !isRefused; treatment.Recreates && (isRefused || treatment.Method == update.Replace) {
		change.update, change.Restarts = judgedUpdate{recreates: true}, isWorkload(change.Object)
	}
}

// pathOf reads a field as the API server spells it.
func pathOf(field string) fields.Path {
	return fields.Split(strings.NewReplacer("[", ".", "]", "").Replace(field))
}

// hasFixedSize reports whether the tree installs a storage class that does not expand volumes.
func (c *comparison) hasFixedSize(cluster, name string) bool {
	class := c.after.objects[model.Identity{Cluster: cluster, Group: "storage.k8s.io", Kind: "StorageClass", Name: name}]
	return class != nil && class.Whole().Fields()["allowVolumeExpansion"] != true
}

// replacing words how to get a version of an object that the server will not take as an update.
func (c *comparison) replacing(change *Change) string {
	unit, when := change.current.unit, "once the change is pushed"
	if c.after.tree.Tool().IsLocal {
		when = "just before you deploy"
	}
	chart, isRelease := unit.ReleasedChart()
	switch kind := change.Object.Kind + "." + change.Object.Group; {
	case kind == "StatefulSet.apps":
		return "undo that, or " + when + " run kubectl delete --cascade=orphan on the StatefulSet, which keeps its Pods and volumes"
	case kind == "Job.batch" && !isRelease:
		return "make the Job a hook, give it a new name, or annotate it with argocd.argoproj.io/sync-options: Force=true,Replace=true"
	// A bundle takes Helm's hooks off the manifests that it wraps.
	case kind == "Job.batch" && !chart.IsWrapped():
		return "make the Job a hook with helm.sh/hook, or give it a new name"
	}
	return "undo that, give the object a new name, or delete it " + when + ", so that " + unit.Spec.Policy.Applier() + " creates it again"
}

func refusedUpdate(c *comparison, change *Change) (hazards []Hazard) {
	for _, refusal := range change.update.refusals {
		hazards = append(hazards, change.hazard("the API server will refuse the update: "+markup.FirstFew(refusal.Fields)+" "+refusal.Reason, cmp.Or(refusal.Remedy, c.replacing(change))))
	}
	return hazards
}

func brokenTransitions(c *comparison, change *Change) (hazards []Hazard) {
	for _, fault := range change.update.faults {
		hazards = append(hazards, change.hazard("the API server will refuse the update: "+cmp.Or(fault.Field, "the object")+" breaks a rule of its CRD: "+fault.Message, c.replacing(change)))
	}
	return hazards
}

func forcedUpdate(_ *comparison, change *Change) []Hazard {
	if !change.update.recreates || !isDurable(change.Object) {
		return nil
	}
	where := "it has the sync option Force=true"
	if !change.current.IsForced {
		where += " in the cluster"
	}
	return []Hazard{change.hazard(where+", so Argo CD deletes it and creates it again",
		"push when it can be spared, or take the option off, and off the live object by hand before you push")}
}
