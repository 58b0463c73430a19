package rollout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// moment is when a unit applies one of its stages, which it does once the stage before is healthy.
type moment struct {
	unit  *model.Unit
	stage int
}

// link leads from a moment to one that must come first. It has a wait unless the deployer's order alone says so.
type link struct {
	to   moment
	wait *wait
}

// findCircles finds waits between units that nothing puts in order, of which each is met only after the next.
func (r *rollout) findCircles(waits []wait) {
	links := map[moment][]link{}
	for i, w := range waits {
		next := moment{w.user.Unit, w.user.stage + 1}
		links[next] = append(links[next], link{moment{w.provider.Unit, w.provider.stage}, &waits[i]})
	}
	for _, unit := range r.tree.Units {
		if birth, isChild := r.order.births[unit]; isChild {
			links[moment{unit, 0}] = []link{{to: moment{birth.Unit, birth.stage}}}
			if next := (moment{birth.Unit, birth.stage + 1}); r.order.isAwaited(unit) {
				links[next] = append(links[next], link{to: moment{unit, r.order.ends[unit]}})
			}
		}
	}
	// path has the links that lead to the moment at hand, and depths where on it each moment lies.
	var path []link
	depths, isDone := map[moment]int{}, map[moment]bool{}
	var visit func(at moment)
	visit = func(at moment) {
		if depth, isOnPath := depths[at]; isOnPath {
			r.reportCircle(path[depth:])
			return
		} else if isDone[at] {
			return
		}
		depths[at], isDone[at] = len(path), true
		next := links[at]
		if at.stage > 0 {
			next = append(next, link{to: moment{at.unit, at.stage - 1}})
		}
		for _, l := range next {
			path = append(path, l)
			visit(l.to)
			path = path[:len(path)-1]
		}
		delete(depths, at)
	}
	for _, w := range waits {
		visit(moment{w.user.Unit, w.user.stage + 1})
	}
}

// reportCircle tells it from its first wait on. It has one, since the deployer's order has no circle.
func (r *rollout) reportCircle(circle []link) {
	circle = slices.DeleteFunc(slices.Clone(circle), func(l link) bool { return l.wait == nil })
	first, isProven := circle[0].wait, !slices.ContainsFunc(circle, func(l link) bool { return l.wait.mayNotWait })
	const mostTold = 4
	var chain strings.Builder
	for i, l := range circle[:min(len(circle), mostTold)] {
		if i > 0 {
			user := l.wait.user.Unit.Name
			if l.wait.user.Index >= 0 {
				user = l.wait.user.identity().String()
			}
			chain.WriteString(" only after " + user + ", and that" + l.wait.says)
		}
		chain.WriteString(", which comes with " + l.wait.provider.Unit.Name)
	}
	if len(circle) > mostTold {
		fmt.Fprintf(&chain, " only after %d more of these waits, and the last ends", len(circle)-mostTold)
	}
	r.reportOnce(first.target, first.obstacle(first.cause(), isProven, chain.String()+" only after the first, so they wait in a circle",
		"move one of the things that are needed into an Application or a release that comes before these"))
}
