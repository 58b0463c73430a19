package verify

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/naming"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/projects"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

func (v *verifier) checkNamesakes() {
	for _, namesake := range v.tree.Namesakes() {
		v.report(Warning, "duplicate-name", namesake.App, "",
			"the Application in "+v.tree.Checkout.Display(namesake.Other.Definition.File)+" has this name too, so this one is taken to be for another Argo CD",
			"if one Argo CD has both, rename one; otherwise accept this, or check each by its --root")
	}
}

// checkSpec finds what shows in an Application's own fields.
func (v *verifier) checkSpec(app *walk.App) {
	if first := app.DuplicateOf; first != nil {
		v.report(Error, "duplicate-name", app, "", "the Application in "+v.tree.Checkout.Display(first.Definition.File)+" has this name too", "rename or remove one")
	}
	if len(app.OwnName()) > naming.MaxApplication {
		v.report(Error, "long-name", app, "", fmt.Sprintf("the name has %d characters, and a tracking label holds %d", len(app.OwnName()), naming.MaxApplication), "shorten it")
	}
	if destination := app.Spec.Destination; (destination.Server == "") == (destination.Name == "") && len(app.Sources()) > 0 {
		v.report(Error, "destination", app, "", "the destination needs a server or a name, and not both", "give exactly one")
	}
	if namespace := app.Spec.Destination.Namespace; namespace != "" && len(validation.IsDNS1123Label(namespace)) > 0 {
		v.report(Error, "destination", app, "", fmt.Sprintf("%q cannot be the name of a namespace", namespace), "use at most 63 lower-case letters, digits and hyphens")
	}
	for i, source := range app.Sources() {
		if strings.Contains(source.RepoURL, "YOUR-ORG/YOUR-REPO") || strings.Contains(source.RepoURL, "{{") || source.RepoURL == "" {
			v.report(Error, "placeholder-repo", app, "", fmt.Sprintf("%q is no real repository", source.RepoURL), "run aicr bundle with --repo")
		}
		if source.Ref != "" && source.Path != "" && deploysByAccident(app, i) {
			v.report(Error, "ref-with-path", app, "", fmt.Sprintf("the source with ref: %s has path: %s, so Argo CD also deploys the YAML there", source.Ref, source.Path),
				"remove the path; $"+source.Ref+" always starts at the top of the repository")
		}
		if v.floats(app, source) {
			v.report(Warning, "floating-version", app, "", fmt.Sprintf("the chart's version %q can come to mean another", source.TargetRevision), "give an exact version, tag or commit")
		}
	}
}

// deploysByAccident tells a path that was meant for the value files from one
// that names manifests to deploy, which Argo CD allows beside a ref.
func deploysByAccident(app *walk.App, index int) bool {
	ref := app.Sources()[index]
	dir := path.Clean(ref.Path)
	lendsFromThere := slices.ContainsFunc(app.Sources(), func(s walk.Source) bool {
		return slices.ContainsFunc(s.ValueFiles(), func(file string) bool { return strings.HasPrefix(file, "$"+ref.Ref+"/"+dir+"/") })
	})
	return dir == "." || slices.ContainsFunc(app.Objects, func(o walk.Object) bool {
		return o.Source == index && (o.IsArgo("Application") || (lendsFromThere && ref.Directory == nil && o.File != dir))
	})
}

func (v *verifier) floats(app *walk.App, source walk.Source) bool {
	revision := source.TargetRevision
	if source.Chart != "" || (address.IsOCI(source.RepoURL) && !v.tree.Checkout.IsOwn(source.RepoURL)) {
		inRegistry := address.IsOCI(source.RepoURL) || !strings.Contains(source.RepoURL, "://")
		return !helmchart.IsExact(revision, inRegistry) && !strings.HasPrefix(revision, "sha256:")
	}
	isChart := source.Helm != nil || len(app.Charts) > 0
	return isChart && source.Path != "" && !v.tree.Checkout.IsOwn(source.RepoURL) &&
		(slices.Contains([]string{"", "HEAD", "main", "master"}, revision) || walk.IsRange(revision))
}

