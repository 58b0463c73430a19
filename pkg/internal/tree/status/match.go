package status

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strconv"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// node is an Application of the bundle, of the cluster, or of both.
type node struct {
	appKey
	wave int
	// cluster is what the report calls the one that it deploys to, and isHome is true if Argo CD runs there.
	cluster  string
	isHome   bool
	bundle   *Bundle
	parent   *node
	children []*node
	// live is nil if the cluster lacks the Application.
	live *liveApp
	// isExtra is set if the bundle should show the Application, and does not.
	isExtra, isHeld bool
	// difference says how the live spec departs from the bundle's, or is "".
	difference string
	// blocks is set if the Application, or one below it, holds up later waves.
	blocks bool
}

// matcher pairs the bundle's Applications with the cluster's.
type matcher struct {
	bundle *Bundle
	// unclaimed are the live Applications that have no node yet.
	unclaimed liveApps
	expected  map[*model.Unit]*liveApp
}

// match returns the roots.
func match(bundle *Bundle, live liveApps) []*node {
	m := matcher{bundle: bundle, unclaimed: maps.Clone(live), expected: map[*model.Unit]*liveApp{}}
	for _, app := range bundle.apps {
		key := appKey{app.Namespace, app.Name}
		m.expected[app] = live[key]
		delete(m.unclaimed, key)
	}
	var roots []*node
	for _, app := range bundle.apps {
		if app.Parent == nil && app.Scope != model.Aside {
			root := m.fromBundle(nil, app)
			root.markBlockers()
			roots = append(roots, root)
		}
	}
	return roots
}

func (m matcher) fromBundle(parent *node, app *model.Unit) *node {
	n := &node{
		appKey: appKey{app.Namespace, app.Name}, wave: app.Wave, cluster: app.Cluster, isHome: app.Cluster == app.HomeCluster, bundle: m.bundle, parent: parent, live: m.expected[app],
		isHeld: app.IsHeld(),
	}
	if n.live != nil {
		n.difference = m.difference(app, n.live)
	}
	for _, child := range app.Children {
		// Applications that go to another cluster are for the Argo CD there.
		if child.DuplicateOf == nil && child.Scope != model.Aside && n.isHome {
			n.children = append(n.children, m.fromBundle(n, child))
		}
	}
	if app.Scope == model.Wanted {
		m.adopt(n, len(app.Children) > 0)
	}
	return n
}

// adopt adds the children that only the cluster knows of: those that a chart
// renders or, if the bundle lists n's children, those that it no longer has.
func (m matcher) adopt(n *node, areExtra bool) {
	if n.live == nil || !n.isHome {
		return
	}
	for _, r := range n.live.Status.Resources {
		key := appKey{r.Namespace, r.Name}
		if live := m.unclaimed[key]; live != nil && r.isApplication() {
			delete(m.unclaimed, key)
			to := live.Spec.Destination.Cluster()
			child := &node{
				appKey: key, cluster: cmp.Or(m.bundle.clusters[to], to), isHome: to == inCluster, bundle: m.bundle, parent: n, live: live,
				isExtra: areExtra, isHeld: live.Metadata.Annotations[application.HeldAnnotation] == "true",
			}
			child.wave, _ = strconv.Atoi(live.Metadata.Annotations[application.WaveAnnotation]) // as in Argo CD, no number is wave 0
			m.adopt(child, false)
			n.children = append(n.children, child)
		}
	}
	slices.SortStableFunc(n.children, func(a, b *node) int { return cmp.Or(a.wave-b.wave, cmp.Compare(a.name, b.name)) })
}

// difference compares what an Application reads and where it deploys.
func (m matcher) difference(app *model.Unit, live *liveApp) string {
	var defined struct{ Spec liveSpec }
	if app.Definition == nil {
		return ""
	} else if err := app.Definition.Decode(&defined); err != nil {
		return "the bundle's definition is not valid: " + err.Error()
	}
	want, have := m.unpinned(defined.Spec.all(), app.Annotation(application.RevisionAnnotation)), m.unpinned(live.Spec.all(), live.pin())
	switch {
	case len(want) == 0 || len(have) == 0:
	case want[0].String() != have[0].String():
		return fmt.Sprintf("it reads %s, and the bundle says %s", have[0], want[0])
	case want[0].ordersUpgrades() != have[0].ordersUpgrades():
		return "it was applied before ordered upgrades were turned on or off"
	case !reflect.DeepEqual(want, have):
		return "its sources have other settings than in the bundle"
	}
	if to := defined.Spec.Destination; to.Cluster() != live.Spec.Destination.Cluster() || to.Namespace != live.Spec.Destination.Namespace {
		return "it has another destination than in the bundle"
	}
	return ""
}

// unpinned returns sources in a form that is the same at every commit.
func (m matcher) unpinned(sources []source, pin string) []source {
	sources = slices.Clone(sources)
	for i, s := range sources {
		if m.bundle.follows(s, pin) {
			s.TargetRevision = m.bundle.revision
		}
		if len(s.Helm.ValueFiles) == 0 {
			s.Helm.ValueFiles = nil
		}
		if len(s.Kustomize.CommonAnnotations) == 0 {
			s.Kustomize.CommonAnnotations = nil
		}
		s.RepoURL, s.Path = address.NormalizeGit(address.Redact(s.RepoURL)), path.Clean(s.Path)
		sources[i] = s
	}
	return sources
}

func (s source) ordersUpgrades() bool {
	return s.Kustomize.CommonAnnotations[application.RevisionAnnotation] != ""
}

func (s source) String() string {
	return fmt.Sprintf("%s at %s from %s", cmp.Or(s.Chart, s.Path), cmp.Or(s.TargetRevision, "HEAD"), s.RepoURL)
}
