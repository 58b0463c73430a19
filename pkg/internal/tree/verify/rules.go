package verify

import (
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/rollout"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/schema"
)

// Rule is one thing that verify looks for. Several may share an ID, if users know them as one.
type Rule struct {
	ID       string
	Severity Severity
	// Meaning is a sentence of Markdown for the page of findings.
	Meaning string
	For     model.Audience

	// needs must be met for a unit before it is checked.
	needs []need
	check check
}

// The driver itself reports under these.
const (
	// NotChecked is the rule for what is out of reach.
	NotChecked       = "not-checked"
	unusedAcceptance = "unused-acceptance"
)

// Rules returns all rules, in the order in which findings of one cluster and severity are listed.
func Rules() []Rule {
	const all, argoCD = model.AnyUnit, model.Applications
	row := func(id string, severity Severity, audience model.Audience, check check, meaning string, needs ...need) Rule {
		return Rule{ID: id, Severity: severity, Meaning: meaning, For: audience, needs: needs, check: check}
	}
	return []Rule{
		// The bundle's files.
		row(OutOfDate, Error, all, onTree(staleBundle), "[`aicr.yaml`](settings.md#settings-for-checks) names a recipe or a site that is invalid, or that has changed since the bundle was made."),
		row("half-written", Error, all, onFile(leftOver), "A run of `aicr bundle` was [cut off](regenerating.md#a-run-that-is-cut-off)."),
		row("file-changed", Error, all, onFile(changedFile), "A generated file does not match its checksum in `checksums.txt`."),
		row("file-missing", Error, all, onFile(missingFile), "A file that `checksums.txt` lists is gone."),
		row("file-ignored", Error, model.FromGit, onTree(ignoredFiles), "Git ignores a generated file, or a file that is needed to render a source.", ignoreRules),
		row("bad-path", Error, all, onTree(misplacedBundle), "The bundle was made for a different path in the repository than the one it is at."),

		// What a unit declares.
		row("unknown-field", Warning, argoCD, onUnit(misspeltFields), "An Application has a misspelt or misplaced field."),
		row("invalid-object", Error, argoCD, onUnit(invalidMetadata), "The API server will refuse the metadata of a root Application or of a generated one."),
		row("duplicate-name", Error, all, onUnit(duplicateName), "Two Applications or releases share a name."),
		row("long-name", Error, all, onUnit(longName), "A name is over 63 characters."),
		row("destination", Error, all, onUnit(badDestination), "A destination has both a server and a name, or neither, or a server that is no URL, or an invalid namespace."),
		row("destination", Warning, argoCD, nil, "A destination has an invalid namespace, but no object is known to go there."),
		row("placeholder-repo", Error, all, onUnit(placeholderRepo), "The bundle was made without `--repo`."),
		row("placeholder-repo", Warning, argoCD, nil, "The `repoURL` of a root Application is a template that another tool must fill in."),
		row("misspelt-repo", Error, argoCD, onUnit(misspeltScheme), "A `repoURL` starts with a typo for `https://`."),
		row("misspelt-repo", Warning, argoCD, onUnit(misspeltRepository), "A source could not be read, its `repoURL` looks like a typo for this repository, and its path exists here."),
		row("ref-with-path", Error, argoCD, onUnit(refWithPath), "A source with `ref` also has a `path`, so Argo CD deploys the files there by accident."),
		row("ref-with-path", Warning, argoCD, nil, "A source with `ref` has a `path` to the folder of its values files, so Argo CD also deploys the manifests in that folder."),
		row("sync-options", Warning, argoCD, onUnit(misspeltSyncOptions), "An Application has a misspelt sync option."),
		row("unwatched-namespace", Warning, argoCD, onUnit(unwatchedNamespace), "An Application is created in a different namespace from its parent Application, and nothing shows that Argo CD [looks there](repositories.md#projects-and-namespaces)."),
		row("pod-security-label", Error, all, onUnit(labelCheck(invalidSecurityLabels).ofUnit), "An Application or a release gives its namespace a Pod Security label with an invalid level or version."),
		row("pod-security-label", Warning, all, onUnit(labelCheck(misspeltSecurityLabels).ofUnit), "An Application or a release gives its namespace a misspelt Pod Security label."),
		row("floating-version", Warning, all, onUnit(floatingVersion), "A version is not exact: it is a range, or a branch of another repository."),

		// What keeps it from rendering.
		row("bad-path", Error, all, failure(model.ErrBadPath, "give a relative path to something that is committed in the repository"), "A path or a values file is missing, or is outside the repository."),
		row("unknown-ref", Error, argoCD, failure(model.ErrUnknownRef, "add that source, or correct the name"), "The path of a values file starts with `$name`, but no Git source has `ref: name`."),
		row("oci-parent", Error, argoCD, failure(model.ErrOCIParent, "remove oci:// from repoURL, and keep chart"), "A `repoURL` with `oci://` stops short of the chart's name, which Argo CD does not append."),
		row("long-name", Error, all, onFailure(longReleaseName), "A Helm release's name is over 53 characters."),
		row("render-failed", Error, all, onFailure(otherFailure), "A source does not exist or cannot be rendered, or one of its files has merge conflict markers or an invisible character in a key."),
		row("misspelt-application", Error, argoCD, onUnit(passedOverApplications), "A directory source skips an Application or an ApplicationSet, since the key `kind` or `apiVersion` is misspelt."),
		row("skipped-file", Warning, argoCD, onUnit(skippedFiles), "A directory source skips a manifest that has no `kind`."),
		row(NotChecked, Warning, all, onUnit(outOfReach), "Part of an Application or a release was not checked, because it is [out of reach](repositories.md#what-is-not-checked). If fetching that part would have allowed the check, `verify` exits 3."),
		row("renders-nothing", Error, argoCD, onUnit(rendersNothing), "An Application would deploy nothing, and lacks `automated.allowEmpty`.", wholeRender),
		row("renders-nothing", Warning, argoCD, nil, "An Application would deploy nothing, but that may be fine: its chart in the repository has no templates, its kustomization lists nothing, its values have `enabled: false` and no `enabled: true` at their top two levels, an ApplicationSet makes it of a chart that deploys something in another Application, or its chart checks for an API that the cluster may have."),
		row("only-hooks", Error, argoCD, onUnit(onlyHooks), "An Application renders only hooks, and hooks alone never trigger a sync.", wholeRender),
		row("stray-file", Error, argoCD, onUnit(strayFiles), "The `include` glob of a root Application matches a file that it is not meant to deploy."),
		row("unlisted-file", Error, argoCD, onUnit(unlistedFiles), "In a bundle with ordered upgrades, the root's `kustomization.yaml` does not list an Application that you added."),

		// Each object by itself.
		row("oversized-object", Error, argoCD, onObject(oversized), "An object is over 256 KiB, and server-side apply is not turned on for it."),
		row("null-field", Error, model.Reconciled, onObject(refusedNulls), "With server-side apply, a custom resource has a null that its CRD does not allow."),
		row("sync-options", Error, argoCD, onObject(forcedServerSide), "`Force=true` is combined with server-side apply."),
		row("invalid-object", Error, all, onObject(unnamed), "An object has a `generateName` but no `name`, and is not a hook."),
		row("sync-options", Warning, argoCD, onObject(replacedJob), "A Job has `Replace=true` without `Force=true`."),
		row("expiring-job", Warning, argoCD, onObject(expiringJob), "A Job that is not a hook has `ttlSecondsAfterFinished`, and so runs again and again."),
		row("unstable-render", Warning, argoCD, onObject(unstableRender), "A field differs between two renders, and `ignoreDifferences` does not name it.", secondRender),
		row("excluded-kind", Error, all, onObject(unreadableKindRules), "An `argocd-cm` has `resource.exclusions` or `resource.inclusions` that Argo CD cannot read."),
		row("clear-secret", Warning, all, onObject(clearSecret), "A Secret's data is unencrypted in a manifest or in your values."),
		row("image-registry", Error, all, onObject(foreignImages), "An image matches none of the `--allowed-registry` prefixes."),
		row(NotChecked, Warning, all, onObject(unreadImages), "An image cannot be checked against `--allowed-registry`, because only the cluster knows its registry."),
		row("repeated-key", Warning, all, onObject(overwrittenKeys), "A manifest that aicr did not generate has the same YAML key twice, so the first value is lost."),
		row("invalid-image", Error, all, onObject(invalidImages), "A container's `image` is not a valid image reference."),
		row("invalid-object", Error, all, onObject(unknownMedia), "An `emptyDir` has a `medium` that the kubelet does not know."),
		row("pod-security-label", Error, all, onObject(labelCheck(invalidSecurityLabels).ofObject), "A Namespace has a Pod Security label with an invalid level or version."),
		row("pod-security-label", Warning, all, onObject(labelCheck(misspeltSecurityLabels).ofObject), "A Namespace has a misspelt Pod Security label."),
		row("unknown-resource", Warning, all, onObject(misspeltResources), "A Role or a ClusterRole misspells the name of a built-in resource."),
		row("lasting-hook", Warning, all, onObject(lastingHook), "An Application or another long-lived object is marked as a hook, so it is deleted at each sync or upgrade."),
		row("stored-version", Error, all, onObject(droppedStoredVersions), "A CRD drops a version that is still in its `status.storedVersions`, according to the cluster snapshot or `--crds`."),
		row("invalid-object", Warning, all, onObject(invalidCustomName), "A custom resource has a name that would be invalid under any CRD. Its own CRD is not known."),
		row("invalid-object", Error, all, faults(schema.Invalid), "The API server will refuse an object."),
		row("invalid-object", Warning, all, faults(schema.Invalid), "The API server may refuse an object, depending on the cluster."),
		row("unserved-api", Error, all, faults(schema.UnservedAPI), "The cluster does not serve an object's API."),
		row("unserved-api", Warning, all, faults(schema.UnservedAPI), "The cluster might not serve an object's API, for example one that is off by default. If it does, pass that API with `--api-versions`."),
		row("unknown-field", Error, model.Reconciled, faults(schema.UnknownField), "An object has an unknown field, which server-side apply refuses."),
		row("unknown-field", Warning, all, faults(schema.UnknownField), "The API server will drop a field of an object."),

		// The objects of one unit.
		row("repeated-object", Warning, all, onUnit(repeatedObjects), "An Application or a release renders the same object twice."),
		row("repeated-object", Error, argoCD, onUnit(repeatedHooks), "Two hooks of one phase share a `generateName`."),
		row("unknown-hook", Warning, all, onUnit(unknownHooks), "A hook's phase is misspelt, so Argo CD or Helm never applies it."),
		row("misspelt-annotation", Warning, all, onUnit(misspeltAnnotations), "An annotation for hooks, waves or sync options has a misspelt name or value."),
		row("lost-namespace-metadata", Warning, argoCD, onUnit(lostNamespaceMetadata), "An Application renders its destination Namespace without the labels or annotations that `managedNamespaceMetadata` sets."),
		row("helm-4-differs", Warning, argoCD, onUnit(helm4Differs), "Helm 4 renders an Application differently from Helm 3, so an [upgrade to Argo CD 3.5](repositories.md#argo-cd-35) will change it."),

		// The tree as a whole.
		row("misspelt-application", Error, argoCD, onTree(misspeltApplications), "An Application or an ApplicationSet has a misspelt kind or `apiVersion`."),
		row("invalid-object", Error, argoCD, rootSetFaults(schema.Invalid), "The API server will refuse a root ApplicationSet."),
		row("unknown-field", Warning, argoCD, rootSetFaults(schema.UnknownField), "A root ApplicationSet has a misspelt or misplaced field."),
		row("duplicate-name", Warning, argoCD, onTree(namesakes), "Two Applications share a name, so aicr assumes that they are for [two Argo CDs](repositories.md#several-argo-cds)."),
		row("empty-action", Warning, all, onTree(emptyActions), "A Helm template in the repository has an expression such as `{{ .password }}` that is meant for another program. Helm replaces it with nothing."),
		row("unknown-value", Error, all, nil, "You set a value that the chart does not have, and its name looks like a typo: at most two edits away from one that the chart has, or one edit for a name of up to four letters."),
		row("unknown-value", Warning, all, onTree(unknownValues), "A value has no default in its chart, is not in the chart's schema, and no template can read it. "+
			"This leaves out keys that start with `x-` or hold a YAML anchor, and anything under a value that a template uses as a whole, as with `toYaml`."),
		row("unknown-value", Warning, all, nil, "The `values.yaml` of a chart in the repository sets such a value for one of its dependencies. "+
			"This is not checked in a bundle, nor if the chart's `Chart.yaml` lists `maintainers`, which marks a copy of a published chart."),
		row("stale-subchart", Error, all, onTree(staleSubcharts), "A subchart in `charts/` is not the version that `Chart.yaml` or `Chart.lock` asks for."),
		row("shared-object", Error, all, onTree(sharedObjects), "Two Applications or releases own the same object on the same cluster. Under Argo CD and Flux they may share an identical CRD; under Helm, only a CRD in a chart's `crds/`."),
		row("shared-object", Warning, argoCD, nil, "Two Applications deploy the same object, and their root Applications seem to be for different environments. That is fine only if each environment has its own Argo CD."),
		row("shared-object", Warning, model.Releases, onUnit(overwrittenCRDs), "A CRD in a chart's `crds/` overwrites another release's CRD with different content."),
		row("unlisted-file", Warning, all, onTree(unlistedManifests), "A manifest is next to a kustomization that does not mention it, not even in a comment."),
		row("repeated-key", Warning, all, onTree(overwrittenInInputs), "A kustomization or a values file has the same YAML key twice, so the first value is lost."),
		row("unmatched-path", Warning, argoCD, onTree(idlePaths), "A path in a Git generator matches nothing. Or aicr cannot expand an ApplicationSet, and a path in its template does not exist."),
		row("missing-branch", Warning, argoCD, onTree(missingBranches), "A source follows a branch that the clone's `origin` lacks. Either the branch is `main` or `master` and the repository uses another name, or it looks like a typo for a branch that exists."),
		row("excluded-kind", Error, argoCD, onTree(excludedKinds), "Argo CD never applies an object, because Argo CD itself, or an `argocd-cm` that the repository deploys, [excludes the kind](repositories.md#kinds-that-never-arrive)."),
		row("excluded-kind", Warning, argoCD, onTree(excludedKinds), "An object's kind is excluded by the default `argocd-cm` of Argo CD 3, or by an `argocd-cm` that your Argo CD may be using."),
		row("unwatched-namespace", Warning, argoCD, onTree(misplacedProjects), "An AppProject is created in a different namespace from its Applications, where Argo CD does not seem to read it."),
		row("project-forbids", Error, argoCD, onTree(forbiddenByProjects), "An Application's AppProject forbids a repository, a destination or a kind."),
		row("project-forbids", Warning, argoCD, nil, "An AppProject forbids something, but may inherit the permission from a global project that aicr cannot see, or has a second definition that may be the one in use. Or it forbids only creating a namespace, which may exist already."),

		// The roll-out.
		row("late-crd", Error, all, obstacles(rollout.LateCRD), "A custom resource or a chart needs a CRD that [comes too late](rollout.md#what-comes-too-late). In a bundle, the same wave is too late as well."),
		row("late-crd", Warning, all, obstacles(rollout.LateCRD), "A custom resource or a chart needs a CRD from the same wave or a later one, and the hand-written root Application is not known to wait between waves."),
		row("missing-namespace", Error, all, obstacles(rollout.MissingNamespace), "An object's namespace is created in a later step of the roll-out, and that step waits for the object."),
		row("missing-namespace", Warning, all, obstacles(rollout.MissingNamespace), "Nothing creates an object's namespace in time. Its Application or release creates only its own destination namespace."),
		row("late-config", Error, all, obstacles(rollout.LateConfig), "A Pod needs a ConfigMap or a Secret from a later step of the roll-out, and that step waits for the Pod."),
		row("late-config", Warning, all, obstacles(rollout.LateConfig), "A Pod needs a ConfigMap or a Secret from the same wave or a later one. This includes a Secret made from an ExternalSecret, a SealedSecret or a Certificate."),
		row("late-need", Error, all, obstacles(rollout.LateNeed), "An object needs something from a later step of the roll-out, and that step waits for the object. It may need a ServiceAccount, a class such as a PriorityClass, a PersistentVolumeClaim, the first Pod to use a claim, or an AppProject."),
		row("late-need", Warning, all, obstacles(rollout.LateNeed), "An object needs something that [comes later](rollout.md#what-comes-too-late). Whether the roll-out gets stuck on that depends on the cluster."),
		row("dangling-reference", Warning, all, obstacles(rollout.Dangling), "A name, a key, a port or a selector [leads nowhere](rollout.md#ends-that-do-not-meet), and something in the repository, such as a similar name, shows that this is a mistake."),
		row("not-admitted", Error, all, obstacles(rollout.NotAdmitted), "Pod Security, a LimitRange, a ResourceQuota or a ValidatingAdmissionPolicy refuses an object or its Pods. This covers the repository's [own rules](rollout.md#the-repositorys-own-rules) and those in the cluster snapshot."),
		row("not-admitted", Warning, all, obstacles(rollout.NotAdmitted), "Pod Security, a LimitRange, a ResourceQuota or a ValidatingAdmissionPolicy would refuse an object or its Pods, but the rule is deployed after the object, or the cluster may let the object through."),
		row(NotChecked, Warning, all, obstacles(rollout.Undecided), "A ValidatingAdmissionPolicy cannot be evaluated, because it depends on something that only the cluster knows."),
		row("shared-object", Warning, all, obstacles(rollout.SharedProduct), "Two ExternalSecrets would own the same Secret."),
		row("node-port", Error, all, obstacles(rollout.SharedNodePort), "Two Services on one cluster ask for the same node port."),

		// What is known of the cluster, and of the registries.
		row("unknown-kind", Error, all, obstacles(rollout.UnknownKind), "Neither the repository nor the [snapshot](cluster.md) has the CRD of a custom resource."),
		row("unknown-kind", Warning, all, obstacles(rollout.UnknownKind), "The CRD of a custom resource is not among `--crds`, or the snapshot lacks it and an operator may yet install it."),
		row("missing-object", Error, all, obstacles(rollout.Absent), "An object needs a namespace, a ServiceAccount or a class such as a PriorityClass that is in neither the repository nor the cluster snapshot."),
		row("missing-object", Warning, all, obstacles(rollout.Absent), "A namespace, a ServiceAccount or a class is in neither the repository nor the cluster snapshot, but an operator may create it, or no Pod needs it yet."),
		row("unschedulable", Error, all, obstacles(rollout.Unplaced), "[No node](cluster.md#pods-that-no-node-takes) in the cluster snapshot can run a Pod, or there are too few nodes for replicas that must run apart."),
		row("unschedulable", Warning, all, obstacles(rollout.Unplaced), "No node can run a Pod, but the Pod does not start yet, or the cluster may add nodes."),
		row("constraint", Error, all, onTree(unmetConstraints), "The cluster does not meet a [constraint](cluster.md#the-recipes-constraints) of the recipe."),
		row("constraint", Warning, all, onTree(unmetConstraints), "No node meets a constraint of the recipe, but no node in the cluster snapshot is known to have GPUs either."),
		row("argocd-setup", Error, argoCD, onUnit(unfitArgoCD), "The Argo CD in the cluster snapshot is too old for the bundle, or lacks the health check for Applications that the bundle needs."),
		row("argocd-setup", Warning, argoCD, nil, "The cluster snapshot has no Argo CD, or its health check for Applications differs from the bundle's."),
		row("destination", Warning, argoCD, onTree(misspeltClusters), "A destination looks like a typo for Argo CD's own cluster, or for one that it deploys to according to the snapshot."),
		row(NotChecked, Warning, all, onTree(missingSnapshots), "A site names a snapshot file that is missing."),
		row("missing-image", Error, all, onTree(lackingImages), "With `--check-images`, a registry [does not have](cluster.md#images) the image of a container, or of a part that a custom resource enables."),
		row("missing-image", Warning, all, nil, "With `--check-images`, a registry does not have an image that is named in a setting, and so may never be pulled."),
		row(NotChecked, Warning, all, nil, "With `--check-images`, a registry denies the request, rate-limits it or does not answer."),

		row(unusedAcceptance, Warning, all, nil, "An [acceptance](checking.md#accept-a-finding) matches no finding."),

		// What Helm and Flux do beside applying objects.
		row("templated-crd", Error, model.Releases, onUnit(templatedCRDs), "A chart's templates hold both a CRD and a resource of that kind. Helm looks up the kind before it has applied the CRD."),
		row("templated-crd", Warning, model.Releases, nil, "A chart needs a CRD from its own templates before Helm has applied it. An earlier release, which could not be checked, may supply that CRD."),
		row("oversized-release", Error, model.Releases, onUnit(oversizedRelease), "A release does not fit into the 1 MiB Secret in which Helm keeps its chart, values and objects."),
		row("oversized-release", Warning, model.Releases, nil, "A release is within 1% of the 1 MiB limit of Helm's release Secret, so its notes and timestamps decide whether it fits."),
		row("repeated-object", Error, model.FluxReleases, onUnit(clashingObjects), "A release renders the same object twice. Flux passes the release through Kustomize, which refuses that."),
		row("repeated-key", Error, model.FluxReleases, repeatedKeys(), "An object that is not a hook has the same YAML key twice. Flux passes the release through Kustomize, which refuses that."),
		row("null-field", Warning, model.Reconciled, onObject(refusedNulls), "With server-side apply, a custom resource has a null, and aicr does not have its CRD to tell whether that is allowed."),
		row("unquoted", Error, model.FluxReleases, bareKeys(), "A YAML key without quotes is read as a number, a date or a boolean. Flux passes the release through Kustomize, which refuses that."),
		row("unquoted", Warning, model.FluxReleases, bareDates(), "A date has no quotes, so it is rewritten when Flux passes the release through Kustomize."),
		row("ignored-object", Warning, model.FluxReleases, onUnit(ignoredObjects), "Flux never applies an object, because it is in a chart's `crds/` but is not a CRD, or because it is marked as `local-config`."),
		row("shared-object", Error, model.Releases, onUnit(labelledOwnNamespace), "A chart renders its release's Namespace, but Helm or helmfile must create that Namespace beforehand to set its labels or annotations."),
	}
}

// need is something that a rule must know. It returns nil if that is known of a unit.
type need func(v *verifier, unit *model.Unit) *gap

// gap is what could not be checked. It is zero if another finding says so already.
type gap struct{ what, remedy string }

func wholeRender(_ *verifier, unit *model.Unit) *gap {
	if unit.IsWhole() && !unit.IsListed {
		return nil
	}
	return &gap{}
}

func secondRender(v *verifier, unit *model.Unit) *gap {
	if v.tree.IsRenderedTwice || len(unit.Charts) == 0 {
		return nil
	}
	return &gap{"whether its charts render the same each time", "have them rendered twice"}
}

func ignoreRules(v *verifier, _ *model.Unit) *gap {
	if _, err := v.ignored(); err != nil {
		return &gap{"whether Git ignores files: " + err.Error(), "run aicr verify where the bundle is committed"}
	}
	return nil
}
