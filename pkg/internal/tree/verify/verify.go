// Package verify finds what will go wrong, or is likely to, when a tree is deployed.
// Each thing that it looks for is a row of Rules and one function.
package verify

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"sync"

	"github.com/aicr-bundler/aicr/pkg/internal/config/accept"
	"github.com/aicr-bundler/aicr/pkg/internal/config/quirks"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/cluster"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/stash"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/projects"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/rollout"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/schema"
)

// Options are the user's own rules, and what the user has decided to live with.
type Options struct {
	Acceptances accept.List
	// IsPart is true if the tree is only a part of what the acceptances are for.
	IsPart bool
	// AllowedRegistries, if any, are the only prefixes that images may have.
	AllowedRegistries []string
	// LackingImages are those that their registries were asked for in vain.
	LackingImages []model.ImageUse
	Freshness     Freshness
	// Earlier is the base, if the tree is one side of a change.
	Earlier *model.Tree
	// Like, if set, spares the work that cannot give a finding like one of these. The report then lacks others.
	Like []Finding
	// Memory, if it is shared between runs, keeps them from judging anything twice.
	Memory *Memory
	// Store, if set, does the same for later runs of the program.
	Store *stash.Store
}

// Memory holds verdicts that depend on no tree. The zero value is empty.
type Memory struct {
	schemas schema.Checker
	// inputs are those of each chart, by its digest.
	inputs parallel.Memo[string, *helmchart.Inputs]
	// unknown is by that digest and that of the values.
	unknown parallel.Memo[string, []helmchart.UnknownValue]
}

// verifier holds what rules have in common. Each piece is worked out once.
type verifier struct {
	// ctx is that of the one call of Run that the verifier lives for.
	ctx     context.Context
	options Options
	tree    *model.Tree
	schemas *schema.Checker
	// places has each unit's index in the tree.
	places map[*model.Unit]int

	files      func() []recordedFile
	fileOwners map[string]*model.Unit
	ignored    func() ([]string, error)
	obstacles  []rollout.Obstacle

	references quirks.References
	spelling   apply.Spelling
	resources  func() cluster.Resources
	watched    func() watching
	demands    func() []demand
	projects   func() projects.Set
	base       func() base
	exclusions parallel.Memo[model.ArgoCD, []exclusion]
	excluded   parallel.Memo[kindOn, exclusion]
	// snags are by digest.
	snags parallel.Memo[string, manifest.Snags]

	// These are read only to place a finding.
	sketches               parallel.Memo[sketchKey, []manifest.Object]
	valueFiles, valueTexts parallel.Memo[string, *valuesDocument]
}

// mayBeRunning is true unless the tree is one side of a change. What a repository has long held may work for
// reasons that it does not show. What a change brings has no such excuse.
func (v *verifier) mayBeRunning() bool { return v.options.Earlier == nil }

// Run checks a tree against every rule.
func Run(ctx context.Context, tree *model.Tree, options Options) Report {
	options.Memory = cmp.Or(options.Memory, new(Memory))
	findings, coverage := find(ctx, tree, options)
	if tree.Rest != nil {
		findings = append(findings, findInRest(ctx, tree.Rest, options)...)
	}
	return newReport(tree.InScope(), coverage, accepted(findings, tree, options))
}

