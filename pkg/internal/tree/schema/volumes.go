package schema

import (
	"slices"

	core "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

func volumeRules() []rule {
	const tenMinutes = 600
	return []rule{
		enum[core.HostPathType]("DirectoryOrCreate", "Directory", "FileOrCreate", "File", "Socket", "CharDevice", "BlockDevice"),
		enum[core.MountPropagationMode]("None", "HostToContainer", "Bidirectional"),
		enum[core.RecursiveReadOnlyMode]("Disabled", "IfPossible", "Enabled"),
		on(fields{"name": required(), "mountPath": required(), "subPath": relativePath(), "subPathExpr": relativePath()},
			atMostOne[core.VolumeMount]("subPath", "subPathExpr")),
		on[core.VolumeDevice](fields{"name": required(), "devicePath": required(pathWithoutBacksteps())}),

		on[core.Volume](fields{"name": required(dnsLabel())}),
		// A volume with no source is an emptyDir.
		on(nil, atMostOne[core.VolumeSource]()),
		on(nil, atMostOne[core.VolumeProjection]()),
		on[core.HostPathVolumeSource](fields{"path": required(pathWithoutBacksteps())}),
		on(nil, func(p at, source *core.EmptyDirVolumeSource) {
			p.child("sizeLimit").refuseIf(source.SizeLimit != nil && source.SizeLimit.Sign() < 0, "cannot be negative")
		}),
		on[core.SecretVolumeSource](fields{"secretName": required(), "defaultMode": fileMode()}),
		on[core.ConfigMapVolumeSource](fields{"name": required(), "defaultMode": fileMode()}),
		on[core.KeyToPath](fields{"key": required(), "path": required(relativePath()), "mode": fileMode()}),
		on[core.PersistentVolumeClaimVolumeSource](fields{"claimName": required()}),
		on[core.NFSVolumeSource](fields{"server": required(), "path": required(absolutePath())}),
		on[core.CSIVolumeSource](fields{"driver": required()}),
		on(nil, func(p at, source *core.ImageVolumeSource) {
			since := imageVolumeCheckedInTemplates
			if p.Object.Kind == "Pod" {
				since = imageVolume
			}
			p.from(since).child("reference").refuseIf(source.Reference == "", "is required")
		}),
		on[core.EphemeralVolumeSource](fields{"volumeClaimTemplate": required()}),
		on[core.AWSElasticBlockStoreVolumeSource](fields{"volumeID": required()}),
		on[core.GCEPersistentDiskVolumeSource](fields{"pdName": required()}),
		on[core.DownwardAPIVolumeSource](fields{"defaultMode": fileMode()}),
		on(fields{
			"path": required(relativePath()), "mode": fileMode(),
			"fieldRef": podField("metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels", "metadata.annotations"),
			"resourceFieldRef": each(func(p at, selector core.ResourceFieldSelector) {
				p.child("containerName").refuseIf(selector.ContainerName == "", "is required")
			}),
		}, exactlyOne[core.DownwardAPIVolumeFile]("fieldRef", "resourceFieldRef")),
		on(fields{"defaultMode": fileMode()}, checkProjectedPaths),
		on[core.SecretProjection](fields{"name": required()}),
		on[core.ConfigMapProjection](fields{"name": required()}),
		on[core.ServiceAccountTokenProjection](fields{"path": required(relativePath()), "expirationSeconds": between(tenMinutes, 1<<32)}),
	}
}

func checkProjectedPaths(p at, volume *core.ProjectedVolumeSource) {
	seen := map[string]bool{}
	for i, source := range volume.Sources {
		var paths []string
		for _, item := range slices.Concat(ptr.Deref(source.Secret, core.SecretProjection{}).Items, ptr.Deref(source.ConfigMap, core.ConfigMapProjection{}).Items) {
			paths = append(paths, item.Path)
		}
		for _, item := range ptr.Deref(source.DownwardAPI, core.DownwardAPIProjection{}).Items {
			paths = append(paths, item.Path)
		}
		for _, path := range paths {
			p.child("sources").index(i).refuseIf(seen[path], "repeats the path "+path)
			seen[path] = true
		}
	}
}

func checkMounts(p at, container *core.Container, volumes []core.Volume) {
	find := func(p at, name string) int {
		i := slices.IndexFunc(volumes, func(v core.Volume) bool { return v.Name == name })
		p.child("name").refuseIf(i < 0 && name != "", "the Pod has no volume "+name)
		return i
	}
	isPrivileged := container.SecurityContext != nil && ptr.Deref(container.SecurityContext.Privileged, false)
	distinct(p.child("volumeMounts"), container.VolumeMounts, "mountPath", func(m core.VolumeMount) string { return m.MountPath })
	for i, mount := range container.VolumeMounts {
		p := p.child("volumeMounts").index(i)
		find(p, mount.Name)
		p.child("mountPropagation").refuseIf(ptr.Deref(mount.MountPropagation, "") == core.MountPropagationBidirectional && !isPrivileged,
			"can be Bidirectional only in a privileged container")
		p.child("recursiveReadOnly").refuseIf(ptr.Deref(mount.RecursiveReadOnly, "Disabled") != "Disabled" && !mount.ReadOnly, "needs readOnly: true")
	}
	for i, device := range container.VolumeDevices {
		p := p.child("volumeDevices").index(i)
		if j := find(p, device.Name); j >= 0 {
			p.child("name").refuseIf(volumes[j].PersistentVolumeClaim == nil && volumes[j].Ephemeral == nil, "must name a volume that is a claim")
		}
	}
}
