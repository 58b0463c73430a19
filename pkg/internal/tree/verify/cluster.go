package verify

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/constraint"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/snapshot"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// The rules of this file hold a bundle as a whole against what is known of its cluster.

// demand is a constraint of a recipe, with the first unit that is made from that recipe.
type demand struct {
	constraint.Constraint
	constraint.Verdict
	unit   *model.Unit
	bundle string
}

func demandsOf(tree *model.Tree) (all []demand) {
	isRead := map[string]bool{}
	for _, unit := range tree.InScope() {
		if file, isGenerated := tree.FolderOf(unit); isGenerated && !isRead[file.Bundle] {
			isRead[file.Bundle] = true
			for _, c := range tree.Provenance(file.Bundle).Constraints {
				all = append(all, demand{c, c.Judge(unit.Index.Given), unit, file.Bundle})
			}
		}
	}
	return all
}

func unmetConstraints(r *reporter) {
	for _, d := range r.demands() {
		if d.Breach != "" && d.IsSure == (r.row.Severity == Error) {
			r.report(d.unit, path.Join(d.bundle, record.ProvenanceFile), "the recipe needs "+d.String()+", but "+d.Breach, "change the cluster, or take a recipe that is for it")
		}
	}
}

func (v *verifier) unanswered() Unanswered {
	var constraints, kinds []string
	for _, d := range v.demands() {
		if !d.IsKnown {
			constraints = append(constraints, d.String())
		}
	}
	for _, unit := range v.tree.InScope() {
		if seen := unit.Index.Given.Snapshot; seen != nil && unit == unit.Index.Units[0] {
			if kinds = append(kinds, seen.Unknown...); len(seen.Pools)+len(seen.DeclaredPools) == 0 {
				kinds = append(kinds, "Node")
			}
		}
	}
	return Unanswered{slices.Compact(slices.Sorted(slices.Values(constraints))), slices.Compact(slices.Sorted(slices.Values(kinds)))}
}

// withoutMisspeltKinds drops the search for a CRD where the schema has told that a built-in kind was meant.
func withoutMisspeltKinds(findings []Finding) []Finding {
	isTold := map[[2]string]bool{}
	for _, f := range findings {
		if f.Rule == "unserved-api" {
			isTold[[2]string{f.Application, f.Object}] = true
		}
	}
	return slices.DeleteFunc(findings, func(f Finding) bool { return f.Rule == "unknown-kind" && isTold[[2]string{f.Application, f.Object}] })
}

func missingSnapshots(r *reporter) {
	for _, cluster := range slices.Sorted(maps.Keys(r.tree.MissingSnapshots)) {
		units := r.tree.InScope()
		if i := slices.IndexFunc(units, func(unit *model.Unit) bool { return unit.Cluster == cluster }); i >= 0 {
			r.add(units[i], "", Finding{
				Message: "not checked: what the cluster has, since its snapshot " + r.tree.MissingSnapshots[cluster] + " is not in the repository", Unfetched: true,
				Remedy: "write it with aicr snapshot, and commit it",
			})
		}
	}
}

