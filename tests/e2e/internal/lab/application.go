//go:build e2e

package lab

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
)

const (
	applicationsPath  = "/apis/argoproj.io/v1alpha1/namespaces/argocd/applications"
	refreshAnnotation = "argocd.argoproj.io/refresh"
)

// Application is the part of a live Application that tests read. It is declared
// apart from the product's types, so that a mistake in those cannot hide here.
type Application struct {
	Metadata struct {
		Name              string
		CreationTimestamp time.Time
		Annotations       map[string]string
	}
	Spec struct {
		sources
		Project string
	}
	Operation *struct{}
	Status    struct {
		Sync struct {
			revisions
			Status     string
			ComparedTo sources
		}
		Health         struct{ Status string }
		Conditions     []struct{ Type, Message string }
		Resources      []struct{ Kind, Name, Status string }
		OperationState struct {
			Phase, Message string
			RetryCount     int
			StartedAt      time.Time
			SyncResult     revisions
		}
	}
}

type sources struct {
	Source  source
	Sources []source
}

type source struct {
	RepoURL, Path, Chart, TargetRevision string
	Helm                                 struct{ ValueFiles []string }
}

type revisions struct {
	Revision  string
	Revisions []string
}

// Include reports whether one of the sources was read at commit.
func (r revisions) Include(commit string) bool {
	return r.Revision == commit || slices.Contains(r.Revisions, commit)
}

// Application returns a live Application, and whether there is one.
func (a *ArgoCD) Application(t *testing.T, name string) (app Application, exists bool) {
	t.Helper()
	body, err := a.discovery.RESTClient().Get().AbsPath(applicationsPath, name).DoRaw(t.Context())
	if apierrors.IsNotFound(err) {
		return app, false
	}
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(body, &app))
	return app, true
}

// Refresh has an Application and those below it read their sources again, as a Git
// host's webhook does, and returns once they have. One that is absent is passed over.
func (a *ArgoCD) Refresh(t *testing.T, name string) {
	t.Helper()
	var asked []string
	for queue := []string{name}; len(queue) > 0; queue = queue[1:] {
		body, err := a.discovery.RESTClient().Patch(types.MergePatchType).AbsPath(applicationsPath, queue[0]).
			Body(fmt.Appendf(nil, `{"metadata": {"annotations": {%q: "normal"}}}`, refreshAnnotation)).DoRaw(t.Context())
		if !apierrors.IsNotFound(err) {
			require.NoError(t, err)
			var app Application
			require.NoError(t, json.Unmarshal(body, &app))
			asked, queue = append(asked, queue[0]), append(queue, app.Children()...)
		}
	}
	for _, name := range asked {
		Await(t, name+" is refreshed", func() error {
			if app, _ := a.Application(t, name); app.Metadata.Annotations[refreshAnnotation] != "" {
				return errors.New("the request is still there")
			}
			return nil
		})
	}
}

// AwaitApplication waits until an Application exists and has reached a state.
func (a *ArgoCD) AwaitApplication(t *testing.T, name, state string, reached func(Application) bool) (app Application) {
	t.Helper()
	Await(t, name+" "+state, func() error {
		var exists bool
		if app, exists = a.Application(t, name); !exists {
			return fmt.Errorf("there is no Application %s", name)
		} else if !reached(app) {
			return lazyError(func() string { return a.describe(t, app) })
		}
		return nil
	})
	return app
}

// Children returns the names of the Applications that this one holds.
func (app Application) Children() []string {
	var names []string
	for _, resource := range app.Status.Resources {
		if resource.Kind == "Application" {
			names = append(names, resource.Name)
		}
	}
	return names
}

// HasCondition reports whether Argo CD has raised a condition of this type.
func (app Application) HasCondition(kind string) bool {
	return slices.ContainsFunc(app.Status.Conditions, func(c struct{ Type, Message string }) bool { return c.Type == kind })
}

// HasRead reports whether the status is that of the present spec at commit.
func (app Application) HasRead(commit string) bool {
	return app.Status.Sync.Include(commit) && reflect.DeepEqual(app.Spec.sources, app.Status.Sync.ComparedTo)
}

// IsSyncing reports whether a sync is asked for, under way or waiting to be retried.
func (app Application) IsSyncing() bool {
	return app.Operation != nil || app.Status.OperationState.Phase == "Running" || app.Status.OperationState.Phase == "Terminating"
}

// IsSettled reports whether the Application is Synced and Healthy at commit, with nothing left to do.
func (app Application) IsSettled(commit string) bool {
	return app.HasRead(commit) && app.Status.Sync.Status == "Synced" && app.Status.Health.Status == "Healthy" && !app.IsSyncing()
}

// describe includes the Applications below, since the one that a root waits for holds the reason.
func (a *ArgoCD) describe(t *testing.T, app Application) string {
	t.Helper()
	status := app.Status
	lines := []string{fmt.Sprintf("%s is %s/%s at %v, with the sync %+v and the conditions %v",
		app.Metadata.Name, status.Sync.Status, status.Health.Status, status.Sync.revisions, status.OperationState, status.Conditions)}
	for _, name := range app.Children() {
		if child, exists := a.Application(t, name); exists && name != app.Metadata.Name {
			lines = append(lines, a.describe(t, child))
		}
	}
	return strings.Join(lines, "\n")
}

// lazyError spares each poll the work of a message that only the last may need.
type lazyError func() string

func (e lazyError) Error() string { return e() }
