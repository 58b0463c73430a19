package verify

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/naming"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

func duplicateName(r *reporter, unit *model.Unit) {
	if first := unit.DuplicateOf; first != nil && first.File == unit.File && first.Parent != unit.Parent && first.Parent != nil && unit.Parent != nil {
		r.addAt(unit, r.unitPlace(unit, "metadata.name"), Finding{
			Message: "both " + first.Parent.Name + " and " + unit.Parent.Name + " create it", Remedy: "leave it to one of the two", cause: first.Parent.Name + " " + unit.Parent.Name,
		})
	} else if first != nil && first.Set != nil && unit.Set != nil && first.Set.Digest == unit.Set.Digest {
		r.addAt(unit, r.unitPlace(unit, "metadata.name"), Finding{
			Message: "the ApplicationSet " + unit.Set.Name + " generates two Applications called " + unit.Spec.Name,
			Remedy:  "put into the template's name what tells the two apart, or narrow the generators", cause: unit.Set.Name,
		})
	} else if first != nil {
		r.reportSpec(unit, "metadata.name", "the Application in "+r.tree.Checkout.Display(first.File)+" has this name too", "rename or remove one")
	}
}

func namesakes(r *reporter) {
	for _, namesake := range r.tree.Namesakes {
		r.add(namesake.Unit, "", Finding{
			Message: "the " + namesake.Kind + " in " + r.tree.Checkout.Display(namesake.Other.File) + " has this name too, so this one is taken to be for another Argo CD",
			Remedy:  "if one Argo CD has both, rename one; otherwise accept this, or check each by its --root", cause: "another Argo CD",
			NeedsConfirming: r.joinsKnownArgoCD(namesake.Unit, namesake.Other) || r.joinsKnownArgoCD(namesake.Other, namesake.Unit),
		})
	}
}

// joinsKnownArgoCD is true if a change brings a unit that takes another's name, and brings no tree for a second Argo CD with it:
// the unit lies below one that was there before, or is a root while the other is created by a parent.
func (v *verifier) joinsKnownArgoCD(unit, other *model.Unit) bool {
	isOld := func(unit *model.Unit) bool { return v.base().units[unit.Name] }
	return !isOld(unit) && (slices.ContainsFunc(unit.Lineage(), isOld) || (unit.Parent == nil && other.Parent != nil && isOld(other)))
}

func longName(r *reporter, unit *model.Unit) {
	if length := len(unit.Spec.Name); length > naming.MaxApplication && !unit.IsLoose {
		r.reportSpec(unit, "metadata.name", fmt.Sprintf("the name has %d characters, but the label with which Argo CD tracks objects holds at most %d", length, naming.MaxApplication), "shorten it")
	}
}

func badDestination(r *reporter, unit *model.Unit) {
	to := unit.Spec.Destination
	if (to.Server == "") == (to.Name == "") && len(unit.Spec.Sources) > 0 {
		r.reportSpec(unit, "spec.destination", "the destination needs either a server or a name", "give exactly one")
	}
	if to.Server != "" && unit.Registered.Name == "" && !strings.Contains(to.Server, "://") && !declared.HasPlaceholder(to.Server) {
		r.reportSpec(unit, "spec.destination.server", fmt.Sprintf("the server %q is no URL", address.Redact(to.Server)), "start it with https://, or give the cluster's name as name in place of server")
	}
	if to.Namespace != "" && len(validation.IsDNS1123Label(to.Namespace)) > 0 {
		finding := Finding{Message: fmt.Sprintf("%q cannot be the name of a namespace", to.Namespace), Remedy: "use at most 63 lower-case letters, digits and hyphens"}
		if r.mayBeRunning() && !usesDestination(unit) {
			finding.Severity, finding.Message = Warning, finding.Message+", though no object is known to go there"
		}
		r.addAt(unit, r.unitPlace(unit, "spec.destination.namespace"), finding)
	}
}

// usesDestination is false for an Application that neither creates its destination's namespace nor is known to put anything into it.
func usesDestination(unit *model.Unit) bool {
	return !unit.Spec.IsApplication() || unit.Spec.Policy.CreatesNamespace() || !unit.IsWhole() || unit.IsListed ||
		slices.ContainsFunc(unit.Objects, func(o model.Object) bool {
			_, isKnown := unit.Index.Known.Scope(o.Group(), o.Kind)
			return isKnown && unit.Identify(o).Namespace == unit.Spec.Destination.Namespace
		})
}

func placeholderRepo(r *reporter, unit *model.Unit) {
	for i, source := range unit.Spec.Sources {
		if strings.Contains(source.RepoURL, "YOUR-ORG/YOUR-REPO") || strings.Contains(source.RepoURL, "{{") || source.RepoURL == "" {
			finding := Finding{Message: fmt.Sprintf("%q is a placeholder, not a real repository", source.RepoURL), Remedy: "write the repository's URL; a bundle takes it from --repo"}
			if unit.Parent == nil && unit.Set == nil && strings.Contains(source.RepoURL, "{{") {
				finding.Severity, finding.Message = Warning, finding.Message+", unless another tool fills it in"
			}
			r.addAt(unit, r.unitPlace(unit, sourceField(unit, i, "repoURL")), finding)
		}
	}
}

