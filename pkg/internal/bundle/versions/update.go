package versions

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/plan"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
)

// Goal says which components to move, and where. Without To, Patch or Minor, that is to the newest version.
type Goal struct {
	Components []string
	To         string
	// Patch stays within the minor version, and Minor within the major one.
	Patch, Minor bool
}

// Move is a pin that changed.
type Move struct {
	Component string
	// Clusters are those of a site that it moves.
	Clusters []string
	From, To string
	File     string
	Line     int
}

// Updated says what an update did.
type Updated struct {
	Moves           []Move
	Warnings, Notes []string
}

// step is a use, and the version that it is to have.
type step struct {
	use
	to string
}

// Update moves pins in their files. With clustersAreNamed, no other cluster moves.
// Nothing is written unless every component can be moved, and no file to be changed was edited meanwhile.
func Update(ctx context.Context, asked *plan.Plan, catalogues []Catalogue, client *fetch.Client, goal Goal, clustersAreNamed bool) (*Updated, error) {
	updated := &Updated{}
	var uses []use
	var problems problem.List
	if (goal.Patch && goal.Minor) || (goal.To != "" && (goal.Patch || goal.Minor)) {
		problems.Add(problem.Position{}, "--to, --patch and --minor cannot be combined", "give one of them")
	}
	catalogues = slices.DeleteFunc(slices.Clone(catalogues), func(c Catalogue) bool { return !slices.Contains(goal.Components, c.Name) })
	if len(catalogues) > 0 && clustersAreNamed {
		problems.Add(problem.Flag("cluster"), "all clusters have one catalogue", "leave this flag out, or move one component of the cluster")
	}
	for _, name := range goal.Components {
		if slices.ContainsFunc(catalogues, func(c Catalogue) bool { return c.Name == name }) {
			continue
		}
		found, err := updated.find(asked, name, clustersAreNamed)
		problems.Collect(err)
		uses = append(uses, slices.DeleteFunc(found, func(u use) bool { return slices.Contains(uses, u) })...)
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	editor := editor{plan: asked, clustersAreNamed: clustersAreNamed, files: readFor(asked, uses)}
	for _, c := range catalogues {
		if err := c.update(ctx, asked, client, goal, editor.files, updated); err != nil {
			return nil, err
		}
	}
	steps, err := updated.choose(uses, list(ctx, client, uses), goal)
	if err != nil {
		return nil, err
	}
	editor.steps = steps
	if err := editor.edit(updated); err != nil {
		return nil, err
	}
	misfits, err := compareCharts(ctx, asked, client, steps)
	if err != nil {
		return nil, err
	}
	for _, m := range misfits {
		if m.isLoss && goal.To == "" {
			problems.Add(m.At, m.Message, m.Remedy)
		} else {
			updated.Warnings = append(updated.Warnings, problem.Problem{At: m.At, Message: m.Message}.String())
		}
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return updated, editor.files.write(ctx)
}

// find leaves a cluster with a version of its own alone unless it is named: it may be a canary, or held back.
func (u *Updated) find(asked *plan.Plan, name string, clustersAreNamed bool) ([]use, error) {
	var own, shared []use
	var missing error
	isKnown := false
	for _, cluster := range asked.Selected() {
		component, err := cluster.Find(name)
		if missing = cmp.Or(missing, err); err != nil {
			continue
		}
		switch isKnown = true; {
		case component.Source == "" || component.Pin().Place.Node == nil:
		case !clustersAreNamed && cluster.Entry != nil && cluster.Entry.Versions[component.Name]+cluster.Entry.Pins.Versions[component.Name] != "":
			own = append(own, use{component, cluster})
		default:
			shared = append(shared, use{component, cluster})
		}
	}
	pins := groupBy(own, use.spot)
	switch {
	case !isKnown:
		return nil, missing
	case len(own)+len(shared) == 0:
		return nil, problem.New(problem.Position{}, name+" comes from local files, which have no version", "change the files")
	case len(shared) == 0 && len(pins) > 1:
		return nil, problem.New(problem.Position{}, "each cluster has a version of "+name+" of its own", "name those to move with --cluster: "+strings.Join(clusterNames(own), ", "))
	case len(shared) == 0:
		return own, nil
	}
	for _, group := range pins {
		pin := group[0].Pin()
		u.note("%s stays at %s in %s, set at %s; --cluster moves it", group[0].Name, pin.Version, strings.Join(clusterNames(group), ", "), pin.Place.Position())
	}
	return shared, nil
}

func (u *Updated) choose(uses []use, listings map[origin]*listing, goal Goal) ([]step, error) {
	var steps []step
	var errs []error
	for _, used := range uses {
		found := listings[used.origin()]
		if found.err != nil {
			if !slices.Contains(errs, found.err) {
				errs = append(errs, found.err)
			}
			continue
		}
		switch to, err := goal.version(used.Name, used.Pin().Version, used.Pin().Place.Position(), found.versions); {
		case err != nil:
			errs = append(errs, err)
		case to == used.Pin().Version:
			u.note("%s stays at %s%s", used.Name, to, goal.whyNot())
		default:
			steps = append(steps, step{used, to})
			errs = append(errs, u.judge(used, used.Pin().Version, to, found.versions))
		}
	}
	return steps, problem.Join(errs...)
}

// version chooses for what has the given name, and its current version at some place.
func (g Goal) version(name, current string, at problem.Position, published []string) (string, error) {
	if g.To != "" {
		if to, found := spelling(g.To, published); found {
			return to, nil
		}
		message, remedy := fetch.NoSuchVersion(g.To, published)
		return "", problem.New(problem.Flag("to"), name+": "+message, remedy)
	}
	newer, isVersion := newerThan(current, published)
	switch {
	case !isVersion:
		return "", problem.New(at, fmt.Sprintf("%s is at %s, which is not a version", name, current), "name one with --to")
	case g.Patch:
		return cmp.Or(newer.Patch, current), nil
	case g.Minor:
		return cmp.Or(newer.Minor, newer.Patch, current), nil
	}
	return cmp.Or(newer.Major, newer.Minor, newer.Patch, current), nil
}

func (g Goal) whyNot() string {
	switch {
	case g.To != "":
		return ""
	case g.Patch:
		return ": there is no newer patch"
	case g.Minor:
		return ": there is no newer minor version or patch"
	}
	return ": there is nothing newer"
}

func (u *Updated) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(u.Notes, note) {
		u.Notes = append(u.Notes, note)
	}
}
