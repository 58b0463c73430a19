package schema

import (
	resource "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// deviceRules are for dynamic resource allocation.
func deviceRules() []rule {
	return []rule{
		enum[resource.DeviceAllocationMode]("ExactCount", "All"),
		on(nil, func(p at, claim *resource.DeviceClaim) {
			distinct(p.child("requests"), claim.Requests, "name", func(request resource.DeviceRequest) string { return request.Name })
		}),
		on(fields{"name": required(dnsLabel())}, exactlyOne[resource.DeviceRequest]("exactly", "firstAvailable")),
		on(fields{"deviceClassName": required(dnsName()), "count": atLeast(1)}, func(p at, request *resource.ExactDeviceRequest) {
			p.child("count").refuseIf(request.AllocationMode == resource.DeviceAllocationModeAll && request.Count != 0, "cannot go with allocationMode: All")
		}),
		on[resource.DeviceSubRequest](fields{"name": required(dnsLabel()), "deviceClassName": required(dnsName()), "count": atLeast(1)}),
		on(fields{
			"key": qualifiedName(), "operator": oneOf("Equal", "Exists"), "value": text(validation.IsValidLabelValue), "effect": oneOf("NoSchedule", "NoExecute", "None"),
		}, func(p at, toleration *resource.DeviceToleration) {
			p.child("value").refuseIf(toleration.Operator == resource.DeviceTolerationOpExists && toleration.Value != "", "cannot go with the operator Exists")
		}).from(draDeviceTaints),
		on[resource.DeviceSelector](fields{"cel": required()}),
		on[resource.CELDeviceSelector](fields{"expression": required(expression())}),
		on[resource.DeviceConfiguration](fields{"opaque": required()}),
		on[resource.OpaqueDeviceConfiguration](fields{"driver": required(), "parameters": required()}),
	}
}
