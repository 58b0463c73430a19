package verify

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/image"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// The rules of this file find what passes a schema, and yet cannot work.

var digestSuffix = regexp.MustCompile(`@(sha\d+:)?[0-9a-fA-F]*$`)

// invalidImages leaves a blank one to the schema, and to whatever fills it in.
func invalidImages(r *reporter, o object) {
	for _, pods := range o.pods {
		for at, container := range pods.Containers {
			if _, isValid := image.Parse(container.Image); !isValid && strings.TrimSpace(container.Image) != "" {
				// What stands before an @ may be a password, unless a digest follows.
				name := digestSuffix.ReplaceAllString(container.Image, "")
				shown := container.Image[strings.LastIndex(name, "@")+1:]
				r.reportInvalid(o, at.Child("image").String(), fmt.Sprintf(" has the image %q, which is not a valid image name, so the kubelet will not start it", shown),
					"write it as registry/name:tag, in lower case up to the tag, and with any digest as @sha256: and 64 digits")
			}
		}
	}
}

// unknownMedia finds a value that the API server does not validate.
func unknownMedia(r *reporter, o object) {
	for _, pods := range o.pods {
		for i, volume := range pods.Template.Spec.Volumes {
			medium := cmp.Or(volume.EmptyDir, new(corev1.EmptyDirVolumeSource)).Medium
			if medium != "" && medium != corev1.StorageMediumMemory && !strings.HasPrefix(string(medium), string(corev1.StorageMediumHugePages)) && pods.Mounts(volume.Name) {
				r.reportInvalid(o, pods.Field.Child("volumes").Child(strconv.Itoa(i)).Child("emptyDir").Child("medium").String(),
					fmt.Sprintf(" has the medium %q, which the kubelet does not know, so it will not start the Pod", medium), "write Memory or HugePages, or leave it out for the node's disk")
			}
		}
	}
}

func misspeltSyncOptions(r *reporter, unit *model.Unit) {
	policy, _ := unit.Spec.ArgoCD()
	for i, option := range policy.Sync.SyncOptions {
		if err := application.CheckSyncOption(option); err != nil {
			message, remedy := problem.Split(err)
			r.reportSpec(unit, fmt.Sprintf("spec.syncPolicy.syncOptions[%d]", i), message+", so Argo CD ignores it", remedy)
		}
	}
}

// misspeltAnnotations looks at objects that are never applied too, since the slip may be why.
func misspeltAnnotations(r *reporter, unit *model.Unit) {
	for _, o := range unit.Objects {
		for _, slip := range r.spelling.Slips(unit.Spec.Policy, o.Subject()) {
			r.reportField(object{Object: o, unit: unit}, "metadata.annotations["+slip.Annotation+"]", ": "+slip.Message+", so "+unit.Spec.Policy.Applier()+" ignores it", slip.Remedy)
		}
	}
}

// misspeltResources finds, in a Role, a resource that no group has and that is a slip for one of the rule's groups.
func misspeltResources(r *reporter, o object) {
	if o.Group() != rbacv1.GroupName {
		return
	}
	for i, rule := range yamldoc.Items(o.whole().Place.Node, "rules") {
		var groups []string
		for _, group := range yamldoc.Items(rule, "apiGroups") {
			groups = append(groups, group.Value)
		}
		for j, resource := range yamldoc.Items(rule, "resources") {
			if meant, isSlip := r.resources().Meant(groups, resource.Value); isSlip {
				r.reportField(o, fmt.Sprintf("rules[%d].resources[%d]", i, j), fmt.Sprintf(" grants access to %s, which is not a known resource", resource.Value), fmt.Sprintf("did you mean %q?", meant))
			}
		}
	}
}

// invalidCustomName has no proof, since the kind may be one of an aggregated API, which has its own rule for names.
func invalidCustomName(r *reporter, o object) {
	if !manifest.IsCustom(o.Group()) || o.hasCRD() || o.Name == "" || len(validation.IsDNS1123Subdomain(o.Name)) == 0 || len(o.faults) > 0 {
		return
	}
	group, version, _ := strings.Cut(o.APIVersion, "/")
	if len(o.unit.Index.Find(model.Identity{Cluster: o.unit.Cluster, Group: "apiregistration.k8s.io", Kind: "APIService", Name: version + "." + group})) == 0 {
		r.reportInvalid(o, "metadata.name", " has a name that no CRD can allow", "use lower-case letters, digits, hyphens and dots, and start and end with a letter or a digit")
	}
}

// lastingHook finds a hook that holds data or keeps something running. One that is deleted once it has succeeded is
// meant not to last, unless it is there only to hold other objects.
func lastingHook(r *reporter, o object) {
	kind := o.GroupKind()
	holdsOthers := o.IsCore("Namespace") || o.Defines != nil || declared.DefinesUnits(o.Outline)
	isLasting := holdsOthers || slices.Contains([]string{"PersistentVolume", "PersistentVolumeClaim", "DaemonSet.apps", "Deployment.apps", "StatefulSet.apps"}, kind) ||
		(manifest.IsCustom(o.Group()) && !slices.Contains(r.references.Runs, kind) && !slices.Contains(r.references.Passive, kind))
	isDeleted := o.unit.Spec.Policy.Renews(o.Subject(), o.Subject())
	if o.IsDeletedAfter {
		isDeleted = holdsOthers && o.Phases&(apply.PreSync|apply.Sync|apply.PostSync) != 0
	}
	if !o.IsHook || !isLasting || o.Name == "" || !isDeleted {
		return
	}
	when, remedy := "at each sync", "take its hook annotations away, and order it with argocd.argoproj.io/sync-wave"
	if o.IsDeletedAfter && !o.unit.Spec.IsApplication() {
		when, remedy = "once the hooks have run", "take its hook annotations away"
	} else if !o.unit.Spec.IsApplication() {
		when, remedy = "at each upgrade", "take its hook annotations away, or make it a hook of the install only"
	}
	r.reportField(o, "", fmt.Sprintf(" is a hook, so %s deletes it %s, and what it owns goes with it", o.unit.Spec.Policy.Applier(), when), remedy)
}

// droppedStoredVersions holds a CRD against the status of the one that the cluster is said to have.
func droppedStoredVersions(r *reporter, o object) {
	if o.Defines == nil || o.unit.Leaves(o.Object) {
		return
	}
	live := o.unit.Index.Given.CRD(o.Defines.Group, o.Defines.Kind)
	if live == nil {
		return
	}
	kept := yamldoc.Items(o.whole().Place.Node, "spec", "versions")
	for _, stored := range yamldoc.Items(live.Whole().Place.Node, "status", "storedVersions") {
		if !slices.ContainsFunc(kept, func(version *yaml.Node) bool { return yamldoc.Scalar(version, "name") == stored.Value }) {
			r.reportField(o, "spec.versions", " drops the version "+stored.Value+", which the cluster has in status.storedVersions, so the API server refuses it",
				"keep the version with served: false, or migrate the stored objects and take it out of status.storedVersions first")
		}
	}
}
