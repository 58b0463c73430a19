package verify

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/kustomize"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// causeOf returns the particular error that a failure comes under, or nil.
func causeOf(err error) error {
	for _, cause := range []error{model.ErrBadPath, model.ErrUnknownRef, model.ErrOCIParent, helmchart.ErrLongName} {
		if errors.Is(err, cause) {
			return cause
		}
	}
	return nil
}

// failure reports those of one cause.
func failure(cause error, remedy string) onFailure {
	return func(r *reporter, unit *model.Unit, err error) {
		if message, _ := problem.Split(err); errors.Is(causeOf(err), cause) {
			r.reportSpec(unit, fieldNamedIn(unit, message), strings.TrimPrefix(message, cause.Error()+": "), remedy)
		}
	}
}

func longReleaseName(r *reporter, unit *model.Unit, err error) {
	if message, _ := problem.Split(err); errors.Is(causeOf(err), helmchart.ErrLongName) {
		field := "helm.releaseName"
		if unit.Release != nil {
			field = "releaseName in the recipe"
		}
		r.report(unit, "", message, "shorten the name, or set "+field)
	}
}

func otherFailure(r *reporter, unit *model.Unit, err error) {
	if causeOf(err) != nil {
		return
	}
	message, remedy := problem.Split(err)
	if _, isOfSet := errors.AsType[setFailure](err); isOfSet {
		remedy = cmp.Or(remedy, "mend the ApplicationSet's generators or its template")
	} else if failed, ok := errors.AsType[kustomize.BuildError](err); ok && strings.HasSuffix(failed.Cause, fs.ErrNotExist.Error()) {
		remedy = cmp.Or(remedy, "correct the path, or commit what is missing")
	} else if ok {
		remedy = cmp.Or(remedy, "mend it so that kustomize build works")
	} else if helmchart.IsOfMetadata(err) {
		remedy = cmp.Or(remedy, "correct that field in "+helmchart.MetadataFile)
	}
	remedy = cmp.Or(remedy, "mend the source or its values; if it depends on the cluster, pass --kube-version and --api-versions")
	violations, isRefused := errors.AsType[helmchart.SchemaError](err)
	if !isRefused {
		r.addAt(unit, r.failurePlace(unit, err), Finding{Message: message, Remedy: remedy})
	}
	for _, violation := range violations {
		at, found := r.placeOfSet(unit, violation.Keys)
		if !found {
			at = r.unitPlace(unit, "")
		}
		r.addAt(unit, at, Finding{Field: strings.Join(violation.Keys, "."), Message: helmchart.SchemaError{violation}.Error(), Remedy: remedy})
	}
}

func skippedFiles(r *reporter, unit *model.Unit) {
	for _, name := range unit.Skipped {
		if len(r.misspellingsIn(name)) == 0 {
			r.report(unit, name, "it has no kind, so Argo CD skips it and prunes what it once held", "check the spelling of kind")
		}
	}
}

func outOfReach(r *reporter, unit *model.Unit) {
	for _, what := range unit.NotChecked {
		message, remedy := problem.Split(errors.New(what))
		if strings.HasSuffix(what, "(--offline)") {
			remedy = "run without --offline"
		}
		r.add(unit, "", Finding{
			Message: "not checked: " + message, Remedy: cmp.Or(remedy, "remove the cause, or check it in another way and accept this"),
			Unfetched: slices.Contains(unit.Unfetched, what),
		})
	}
}

func rendersNothing(r *reporter, unit *model.Unit) {
	if policy, _ := unit.Spec.ArgoCD(); len(unit.Objects) > 0 || policy.AllowsEmpty() {
		return
	}
	finding := Finding{Message: "it renders no object, yet Argo CD will show it Synced and Healthy", Remedy: "check its path and values, remove it, or set automated.allowEmpty"}
	if isEmptyOnPurpose(unit) || r.isSwitchedOff(unit) || r.isDisabled(unit) {
		finding.Severity = Warning
	} else if api := unknownAPIOf(unit); api != "" {
		finding.Severity, finding.Message = Warning, finding.Message+", unless the cluster has "+api+", which its chart asks for"
	}
	r.add(unit, "", finding)
}

// isSwitchedOff is true for a generated Application whose chart does deploy something in another.
func (r *reporter) isSwitchedOff(unit *model.Unit) bool {
	return unit.Set != nil && len(unit.Charts) == 1 && slices.ContainsFunc(r.tree.Units, func(other *model.Unit) bool {
		return len(other.Objects) > 0 && len(other.Charts) == 1 && other.Charts[0].Digest == unit.Charts[0].Digest
	})
}

// isDisabled is true for a hand-written Application, outside a change, whose values switch something off with enabled and nothing on.
func (r *reporter) isDisabled(unit *model.Unit) bool {
	if !r.mayBeRunning() || r.tree.Checkout.IsGenerated(unit.File) || len(unit.Charts) != 1 {
		return false
	}
	values := fields.Object(unit.Charts[0].Values)
	switches := []any{values["enabled"]}
	for key := range values {
		switches = append(switches, values.At(fields.Path{key, "enabled"}))
	}
	return slices.Contains(switches, any(false)) && !slices.Contains(switches, any(true))
}

