package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/aicr-bundler/aicr/pkg/internal/deployers"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/cluster"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/snapshot"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/appset"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/checkout"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/verify"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
	"github.com/aicr-bundler/aicr/pkg/internal/worker"
)

// aboutDir is a paragraph in the help of each command that walks.
const aboutDir = `DIR is a bundle of any deployer, a site, or a checkout of any Argo CD repository. With Flux,
Helm and helmfile, each release counts as an Application. By default, DIR is the one that
aicr.yaml is about, and that file has the flags for it.`

// walking holds the flags of the commands that render a folder.
type walking struct {
	file               *settingsFile
	roots, crds        []string
	clusters, snapshot string
	fetch              fetch.Options
	options            walk.Options
	timeout            time.Duration
	snapshots          snapshot.Reader
	// fetcher is open while with runs.
	fetcher *fetch.Client
}

// addFlags is for a command that has its RunE. folderIn finds DIR among its arguments.
func (w *walking) addFlags(command *cobra.Command, folderIn func(args []string) string) {
	flags := command.Flags()
	w.file = addFolderSettings(command, folderIn)
	addCluster(command, &w.options.OnlyCluster)
	flags.StringArrayVar(&w.roots, "root", nil, "start at the file, folder, kustomization or chart at `PATH` instead of searching for root Applications")
	flags.StringVar(&w.clusters, "clusters", "", "let ApplicationSets see the clusters in `FILE` too: cluster Secrets, or what argocd cluster list -o yaml prints")
	flags.Var(&once{target: &w.snapshot}, "snapshot", "start from the cluster that aicr snapshot has recorded in `FILE`")
	flags.StringVar(&w.options.Cluster.Version, "kube-version", "", "the cluster's Kubernetes `VERSION` (default the snapshot's, or "+helmchart.DefaultKubeVersion+")")
	flags.StringSliceVar(&w.options.Cluster.APIs, "api-versions", nil, "`APIS` that the cluster has beyond the built-in ones and those of the CRDs that DIR installs")
	flags.StringArrayVar(&w.crds, "crds", nil, "assume that every cluster has the CRDs in this file or `DIR`")
	addHelmVersion(command, &w.options.Render.Helm, "3, or what the snapshot's Argo CD has")
	flags.StringVar(&w.options.Render.HelmBinary, "helm-binary", "", "render charts with this Helm `PROGRAM` instead of a built-in one")
	addRenderTimeout(flags, &w.timeout)
	addFetchFlags(flags, &w.fetch)
}

func addCluster(command *cobra.Command, name *string) {
	command.Flags().Var(&once{target: name}, "cluster", "report only on the cluster called `NAME`, and on the Applications that lead there")
}

// with runs use with a walker, and the folders that the arguments name.
func (w *walking) with(command *cobra.Command, arguments []string, use func(walker *walk.Walker, dirs []string) error) error {
	var problems problem.List
	if command.Flags().Changed("kube-version") {
		problems.CollectAt(problem.Flag("kube-version"), cluster.CheckVersion(w.options.Cluster.Version))
	}
	problems.CollectAt(problem.Flag("snapshot"), w.loadSnapshot())
	crds, err := w.loadCRDs(command.Context())
	problems.Collect(err)
	w.options.Cluster, w.options.OverridesSites = w.options.Cluster.With(crds), w.file.typed["kube-version"] != nil
	if _, err := exec.LookPath(w.options.Render.HelmBinary); w.options.Render.HelmBinary != "" && err != nil {
		problems.Add(problem.Flag("helm-binary"), "no such program", "give the name or the path of helm")
	}
	if w.clusters != "" && problems.Collect(git.CheckLinks(command.Context(), w.clusters)) {
		w.options.Clusters, err = appset.LoadClusters(w.clusters)
		problems.Collect(err)
	}
	w.roots = slices.DeleteFunc(w.roots, func(root string) bool { return root == "" })
	w.file.anchorRoots(w.roots, arguments[len(arguments)-1])
	w.options.Progress = showProgress(command.ErrOrStderr(), time.Second)
	w.fetch.Progress = command.ErrOrStderr()
	if problems.Collect(fetch.Check(w.fetch)); len(problems) > 0 {
		return problems.Err()
	}
	store := fetch.OpenStore()
	defer store.Close()
	if w.options.Render.Store = store; w.options.Render.HelmBinary == "" && len(w.options.Only) == 0 && store.IsEmpty() {
		helmchart.Expect(command.Context(), 2)
	}
	fetcher := fetch.New(w.fetch)
	defer fetcher.Close()
	command.SetContext(worker.WithTimeout(command.Context(), w.timeout, command.ErrOrStderr()))
	var open func(dirs []string) error
	open = func(dirs []string) error {
		if len(dirs) == len(arguments) {
			w.fetcher = fetcher
			return use(walk.New(fetcher, w.options), dirs)
		}
		return withFolder(command, fetcher, arguments[len(dirs)], func(dir, _ string) error { return open(append(dirs, dir)) })
	}
	return open(nil)
}

func (w *walking) loadSnapshot() error {
	w.options.ReadsSnapshots, w.options.SnapshotOverridesSites = true, w.file.typed["snapshot"] != nil
	if w.snapshot == "" {
		return nil
	}
	file, err := input.Load(w.snapshot, nil)
	if err == nil {
		w.options.Snapshot, err = w.snapshots.Read(file.Name, file.Text)
	}
	return err
}

func (w *walking) loadCRDs(ctx context.Context) ([]*manifest.Outline, error) {
	if len(w.crds) == 0 {
		return nil, nil
	}
	fence, err := w.file.taken.Fence(ctx, w.file.typed)
	if err != nil {
		return nil, err
	}
	defer fence.Close()
	return verify.LoadCRDs(ctx, w.crds, func(top, name string) bool { return fence.Bars("crds", top, name) })
}

// withTree runs use with the tree of the checkout in dir.
func (w *walking) withTree(command *cobra.Command, dir string, use func(*model.Tree) error) error {
	return w.with(command, []string{dir}, func(walker *walk.Walker, dirs []string) error {
		files, err := checkout.Open(command.Context(), dirs[0], deployers.Formats(), w.roots...)
		if err != nil {
			return err
		}
		defer files.Close()
		tree, err := walker.Walk(command.Context(), files)
		if err != nil {
			return err
		}
		tell(command, "note", tree.Assumptions)
		return use(tree)
	})
}

// printReport prints what holds the text of charts and manifests, which may be anyone's.
func printReport(command *cobra.Command, text string) error {
	return printText(command, markup.Inert(text))
}

func printReportJSON[T any](command *cobra.Command, document T) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return cmp.Or(encoder.Encode(document), printText(command, markup.InertJSON(text.String())))
}

// incomplete is the error for a result that lacks what some Applications deploy.
func incomplete(units []*model.Unit) error {
	if err := model.Incomplete(units); err != nil {
		return errors.New(err.Error() + "\n" + strings.TrimSuffix("the result is incomplete: "+model.Coverage(units), ": "))
	}
	return nil
}