// checkRendering finds what kept an Application from rendering, or from rendering anything.
func (v *verifier) checkRendering(app *walk.App) {
	for _, err := range app.Errors {
		message, remedy := problem.Split(err)
		switch {
		case errors.Is(err, walk.ErrBadPath):
			v.report(Error, "bad-path", app, "", strings.TrimPrefix(message, walk.ErrBadPath.Error()+": "), "give a relative path to something that is committed in the repository")
		case errors.Is(err, walk.ErrUnknownRef):
			v.report(Error, "unknown-ref", app, "", strings.TrimPrefix(message, walk.ErrUnknownRef.Error()+": "), "add that source, or correct the name")
		case errors.Is(err, walk.ErrOCIParent):
			v.report(Error, "oci-parent", app, "", strings.TrimPrefix(message, walk.ErrOCIParent.Error()+": "), "remove oci:// from repoURL, and keep chart")
		case errors.Is(err, helmchart.ErrLongName):
			v.report(Error, "long-name", app, "", message, "shorten the name, or set helm.releaseName")
		case remedy != "":
			v.report(Error, "render-failed", app, "", message, remedy)
		default:
			v.report(Error, "render-failed", app, "", message, "mend the source or its values; if it depends on the cluster, pass --kube-version and --api-versions")
		}
	}
	for _, name := range app.Skipped {
		v.report(Warning, "skipped-file", app, name, "it has no kind, so Argo CD passes over it and prunes what it once held", "check the spelling of kind")
	}
	for _, what := range app.NotChecked {
		remedy := "remove the cause, or check it in another way and accept this"
		if strings.HasSuffix(what, "(--offline)") {
			remedy = "run without --offline"
		}
		v.report(Warning, notChecked, app, "", "not checked: "+what, remedy)
	}
	switch {
	case len(app.Remarks()) > 0, len(app.Objects) == 0 && app.Spec.ArgoCD.AllowsEmpty():
	case len(app.Objects) == 0:
		v.report(Error, "renders-nothing", app, "", "it renders no object, yet Argo CD will show it Synced and Healthy", "check its path and values, remove it, or set automated.allowEmpty")
	case !slices.ContainsFunc(app.Objects, func(o walk.Object) bool { return !app.Treat(o).IsHook }):
		v.report(Error, "only-hooks", app, "", "it renders only hooks, which never start a sync", "remove the hook annotations, or add an object that is no hook")
	}
}

// checkTakenFiles finds what the glob of an app-of-apps takes beside its children.
func (v *verifier) checkTakenFiles(app *walk.App) {
	for _, file := range app.Taken {
		if file.Source.Directory == nil || file.Source.Directory.Include == "" || len(app.Children) == 0 || v.tree.Checkout.IsGenerated(file.Path) {
			continue
		}
		include := file.Source.Directory.Include
		folder := path.Base(path.Dir(file.Path))
		number, _, _ := strings.Cut(folder, "-")
		isBundleRoot := v.tree.Checkout.IsGenerated(app.Definition.File)
		var reason string
		switch {
		case strings.Contains(include, "/") && !application.Matcher(include, '/')(file.Relative):
			reason = "in Argo CD's globs * crosses /"
		case strings.HasPrefix(folder, ".") && folder != ".":
			reason = "Argo CD reads hidden folders too"
		case isBundleRoot && len(number) >= 3 && strings.Trim(number, "0123456789") == "":
			reason = "it lies in a numbered folder, but checksums.txt does not list it"
		case isBundleRoot && !slices.ContainsFunc(file.Objects, func(o walk.Object) bool { return o.Group() == "argoproj.io" }):
			reason = "it holds no Application"
		default:
			continue
		}
		v.report(Error, "stray-file", app, file.Path, fmt.Sprintf("the glob %s takes this file: %s", include, reason), "delete it, move it, or exclude it")
	}
}

// checkUnlistedFiles finds Applications that the generated kustomization of a bundle's root would list if it were made now.
func (v *verifier) checkUnlistedFiles(app *walk.App) {
	checkout := v.tree.Checkout
	for _, source := range app.Sources() {
		if len(app.Children) == 0 || !checkout.IsGenerated(path.Join(source.Path, "kustomization.yaml")) || !checkout.IsOwn(source.RepoURL) {
			continue
		}
		folders, _ := fs.ReadDir(checkout.FS, path.Clean(source.Path)) // it was rendered a moment ago
		for _, folder := range folders {
			name := path.Join(source.Path, folder.Name(), application.ChildFile)
			if filetree.Exists(checkout.FS, name) && !slices.Contains(app.Read, name) && !strings.HasPrefix(folder.Name(), ".") {
				v.report(Error, "unlisted-file", app, name, "the root's kustomization.yaml does not list it, so it is never deployed", "run aicr bundle again")
			}
		}
	}
}

// checkProjects holds each Application against its AppProject, if the tree has that.
func (v *verifier) checkProjects() {
	known := projects.In(v.tree)
	for _, app := range v.tree.Apps {
		if project, found := known.Of(app); found {
			for _, what := range project.Forbids(v.tree, app) {
				v.report(Error, "project-forbids", app, project.File, "the AppProject "+project.Name+" does not allow "+what, "allow it there, or change the Application")
			}
		}
	}
}