// unknownAPIOf returns an API that a unit's chart asks for, and that its cluster may have although nothing shows it.
func unknownAPIOf(unit *model.Unit) string {
	if unit.Index.Given.Snapshot != nil {
		return ""
	}
	known := unit.Index.Known.Capabilities()
	for _, chart := range unit.Charts {
		for _, name := range chart.Files.Paths() {
			for _, api := range helmchart.AskedAPIs(chart.Files[name].Data) {
				if api != helmchart.AnyAPI && !slices.Contains(known, api) {
					return api
				}
			}
		}
	}
	return ""
}

var describesOnly = regexp.MustCompile(`(^|/)(Chart\.yaml|(values|secrets)[^/]*|README[^/]*|\.helmignore|kustomization\.ya?ml)$`)

// isEmptyOnPurpose is true for a chart or a kustomization of the repository that has nothing to render, whatever its values.
func isEmptyOnPurpose(unit *model.Unit) bool {
	isFolder := func(name string) bool {
		return slices.ContainsFunc(unit.Charts, func(c model.Chart) bool { return c.Dir == name })
	}
	return len(unit.Read) > 0 && !slices.ContainsFunc(unit.Charts, func(c model.Chart) bool { return c.Dir == "" }) &&
		!slices.ContainsFunc(unit.Read, func(name string) bool { return !describesOnly.MatchString(name) && !isFolder(name) })
}

func onlyHooks(r *reporter, unit *model.Unit) {
	isSkipped := func(o model.Object) bool { return o.Annotations["argocd.argoproj.io/hook"] == "Skip" }
	if unit.IsEmpty() && slices.ContainsFunc(unit.Objects, func(o model.Object) bool { return !isSkipped(o) }) {
		r.report(unit, "", "it renders only hooks, which never start a sync", "remove the hook annotations, or add an object that is not a hook")
	}
}

func unknownHooks(r *reporter, unit *model.Unit) {
	for _, object := range slices.Concat(unit.Dropped, unit.Objects) {
		if hook, known := apply.UnknownHook(unit.Spec.Policy, object.Subject()); hook != "" && !object.IsApplied() {
			r.reportObject(unit, object, fmt.Sprintf("%s is a hook of the unknown phase %q, so it is never applied", nameOf(unit, object), hook), "write one of "+strings.Join(known, ", "))
		}
	}
}

// strayFiles finds what the glob of an app-of-apps takes beside its children.
func strayFiles(r *reporter, unit *model.Unit) {
	if len(unit.Children) == 0 {
		return
	}
	usual, isBundleRoot := usualDepth(unit.Taken), r.tree.Checkout.IsGenerated(unit.File)
	for _, file := range unit.Taken {
		if file.Include == "" || r.tree.Checkout.IsGenerated(file.Path) {
			continue
		}
		folder := path.Base(path.Dir(file.Path))
		number, _, _ := strings.Cut(folder, "-")
		crosses := strings.Contains(file.Include, "/") && !application.Matcher(file.Include, '/')(file.Relative)
		var reason string
		switch {
		case crosses && (isBundleRoot || !file.HasArgoObject || strings.Count(file.Relative, "/") > usual):
			reason = "in Argo CD's globs * crosses /"
		case strings.HasPrefix(folder, ".") && folder != ".", crosses && strings.Contains("/"+file.Relative, "/."):
			reason = "Argo CD reads hidden folders too"
		case isBundleRoot && len(number) >= 3 && strings.Trim(number, "0123456789") == "":
			reason = "it lies in a numbered folder, but checksums.txt does not list it"
		case isBundleRoot && !file.HasArgoObject:
			reason = "it holds no Application"
		default:
			continue
		}
		r.report(unit, file.Path, fmt.Sprintf("the glob %s takes this file: %s", file.Include, reason), "delete it, move it, or exclude it")
	}
}

// usualDepth returns how deep most files lie, and of two such depths the lesser. A glob that takes them was written to reach there.
func usualDepth(files []model.TakenFile) (usual int) {
	counts := map[int]int{}
	for _, file := range files {
		depth := strings.Count(file.Relative, "/")
		if counts[depth]++; counts[depth] > counts[usual] || (counts[depth] == counts[usual] && depth < usual) {
			usual = depth
		}
	}
	return usual
}

// unlistedFiles finds Applications that the generated kustomization of a bundle's root would list if it were made now.
func unlistedFiles(r *reporter, unit *model.Unit) {
	files := r.tree.Checkout
	for _, source := range unit.Spec.Sources {
		if len(unit.Children) == 0 || !files.IsGenerated(path.Join(source.Path, "kustomization.yaml")) || !files.IsOwn(source.RepoURL) {
			continue
		}
		folders, _ := fs.ReadDir(files.FS, path.Clean(source.Path)) // it was rendered a moment ago
		for _, folder := range folders {
			name := path.Join(source.Path, folder.Name(), application.ChildFile)
			if filetree.Exists(files.FS, name) && !slices.Contains(unit.Read, name) && !strings.HasPrefix(folder.Name(), ".") {
				r.report(unit, name, "the root's kustomization.yaml does not list it, so it is never deployed", "run aicr bundle again")
			}
		}
	}
}
