package schema

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"
)

func resourceRules() []rule {
	return []rule{
		{reflect.TypeFor[core.ResourceList](), each(checkQuantities)},
		on(fields{"limits": resourceNames(isStandardResource), "requests": resourceNames(isStandardResource)}, checkRequests),
		enum[core.ResourceQuotaScope]("Terminating", "NotTerminating", "BestEffort", "NotBestEffort", "PriorityClass", "CrossNamespacePodAffinity", "VolumeAttributesClass"),
		enum[core.ScopeSelectorOperator]("In", "NotIn", "Exists", "DoesNotExist"),
		on[core.ResourceQuotaSpec](fields{"hard": resourceNames(isQuotaResource)}),
		on(fields{"scopeName": required(), "operator": required()}, func(p at, r *core.ScopedResourceSelectorRequirement) {
			checkOperands(p, string(r.Operator), r.Values)
		}),
		on(nil, func(p at, spec *core.LimitRangeSpec) {
			distinct(p.child("limits"), spec.Limits, "type", func(item core.LimitRangeItem) string { return string(item.Type) })
		}),
		on(fields{"type": required()}, checkLimitRange),
	}
}

func isStandardResource(name core.ResourceName) bool {
	return name == core.ResourceCPU || name == core.ResourceMemory || name == core.ResourceEphemeralStorage || isHugePages(name)
}

func isHugePages(name core.ResourceName) bool {
	return strings.HasPrefix(string(name), core.ResourceHugePagesPrefix)
}

// isExtended is true for what a device plugin offers, such as nvidia.com/gpu.
func isExtended(name core.ResourceName) bool {
	return strings.Contains(string(name), "/") && !strings.Contains(string(name), "kubernetes.io/") && !strings.HasPrefix(string(name), "requests.")
}

func isCounted(name core.ResourceName) bool {
	return slices.Contains([]core.ResourceName{
		"pods", "services", "services.nodeports", "services.loadbalancers", "replicationcontrollers", "resourcequotas", "secrets", "configmaps", "persistentvolumeclaims",
	}, name)
}

func isQuotaResource(name core.ResourceName) bool {
	plain := strings.TrimPrefix(strings.TrimPrefix(string(name), "requests."), "limits.")
	return isStandardResource(core.ResourceName(plain)) || name == core.ResourceRequestsStorage || isCounted(name)
}

func resourceNames(isKnown func(core.ResourceName) bool) check {
	return each(func(p at, list core.ResourceList) {
		for name := range list {
			p.key(string(name)).refuseIf(!strings.Contains(string(name), "/") && !isKnown(name),
				"is not a resource that Kubernetes has here; others need a domain, as in nvidia.com/gpu")
		}
	})
}

func checkQuantities(p at, list core.ResourceList) {
	for name, quantity := range list {
		p := p.key(string(name))
		p.refuseText(string(name), validation.IsQualifiedName(string(name)))
		p.refuseIf(quantity.Sign() < 0, "cannot be negative")
		p.refuseIf((isExtended(name) || isCounted(name)) && quantity.MilliValue()%1000 != 0, "must be a whole number")
	}
}

func checkRequests(p at, resources *core.ResourceRequirements) {
	for name, request := range resources.Requests {
		limit, isLimited := resources.Limits[name]
		p, isExact := p.child("requests").key(string(name)), isExtended(name) || isHugePages(name)
		switch {
		case isExact && !isLimited:
			p.refuse("needs an equal limit, since this resource cannot be overcommitted")
		case isExact && request.Cmp(limit) != 0:
			p.refuse("is %s, and must equal the limit of %s, since this resource cannot be overcommitted", &request, &limit)
		case isLimited && request.Cmp(limit) > 0:
			p.refuse("is %s, which is over the limit of %s", &request, &limit)
		}
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(resources.Limits)), maps.Keys(resources.Requests))
	p.refuseIf(slices.ContainsFunc(names, isHugePages) && !slices.Contains(names, core.ResourceCPU) && !slices.Contains(names, core.ResourceMemory),
		"needs cpu or memory beside huge pages")
	for name, limit := range resources.Limits {
		if size, err := resource.ParseQuantity(strings.TrimPrefix(string(name), core.ResourceHugePagesPrefix)); isHugePages(name) {
			p.child("limits").key(string(name)).refuseIf(err != nil || size.Value() <= 0 || limit.Value()%size.Value() != 0, "must be a whole number of pages")
		}
	}
	distinct(p.child("claims"), resources.Claims, "claim", func(c core.ResourceClaim) string { return strings.TrimSuffix(c.Name+"/"+c.Request, "/") })
}

func checkLimitRange(p at, item *core.LimitRangeItem) {
	if item.Type != "" && !strings.Contains(string(item.Type), "/") {
		p.child("type").refuseUnlisted(string(item.Type), []string{"Container", "Pod", "PersistentVolumeClaim"})
	}
	if item.Type == core.LimitTypePod {
		forbid(p, item, "is not for the type Pod", "default", "defaultRequest")
	}
	p.refuseIf(item.Type == core.LimitTypePersistentVolumeClaim && len(item.Min)+len(item.Max) == 0, "needs min or max")
	names, ascending := []string{"min", "defaultRequest", "default", "max"}, []core.ResourceList{item.Min, item.DefaultRequest, item.Default, item.Max}
	for i, lower := range ascending {
		for name, least := range lower {
			p := p.child(names[i]).key(string(name))
			p.refuseIf(item.Type == core.LimitTypeContainer && !isStandardResource(name) && !strings.Contains(string(name), "/"), "is not a resource of a container")
			for j := i + 1; j < len(ascending); j++ {
				most, isSet := ascending[j][name]
				p.refuseIf(isSet && least.Cmp(most) > 0, "cannot be over "+names[j])
			}
		}
	}
	for name, ratio := range item.MaxLimitRequestRatio {
		p.child("maxLimitRequestRatio").key(string(name)).refuseIf(ratio.CmpInt64(1) < 0, "must be at least 1")
	}
}
