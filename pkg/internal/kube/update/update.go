// Package update says what Kubernetes makes of a new version of a built-in
// object: which fields the API server refuses to change, and whether Pods restart.
package update

import (
	"encoding/json"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
)

// Method is how the new version is sent.
type Method int

// The methods, which are those of kubectl apply, kubectl apply --server-side and kubectl replace.
const (
	ClientSide Method = iota
	ServerSide
	Replace
)

// Request is the update of an object that was created as Old.
type Request struct {
	Kind     schema.GroupVersionKind
	Old, New fields.Object
	Method   Method
	// Minor is the x of the server's Kubernetes 1.x.
	Minor int
	// Kept are patterns of fields that keep their live values, whatever New says.
	Kept []fields.Path
	// FixedSize is true for a claim whose class is known not to expand volumes.
	FixedSize bool
}

// Refusal is one reason for which the API server refuses an update. It holds no value of the object.
type Refusal struct {
	Fields []fields.Path
	// Reason continues a sentence that names the fields.
	Reason string
	// Remedy is set where there is a better one than to recreate the object.
	Remedy string
}

// Outcome is what comes of a request.
type Outcome struct {
	Refusals []Refusal
	// Restarts is true if a controller replaces running Pods.
	Restarts bool
}

// attempt is a request with the object as the server has it, and as it would have it next.
type attempt struct {
	Request
	live, next fields.Object
}

// HasRules reports whether an update of the kind can be refused or restart Pods.
func HasRules(kind schema.GroupKind) bool { return len(rulesOf(kind)) > 0 }

// Outcome is empty for an object that does not fit its type, since that is refused however it arrives.
func (r Request) Outcome() Outcome {
	a := attempt{Request: r, live: r.Old, next: r.New}
	if scheme.Scheme.Recognizes(r.Kind) && a.simulate() != nil {
		return Outcome{}
	}
	var outcome Outcome
	for _, rule := range rulesOf(r.Kind.GroupKind()) {
		if changed := rule.within(a.changed(rule.field, rule.except...)); len(changed) > 0 && (rule.when == nil || rule.when(a)) {
			outcome.Refusals = append(outcome.Refusals, rule.refusal(changed))
		}
	}
	outcome.Restarts = a.rollsOut() && len(a.changed("spec.template")) > 0
	return outcome
}

// simulate merges as kubectl does, so that a default outlives the update unless the new version overrides it.
func (a *attempt) simulate() error {
	old, oldErr := json.Marshal(a.Old)
	next, newErr := json.Marshal(a.New)
	live, liveErr := a.stored(old, assign)
	if err := errors.Join(oldErr, newErr, liveErr); err != nil {
		return err
	}
	if a.Method != Replace {
		// Lists that repeat a key cannot be merged. The new version alone then comes closest.
		if merged, err := merge(old, next, live); err == nil {
			next = merged
		}
	}
	updated, err := a.stored(next, func(runtime.Object) {})
	if err != nil {
		return err
	}
	a.live, liveErr = runtime.DefaultUnstructuredConverter.ToUnstructured(live)
	a.next, err = runtime.DefaultUnstructuredConverter.ToUnstructured(updated)
	return errors.Join(liveErr, err)
}

func (a *attempt) stored(text []byte, finish func(runtime.Object)) (runtime.Object, error) {
	object, err := scheme.Scheme.New(a.Kind)
	if err == nil {
		err = kubejson.Unmarshal(text, object)
	}
	if err != nil {
		return nil, err
	}
	SetDefaults(object)
	finish(object)
	return object, nil
}

func merge(old, next []byte, live runtime.Object) ([]byte, error) {
	current, liveErr := json.Marshal(live)
	strategies, err := strategicpatch.NewPatchMetaFromStruct(live)
	if err := errors.Join(liveErr, err); err != nil {
		return nil, err
	}
	patch, err := strategicpatch.CreateThreeWayMergePatch(old, next, current, strategies, true)
	if err != nil {
		return nil, err
	}
	return strategicpatch.StrategicMergePatchUsingLookupPatchMeta(current, patch, strategies)
}

// changed returns what the update changes at or below field, but for the exceptions, which are relative to it.
func (a attempt) changed(field string, except ...string) []fields.Path {
	top := fields.Split(field)
	free := slices.Clone(a.Kept)
	for _, exception := range except {
		free = append(free, slices.Concat(top, fields.Split(exception)))
	}
	var changed []fields.Path
	for _, difference := range fields.Differences(top, a.live.At(top), a.next.At(top)) {
		if !isEmptyList(difference) && !slices.ContainsFunc(free, difference.Path.IsWithin) {
			changed = append(changed, difference.Path)
		}
	}
	return changed
}

// isEmptyList is true for an empty list against none, which the server does not tell apart.
func isEmptyList(d fields.Difference) bool {
	old, _ := d.Old.([]any)
	current, _ := d.New.([]any)
	return (d.Old == nil && current != nil && len(current) == 0) || (d.New == nil && old != nil && len(old) == 0)
}

// rollsOut reports whether the object's controller replaces Pods when their template changes.
func (a attempt) rollsOut() bool {
	none := int64(0)
	return a.Kind.Group == "apps" && slices.Contains([]string{"Deployment", "DaemonSet", "StatefulSet"}, a.Kind.Kind) &&
		a.next.Get("spec.updateStrategy.type") != "OnDelete" && a.next.Get("spec.paused") != true &&
		a.live.Get("spec.replicas") != none && a.next.Get("spec.replicas") != none
}
