// Package status compares a bundle or a site with the cluster that runs its
// Argo CD, and finds what holds up the roll-out. It only reads, and never a Secret.
package status

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// State is where an Application stands in the roll-out.
type State string

// docs/user/status.md says what each means.
const (
	done        State = "done"
	held        State = "held"
	missing     State = "missing"
	waiting     State = "waiting"
	progressing State = "progressing"
	failing     State = "failing"
	behind      State = "behind"
	drifted     State = "drifted"
	extra       State = "extra"
)

// Report is what one look at the cluster showed.
type Report struct {
	// Done is true if every Application is done or held.
	Done bool `json:"done"`
	// Commit is the checkout's, if the bundle is committed in one.
	Commit string `json:"commit,omitempty"`
	// Applications lists each parent before its children, and those by wave.
	Applications []Application `json:"applications"`
	// Stuck is what comes first among the things that are not done. Things
	// that do not wait for each other, such as a site's clusters, each have an entry.
	Stuck    []Stuck  `json:"stuck"`
	Warnings []string `json:"warnings"`
}

// Application is one line of a report.
type Application struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Parent    string `json:"parent,omitempty"`
	Wave      int    `json:"wave"`
	Cluster   string `json:"cluster"`
	Sync      string `json:"sync,omitempty"`
	Health    string `json:"health,omitempty"`
	Commit    string `json:"commit,omitempty"`
	State     State  `json:"state"`
	WaitsFor  string `json:"waitsFor,omitempty"`

	depth int
}

// Stuck is an Application that holds up the roll-out, and why.
type Stuck struct {
	Application string `json:"application"`
	// Wave is nil for the root.
	Wave   *int    `json:"wave,omitempty"`
	Object *Object `json:"object,omitempty"`
	Cause  string  `json:"cause"`
	// Next says what to do, or where to look further.
	Next string `json:"next,omitempty"`
}

// Object names a Kubernetes object.
type Object struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// Check looks at the cluster once. It fails only if the Applications cannot be
// read: whatever else is out of reach, the report calls not checked.
func Check(ctx context.Context, bundle *Bundle, cluster *Cluster) (Report, error) {
	return look(ctx, bundle, cluster, checkSetup)
}

// setupCheck returns warnings about Argo CD itself.
type setupCheck func(context.Context, *Bundle, *Cluster, liveApps) []string

func look(ctx context.Context, bundle *Bundle, cluster *Cluster, setup setupCheck) (Report, error) {
	live, err := cluster.applications(ctx, bundle.namespaces())
	lacksArgoCD := apierrors.IsNotFound(err)
	if err != nil && !lacksArgoCD {
		return Report{}, cluster.Explain(err, "applications.argoproj.io")
	}
	roots := match(bundle, live)
	report := Report{Done: true, Commit: bundle.commit.id, Stuck: []Stuck{}, Warnings: append([]string{}, bundle.warnings...)}
	report.add(roots, 0)
	if lacksArgoCD {
		report.Stuck = append(report.Stuck, Stuck{
			Application: roots[0].name, Cause: "the cluster at " + cluster.Server + " has no Argo CD", Next: "name the cluster that runs Argo CD with --context",
		})
		return report, nil
	}
	for _, root := range roots {
		for _, n := range root.culprits() {
			report.Stuck = append(report.Stuck, n.diagnose(ctx, cluster))
		}
	}
	report.Warnings = append(report.Warnings, setup(ctx, bundle, cluster, live)...)
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return report, nil // it calls what was cut short not checked
	}
	return report, ctx.Err()
}

func (r *Report) add(nodes []*node, depth int) {
	for _, n := range nodes {
		row := Application{Name: n.name, Namespace: n.namespace, Wave: n.wave, Cluster: n.cluster, depth: depth}
		if n.parent != nil {
			row.Parent = n.parent.name
		}
		if n.live != nil {
			row.Sync, row.Health, row.Commit = n.live.Status.Sync.Status, n.live.Status.Health.Status, n.commit()
		}
		var awaited *node
		if row.State, awaited = n.state(); awaited != nil {
			row.WaitsFor = awaited.name
		}
		r.Applications, r.Done = append(r.Applications, row), r.Done && row.isDone()
		r.add(n.children, depth+1)
	}
}

func (a Application) isDone() bool { return a.State == done || a.State == held }
