package rollout

import (
	"cmp"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/projects"
)

func projectOf(unit *model.Unit) model.Identity {
	return model.Identity{Cluster: unit.HomeCluster, Group: "argoproj.io", Kind: "AppProject", Name: cmp.Or(unit.Spec.Project, application.DefaultProject)}
}

// findProjects reports an Application whose project is not among those that the repository declares for its Argo CD.
func (r *rollout) findProjects() {
	known, declared := projects.In(r.tree), map[string][]string{}
	for key := range known {
		if installation, name := key[0], key[1]; name != application.DefaultProject {
			declared[installation] = append(declared[installation], name)
		}
	}
	for _, names := range declared {
		slices.Sort(names)
	}
	isTold, isWhole := map[model.Identity]bool{}, !slices.ContainsFunc(r.tree.Units, func(unit *model.Unit) bool { return !unit.IsWhole() })
	for _, unit := range r.tree.InScope() {
		project, others := projectOf(unit), declared[unit.Installation]
		if _, isKnown := known.Of(unit); isKnown || project.Name == application.DefaultProject || len(others) == 0 || isTold[project] {
			continue
		}
		// A bundle is told its project, and a parent's may be made by hand, as may one that is in a part that was not rendered.
		mayBeElsewhere := r.order.isGenerated(unit) || len(unit.Children) > 0 || !isWhole
		if _, isSlip := problem.NewSlips(others...).Meant(project.Name); isSlip || !mayBeElsewhere {
			isTold[project] = true
			r.report(Obstacle{
				Cause: Dangling, Use: startOf(unit).Use, Field: "spec.project", Remedy: problem.Suggest(project.Name, others),
				Message: " needs " + project.String() + ", which nothing creates, though the repository declares its projects: " + markup.FirstFew(others),
			})
		}
	}
}
