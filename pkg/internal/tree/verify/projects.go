package verify

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/projects"
)

// projectsOf returns the AppProjects of a tree, as they are once it is applied over an earlier one, which may be nil.
func projectsOf(tree, earlier *model.Tree) projects.Set {
	return projects.Over(projects.In(cmp.Or(earlier, new(model.Tree))), tree)
}

// cannotHost is true if a project neither lies beside an Application nor takes one from its namespace.
func cannotHost(project projects.Project, unit *model.Unit) bool {
	return !project.MayLieIn(unit.Namespace) && !mayMatch(project.SourceNamespaces, unit.Namespace)
}

func forbiddenByProjects(r *reporter) {
	for _, unit := range r.tree.Units {
		project, found := r.projects().Of(unit)
		if !found || r.mayBeIgnored(unit) {
			continue
		}
		// Argo CD drops an excluded kind before it asks the project.
		objects := slices.DeleteFunc(slices.Clone(unit.Objects), func(o model.Object) bool { return r.exclusionOf(unit, o).severity == Error })
		forbidden := project.Forbids(unit, objects)
		if r.isGuest(unit) && cannotHost(project, unit) {
			forbidden = append(forbidden, "an Application in the namespace "+unit.Namespace+", which its sourceNamespaces lack")
		}
		for _, what := range forbidden {
			finding := Finding{Message: "the AppProject " + project.Name + " does not allow " + what, Remedy: "allow it there, or change the Application"}
			if project.MayInherit {
				finding.Severity, finding.Message = Warning, finding.Message+", unless a global project does"
			} else if rival := project.RivalThatAllows(what, unit, objects); rival != "" {
				finding.Severity, finding.Message = Warning, finding.Message+", unless its other definition counts, in "+r.tree.Checkout.Display(rival)
				finding.Remedy, finding.NeedsConfirming, finding.cause = "allow it in the definition that you apply; if each is for its own Argo CD, check each by its --root", true, project.Name
			} else if what == projects.ToCreateNamespace && r.mayHaveNamespace(unit) {
				finding.Severity, finding.Message = Warning, finding.Message+" until the namespace exists, as on a new cluster"
			}
			r.add(unit, project.File, finding)
		}
	}
}

// mayHaveNamespace is true if someone may have made a hand-written Application's namespace by hand: neither a snapshot nor the tree tells.
func (v *verifier) mayHaveNamespace(unit *model.Unit) bool {
	return v.mayBeRunning() && !v.tree.Checkout.IsGenerated(unit.File) && !unit.Index.Given.Snapshot.Knows("Namespace") && len(projects.NamespaceSources(unit)) == 0
}

// misplacedProjects finds those that their Applications cannot see. Argo CD makes a default project of its own.
func misplacedProjects(r *reporter) {
	for _, unit := range r.tree.Units {
		project, found := r.projects().Of(unit)
		// An Argo CD that runs elsewhere is not told to take the Applications in the usual namespace.
		isUnseen := cannotHost(project, unit) || (unit.Namespace == application.UsualNamespace && !project.MayLieIn(unit.Namespace))
		if !found || project.Name == application.DefaultProject || !isUnseen || r.isGuest(unit) || unit.StatesNoNamespace() {
			continue
		}
		r.add(unit, project.File, Finding{
			Message: fmt.Sprintf("the AppProject %s lands in the namespace %s, but Argo CD reads projects only from its own namespace, which seems to be %s", project.Name, project.Namespaces[0], unit.Namespace),
			Remedy:  "put the project into the namespace in which Argo CD runs", NeedsConfirming: true,
		})
	}
}
