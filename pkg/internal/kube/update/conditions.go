package update

import (
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
)

func not(condition func(attempt) bool) func(attempt) bool {
	return func(a attempt) bool { return !condition(a) }
}

func staysAt(field, value string) func(attempt) bool {
	return func(a attempt) bool { return a.live.Get(field) == value && a.next.Get(field) == value }
}

const leftoverReason = "cannot change while rollingUpdate, which the server filled in, remains"

// keepsRollingUpdate finds a strategy that ends up with settings that its new type forbids.
// Server-side apply removes only what was written before, whatever the field's patch strategy.
func keepsRollingUpdate(strategy, newType string) func(attempt) bool {
	return func(a attempt) bool {
		settings := strategy + ".rollingUpdate"
		unowned := a.Method == ServerSide && a.live.Get(settings) != nil && a.Old.Get(settings) == nil
		return a.next.Get(strategy+".type") == newType && (unowned || a.next.Get(settings) != nil)
	}
}

func scalesIndexedJob(a attempt) bool {
	return a.next.Get("spec.completionMode") == "Indexed" && a.next.Get("spec.completions") == a.next.Get("spec.parallelism")
}

func dropsToleration(a attempt) bool {
	withoutPeriod := func(toleration fields.Object) fields.Object {
		toleration = maps.Clone(toleration)
		delete(toleration, "tolerationSeconds")
		return toleration
	}
	return slices.ContainsFunc(a.live.Items("spec.tolerations"), func(old fields.Object) bool {
		return !slices.ContainsFunc(a.next.Items("spec.tolerations"), func(kept fields.Object) bool {
			return reflect.DeepEqual(withoutPeriod(old), withoutPeriod(kept))
		})
	})
}

func extendsDeadline(a attempt) bool {
	old, wasSet := a.live.Get("spec.activeDeadlineSeconds").(int64)
	deadline, isSet := a.next.Get("spec.activeDeadlineSeconds").(int64)
	return wasSet && (!isSet || deadline > old)
}

func addsGate(a attempt) bool {
	return slices.ContainsFunc(a.next.Items("spec.schedulingGates"), func(gate fields.Object) bool {
		return !hasNamed(a.live.Items("spec.schedulingGates"), gate["name"])
	})
}

func hasNamed(items []fields.Object, name any) bool {
	return slices.ContainsFunc(items, func(item fields.Object) bool { return reflect.DeepEqual(item["name"], name) })
}

// asksForAddress is false for a field that is left out, since the server then keeps what it has.
func asksForAddress(field string) func(attempt) bool {
	return func(a attempt) bool {
		return a.next.Get(field) != nil && a.live.Get("spec.type") != "ExternalName" && a.next.Get("spec.type") != "ExternalName"
	}
}

func changesFamily(a attempt) bool {
	const family = "spec.ipFamilies.0"
	return a.live.Get(family) != nil && asksForAddress(family)(a) && a.live.Get("spec.clusterIP") != "None"
}

func exposesHeadless(a attempt) bool {
	return a.live.Get("spec.clusterIP") == "None" && (a.next.Get("spec.type") == "NodePort" || a.next.Get("spec.type") == "LoadBalancer")
}

func asksForHealthPort(a attempt) bool {
	return asksForAddress("spec.healthCheckNodePort")(a) && staysAt("spec.type", "LoadBalancer")(a) && staysAt("spec.externalTrafficPolicy", "Local")(a)
}

// pinsVolume takes a name that is added for that of the volume to which the claim is bound.
func pinsVolume(a attempt) bool {
	return a.Old.Get("spec.volumeName") == nil && a.New.Get("spec.volumeName") != nil
}

func shrinks(field string) func(attempt) bool {
	return func(a attempt) bool {
		old, oldErr := resource.ParseQuantity(a.live.Text(field))
		size, err := resource.ParseQuantity(a.next.Text(field))
		return oldErr == nil && err == nil && size.Cmp(old) < 0
	}
}

func extendsList(a attempt, field string) bool {
	old, _ := a.live.Get(field).([]any)
	list, _ := a.next.Get(field).([]any)
	return len(list) > len(old) && reflect.DeepEqual(old, list[:len(old)])
}

func dropsStoredVersion(a attempt) bool {
	return slices.ContainsFunc(a.live.Items("spec.versions"), func(version fields.Object) bool {
		return version["storage"] == true && !hasNamed(a.next.Items("spec.versions"), version["name"])
	})
}
