package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	core "k8s.io/api/core/v1"
	discovery "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"
)

func serviceRules() []rule {
	const oneDay = 86400
	return []rule{
		enum[core.ServiceType]("ClusterIP", "NodePort", "LoadBalancer", "ExternalName"),
		enum[core.ServiceAffinity]("None", "ClientIP"),
		enum[core.ServiceExternalTrafficPolicy]("Cluster", "Local"),
		enum[core.ServiceInternalTrafficPolicy]("Cluster", "Local"),
		enum[core.IPFamily]("IPv4", "IPv6"),
		enum[core.IPFamilyPolicy]("SingleStack", "PreferDualStack", "RequireDualStack"),
		on(nil, func(p at, service *core.Service) {
			checkServiceName(p.child("metadata", "name"), service.Name)
		}),
		on(fields{
			"selector": labelSet(), "externalIPs": ipAddress(), "loadBalancerClass": qualifiedName(), "healthCheckNodePort": nodePort(),
			"trafficDistribution": oneOf("PreferClose", "PreferSameZone", "PreferSameNode"),
		}, checkDistribution, checkServiceType, checkServiceAddresses, checkServicePorts),
		on[core.ServicePort](fields{
			"name": dnsLabel(), "port": required(portNumber()), "targetPort": portNumberOrName(), "nodePort": nodePort(), "appProtocol": qualifiedName(),
		}),
		on[core.ClientIPConfig](fields{"timeoutSeconds": between(1, oneDay)}),

		on(nil, func(p at, subset *core.EndpointSubset) { //nolint:staticcheck // charts still render Endpoints
			p.refuseIf(len(subset.Addresses)+len(subset.NotReadyAddresses) == 0, "needs addresses or notReadyAddresses")
			for i, port := range subset.Ports {
				p.child("ports").index(i).child("name").refuseIf(port.Name == "" && len(subset.Ports) > 1, "is required when there are several ports")
			}
		}),
		on[core.EndpointAddress](fields{"ip": required(ipAddress()), "hostname": dnsLabel()}),
		on[core.EndpointPort](fields{"name": dnsLabel(), "port": required(portNumber())}),
		on(fields{"addressType": required(oneOf("IPv4", "IPv6", "FQDN"))}, checkSliceAddresses),
		on[discovery.Endpoint](fields{"addresses": required(), "hostname": dnsLabel()}),
	}
}

func checkServiceName(p at, name string) {
	p.before(relaxedServiceNameValidation).refuseIf(strings.IndexAny(name, "0123456789") == 0, "must start with a letter in a Service")
}

func checkDistribution(p at, spec *core.ServiceSpec) {
	p.before(preferSameTrafficDistribution).child("trafficDistribution").refuseIf(
		strings.HasPrefix(ptr.Deref(spec.TrafficDistribution, ""), "PreferSame"), "can only be PreferClose")
}

func checkSliceAddresses(p at, slice *discovery.EndpointSlice) {
	for i, endpoint := range slice.Endpoints {
		for j := 0; slice.AddressType == discovery.AddressTypeIPv4 && j < len(endpoint.Addresses); j++ {
			checkIP(p.child("endpoints").index(i).child("addresses").index(j), endpoint.Addresses[j])
		}
	}
}

// nodePort is in doubt outside the default range, which a cluster can change.
func nodePort() check {
	return each(func(p at, port int) {
		if reasons := validation.IsValidPortNum(port); len(reasons) > 0 {
			p.refuseText(fmt.Sprint(port), reasons)
		} else if port < 30000 || port > 32767 {
			p.record(Fault{
				Class: Invalid, Message: fmt.Sprintf("is %d, and the default range is 30000 to 32767", port),
				Remedy: "choose a port in the range, unless the cluster sets --service-node-port-range",
			})
		}
	})
}

func checkServiceType(p at, spec *core.ServiceSpec) {
	isBalanced := spec.Type == core.ServiceTypeLoadBalancer
	hasNodePorts := isBalanced || spec.Type == core.ServiceTypeNodePort
	if !isBalanced {
		forbid(p, spec, "is only for the type LoadBalancer", "loadBalancerSourceRanges", "loadBalancerClass", "allocateLoadBalancerNodePorts")
	}
	if !isBalanced || spec.ExternalTrafficPolicy != core.ServiceExternalTrafficPolicyLocal {
		forbid(p, spec, "needs the type LoadBalancer and externalTrafficPolicy: Local", "healthCheckNodePort")
	}
	if !hasNodePorts && len(spec.ExternalIPs) == 0 {
		forbid(p, spec, "is only for a Service that can be reached from outside", "externalTrafficPolicy")
	}
	p.child("clusterIP").refuseIf(hasNodePorts && spec.ClusterIP == core.ClusterIPNone, "cannot be None for the type "+string(spec.Type))
	if spec.Type == core.ServiceTypeExternalName {
		forbid(p, spec, "is not for the type ExternalName", "clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy")
		p.child("externalName").refuseText(spec.ExternalName, validation.IsDNS1123Subdomain(strings.TrimSuffix(spec.ExternalName, ".")))
	} else {
		p.child("ports").refuseIf(len(spec.Ports) == 0 && spec.ClusterIP != core.ClusterIPNone, "is required")
	}
}

func checkServiceAddresses(p at, spec *core.ServiceSpec) {
	if spec.ClusterIP != "" && spec.ClusterIP != core.ClusterIPNone {
		checkIP(p.child("clusterIP"), spec.ClusterIP)
	}
	p.child("clusterIPs").refuseIf(len(spec.ClusterIPs) > 0 && spec.ClusterIPs[0] != spec.ClusterIP, "must start with clusterIP")
	distinct(p.child("ipFamilies"), spec.IPFamilies, "family", func(family core.IPFamily) string { return string(family) })
	for i, block := range spec.LoadBalancerSourceRanges {
		checkCIDR(p.child("loadBalancerSourceRanges").index(i), strings.TrimSpace(block))
	}
}

func checkServicePorts(p at, spec *core.ServiceSpec) {
	p = p.child("ports")
	socket := func(number int32, port core.ServicePort) string {
		if number == 0 {
			return ""
		}
		return fmt.Sprint(number, "/", cmp.Or(port.Protocol, core.ProtocolTCP))
	}
	distinct(p, spec.Ports, "name", func(port core.ServicePort) string { return port.Name })
	distinct(p, spec.Ports, "port", func(port core.ServicePort) string { return socket(port.Port, port) })
	distinct(p, spec.Ports, "nodePort", func(port core.ServicePort) string { return socket(port.NodePort, port) })
	for i, port := range spec.Ports {
		p.index(i).child("name").refuseIf(port.Name == "" && len(spec.Ports) > 1, "is required when there are several ports")
		p.index(i).child("nodePort").refuseIf(port.NodePort != 0 && slices.Contains([]core.ServiceType{"", "ClusterIP"}, spec.Type), "is not for the type ClusterIP")
	}
}
