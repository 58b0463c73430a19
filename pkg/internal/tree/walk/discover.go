package walk

import (
	"cmp"
	"context"
	"reflect"
	"slices"
)

func isAppOrSet(o Object) bool { return o.IsArgo("Application") || o.IsArgo("ApplicationSet") }

// discover returns the Applications that objects define or generate.
func (p *pass) discover(ctx context.Context, parent *App, seed int, objects []Object) []*App {
	var apps []*App
	for _, object := range objects {
		if object.IsArgo("Application") {
			apps = append(apps, p.newApp(parent, object))
		} else if object.IsArgo("ApplicationSet") {
			apps = append(apps, p.generate(ctx, parent, p.installationOf(p.roots[seed]), object)...)
		}
	}
	apps = slices.DeleteFunc(apps, func(app *App) bool {
		p.install(app, seed)
		return !app.isStandIn && !p.admit(app)
	})
	slices.SortStableFunc(apps, func(a, b *App) int { return cmp.Or(a.Wave-b.Wave, cmp.Compare(a.Name, b.Name)) })
	return apps
}

// admit is false for an Application that is in the tree already: it manages
// itself, it was applied by hand before another took it over, or two roots lead to it.
func (p *pass) admit(app *App) bool {
	key := [2]string{app.Namespace, app.Name}
	first := p.seen[key]
	readsTheSame := func(a, b Source) bool {
		a.TargetRevision, a.raw, b.TargetRevision, b.raw = "", nil, "", nil
		return reflect.DeepEqual(a, b)
	}
	isFromSameSet := first != nil && first.Set != nil && app.Set != nil && first.Set.Name == app.Set.Name
	switch {
	case first == nil:
		p.seen[key] = app
		// Two Argo CDs often differ in their namespace alone.
		if namesake := p.namesakes[app.Name]; namesake == nil {
			p.namesakes[app.Name] = app
		} else if p.checkout.isSearched && !p.allowsAnyNamespace() {
			p.setApart(namesake, app)
		}
	case app.Parent.descendsFrom(first) && slices.EqualFunc(app.Sources(), first.Sources(), readsTheSame):
		return false
	case first.Parent == nil && app.Parent != nil && (isFromSameSet || slices.EqualFunc(app.Sources(), first.Sources(), readsTheSame)):
		return false
	case first.seed != app.seed && first.Spec.digest == app.Spec.digest:
		return false
	case first.seed != app.seed && p.checkout.isSearched:
		p.setApart(first, app)
		app.isStandIn = true
		app.NotChecked = []string{"the Application in " + p.checkout.Display(first.Definition.File) +
			" has this name too, perhaps for another Argo CD; choose with --root"}
	default:
		app.DuplicateOf = first
	}
	return true
}
