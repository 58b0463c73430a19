package rollout

import (
	"path"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/workload"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// withVolumesInUse amends the references of a Pod's volumes. A StatefulSet replaces one that is named like a claim template.
// The kubelet passes over one that no container mounts, though the scheduler still waits for a claim.
func withVolumesInUse(references []reference, whole fields.Object, pods workload.Pods) []reference {
	isReplaced := map[string]bool{}
	for _, at := range whole.Matches(nil, "spec.volumeClaimTemplates.*.metadata.name") {
		isReplaced[textOf(whole.At(at))] = true
	}
	for i, volume := range pods.Template.Spec.Volumes {
		within := pods.Field.Child("volumes").Child(strconv.Itoa(i)).String()
		for j, ref := range references {
			if strings.HasPrefix(ref.field, within) {
				references[j].isOptional = ref.isOptional || isReplaced[volume.Name]
				references[j].mayBeUnused = !pods.Mounts(volume.Name) && (ref.target.Kind == "ConfigMap" || ref.target.Kind == "Secret")
			}
		}
	}
	return references
}

// subPaths returns the keys that a container mounts as single files. For one that is missing, the kubelet mounts an empty folder.
// One whose volume lists all its files, and not that, has no target.
func subPaths(at fields.Path, container corev1.Container, volumes []corev1.Volume) (found []reference) {
	for i, mount := range container.VolumeMounts {
		v, name := slices.IndexFunc(volumes, func(volume corev1.Volume) bool { return volume.Name == mount.Name }), path.Clean(mount.SubPath)
		if v < 0 || name == "." || strings.HasPrefix(name, "..") || path.IsAbs(name) {
			continue
		}
		listed, wholes := contentOf(volumes[v].VolumeSource)
		isListed := slices.ContainsFunc(listed, func(file string) bool { return strings.HasPrefix(path.Clean(file)+"/", name+"/") })
		if isListed || len(wholes) > 1 || len(wholes)+len(listed) == 0 {
			continue
		}
		mounted := append(wholes, reference{})[0]
		mounted.field, mounted.keys = at.Child("volumeMounts").Child(strconv.Itoa(i)).Child("subPath").String(), []string{name}
		found = append(found, mounted)
	}
	return found
}

// contentOf returns the files that a volume lists, and the objects of which it has every key.
func contentOf(volume corev1.VolumeSource) (listed []string, wholes []reference) {
	add := func(kind, name string, items []corev1.KeyToPath, optional *bool) {
		for _, item := range items {
			listed = append(listed, item.Path)
		}
		if len(items) == 0 {
			wholes = append(wholes, reference{target: model.Identity{Kind: kind, Name: name}, isOptional: ptr.Deref(optional, false)})
		}
	}
	if source := volume.ConfigMap; source != nil {
		add("ConfigMap", source.Name, source.Items, source.Optional)
	} else if source := volume.Secret; source != nil {
		add("Secret", source.SecretName, source.Items, source.Optional)
	}
	for _, projection := range ptr.Deref(volume.Projected, corev1.ProjectedVolumeSource{}).Sources {
		if source := projection.ConfigMap; source != nil {
			add("ConfigMap", source.Name, source.Items, source.Optional)
		} else if source := projection.Secret; source != nil {
			add("Secret", source.Name, source.Items, source.Optional)
		} else {
			return nil, nil
		}
	}
	return listed, wholes
}

// classlessClaim returns the path of the first claim that names neither a class nor a volume, or "".
func classlessClaim(kind string, whole fields.Object) string {
	claims := whole.Matches(nil, "spec.volumeClaimTemplates.*")
	if kind == claimKind {
		claims = []fields.Path{nil}
	} else if kind != "StatefulSet.apps" {
		return ""
	}
	for _, at := range claims {
		spec := at.Child("spec")
		if whole.At(spec.Child("storageClassName")) == nil && whole.At(spec.Child("volumeName")) == nil &&
			whole.At(at.Child("metadata").Child("annotations").Child(corev1.BetaStorageClassAnnotation)) == nil {
			return spec.String()
		}
	}
	return ""
}
