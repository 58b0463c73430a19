// Package inspect shows a tree as it is: its units, the objects that they deploy, and the folders that none reads.
package inspect

import (
	"fmt"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/overview"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/redact"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// Rows returns the units as aicr inspect shows them.
func Rows(tree *model.Tree) []overview.Row {
	units := tree.InScope()
	rows := make([]overview.Row, len(units))
	for i, unit := range units {
		rows[i] = overview.Row{
			Name: unit.Name, IsRoot: unit.Parent == nil && unit.Release == nil, Depth: len(unit.Lineage()) - 1, Wave: unit.Wave, Sources: sourcesOf(unit),
			Cluster: unit.Cluster, Namespace: unit.Spec.Destination.Namespace, SyncPolicy: tree.Tool().Name,
			Generated: tree.Checkout.IsGenerated(unit.File), File: tree.Checkout.Display(unit.File), Remarks: unit.Remarks(),
		}
		if policy, isApplication := unit.Spec.ArgoCD(); isApplication {
			rows[i].SyncPolicy = overview.SyncPolicy(policy.Sync, map[string]string{application.HeldAnnotation: unit.Annotation(application.HeldAnnotation)})
		}
		if unit.Parent != nil {
			rows[i].Parent = unit.Parent.Name
		}
		if unit.Set != nil {
			rows[i].ApplicationSet = unit.Set.Name
		}
	}
	return rows
}

func sourcesOf(unit *model.Unit) []overview.Source {
	sources := make([]overview.Source, len(unit.Spec.Sources))
	for i, s := range unit.Spec.Sources {
		sources[i] = overview.Source{Repository: address.Redact(s.RepoURL), Revision: s.TargetRevision, Path: s.Path, Chart: s.Chart, Ref: s.Ref}
		for _, name := range s.ValueFiles() {
			sources[i].ValueFiles = append(sources[i].ValueFiles, redact.URLs(name))
		}
	}
	return sources
}

// Select returns the wanted units of the given names, or all if there are none.
func Select(tree *model.Tree, names []string) ([]*model.Unit, error) {
	wanted := slices.DeleteFunc(tree.InScope(), func(unit *model.Unit) bool { return unit.Scope != model.Wanted })
	var known []string
	for _, unit := range wanted {
		known = append(known, unit.Name)
	}
	var problems problem.List
	for _, name := range names {
		if slices.ContainsFunc(wanted, func(unit *model.Unit) bool { return unit.IsCalled(name) }) {
			continue
		}
		_, isTypo := problem.Nearest(name, known)
		if err := model.Incomplete(tree.Unfinished()); err != nil && !isTypo {
			return nil, fmt.Errorf("%w\nthe Application %q is not in the rest of the tree", err, name)
		}
		problems.Add(problem.Position{}, fmt.Sprintf("unknown Application %q", name), problem.Suggest(name, known))
	}
	return slices.DeleteFunc(wanted, func(unit *model.Unit) bool { return len(names) > 0 && !slices.ContainsFunc(names, unit.IsCalled) }), problems.Err()
}
