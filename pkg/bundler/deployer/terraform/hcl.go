package terraform

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
)

const (
	// moduleFile holds a module.
	moduleFile = "main.tf"

	applicationType = "argocd_application"
	projectType     = "argocd_project"
)

// moduleOf returns a module with the Applications of the folders, and with project if it is not nil. Sync waves order only
// the children of a parent Application, so each depends on those that its folder needs.
// One that is synced by hand may never be ready, so nothing waits for it. Only others of its kind
// depend on it, and for the rest what it waits for comes in its place.
func moduleOf(bundle deploy.Bundle, apps []application.Application, project *application.Project) filetree.Tree {
	file, needs := newModule(), deploy.Needs(bundle)
	var first []string
	if project != nil {
		first = []string{writeProject(file.Body(), *project)}
	}
	standsFor, lastByHand := make([][]string, len(apps)), make([][]string, len(apps))
	for i, app := range apps {
		var awaited, byHand []string
		for _, earlier := range needs[i] {
			awaited, byHand = append(awaited, standsFor[earlier]...), append(byHand, lastByHand[earlier]...)
		}
		if len(needs[i]) == 0 {
			awaited = first
		}
		awaited, byHand = slices.Compact(slices.Sorted(slices.Values(awaited))), slices.Compact(slices.Sorted(slices.Values(byHand)))
		resource, name := newResource(file.Body(), applicationType, app.Metadata)
		writeSpec(resource.block("spec"), app.Spec)
		syncsByItself := app.Spec.SyncPolicy.Automated != nil
		if syncsByItself {
			standsFor[i], lastByHand[i] = []string{name}, byHand
		} else {
			standsFor[i], lastByHand[i], awaited = awaited, []string{name}, slices.Concat(awaited, byHand)
		}
		resource.AppendNewline()
		resource.SetAttributeValue("cascade", cty.BoolVal(slices.Contains(app.Metadata.Finalizers, application.CascadeFinalizer)))
		resource.SetAttributeValue("wait", cty.BoolVal(syncsByItself))
		resource.references("depends_on", awaited)
		timeouts, limit := resource.block("timeouts"), "20m"
		if bundle.Folders[i].IsGate {
			limit = deploy.GateTimeout
		}
		timeouts.text("create", limit)
		timeouts.text("update", limit)
	}
	return finish(file, bundle.Marker)
}

// parentOf returns a module that calls the modules in dirs.
func parentOf(dirs []string, marker string) filetree.Tree {
	file := newModule()
	for _, dir := range dirs {
		file.Body().AppendNewline()
		body{file.Body().AppendNewBlock("module", []string{identifier(dir[strings.LastIndex(dir, "/")+1:])}).Body()}.text("source", "./"+dir)
	}
	return finish(file, marker)
}

func newModule() *hclwrite.File {
	file := hclwrite.NewEmptyFile()
	body{file.Body()}.block("terraform").block("required_providers").SetAttributeValue("argocd", cty.ObjectVal(map[string]cty.Value{
		"source": cty.StringVal("argoproj-labs/argocd"), "version": cty.StringVal("~> 7.16"),
	}))
	return file
}

func finish(file *hclwrite.File, marker string) filetree.Tree {
	return filetree.Tree{moduleFile: filetree.NewFile(append([]byte(marker), hclwrite.Format(file.Bytes())...))}
}

// identifier keeps names apart, since none has an underscore.
func identifier(name string) string {
	if name = strings.ReplaceAll(name, ".", "_"); name[0] <= '9' {
		return "_" + name
	}
	return name
}

func newResource(module *hclwrite.Body, kind string, metadata application.Metadata) (resource body, address string) {
	module.AppendNewline()
	name := identifier(metadata.Name)
	resource = body{module.AppendNewBlock("resource", []string{kind, name}).Body()}
	block := resource.block("metadata")
	block.text("name", metadata.Name)
	block.text("namespace", metadata.Namespace)
	block.pairs("annotations", metadata.Annotations)
	return resource, kind + "." + name
}

