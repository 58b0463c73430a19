package verify

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/update"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/schema"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

func oversized(r *reporter, o object) {
	if o.Method != update.ClientSide || !o.whole().Oversized() {
		return
	}
	// That was an estimate from above. The copy stands beside the object's other annotations.
	if text, _ := json.Marshal([]any{o.whole().Fields(), o.Annotations}); len(text) > manifest.MaxClientSideSize { // what cannot be written has failed the render
		r.reportField(o, "", " is too large for client-side apply", "add "+application.ServerSideApply+" to the sync options (argocd.syncOptions in a recipe)")
	}
}

func forcedServerSide(r *reporter, o object) {
	if o.IsForced && o.Method == update.ServerSide {
		r.reportField(o, "", " has Force=true, which cannot go with server-side apply", "add Replace=true or ServerSideApply=false to its sync-options")
	}
}

func unnamed(r *reporter, o object) {
	if o.Name == "" && !o.IsHook && o.Method != update.Replace {
		remedy := "give it a name"
		if o.unit.Spec.IsApplication() {
			remedy += ", or make it a hook"
		}
		r.reportField(o, "", " has only a generateName, with which it cannot be applied", remedy)
	}
}

func (o object) isLastingJob() bool { return o.Kind == "Job" && o.Group() == "batch" && !o.IsHook }

func replacedJob(r *reporter, o object) {
	if o.isLastingJob() && o.Method == update.Replace && !o.IsForced && o.Name != "" && yamldoc.Lookup(o.whole().Place.Node, "spec", "selector") == nil {
		r.reportField(o, "", " has Replace=true, with which each sync after its creation fails", "add Force=true to its sync-options")
	}
}

func expiringJob(r *reporter, o object) {
	if o.isLastingJob() && yamldoc.Scalar(o.whole().Place.Node, "spec", "ttlSecondsAfterFinished") != "" {
		r.reportField(o, "", " deletes itself after its ttlSecondsAfterFinished, so Argo CD will find it missing and run it again",
			"remove ttlSecondsAfterFinished, or make the Job a hook with argocd.argoproj.io/hook")
	}
}

func unstableRender(r *reporter, o object) {
	if o.Again == nil || o.IsHook {
		return
	}
	if policy, _ := o.unit.Spec.ArgoCD(); policy.Drifts(r.ctx, o.unit.Placed(o.Object), o.whole().Fields(), o.Again.Whole().Fields()) {
		r.reportField(o, "", " differs from render to render, so it will keep going out of sync", "set the value that the chart would otherwise generate, or add ignoreDifferences")
	}
}

// faults reports those of a class that have the rule's severity: an error if the server is known to refuse the object.
func faults(class schema.Class) onObject {
	return func(r *reporter, o object) {
		for i, fault := range o.faults {
			if strings.HasPrefix(fault.Message, "is required") && (o.onlyAnnotates(r.mayBeRunning()) || o.amendsWorkload(r.mayBeRunning())) {
				fault.Refused, fault.Message = false, fault.Message+", unless the cluster has the object already"
			}
			if r.part = i + 1; fault.Class == class && fault.Refused == (r.row.Severity == Error) && !o.leavesToCluster(fault) {
				r.reportFault(o, fault)
			}
		}
	}
}

// onlyAnnotates is true for an object with annotations and no other field, as people write to amend one that another creates.
// It must be cluster-wide, as the platform's own are, unless it may be running.
func (o object) onlyAnnotates(mayBeRunning bool) bool {
	const apiVersionKindAndMetadata = 3
	return len(o.Annotations) > 0 && o.unit.Spec.IsApplication() && (mayBeRunning || o.unit.Identify(o.Object).Namespace == "") &&
		len(o.whole().Fields()) == apiVersionKindAndMetadata && !slices.ContainsFunc(o.faults, func(f schema.Fault) bool { return f.Class == schema.UnknownField })
}

