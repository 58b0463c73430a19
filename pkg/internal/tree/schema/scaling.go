package schema

import (
	"slices"
	"strings"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscaling "k8s.io/api/autoscaling/v2"
	policy "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"
)

func scalingRules() []rule {
	reference := fields{"kind": required(pathSegment()), "name": required(pathSegment())}
	return []rule{
		enum[policy.UnhealthyPodEvictionPolicyType]("IfHealthyBudget", "AlwaysAllow"),
		on(fields{"minAvailable": countOrPercent(100), "maxUnavailable": countOrPercent(100)},
			atMostOne[policy.PodDisruptionBudgetSpec]("minAvailable", "maxUnavailable")),

		on[autoscalingv1.CrossVersionObjectReference](reference),
		on(fields{"maxReplicas": required(), "targetCPUUtilizationPercentage": atLeast(1)}, func(p at, spec *autoscalingv1.HorizontalPodAutoscalerSpec) {
			checkReplicaRange(p, spec.MinReplicas, spec.MaxReplicas)
			p.from(hpaScaleToZero).child("minReplicas").refuseIf(ptr.Deref(spec.MinReplicas, 1) == 0 && p.Object.Annotations()["autoscaling.alpha.kubernetes.io/metrics"] == "",
				"can be 0 only with a metric of the type Object or External")
		}),
		on[autoscaling.CrossVersionObjectReference](reference),
		on(fields{"maxReplicas": required()}, func(p at, spec *autoscaling.HorizontalPodAutoscalerSpec) {
			checkReplicaRange(p, spec.MinReplicas, spec.MaxReplicas)
			isOutside := func(metric autoscaling.MetricSpec) bool { return metric.Type == "Object" || metric.Type == "External" }
			p.from(hpaScaleToZero).child("metrics").refuseIf(ptr.Deref(spec.MinReplicas, 1) == 0 && !slices.ContainsFunc(spec.Metrics, isOutside),
				"needs one of the type Object or External with minReplicas: 0")
			target := spec.ScaleTargetRef
			p.from(scaleTargetGroupRequired).child("scaleTargetRef", "apiVersion").refuseIf(!strings.Contains(target.APIVersion, "/") && target.Kind != "ReplicationController",
				"must name a group, as in apps/v1")
		}),
		enum[autoscaling.MetricSourceType]("Resource", "ContainerResource", "Pods", "Object", "External"),
		enum[autoscaling.MetricTargetType]("Utilization", "Value", "AverageValue"),
		enum[autoscaling.ScalingPolicySelect]("Max", "Min", "Disabled"),
		enum[autoscaling.HPAScalingPolicyType]("Pods", "Percent"),
		on(fields{"type": required()}, func(p at, metric *autoscaling.MetricSpec) {
			sources := given(metric, "resource", "containerResource", "pods", "object", "external")
			p.refuseIf(!slices.EqualFunc(sources, []string{string(metric.Type)}, strings.EqualFold), "needs the field that its type names, and no other")
		}),
		on[autoscaling.MetricIdentifier](fields{"name": required(pathSegment())}),
		on[autoscaling.MetricTarget](fields{"type": required(), "averageUtilization": atLeast(1), "value": positiveQuantity(), "averageValue": positiveQuantity()}),
		on[autoscaling.ResourceMetricSource](fields{"name": required(), "target": targetWith("averageUtilization", "averageValue")}),
		on[autoscaling.ContainerResourceMetricSource](fields{
			"name": required(), "container": required(dnsLabel()), "target": targetWith("averageUtilization", "averageValue"),
		}),
		on[autoscaling.PodsMetricSource](fields{"target": targetWith("averageValue")}),
		on[autoscaling.ExternalMetricSource](fields{"target": targetWith("value", "averageValue")}),
		on(nil, func(p at, source *autoscaling.ObjectMetricSource) {
			p.child("target").refuseIf(source.Target.Value == nil && source.Target.AverageValue == nil, "needs value or averageValue")
		}),
		on[autoscaling.HPAScalingRules](fields{"stabilizationWindowSeconds": between(0, 3600)}),
		on(nil, func(p at, rules *autoscaling.HPAScalingRules) {
			p.child("tolerance").refuseIf(rules.Tolerance != nil && rules.Tolerance.Sign() < 0, "cannot be negative")
		}).from(hpaConfigurableTolerance),
		on[autoscaling.HPAScalingPolicy](fields{"type": required(), "value": required(atLeast(1)), "periodSeconds": required(between(1, 1800))}),
	}
}

func checkReplicaRange(p at, least *int32, most int32) {
	p.child("minReplicas").refuseIf(ptr.Deref(least, 1) < 0, "cannot be negative")
	p.before(hpaScaleToZero).child("minReplicas").refuseIf(ptr.Deref(least, 1) == 0, "must be at least 1")
	p.child("maxReplicas").refuseIf(most != 0 && most < ptr.Deref(least, 1), "cannot be under minReplicas")
}

func targetWith(names ...string) check {
	return each(func(p at, target autoscaling.MetricTarget) {
		exactlyOne[autoscaling.MetricTarget](names...)(p, &target)
	})
}

func positiveQuantity() check {
	return each(func(p at, quantity resource.Quantity) { p.refuseIf(quantity.Sign() <= 0, "must be over 0") })
}