func find(ctx context.Context, tree *model.Tree, options Options) ([]Finding, Coverage) {
	v := &verifier{
		ctx: ctx, options: options, tree: tree, schemas: &options.Memory.schemas, places: map[*model.Unit]int{},
		files: sync.OnceValue(func() []recordedFile { return recordedFiles(tree) }), fileOwners: fileOwners(tree),
		spelling: apply.NewSpelling(), resources: sync.OnceValue(cluster.BuiltInResources),
		demands:  sync.OnceValue(func() []demand { return demandsOf(tree) }),
		projects: sync.OnceValue(func() projects.Set { return projectsOf(tree, options.Earlier) }), base: sync.OnceValue(func() base { return baseOf(options.Earlier) }),
	}
	v.watched = sync.OnceValue(v.watching)
	v.references, _ = quirks.LoadReferences() // it is built in, and a test reads it
	for i, unit := range tree.Units {
		v.places[unit] = i
	}
	v.ignored = sync.OnceValues(func() ([]string, error) { return tree.Checkout.IgnoredAmong(ctx, v.neededFiles()) })
	rows := arrange(slices.DeleteFunc(Rules(), func(rule Rule) bool {
		return options.Like != nil && !slices.ContainsFunc(options.Like, func(f Finding) bool { return f.origin == rule.ID })
	}))
	examined := v.examine(rows)
	if examined.facts != nil {
		v.obstacles = rollout.Play(ctx, tree, examined.facts)
	}
	found := examined.found
	for _, row := range rows {
		if r := (&reporter{verifier: v, row: row, found: &found}); row.check != nil {
			row.check.run(r)
		}
	}
	slices.SortStableFunc(found, func(a, b placedFinding) int { return slices.Compare(a.order[:], b.order[:]) })
	findings := make([]Finding, len(found))
	for i := range found {
		findings[i] = found[i].Finding
	}
	findings = withoutMisspeltKinds(findings)
	examined.coverage.Unanswered = v.unanswered()
	return findings, examined.coverage
}

// check is a rule's function, whose type says what it is called with.
type check interface{ run(r *reporter) }

type (
	onTree    func(*reporter)
	onFile    func(*reporter, recordedFile)
	onUnit    func(*reporter, *model.Unit)
	onFailure func(*reporter, *model.Unit, error)
	// onObject is called with each object that is applied, whole, from many goroutines.
	onObject   func(*reporter, object)
	onObstacle func(*reporter, rollout.Obstacle)
)

func (c onTree) run(r *reporter) {
	// What is needed of the whole tree is asked of its first unit.
	if len(r.row.needs) == 0 || r.applies(r.tree.Units[0]) {
		c(r)
	}
}

func (c onFile) run(r *reporter) {
	onTree(func(r *reporter) {
		for i, file := range r.files() {
			r.item = i
			c(r, file)
		}
	}).run(r)
}

func (c onUnit) run(r *reporter) {
	for _, unit := range r.tree.Units {
		if r.applies(unit) {
			c(r, unit)
		}
	}
}

func (c onFailure) run(r *reporter) {
	onUnit(func(r *reporter, unit *model.Unit) {
		for i, err := range unit.Errors {
			r.item = i
			c(r, unit, err)
		}
	}).run(r)
}

// examine has run these, so that each object is parsed once for all of them.
func (onObject) run(*reporter) {}

func (c onObstacle) run(r *reporter) {
	for i, obstacle := range r.obstacles {
		if r.item = i; r.applies(obstacle.Unit) {
			c(r, obstacle)
		}
	}
}

// row is a rule with its place in a report. Findings about one subject stay together: neighbouring rules about
// the parts of a unit form a block, which is listed unit by unit, and those of one type a run, listed item by item.
type row struct {
	Rule
	index, block, run int
	isPerUnit         bool
}

func arrange(rules []Rule) []*row {
	rows := make([]*row, len(rules))
	for i, rule := range rules {
		r := &row{Rule: rule, index: i, block: i, run: i}
		switch rule.check.(type) {
		case onUnit, onFailure, onObject:
			r.isPerUnit = true
		}
		if _, isAlone := rule.check.(onTree); i > 0 && !isAlone && reflect.TypeOf(rule.check) == reflect.TypeOf(rules[i-1].check) {
			r.block, r.run = rows[i-1].block, rows[i-1].run
		} else if i > 0 && r.isPerUnit && rows[i-1].isPerUnit {
			r.block = rows[i-1].block
		}
		rows[i] = r
	}
	return rows
}