func writeSpec(out body, spec application.Spec) {
	out.text("project", spec.Project)
	if spec.RevisionHistoryLimit != nil {
		out.SetAttributeValue("revision_history_limit", cty.NumberIntVal(int64(*spec.RevisionHistoryLimit)))
	}
	if spec.Source != nil {
		writeSource(out, *spec.Source)
	} else {
		writeSource(out, spec.Sources.Chart)
		values := spec.Sources.Values
		writeSource(out, application.Source{RepoURL: values.RepoURL, TargetRevision: values.TargetRevision}).text("ref", values.Ref)
	}
	writeDestination(out, spec.Destination)
	writeSyncPolicy(out.block("sync_policy"), spec.SyncPolicy)
	for _, ignored := range spec.IgnoreDifferences {
		block := out.block("ignore_difference")
		block.text("group", ignored.Group)
		block.text("kind", ignored.Kind)
		block.text("name", ignored.Name)
		block.text("namespace", ignored.Namespace)
		block.list("json_pointers", ignored.JSONPointers)
		block.list("jq_path_expressions", ignored.JQPathExpressions)
		block.list("managed_fields_managers", ignored.ManagedFieldsManagers)
	}
}

func writeSource(spec body, source application.Source) body {
	out := spec.block("source")
	out.text("repo_url", source.RepoURL)
	out.text("chart", source.Chart)
	out.text("target_revision", source.TargetRevision)
	// The provider turns an absent path into ".", and Argo CD would then deploy the top of the repository.
	out.SetAttributeValue("path", cty.StringVal(source.Path))
	if source.Helm != nil {
		helm := out.block("helm")
		helm.text("release_name", source.Helm.ReleaseName)
		helm.list("value_files", source.Helm.ValueFiles)
	}
	return out
}

func writeDestination(spec body, destination application.Destination) body {
	out := spec.block("destination")
	out.text("server", destination.Server)
	out.text("name", destination.Name)
	out.text("namespace", destination.Namespace)
	return out
}

func writeSyncPolicy(out body, policy application.SyncPolicy) {
	out.list("sync_options", policy.SyncOptions)
	if policy.Automated != nil {
		automated := out.block("automated")
		automated.SetAttributeValue("prune", cty.BoolVal(policy.Automated.Prune))
		automated.SetAttributeValue("self_heal", cty.BoolVal(policy.Automated.SelfHeal))
	}
	if metadata := policy.ManagedNamespaceMetadata; metadata != nil {
		block := out.block("managed_namespace_metadata")
		block.pairs("labels", metadata.Labels)
		block.pairs("annotations", metadata.Annotations)
	}
	if policy.Retry != nil {
		retry := out.block("retry")
		retry.text("limit", strconv.Itoa(policy.Retry.Limit))
		backoff := retry.block("backoff")
		backoff.text("duration", policy.Retry.Backoff.Duration)
		backoff.text("factor", strconv.Itoa(policy.Retry.Backoff.Factor))
		backoff.text("max_duration", policy.Retry.Backoff.MaxDuration)
	}
}

func writeProject(module *hclwrite.Body, project application.Project) (address string) {
	resource, name := newResource(module, projectType, project.Metadata)
	spec := resource.block("spec")
	spec.list("source_repos", project.Spec.SourceRepos)
	for _, destination := range project.Spec.Destinations {
		// Here the provider requires a namespace, even an empty one.
		writeDestination(spec, destination).SetAttributeValue("namespace", cty.StringVal(destination.Namespace))
	}
	for _, allowed := range project.Spec.ClusterResourceWhitelist {
		block := spec.block("cluster_resource_whitelist")
		block.SetAttributeValue("group", cty.StringVal(allowed.Group))
		block.text("kind", allowed.Kind)
	}
	return name
}
