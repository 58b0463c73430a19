package walk

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/overview"
	"github.com/aicr-bundler/aicr/pkg/internal/redact"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
)

// Errors of an Application that are more particular than a failure to render.
var (
	ErrBadPath    = errors.New("bad path")
	ErrUnknownRef = errors.New("unknown ref")
	ErrOCIParent  = errors.New("oci:// on a chart's parent")
)

// App is an Application and what it deploys.
type App struct {
	Name, Namespace string
	Wave            int
	Spec            Spec
	// Definition is the Application object itself.
	Definition Object
	Parent     *App
	Children   []*App
	// DuplicateOf is set, and nothing is rendered, if an earlier Application has the name.
	DuplicateOf *App

	Rendering
	treeAPIs []string
}

// Spec is an Application's spec, as far as it bears on what is deployed.
type Spec struct {
	Project     string
	Source      *Source
	Sources     []Source
	Destination application.Destination
	SyncPolicy  application.SyncPolicy
}

// Source is a source as anyone may have written it.
type Source struct {
	RepoURL, TargetRevision, Path, Chart, Ref string

	Helm      *helmOptions
	Kustomize *kustomizeOptions
	Directory *directoryOptions
	Plugin    *struct{}

	// raw is the source as JSON, for .argocd-source.yaml to patch.
	raw json.RawMessage
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *Source) UnmarshalJSON(data []byte) error {
	type plain Source
	err := json.Unmarshal(data, (*plain)(s))
	s.raw = slices.Clone(data)
	return err
}

// ValueFiles returns the source's Helm value files.
func (s Source) ValueFiles() []string {
	if s.Helm == nil {
		return nil
	}
	return s.Helm.ValueFiles
}

func newApp(parent *App, definition Object) *App {
	app := &App{Name: definition.Name, Namespace: definition.Namespace, Definition: definition, Parent: parent}
	if parent != nil {
		app.Namespace = cmp.Or(app.Namespace, parent.Spec.Destination.Namespace)
	}
	app.Namespace = cmp.Or(app.Namespace, "argocd")
	app.Wave, _ = strconv.Atoi(definition.Annotation(application.WaveAnnotation)) // as in Argo CD, no number is wave 0
	var whole struct{ Spec Spec }
	if err := definition.Decode(&whole); err != nil {
		app.Errors = []error{fmt.Errorf("the API server would refuse the Application: %w", err)}
	} else {
		app.Spec = whole.Spec
	}
	return app
}

// Sources returns the sources in effect.
func (a *App) Sources() []Source {
	if len(a.Spec.Sources) == 0 && a.Spec.Source != nil {
		return []Source{*a.Spec.Source}
	}
	return a.Spec.Sources
}

// Cluster names the cluster that receives the Application's objects.
func (a *App) Cluster() string { return a.Spec.Destination.Cluster() }

// Remarks say what failed or was not checked.
func (a *App) Remarks() []string {
	var remarks []string
	for _, err := range a.Errors {
		if _, unfetched := errors.AsType[*fetch.Error](err); unfetched {
			remarks = append(remarks, "cannot fetch "+err.Error())
		} else {
			remarks = append(remarks, "fails to render: "+err.Error())
		}
	}
	for _, what := range a.NotChecked {
		remarks = append(remarks, "not checked: "+what)
	}
	if a.DuplicateOf != nil {
		remarks = append(remarks, "not checked: it has the name of the Application in "+a.DuplicateOf.Definition.File)
	}
	for i, remark := range remarks {
		remarks[i] = redact.URLs(remark)
	}
	return remarks
}

func (a *App) descendsFrom(ancestor *App) bool {
	return a != nil && (a == ancestor || a.Parent.descendsFrom(ancestor))
}

func (a *App) lineage() []*App {
	if a == nil {
		return nil
	}
	return append(a.Parent.lineage(), a)
}

// ComesAfter reports whether a is created only once other is healthy: where
// their lines part, a's is in a later wave.
func (a *App) ComesAfter(other *App) bool {
	ours, theirs := a.lineage(), other.lineage()
	for i := range min(len(ours), len(theirs)) {
		if ours[i] != theirs[i] {
			return i > 0 && ours[i].Wave > theirs[i].Wave
		}
	}
	return false
}

// Rows returns the tree as aicr inspect shows it.
func (t *Tree) Rows() []overview.Row {
	rows := make([]overview.Row, len(t.Apps))
	for i, app := range t.Apps {
		held := map[string]string{application.HeldAnnotation: app.Definition.Annotation(application.HeldAnnotation)}
		rows[i] = overview.Row{
			Name: app.Name, IsRoot: app.Parent == nil, Depth: len(app.lineage()) - 1, Wave: app.Wave, Sources: []overview.Source{},
			Cluster: app.Cluster(), Namespace: app.Spec.Destination.Namespace, SyncPolicy: overview.SyncPolicy(app.Spec.SyncPolicy, held),
			Generated: t.Checkout.IsGenerated(app.Definition.File), File: t.Checkout.Display(app.Definition.File), Remarks: app.Remarks(),
		}
		if app.Parent != nil {
			rows[i].Parent = app.Parent.Name
		}
		for _, s := range app.Sources() {
			valueFiles := slices.Clone(s.ValueFiles())
			for n, name := range valueFiles {
				valueFiles[n] = redact.URLs(name)
			}
			rows[i].Sources = append(rows[i].Sources, overview.Source{
				Repository: address.Redact(s.RepoURL), Revision: s.TargetRevision, Path: s.Path, Chart: s.Chart, Ref: s.Ref, ValueFiles: valueFiles,
			})
		}
	}
	return rows
}