// unfitArgoCD holds the Argo CD of a snapshot against what a bundle's root relies on.
func unfitArgoCD(r *reporter, root *model.Unit) {
	seen := r.tree.GivenTo(root.HomeCluster).Snapshot
	if root.Parent != nil || len(root.Children) == 0 || !r.tree.Checkout.IsGenerated(root.File) || !seen.Knows("ConfigMap") {
		return
	}
	say := func(severity Severity, message, remedy string) {
		r.add(root, "", Finding{Severity: severity, Message: message, Remedy: remedy})
	}
	argoCD, isSeen := seen.ArgoCDIn(root.Namespace)
	isAtHome := slices.ContainsFunc(root.Index.Units, func(unit *model.Unit) bool { return len(unit.Children) == 0 })
	isInUse := slices.ContainsFunc(r.tree.Units, func(unit *model.Unit) bool {
		return unit.Cluster != unit.HomeCluster && slices.Contains(argoCD.Clusters, cmp.Or(unit.Spec.Destination.Name, unit.Spec.Destination.Server))
	})
	refreshes := slices.ContainsFunc(r.tree.Units, (*model.Unit).RefreshesOnRetry)
	switch release := argoCD.Release(); {
	case !isAtHome && !isInUse:
		return // the snapshot may be of the cluster that gets the workloads, with an Argo CD of its own
	case !isSeen:
		say(Warning, "the cluster has no Argo CD", "install it, and run aicr snapshot again")
		return
	case release == nil && refreshes:
		r.add(root, "", Finding{Rule: NotChecked, Severity: Warning, Message: "not checked: whether Argo CD is 3.2 or later, since its image does not tell", Remedy: "see that it is, and accept this"})
	case release == nil:
	case refreshes && application.LacksRetryRefresh(release):
		say(Error, "the cluster has Argo CD "+argoCD.Version+", and the bundle needs 3.2 for retry.refresh", "upgrade Argo CD")
	case application.LacksSources(release) && slices.ContainsFunc(r.tree.Units, func(unit *model.Unit) bool { return len(unit.Spec.Sources) > 1 }):
		say(Error, "the cluster has Argo CD "+argoCD.Version+", and the bundle needs 2.6 for Applications with several sources", "upgrade Argo CD")
	}
	var have, want application.Settings
	patch := path.Join(path.Dir(root.File), application.HealthPatchFile)
	text, _ := fs.ReadFile(r.tree.Checkout.FS, patch) // file-missing and file-changed tell of these two
	_ = yaml.Unmarshal(text, &want)
	if settings, _ := r.tree.SettingsOf(root); len(settings) > 0 {
		_ = settings[0].Decode(&have) // the schema tells of one that does not fit
	}
	if fault := application.JudgeHealthCheck(have.OwnHealthCheck(), want.OwnHealthCheck()); fault != "" {
		say(map[bool]Severity{true: Error, false: Warning}[strings.TrimSpace(have.OwnHealthCheck()) == ""], fault,
			"run kubectl -n "+argoCD.Namespace+" patch cm argocd-cm --patch-file "+r.tree.Checkout.Display(patch)+", and then aicr snapshot again")
	}
}

// startsAsInCluster tells a slip for in-cluster from a name such as ci-cluster.
var startsAsInCluster = regexp.MustCompile(`(?i)^in[^a-z]?c`)

// misspeltClusters has only a slip as evidence, since a snapshot knows just the clusters that are in use.
func misspeltClusters(r *reporter) {
	type slips struct {
		snapshot.ArgoCD
		problem.Slips
	}
	own := []string{"in-cluster", application.InCluster}
	known, isTold := map[model.ArgoCD]slips{}, map[string]bool{}
	for _, unit := range r.tree.InScope() {
		of, isAsked := known[unit.ArgoCD()]
		if !isAsked {
			of.ArgoCD, _ = r.tree.GivenTo(unit.HomeCluster).Snapshot.ArgoCDIn(unit.Namespace)
			of.Slips = problem.NewSlips(slices.Concat(of.Clusters, own)...)
			known[unit.ArgoCD()] = of
		}
		name := cmp.Or(unit.Spec.Destination.Name, unit.Spec.Destination.Server)
		switch meant, isSlip := of.Meant(strings.TrimRight(name, "/")); {
		case !isSlip || isTold[name] || slices.Contains(of.Clusters, name):
		case slices.Contains(of.Clusters, meant):
			isTold[name] = true
			r.reportSpec(unit, "spec.destination", "no Application of this Argo CD deploys to "+name+", and some do to "+meant, `did you mean "`+meant+`"?`)
		case (unit.Registered.Name == "" || unit.Registered.Server == "") && (meant == application.InCluster || startsAsInCluster.MatchString(name)):
			r.addAt(unit, r.unitPlace(unit, "spec.destination"), Finding{
				Message: "no cluster is known as " + name + ", and Argo CD's own is " + meant, Remedy: `did you mean "` + meant + `"?`, NeedsConfirming: true,
			})
		}
	}
}
