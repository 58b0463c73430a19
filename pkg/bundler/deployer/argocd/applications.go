package argocd

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
)

const valuesRef = "values"

func (s Settings) childWithoutSource(folder localformat.Folder, component deploy.Component, prefersServerSide bool) application.Application {
	override := component.ArgoCD
	s.CascadeDelete = *cmp.Or(override.CascadeDelete, &s.CascadeDelete)
	app := s.application(s.NamePrefix + folder.Name)
	app.Metadata.Annotations = map[string]string{application.WaveAnnotation: strconv.Itoa(folder.Wave)}
	spec := &app.Spec
	spec.Destination = cmp.Or(override.Destination, s.target()).In(folder.Namespace)
	spec.IgnoreDifferences = override.IgnoreDifferences
	spec.SyncPolicy.SyncOptions = syncOptions(folder, prefersServerSide, override.SyncOptions)
	spec.SyncPolicy.Retry = s.childRetry(folder.IsChart(), component.DefaultRetry)
	if len(override.NamespaceLabels)+len(override.NamespaceAnnotations) > 0 {
		spec.SyncPolicy.ManagedNamespaceMetadata = &application.NamespaceMetadata{Labels: override.NamespaceLabels, Annotations: override.NamespaceAnnotations}
	}
	if override.ManualSync || override.Held {
		spec.SyncPolicy.Automated = nil
	}
	if override.Held {
		app.Metadata.Annotations[application.HeldAnnotation] = "true"
	}
	return app
}

// root returns the app-of-apps, which stays on Argo CD's own cluster. In Argo
// CD's globs * crosses /, so exclude keeps out an application.yaml within a chart.
func (s Settings) root() application.Application {
	root := s.application(s.AppName)
	root.Spec.Source = &application.Source{
		RepoURL: s.Repo, TargetRevision: s.Revision, Path: s.RepoPath,
		Directory: &application.Directory{Recurse: true, Include: "*/" + application.ChildFile, Exclude: "*/*/*"},
	}
	if s.OrderedUpgrades {
		root.Spec.Source.Directory, root.Spec.Source.Kustomize = nil, handDownRevision()
	}
	root.Spec.Destination = application.Destination{Server: application.InCluster, Namespace: s.Namespace}
	root.Spec.SyncPolicy.Retry = s.rootRetry()
	return root
}

func (s Settings) application(name string) application.Application {
	app := application.Application{
		APIVersion: application.APIVersion, Kind: "Application",
		Metadata: application.Metadata{Name: name, Namespace: s.Namespace},
		Spec: application.Spec{
			Project: s.Project, RevisionHistoryLimit: s.RevisionHistoryLimit,
			SyncPolicy: application.SyncPolicy{Automated: &application.Automated{Prune: true, SelfHeal: true}},
		},
	}
	if s.CascadeDelete {
		app.Metadata.Finalizers = []string{application.CascadeFinalizer}
	}
	return app
}

// folderSource always has Helm settings. Should Chart.yaml leave the folder
// before the root updates this Application, rendering then fails, where a
// source of no stated type would turn into a directory and prune everything.
func (s Settings) folderSource(folder localformat.Folder) *application.Source {
	helm := &application.Helm{ReleaseName: folder.ReleaseName()}
	if folder.Files.Has(localformat.ValuesFile) {
		helm.ValueFiles = []string{localformat.ValuesFile}
	}
	return &application.Source{RepoURL: s.Repo, TargetRevision: s.Revision, Path: path.Join(s.RepoPath, folder.Dir), Helm: helm}
}

func (s Settings) upstreamSources(folder localformat.Folder) *application.ChartWithValues {
	upstream := folder.Upstream
	chart := application.Source{
		RepoURL: upstream.Source, Chart: upstream.Chart, Path: upstream.Path, TargetRevision: upstream.Version,
		Helm: &application.Helm{ValueFiles: []string{path.Join("$"+valuesRef, s.RepoPath, folder.Dir, localformat.ValuesFile)}},
	}
	if folder.ReleaseName() != s.NamePrefix+folder.Name {
		chart.Helm.ReleaseName = folder.ReleaseName()
	}
	// With its scheme, Argo CD would take an OCI URL for the whole artifact. A
	// tag is literal, while an index finds a version with or without its v.
	if address.IsOCI(upstream.Source) {
		chart.RepoURL = strings.TrimPrefix(upstream.Source, address.OCIScheme)
	} else if upstream.Chart != "" {
		chart.TargetRevision = helmchart.WithoutV(upstream.Version)
	}
	return &application.ChartWithValues{Chart: chart, Values: application.Ref{RepoURL: s.Repo, TargetRevision: s.Revision, Ref: valuesRef}}
}

// isServerSide lets size decide first: client-side apply always fails on a large object, and server-side apply only may on a null.
func isServerSide(folder localformat.Folder, isPreferred bool) bool {
	return folder.Oversized || (isPreferred && !folder.HoldsNulls)
}

func syncOptions(folder localformat.Folder, prefersServerSide bool, own []string) []string {
	var options []string
	if folder.Namespace != "" {
		options = append(options, application.CreateNamespace)
	}
	if isServerSide(folder, prefersServerSide) {
		options = append(options, application.ServerSideApply)
	}
	for _, option := range own {
		key, _, _ := strings.Cut(option, "=")
		options = append(slices.DeleteFunc(options, func(other string) bool { return strings.HasPrefix(other, key+"=") }), option)
	}
	return options
}
