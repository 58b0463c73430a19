package walk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/kustomize"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// The build options of argocd-cm that the walk heeds.
const (
	enableHelm    = "--enable-helm"
	enablePlugins = "--enable-alpha-plugins"
	unrestricted  = "LoadRestrictionsNone"
)

// kustomizeInput is a folder, since only building shows which files a kustomization reads,
// and what Kustomize would fetch or have Helm render.
type kustomizeInput struct {
	checkout *Checkout
	at       folder
	overlay  overlay
	// charts are by the file that is to hold their objects.
	charts map[string]inflation
}

func (r *resolver) kustomize(ctx context.Context, source Source, at folder) (toolInput, error) {
	g := gatherer{resolver: r, source: source, seen: map[[2]string]bool{}, inherited: map[string]string{}, kustomizeInput: kustomizeInput{
		checkout: r.checkout, at: at, charts: map[string]inflation{}, overlay: overlay{base: at.fsys, files: filetree.Tree{}, mounts: map[string]fs.FS{}},
	}}
	if g.gather(ctx, at.dir, ""); len(r.Errors)+len(r.NotChecked) > 0 {
		return nil, nil //nolint:nilnil // the causes are recorded
	}
	return g.kustomizeInput, nil
}

func (kustomizeInput) isLeaf() bool { return false }

func (k kustomizeInput) render(ctx context.Context, w *Walker, known facts) (out Rendering) {
	if out.usesSettings = len(k.charts) > 0; out.usesSettings && known.isKnown && !known.has(enableHelm) {
		out.record(needsOption(errors.New("the kustomization has helmCharts, which the tree's argocd-cm does not enable"), enableHelm))
		return out
	}
	k.overlay.files = maps.Clone(k.overlay.files)
	for _, name := range slices.Sorted(maps.Keys(k.charts)) {
		if file := k.charts[name].outside; file != "" && !known.has(unrestricted) {
			out.record(known.restricted(fmt.Errorf("the value file %s is outside the folder of its kustomization", file)))
			return out
		}
		text, err := k.charts[name].inflate(ctx, w, known)
		if out.record(err); err != nil {
			return out
		}
		k.overlay.files.Add(name, text)
	}
	key := fmt.Sprint([]string{k.at.id, k.at.dir, k.overlay.files.Digest()}, known.has(unrestricted))
	built, err := k.checkout.builds.Do(key, func() (Rendering, error) { return k.build(ctx, w, known.has(unrestricted)) })
	out.add(built, 0)
	if err != nil {
		out.usesSettings = true
		out.record(known.explain(err))
	}
	return out
}

func (k kustomizeInput) build(ctx context.Context, w *Walker, isUnrestricted bool) (out Rendering, err error) {
	files := &watched{overlay: k.overlay}
	built, err := kustomize.Build(ctx, files, k.at.dir, kustomize.Options{Unrestricted: isUnrestricted})
	if k.at.inCheckout {
		out.Read = slices.DeleteFunc(built.Read.Paths(), isGathered)
	}
	if err := cmp.Or(files.locked, err); err != nil {
		return out, err
	}
	parsed, err := manifest.ParseLeniently(k.at.dir+" (as built)", built.YAML)
	out.Objects = from(w.outline(parsed), k.at.dir, k.at)
	traceApplications(out.Objects, built.Read)
	return out, err
}

// explain tells a failure from what only Argo CD's settings, or a plugin, could decide.
func (s settings) explain(err error) error {
	isPlugin := strings.Contains(err.Error(), "external plugin") || strings.Contains(err.Error(), "unable to find plugin root")
	isRestricted := strings.Contains(err.Error(), "security; file")
	remote, isRemote := errors.AsType[*kustomize.RemoteError](err)
	switch {
	case isRemote:
		return notCheckedError(remote.Error())
	case isPlugin && s.isKnown && !s.has(enablePlugins):
		return needsOption(errors.New("the kustomization has a plugin, which the tree's argocd-cm does not enable"), enablePlugins)
	case isPlugin:
		return notCheckedError("what a Kustomize plugin renders")
	case strings.Contains(err.Error(), "must specify "+enableHelm):
		return notCheckedError("a HelmChartInflationGenerator that is not alone in a file of its own")
	case isRestricted:
		return s.restricted(err)
	}
	return err
}

// restricted explains a refusal to read outside a kustomization's folder.
func (s settings) restricted(err error) error {
	if !s.isKnown && s.mayBeHidden {
		return notCheckedError("the kustomization reads outside its folder, and argocd-cm, which may allow that, was not found")
	}
	return needsOption(err, "--load-restrictor "+unrestricted)
}

func needsOption(err error, option string) error {
	return problem.Advise(err, "add "+option+" to kustomize.buildOptions in argocd-cm")
}

// traceApplications leads the children of a root with ordered upgrades back to their application.yaml.
func traceApplications(objects []Object, read filetree.Tree) {
	files := map[string][]string{}
	for name, file := range read {
		if path.Base(name) != application.ChildFile {
			continue
		}
		text, _ := yamldoc.Text(name, file.Data)
		defined, _ := manifest.ParseLeniently(name, text) // it may be a patch
		for _, object := range defined {
			if (Object{Object: object}).IsArgo("Application") {
				files[object.Name] = append(files[object.Name], name)
			}
		}
	}
	for i, object := range objects {
		if names := files[object.Name]; object.IsArgo("Application") && len(names) == 1 {
			objects[i].File = names[0]
		}
	}
}