// amendsWorkload is true for one that has neither a selector nor containers, if it is the platform's own, or may be running and is applied server-side.
func (o object) amendsWorkload(mayBeRunning bool) bool {
	spec := yamldoc.Lookup(o.whole().Place.Node, "spec")
	return o.unit.Spec.IsApplication() && o.Group() == "apps" && (o.unit.Identify(o.Object).Namespace == "kube-system" || (mayBeRunning && o.Method == update.ServerSide)) &&
		yamldoc.Lookup(spec, "selector") == nil && yamldoc.Lookup(spec, "template", "spec", "containers") == nil
}

// leavesToCluster is true for a fault of a partial object that the fields in the cluster may mend: one about what it does not set, or not wholly.
func (o object) leavesToCluster(fault schema.Fault) bool {
	if !o.IsPartial || fault.Class != schema.Invalid {
		return false
	}
	node, _ := manifest.Follow(o.whole().Place.Node, manifest.Steps(fault.Field))
	return node == nil || strings.HasPrefix(fault.Message, "is required") || strings.Contains(fault.Field+fault.Message, "selector") || strings.Contains(fault.Field, "volumeMounts")
}

func (r *reporter) reportFault(o object, fault schema.Fault) {
	if fault.OnlyServerSide && o.unit != nil {
		fault.Remedy += orClientSide(o.unit)
	}
	r.reportInvalid(o, fault.Field, strings.TrimSuffix(": "+fault.Field, ": ")+": "+fault.Message, fault.Remedy)
}

// refusedNulls gives an error only if the CRD is at hand, and else a warning.
func refusedNulls(r *reporter, o object) {
	isError := o.hasCRD()
	if o.Method != update.ServerSide || !manifest.IsCustom(o.Group()) || isError != (r.row.Severity == Error) || !hasNull(o) {
		return
	}
	outcome, remedy := ", which server-side apply refuses", "leave the value out instead of setting it to null"
	if !isError {
		outcome, remedy = outcome+" unless the CRD allows it", remedy+", or pass the CRD with --crds"
	}
	remedy += orClientSide(o.unit)
	var schema *yaml.Node
	for _, version := range yamldoc.Items(o.crd().Place.Node, "spec", "versions") {
		if strings.HasSuffix(o.APIVersion, "/"+yamldoc.Scalar(version, "name")) {
			schema = yamldoc.Lookup(version, "schema", "openAPIV3Schema")
		}
	}
	for key, value := range yamldoc.Entries(o.whole().Place.Node) {
		if key.Value == "metadata" || key.Value == "status" {
			continue
		}
		for _, field := range nullsIn(value, schema, key.Value, key.Value) {
			// Argo CD's CRDs take anything in valuesObject, and generated CRDs allow a null timestamp.
			if isError || (!strings.Contains(field, "helm.valuesObject") && !strings.HasSuffix(field, "metadata.creationTimestamp")) {
				r.reportField(o, field, " has a null at "+field+outcome, remedy)
			}
		}
	}
}

// hasNull spares most objects the parse of their CRD.
func hasNull(o object) bool { return len(nullsIn(o.whole().Place.Node, nil, "", "")) > 0 }

// nullsIn returns the nulls in the field key of a value with the given schema.
// Without a schema, every null counts.
func nullsIn(node, parent *yaml.Node, key, path string) []string {
	schema := cmp.Or(yamldoc.Lookup(parent, "properties", key), yamldoc.Lookup(parent, "additionalProperties"), yamldoc.Lookup(parent, "items"))
	if (parent != nil && schema == nil) || yamldoc.Scalar(schema, "nullable") == "true" && yamldoc.IsNull(node) {
		return nil
	}
	if yamldoc.IsNull(node) && yamldoc.Lookup(schema, "default") == nil {
		return []string{path}
	}
	var fields []string
	for i, item := range yamldoc.Items(node) {
		fields = append(fields, nullsIn(item, schema, "", fmt.Sprintf("%s[%d]", path, i))...)
	}
	for key, value := range yamldoc.Entries(node) {
		fields = append(fields, nullsIn(value, schema, key.Value, path+"."+key.Value)...)
	}
	return fields
}
