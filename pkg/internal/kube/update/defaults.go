package update

import (
	"cmp"
	"reflect"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	resourcev1 "k8s.io/api/resource/v1"
	resourcev1beta1 "k8s.io/api/resource/v1beta1"
	resourcev1beta2 "k8s.io/api/resource/v1beta2"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// SetDefaults fills in the server's defaults, as far as the rules look, and gives each quantity one spelling.
func SetDefaults(object runtime.Object) { visit(reflect.ValueOf(object)) }

func visit(value reflect.Value) {
	if value = reflect.Indirect(value); !value.CanSet() {
		return
	}
	part := value.Addr().Interface()
	defaultObject(part)
	defaultPodPart(part)
	switch value.Kind() {
	case reflect.Struct:
		for _, field := range value.Fields() {
			visit(field)
		}
	case reflect.Slice:
		for i := 0; value.Type().Elem().Kind() == reflect.Struct && i < value.Len(); i++ {
			visit(value.Index(i))
		}
	}
}

func fill[T comparable](field *T, value T) { *field = cmp.Or(*field, value) }

func defaultObject(part any) {
	switch p := part.(type) {
	case *resource.Quantity:
		*p = inDecimal(*p)
	case *corev1.ResourceList:
		for name, quantity := range *p {
			quantity.RoundUp(resource.Milli)
			(*p)[name] = inDecimal(quantity)
		}
	case *appsv1.DeploymentStrategy:
		if fill(&p.Type, appsv1.RollingUpdateDeploymentStrategyType); p.Type == appsv1.RollingUpdateDeploymentStrategyType {
			fill(&p.RollingUpdate, &appsv1.RollingUpdateDeployment{})
		}
	case *appsv1.StatefulSetSpec:
		defaultStatefulSet(p)
	case *batchv1.JobSpec:
		if p.Parallelism == nil {
			fill(&p.Completions, new(int32(1)))
		}
		fill(&p.Parallelism, new(int32(1)))
		fill(&p.CompletionMode, new(batchv1.NonIndexedCompletion))
	case *batchv1.PodFailurePolicyOnPodConditionsPattern:
		fill(&p.Status, corev1.ConditionTrue)
	case *corev1.PersistentVolumeClaimSpec:
		defaultClaim(p)
	case *corev1.PersistentVolumeSpec:
		fill(&p.VolumeMode, new(corev1.PersistentVolumeFilesystem))
	case *corev1.Namespace:
		metav1.SetMetaDataLabel(&p.ObjectMeta, corev1.LabelMetadataName, p.Name)
	case *corev1.Secret:
		defaultSecret(p)
	case *corev1.ResourceQuotaSpec:
		slices.Sort(p.Scopes)
	case *rbacv1.RoleRef:
		fill(&p.APIGroup, rbacv1.GroupName)
	case *storagev1.StorageClass:
		fill(&p.ReclaimPolicy, new(corev1.PersistentVolumeReclaimDelete))
		fill(&p.VolumeBindingMode, new(storagev1.VolumeBindingImmediate))
	case *storagev1.CSIDriverSpec:
		if fill(&p.AttachRequired, new(true)); len(p.VolumeLifecycleModes) == 0 {
			p.VolumeLifecycleModes = []storagev1.VolumeLifecycleMode{storagev1.VolumeLifecyclePersistent}
		}
	case *schedulingv1.PriorityClass:
		fill(&p.PreemptionPolicy, new(corev1.PreemptLowerPriority))
	case *resourcev1.ExactDeviceRequest:
		defaultAllocation(&p.AllocationMode, &p.Count)
	case *resourcev1.DeviceSubRequest:
		defaultAllocation(&p.AllocationMode, &p.Count)
	case *resourcev1.DeviceToleration:
		fill(&p.Operator, resourcev1.DeviceTolerationOpEqual)
	case *resourcev1beta2.ExactDeviceRequest:
		defaultAllocation(&p.AllocationMode, &p.Count)
	case *resourcev1beta1.DeviceRequest:
		defaultAllocation(&p.AllocationMode, &p.Count)
	}
}

func inDecimal(quantity resource.Quantity) resource.Quantity {
	return *resource.NewDecimalQuantity(*quantity.AsDec(), resource.DecimalSI)
}

func defaultStatefulSet(spec *appsv1.StatefulSetSpec) {
	fill(&spec.PodManagementPolicy, appsv1.OrderedReadyPodManagement)
	if spec.UpdateStrategy.Type == "" {
		fill(&spec.UpdateStrategy.RollingUpdate, &appsv1.RollingUpdateStatefulSetStrategy{})
		spec.UpdateStrategy.Type = appsv1.RollingUpdateStatefulSetStrategyType
	}
	for i := range spec.VolumeClaimTemplates {
		claim := &spec.VolumeClaimTemplates[i]
		claim.TypeMeta = metav1.TypeMeta{}
		fill(&claim.Status.Phase, corev1.ClaimPending)
	}
}

func defaultClaim(spec *corev1.PersistentVolumeClaimSpec) {
	fill(&spec.VolumeMode, new(corev1.PersistentVolumeFilesystem))
	// The two ways of naming a source mirror each other.
	if source := spec.DataSource; source != nil {
		fill(&spec.DataSourceRef, &corev1.TypedObjectReference{APIGroup: source.APIGroup, Kind: source.Kind, Name: source.Name})
	} else if ref := spec.DataSourceRef; ref != nil && ref.Namespace == nil {
		spec.DataSource = &corev1.TypedLocalObjectReference{APIGroup: ref.APIGroup, Kind: ref.Kind, Name: ref.Name}
	}
}

func defaultSecret(secret *corev1.Secret) {
	if fill(&secret.Type, corev1.SecretTypeOpaque); secret.Data == nil {
		secret.Data = map[string][]byte{}
	}
	for key, text := range secret.StringData {
		secret.Data[key] = []byte(text)
	}
	secret.StringData = nil
}

func defaultAllocation[Mode ~string](mode *Mode, count *int64) {
	if fill(mode, "ExactCount"); *mode == "ExactCount" {
		fill(count, 1)
	}
}

// assign adds to a new object what only the cluster knows, and a replacement would lack.
func assign(object runtime.Object) {
	const unknown = "assigned"
	switch o := object.(type) {
	case *batchv1.Job:
		fill(&o.Spec.Selector, &metav1.LabelSelector{MatchLabels: map[string]string{batchv1.ControllerUidLabel: unknown}})
	case *corev1.PersistentVolumeClaim:
		fill(&o.Spec.VolumeName, unknown)
	case *corev1.Pod:
		fill(&o.Spec.NodeName, unknown)
	}
}
