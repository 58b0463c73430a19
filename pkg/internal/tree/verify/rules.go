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

// DuplicateName is the rule for two units of one name.
const DuplicateName = "duplicate-name"

// Rules returns all rules, in the order in which findings of one cluster and severity are listed.
func Rules() []Rule {
	const all, argoCD = model.AnyUnit, model.Applications
	row := func(id string, severity Severity, audience model.Audience, check check, meaning string, needs ...need) Rule {
		return Rule{ID: id, Severity: severity, Meaning: meaning, For: audience, needs: needs, check: check}
	}
	return []Rule{
		// The bundle's files.
		row(OutOfDate, Error, all, onTree(staleBundle), "The recipe or the site that [`aicr.yaml`](settings.md#settings-for-checks) names has changed since the bundle was made, or has a fault."),
		row("half-written", Error, all, onFile(leftOver), "A run of `aicr bundle` was [cut off](regenerating.md#a-run-that-is-cut-off)."),
		row("file-changed", Error, all, onFile(changedFile), "A generated file differs from `checksums.txt`."),
		row("file-missing", Error, all, onFile(missingFile), "A file that `checksums.txt` lists is gone."),
		row("file-ignored", Error, model.FromGit, onTree(ignoredFiles), "Git ignores a file that is generated, or that a source would read.", ignoreRules),
		row("bad-path", Error, all, onTree(misplacedBundle), "The bundle is not at the path that it was made for."),

		// What a unit declares.
		row("unknown-field", Warning, argoCD, onUnit(misspeltFields), "An Application has a misspelt or misplaced field."),
		row("invalid-object", Error, argoCD, onUnit(invalidMetadata), "The API server will refuse the metadata of a root, or of a generated Application."),
		row(DuplicateName, Error, all, onUnit(duplicateName), "Two Applications or releases share a name."),
		row("long-name", Error, all, onUnit(longName), "A name is over 63 characters."),
		row("destination", Error, all, onUnit(badDestination), "A destination has both a server and a name, or neither, or an invalid namespace."),
		row("placeholder-repo", Error, all, onUnit(placeholderRepo), "The bundle was made without `--repo`."),
		row("placeholder-repo", Warning, argoCD, nil, "The `repoURL` of a root is a template for another tool."),
		row("ref-with-path", Error, argoCD, onUnit(refWithPath), "A `ref` source has a `path`, which deploys files by accident."),
		row("ref-with-path", Warning, argoCD, nil, "A `ref` source has the `path` of its value files, and so deploys the manifests beside them."),
		row("sync-options", Warning, argoCD, onUnit(misspeltSyncOptions), "An Application has a misspelt sync option."),
		row("unwatched-namespace", Warning, argoCD, onUnit(unwatchedNamespace), "An Application lands in another namespace than its parent's, and nothing shows that Argo CD [looks there](repositories.md#projects-and-namespaces)."),
		row("floating-version", Warning, all, onUnit(floatingVersion), "A version is a range, or any branch of another repository."),

		// What keeps it from rendering.
		row("bad-path", Error, all, failure(model.ErrBadPath, "give a relative path to something that is committed in the repository"), "A path or a values file is missing, or is outside the repository."),
		row("unknown-ref", Error, argoCD, failure(model.ErrUnknownRef, "add that source, or correct the name"), "A values file names a `$ref` that no Git source has."),
		row("oci-parent", Error, argoCD, failure(model.ErrOCIParent, "remove oci:// from repoURL, and keep chart"), "An `oci://` `repoURL` names a chart's parent, and not the chart."),
		row("long-name", Error, all, onFailure(longReleaseName), "A Helm release's name is over 53 characters."),
		row("render-failed", Error, all, onFailure(otherFailure), "A source does not exist or cannot be rendered, or reads a file with conflict markers or an invisible character in a key."),
		row("misspelt-application", Error, argoCD, onUnit(passedOverApplications), "A directory source skips an Application or an ApplicationSet, since the key `kind` or `apiVersion` is misspelt."),
		row("skipped-file", Warning, argoCD, onUnit(skippedFiles), "A directory source skips a manifest that has no `kind`."),
		row(NotChecked, Warning, all, onUnit(outOfReach), "Part of an Application or a release is [out of reach](repositories.md#what-is-not-checked). If it could have been fetched, `verify` exits 3."),
		row("renders-nothing", Error, argoCD, onUnit(rendersNothing), "An Application would deploy nothing, and lacks `automated.allowEmpty`.", wholeRender),
		row("renders-nothing", Warning, argoCD, nil, "An Application's own chart has no template, or its kustomization lists nothing, which may be on purpose. Or its chart asks for an API that the cluster may have."),
		row("only-hooks", Error, argoCD, onUnit(onlyHooks), "An Application has only hooks, which never start a sync.", wholeRender),
		row("stray-file", Error, argoCD, onUnit(strayFiles), "The root takes a file that is not meant for it."),
		row("unlisted-file", Error, argoCD, onUnit(unlistedFiles), "With ordered upgrades, the root misses an Application of yours."),

		// Each object by itself.
		row("oversized-object", Error, argoCD, onObject(oversized), "An object over 256 KiB lacks server-side apply."),
		row("null-field", Error, model.Reconciled, onObject(refusedNulls), "With server-side apply, a custom resource has a null that its CRD does not allow."),
		row("sync-options", Error, argoCD, onObject(forcedServerSide), "`Force=true` is combined with server-side apply."),
		row("invalid-object", Error, all, onObject(unnamed), "An object that is no hook has only a `generateName`."),
		row("sync-options", Warning, argoCD, onObject(replacedJob), "A Job has `Replace=true` without `Force=true`."),
		row("expiring-job", Warning, argoCD, onObject(expiringJob), "A Job that is no hook has `ttlSecondsAfterFinished`, and so runs again and again."),
		row("unstable-render", Warning, argoCD, onObject(unstableRender), "A field differs between two renders, and `ignoreDifferences` does not name it.", secondRender),
		row("excluded-kind", Error, all, onObject(unreadableKindRules), "An `argocd-cm` has `resource.exclusions` or `resource.inclusions` that Argo CD cannot read."),
		row("clear-secret", Warning, all, onObject(clearSecret), "A Secret's data is in a manifest or among your values."),
		row("image-registry", Error, all, onObject(foreignImages), "An image is outside every `--allowed-registry`."),
		row(NotChecked, Warning, all, onObject(unreadImages), "With `--allowed-registry`, only the cluster can tell an image's registry."),
		row("repeated-key", Warning, all, onObject(overwrittenKeys), "An object that no bundle has generated has one YAML key twice, so the first is lost."),
		row("invalid-image", Error, all, onObject(invalidImages), "A container's image is no reference."),
		row("unknown-resource", Warning, all, onObject(misspeltResources), "A Role or a ClusterRole misspells one of Kubernetes' own resources."),
		row("lasting-hook", Warning, all, onObject(lastingHook), "An Application, or an object that is meant to last, is a hook, and so is deleted at each sync or upgrade."),
		row("stored-version", Error, all, onObject(droppedStoredVersions), "A CRD drops a version that its namesake in the snapshot or among `--crds` has in `status.storedVersions`."),
		row("invalid-object", Warning, all, onObject(invalidCustomName), "A custom resource whose CRD is unknown has a name that no CRD allows."),
		row("invalid-object", Error, all, faults(schema.Invalid), "The API server will refuse an object."),
		row("invalid-object", Warning, all, faults(schema.Invalid), "The API server may refuse an object, depending on the cluster."),
		row("unserved-api", Error, all, faults(schema.UnservedAPI), "The cluster does not serve an object's API."),
		row("unserved-api", Warning, all, faults(schema.UnservedAPI), "The cluster may not serve an object's API, as with one that is off by default. `--api-versions` says that it is on."),
		row("unknown-field", Error, model.Reconciled, faults(schema.UnknownField), "An object has an unknown field, which server-side apply refuses."),
		row("unknown-field", Warning, all, faults(schema.UnknownField), "The API server will drop a field of an object."),

		// The objects of one unit.
		row("repeated-object", Warning, all, onUnit(repeatedObjects), "An Application or a release has one object twice."),
		row("repeated-object", Error, argoCD, onUnit(repeatedHooks), "Two hooks of one phase share a `generateName`."),
		row("unknown-hook", Warning, all, onUnit(unknownHooks), "A hook's phase is misspelt, so Argo CD or Helm never applies it."),
		row("misspelt-annotation", Warning, all, onUnit(misspeltAnnotations), "An annotation for hooks, waves or sync options has a misspelt name or value."),
		row("lost-namespace-metadata", Warning, argoCD, onUnit(lostNamespaceMetadata), "An Application renders its own Namespace, without what `managedNamespaceMetadata` sets."),
		row("helm-4-differs", Warning, argoCD, onUnit(helm4Differs), "Helm 4 renders an Application otherwise than Helm 3, so an [upgrade to Argo CD 3.5](repositories.md#argo-cd-35) will change it."),

		// The tree as a whole.
		row("misspelt-application", Error, argoCD, onTree(misspeltApplications), "An Application or an ApplicationSet has a misspelt kind or `apiVersion`."),
		row("invalid-object", Error, argoCD, rootSetFaults(schema.Invalid), "The API server will refuse an ApplicationSet among the roots."),
		row("unknown-field", Warning, argoCD, rootSetFaults(schema.UnknownField), "An ApplicationSet among the roots has a misspelt or misplaced field."),
		row(DuplicateName, Warning, argoCD, onTree(namesakes), "Two Applications share a name, and are taken to be for [two Argo CDs](repositories.md#several-argo-cds)."),
		row("empty-action", Warning, all, onTree(emptyActions), "A template of the repository has an action such as `{{ .password }}` that is meant for another program, and Helm prints nothing for it."),
		row("unknown-value", Error, all, nil, "A value that you wrote is unknown to its chart, and at most two edits from one that the chart has. A name of up to four letters is allowed one edit."),
		row("unknown-value", Warning, all, onTree(unknownValues), "A value has no default in its chart, is not in the chart's schema, and no template can read it. "+
			"Not reported are keys that start with `x-` or hold a YAML anchor, and anything below a value that a template uses whole, as with `toYaml`."),
		row("stale-subchart", Error, all, onTree(staleSubcharts), "A subchart in `charts/` has another version than `Chart.yaml` or `Chart.lock` asks for."),
		row("shared-object", Error, all, onTree(sharedObjects), "Two Applications or releases own one object on one cluster. Argo CD and Flux can share an equal CRD, and Helm only one in a chart's `crds/`."),
		row("shared-object", Warning, argoCD, nil, "Two Applications own one object, unless their roots are for two environments with an Argo CD each."),
		row("shared-object", Warning, model.Releases, onUnit(overwrittenCRDs), "A chart's `crds/` overwrite a different CRD of another release."),
		row("unlisted-file", Warning, all, onTree(unlistedManifests), "A manifest lies beside a kustomization that does not name it, even in a comment."),
		row("unmatched-path", Warning, argoCD, onTree(idlePaths), "A path of a Git generator matches nothing, or one in the template of an ApplicationSet that cannot be expanded does not exist."),
		row("missing-branch", Warning, argoCD, onTree(missingBranches), "A source follows `main` or `master`, and the clone's origin has another branch in its place."),
		row("excluded-kind", Error, argoCD, onTree(excludedKinds), "Argo CD never applies an object, since its code or an `argocd-cm` that the tree deploys [excludes the kind](repositories.md#kinds-that-never-arrive)."),
		row("excluded-kind", Warning, argoCD, onTree(excludedKinds), "The stock `argocd-cm` of Argo CD 3, or one that may be this Argo CD's, excludes an object's kind."),
		row("project-forbids", Error, argoCD, onTree(forbiddenByProjects), "An Application's AppProject forbids a repository, a destination or a kind."),
		row("project-forbids", Warning, argoCD, nil, "An AppProject forbids something, unless it inherits from a global project that is not at hand."),

		// The roll-out.
		row("late-crd", Error, all, obstacles(rollout.LateCRD), "The CRD that a custom resource or a chart needs [comes too late](rollout.md#what-comes-too-late), or in the same wave of a bundle."),
		row("late-crd", Warning, all, obstacles(rollout.LateCRD), "The CRD that a custom resource or a chart needs comes in the same wave or a later one, under a root that is written by hand and is not known to wait."),
		row("missing-namespace", Error, all, obstacles(rollout.MissingNamespace), "An object's namespace comes in a step that waits for the object."),
		row("missing-namespace", Warning, all, obstacles(rollout.MissingNamespace), "An object is in a namespace that nothing creates in time, though its Application or release creates its own."),
		row("late-config", Error, all, obstacles(rollout.LateConfig), "A Pod's ConfigMap or Secret comes in a step that waits for the Pod."),
		row("late-config", Warning, all, obstacles(rollout.LateConfig), "A Pod needs a ConfigMap or a Secret from the same wave or a later one, also through an ExternalSecret, a SealedSecret or a Certificate."),
		row("late-need", Error, all, obstacles(rollout.LateNeed), "An account, a class, a claim, a claim's first Pod or an AppProject comes in a step that waits for what needs it."),
		row("late-need", Warning, all, obstacles(rollout.LateNeed), "Something [comes later](rollout.md#what-comes-too-late) than what needs it, and the cluster decides whether the roll-out waits."),
		row("dangling-reference", Warning, all, obstacles(rollout.Dangling), "A name, a key, a port or a selector [leads nowhere](rollout.md#ends-that-do-not-meet), and the repository shows that it was meant to."),
		row("not-admitted", Error, all, obstacles(rollout.NotAdmitted), "The repository's [own rules](rollout.md#the-repositorys-own-rules), or those of the snapshot, refuse an object or its Pods: Pod Security, a LimitRange, a ResourceQuota or a ValidatingAdmissionPolicy."),
		row("not-admitted", Warning, all, obstacles(rollout.NotAdmitted), "One of those rules refuses an object or its Pods, but comes after it, or the cluster may spare it."),
		row(NotChecked, Warning, all, obstacles(rollout.Undecided), "A ValidatingAdmissionPolicy asks for what only the cluster knows."),
		row("shared-object", Warning, all, obstacles(rollout.SharedProduct), "Two ExternalSecrets would own one Secret."),
		row("node-port", Error, all, obstacles(rollout.SharedNodePort), "Two Services of one cluster ask for one node port."),

		// What is known of the cluster, and of the registries.
		row("unknown-kind", Error, all, obstacles(rollout.UnknownKind), "Neither the repository nor the [snapshot](cluster.md) has the CRD of a custom resource."),
		row("unknown-kind", Warning, all, obstacles(rollout.UnknownKind), "The CRD of a custom resource is not among `--crds`, or the snapshot lacks it and an operator may yet install it."),
		row("missing-object", Error, all, obstacles(rollout.Absent), "Neither the repository nor the snapshot has a namespace, an account or a class that is needed."),
		row("missing-object", Warning, all, obstacles(rollout.Absent), "One of those is missing, but an operator may create it, or no Pod needs it yet."),
		row("unschedulable", Error, all, obstacles(rollout.Unplaced), "[No node](cluster.md#pods-that-no-node-takes) of the snapshot takes a Pod, or too few take the replicas that must be apart."),
		row("unschedulable", Warning, all, obstacles(rollout.Unplaced), "No node takes a Pod, but the Pod does not start yet or the cluster may add nodes."),
		row("constraint", Error, all, onTree(unmetConstraints), "The cluster does not meet a [constraint](cluster.md#the-recipes-constraints) of the recipe."),
		row("constraint", Warning, all, onTree(unmetConstraints), "No node meets a constraint, but the snapshot has none that is known to have GPUs."),
		row("argocd-setup", Error, argoCD, onUnit(unfitArgoCD), "The Argo CD of the snapshot is too old for the bundle, or lacks its health check."),
		row("argocd-setup", Warning, argoCD, nil, "The snapshot has no Argo CD, or one with another health check than the bundle's."),
		row("destination", Warning, argoCD, onTree(misspeltClusters), "A destination is a slip for a cluster that the Argo CD of the snapshot deploys to."),
		row(NotChecked, Warning, all, onTree(missingSnapshots), "The snapshot that a site names is not there."),
		row("missing-image", Error, all, onTree(lackingImages), "With `--check-images`, a registry [does not have](cluster.md#images) the image of a container, or of an operand that is turned on."),
		row("missing-image", Warning, all, nil, "With `--check-images`, a registry does not have an image that a setting names."),
		row(NotChecked, Warning, all, nil, "With `--check-images`, a registry refuses, limits or does not answer the question."),

		row(unusedAcceptance, Warning, all, nil, "An [acceptance](checking.md#accept-a-finding) matches no finding."),

		// What Helm and Flux do beside applying objects.
		row("templated-crd", Error, model.Releases, onUnit(templatedCRDs), "A chart has a CRD among its templates, and a resource of that kind that Helm looks up before it has applied the CRD."),
		row("templated-crd", Warning, model.Releases, nil, "A chart needs a CRD of its own templates too early, unless an earlier release that was not checked supplies it."),
		row("oversized-release", Error, model.Releases, onUnit(oversizedRelease), "A release does not fit into the Secret of 1 MiB in which Helm keeps its chart, values and objects."),
		row("oversized-release", Warning, model.Releases, nil, "A release is within 1% of that limit, so that its notes and timestamps decide."),
		row("repeated-object", Error, model.FluxReleases, onUnit(clashingObjects), "A release has one object twice, which fails Flux's pass through Kustomize."),
		row("repeated-key", Error, model.FluxReleases, repeatedKeys(), "An object that is no hook has one YAML key twice, which fails Flux's pass through Kustomize."),
		row("null-field", Warning, model.Reconciled, onObject(refusedNulls), "With server-side apply, a custom resource has a null, and its CRD is not at hand."),
		row("unquoted", Error, model.FluxReleases, bareKeys(), "A key is a number, a date or a truth value for lack of quotes, which fails Flux's pass through Kustomize."),
		row("unquoted", Warning, model.FluxReleases, bareDates(), "A date has no quotes, so that pass rewrites it."),
		row("ignored-object", Warning, model.FluxReleases, onUnit(ignoredObjects), "Flux never applies an object in a chart's `crds/` that is no CRD, or one that is marked as `local-config`."),
		row("shared-object", Error, model.Releases, onUnit(labelledOwnNamespace), "A chart has its own Namespace, which Helm or helmfile must create beforehand for its labels or annotations."),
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
