package status

import "slices"

// state judges an Application, and returns the one that it waits for, if any.
func (n *node) state() (State, *node) {
	switch {
	case n.live == nil:
		return missing, n.earlierBlocker()
	case n.isExtra:
		return extra, nil
	case n.isHeld:
		return held, nil
	case n.isOutdated() && n.earlierBlocker() != nil:
		return waiting, n.earlierBlocker()
	case n.hasError():
		return failing, nil
	case n.parent == nil && n.difference != "":
		return behind, nil
	case n.blockingChildren() != nil:
		// A parent's health and sync only echo its children's, and a slow wave can make it say Degraded or Failed.
		return waiting, n.blockingChildren()[0]
	}
	own := n.ownState()
	if (own == done || own == drifted) && (n.isOutdated() || n.isBehind()) {
		return behind, nil
	}
	return own, nil
}

// ownState judges a live Application by its status alone, whatever commit that is about.
func (n *node) ownState() State {
	live := n.live
	isHealthy := live.isJudged() && live.Status.Health.Status == healthy && live.Metadata.DeletionTimestamp == nil
	switch {
	case n.hasError():
		return failing
	case isHealthy && live.Status.Sync.Status == synced && !live.isSyncing():
		return done
	case isHealthy && live.hasDrifted():
		return drifted
	case live.Status.Health.Status == degraded || live.syncError() != "" || (live.lastSync().hasFailed() && len(n.children) == 0):
		return failing
	}
	return progressing
}

// hasError reports a fault that cannot be the echo of a child's.
func (n *node) hasError() bool {
	_, hasFailure := n.live.failure()
	return hasFailure || n.live.condition() != ""
}

// commit returns the commit of the bundle's repository that the status is about, or "".
func (n *node) commit() string { return n.commitAmong(n.live.Status.Sync.all()) }

func (n *node) commitAmong(resolved []string) string {
	for i, s := range n.live.Spec.all() {
		if i < len(resolved) && n.bundle.isOwn(s) && commitID.MatchString(resolved[i]) {
			return resolved[i]
		}
	}
	return ""
}

// isBehind reports whether the Application is not as the checkout has it. One
// that is written to stay on another revision or repository may be on any commit.
func (n *node) isBehind() bool {
	if n.keepsItsPin() {
		return n.difference != "" || n.parent.isBehind()
	}
	resolved := n.live.Status.Sync.all()
	for i, s := range n.live.Spec.all() {
		if n.bundle.follows(s, n.live.pin()) && n.bundle.commit.id != "" && (i >= len(resolved) || n.bundle.commit.excludes(resolved[i])) {
			return true
		}
	}
	return n.difference != ""
}

// isOutdated reports whether the parent has yet to apply what it has read for this Application.
func (n *node) isOutdated() bool {
	if n.parent == nil || n.parent.live == nil {
		return false
	}
	if pin, read := n.live.pin(), n.parent.commit(); commitID.MatchString(pin) && read != "" && pin != read {
		return !n.keepsItsPin()
	}
	return n.isListedAs(outOfSync)
}

// keepsItsPin reports whether the parent leaves the Application on its commit, since no later one touches the parent's paths.
func (n *node) keepsItsPin() bool {
	return n.parent != nil && n.parent.live != nil && n.parent.live.Metadata.Annotations[pathsAnnotation] != "" &&
		n.live.pin() == n.commit() && n.live.pin() != "" && n.isListedAs(synced)
}

func (n *node) isListedAs(status string) bool {
	return slices.ContainsFunc(n.parent.live.Status.Resources, func(r resource) bool {
		return r.isApplication() && r.Name == n.name && r.Namespace == n.namespace && r.Status == status && !r.RequiresPruning
	})
}

// markBlockers lets pass what the health check does: holds, and lasting drift.
func (n *node) markBlockers() {
	for _, child := range n.children {
		child.markBlockers()
	}
	switch {
	case n.live == nil || n.isOutdated():
		n.blocks = true
	case !n.isHeld:
		own := n.ownState()
		n.blocks = n.blockingChildren() != nil || (own != done && own != drifted)
	}
}

// blockingChildren returns those of the earliest wave that has any.
func (n *node) blockingChildren() []*node {
	var first []*node
	for _, child := range n.children {
		if child.blocks && (first == nil || child.wave == first[0].wave) {
			first = append(first, child)
		}
	}
	return first
}

// earlierBlocker returns what keeps the parent from reaching this Application's wave.
func (n *node) earlierBlocker() *node {
	if n.parent == nil {
		return nil
	}
	if n.parent.live == nil {
		return n.parent
	}
	for _, sibling := range n.parent.children {
		if sibling.blocks && sibling.wave < n.wave {
			return sibling
		}
	}
	return nil
}

// culprits returns the first things at or below n that are not done. What holds
// up a wave comes before what does not, such as drift or a commit yet to be read.
func (n *node) culprits() []*node {
	state, _ := n.state()
	if state == waiting && !n.hasError() && n.blockingChildren() != nil {
		var all []*node
		for _, child := range n.blockingChildren() {
			all = append(all, child.culprits()...)
		}
		return all
	}
	if n.blocks || (state != done && state != held && state != drifted) {
		return []*node{n}
	}
	for _, child := range n.children {
		if found := child.culprits(); found != nil {
			return found
		}
	}
	if state == drifted {
		return []*node{n}
	}
	return nil
}