var urlStart = regexp.MustCompile(`^[a-z]+:/+`)

// misspeltScheme leaves alone one that is far from https, since a Helm plugin may know it.
func misspeltScheme(r *reporter, unit *model.Unit) {
	for i, source := range unit.Spec.Sources {
		start := urlStart.FindString(strings.ToLower(source.RepoURL))
		if _, isNear := problem.Nearest(start, []string{"https://"}); isNear && start != "https://" && start != "http://" {
			r.reportSpec(unit, sourceField(unit, i, "repoURL"), "the repoURL starts with "+start+", which Argo CD does not know", "did you mean https://?")
		}
	}
}

// misspeltRepository finds a source that could not be read, and that this repository would serve if its name were spelt as here.
func misspeltRepository(r *reporter, unit *model.Unit) {
	if unit.IsWhole() {
		return
	}
	files := r.tree.Checkout
	for i, source := range unit.Spec.Sources {
		isHere := source.Ref != "" || (path.Clean(source.Path) != "." && filetree.Exists(files.FS, path.Clean(source.Path)))
		if source.Chart != "" || !isHere {
			continue
		}
		isUnread := slices.ContainsFunc(unit.Remarks(), func(remark string) bool {
			return strings.Contains(strings.ToLower(remark), path.Base(address.HostAndPath(source.RepoURL)))
		})
		if own := files.OwnNearTo(source.RepoURL); own != "" && isUnread {
			r.addAt(unit, r.unitPlace(unit, sourceField(unit, i, "repoURL")), Finding{
				Message: address.Redact(source.RepoURL) + " is not this repository, but has nearly its name", Remedy: "did you mean " + address.Redact(own) + "?", NeedsConfirming: true,
			})
		}
	}
}

// refWithPath tells a path that was meant for the value files from one that names manifests to deploy, which Argo CD allows beside a ref.
func refWithPath(r *reporter, unit *model.Unit) {
	for i, source := range unit.Spec.Sources {
		if source.Ref == "" || source.Path == "" {
			continue
		}
		dir := path.Clean(source.Path)
		deploys := func(picks func(model.Object) bool) bool {
			return slices.ContainsFunc(unit.Objects, func(o model.Object) bool { return o.Source == i && picks(o) })
		}
		lendsFromThere := slices.ContainsFunc(unit.Spec.Sources, func(s declared.Source) bool {
			return slices.ContainsFunc(s.ValueFiles(), func(file string) bool { return strings.HasPrefix(file, "$"+source.Ref+"/"+dir+"/") })
		})
		finding := Finding{
			Message: fmt.Sprintf("the source with ref: %s has path: %s, so Argo CD also deploys the YAML there", source.Ref, source.Path), cause: "deploys",
			Remedy: "remove the path; $" + source.Ref + " always starts at the top of the repository",
		}
		switch {
		case dir == "." || deploys(func(o model.Object) bool { return o.IsArgo("Application") }):
		case lendsFromThere && source.Directory == nil && deploys(func(o model.Object) bool { return o.File != dir }):
			finding.Severity, finding.Remedy = Warning, "if that is meant, accept this; without the path, Argo CD prunes those objects"
		default:
			continue
		}
		r.addAt(unit, r.unitPlace(unit, sourceField(unit, i, "path")), finding)
	}
}

func floatingVersion(r *reporter, unit *model.Unit) {
	const remedy = "give an exact version, tag or commit"
	for i, source := range unit.Spec.Sources {
		if r.isRange(source) {
			r.reportSpec(unit, sourceField(unit, i, "targetRevision"), fmt.Sprintf("the version %q is not exact, so what it deploys can change without a commit", source.TargetRevision), remedy)
		}
	}
	for _, branch := range unit.Branches {
		r.addAt(unit, r.unitPlace(unit, fieldNamedIn(unit, branch.Version)), Finding{
			Message: fmt.Sprintf("%q is a branch of %s, and may point to another commit later", branch.Version, address.Redact(branch.Source)), Remedy: remedy, cause: "a branch",
		})
	}
}

func (r *reporter) isRange(source declared.Source) bool {
	revision, isOwn := source.TargetRevision, r.tree.Checkout.IsOwn(source.RepoURL)
	if source.Chart != "" || (address.IsOCI(source.RepoURL) && !isOwn) {
		inRegistry := address.IsOCI(source.RepoURL) || !strings.Contains(source.RepoURL, "://")
		if inRegistry {
			revision = strings.Replace(revision, "_", "+", 1) // as a tag spells the + of a version
		}
		return !helmchart.IsExact(revision, inRegistry) && !strings.HasPrefix(revision, "sha256:")
	}
	return !isOwn && declared.IsRange(revision)
}
