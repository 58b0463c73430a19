package schema

import (
	"net/netip"
	"slices"
	"strings"

	networking "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
)

func networkRules() []rule {
	return []rule{
		enum[networking.PathType]("Prefix", "Exact", "ImplementationSpecific"),
		on(nil, func(p at, ingress *networking.Ingress) {
			class, isAnnotated := ingress.Annotations["kubernetes.io/ingress.class"]
			p.child("spec", "ingressClassName").refuseIf(isAnnotated && ingress.Spec.IngressClassName != nil && *ingress.Spec.IngressClassName != class,
				"differs from the annotation kubernetes.io/ingress.class")
		}),
		on(fields{"ingressClassName": dnsName()}, func(p at, spec *networking.IngressSpec) {
			p.refuseIf(len(spec.Rules) == 0 && spec.DefaultBackend == nil, "needs rules or a defaultBackend")
		}),
		on(fields{"host": text(hostName)}, func(p at, rule *networking.IngressRule) {
			_, err := netip.ParseAddr(rule.Host)
			p.child("host").refuseIf(err == nil, "must be a name, not an address")
		}),
		on[networking.IngressTLS](fields{"hosts": text(hostName), "secretName": dnsName()}),
		on[networking.HTTPIngressRuleValue](fields{"paths": required()}),
		on(fields{"pathType": required(), "path": absolutePath()}, checkIngressPath),
		union[networking.IngressBackend](),
		on[networking.IngressServiceBackend](fields{"name": required(dnsLabel(), each(checkServiceName))}),
		union[networking.ServiceBackendPort](),
		on[networking.ServiceBackendPort](fields{"name": text(validation.IsValidPortName), "number": portNumber()}),
		on[networking.IngressClassSpec](fields{"controller": required(domainPrefixedPath())}),

		enum[networking.PolicyType]("Ingress", "Egress"),
		on(nil, func(p at, spec *networking.NetworkPolicySpec) {
			p.child("policyTypes").refuseIf(len(spec.PolicyTypes) > 2, "cannot be more than two")
		}),
		on(fields{"port": portNumberOrName(), "endPort": portNumber()}, func(p at, port *networking.NetworkPolicyPort) {
			p.child("endPort").refuseIf(port.EndPort != nil && (port.Port == nil || port.Port.Type != intstr.Int || port.Port.IntVal > *port.EndPort),
				"needs a port that is a number, and no higher")
		}),
		on(nil, func(p at, peer *networking.NetworkPolicyPeer) {
			set := given(peer)
			p.refuseIf(len(set) == 0 || (peer.IPBlock != nil && len(set) > 1), "needs either an ipBlock or selectors")
		}),
		on(fields{"cidr": required(cidr()), "except": cidr()}, checkExceptions),
	}
}

func hostName(name string) []string {
	if strings.Contains(name, "*") {
		return validation.IsWildcardDNS1123Subdomain(name)
	}
	return validation.IsDNS1123Subdomain(name)
}

func checkIngressPath(p at, path *networking.HTTPIngressPath) {
	if path.PathType != nil && *path.PathType != networking.PathTypeImplementationSpecific {
		p.child("path").refuseIf(path.Path == "", "is required")
		p.child("path").refuseIf(slices.ContainsFunc([]string{"//", "/./", "/../", "%2f", "%2F"}, func(part string) bool { return strings.Contains(path.Path, part) }),
			"cannot contain //, /./, /../ or %2F")
	}
}

func checkExceptions(p at, block *networking.IPBlock) {
	whole, wholeErr := netip.ParsePrefix(block.CIDR)
	for i, text := range block.Except {
		part, err := netip.ParsePrefix(text)
		p.child("except").index(i).refuseIf(wholeErr == nil && err == nil && (!whole.Contains(part.Addr()) || part.Bits() <= whole.Bits()), "must be a part of cidr")
	}
}
