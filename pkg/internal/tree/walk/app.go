package walk

import (
	"cmp"
	"errors"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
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

const usualNamespace = "argocd"

// App is an Application and what it deploys.
type App struct {
	// Name ends in @ and the installation, if that has a name.
	Name, Namespace string
	// Installation tells apart the Argo CDs that a repository serves. It is empty for the first.
	Installation string
	Wave         int
	Spec         Spec
	// Definition is the Application object itself.
	Definition Object
	Parent     *App
	Children   []*App
	// DuplicateOf is set, and nothing is rendered, if an earlier Application has the name.
	DuplicateOf *App

	// Set is the ApplicationSet that generates the Application, if one does.
	Set *Object

	Rendering
	// HasGaps is true if a source of its own failed or was not checked, so that Objects may be only a part.
	HasGaps bool
	// seed is the index of the seed from which the Application follows.
	seed int
	// isListed is true if it is not rendered. A stand-in is there only to say what is unknown.
	isListed, isStandIn bool
	// isApartByName is true if its installation is one of a folder, rather than of a value file.
	isApartByName bool
	// unexpanded names those of its ApplicationSets that may generate more than is known, and failedSets those that fail.
	unexpanded, failedSets []string
	facts                  facts
	cluster                placement
}

func (w *Walker) newApp(parent *App, definition Object) *App {
	app := &App{Name: definition.Name, Namespace: namespaceOf(parent, definition), Definition: definition, Parent: parent}
	app.Wave = waveOf(definition)
	var err error
	if app.Spec, err = w.specs.Do(definition.Place.Node, func() (Spec, error) { return specOf(definition) }); err != nil {
		app.Errors = []error{err}
	}
	return app
}

func namespaceOf(parent *App, object Object) string {
	if parent == nil {
		return cmp.Or(object.Namespace, usualNamespace)
	}
	return cmp.Or(object.Namespace, parent.Spec.Destination.Namespace, usualNamespace)
}

func waveOf(object Object) int { return apply.ArgoCD{}.Treat(object.Subject()).Wave }

// Sources returns the sources in effect.
func (a *App) Sources() []Source { return a.Spec.sources() }

// instanceName has the namespace in front, unless that is Argo CD's own. Argo CD is taken to run where the root is.
func (a *App) instanceName() string {
	if a.Namespace == usualNamespace || a.Namespace == a.lineage()[0].Namespace {
		return a.OwnName()
	}
	return a.Namespace + "_" + a.OwnName()
}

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

// Rows returns the tree as aicr inspect shows it.
func (t *Tree) Rows() []overview.Row {
	rows := make([]overview.Row, len(t.Apps))
	for i, app := range t.Apps {
		held := map[string]string{application.HeldAnnotation: app.Definition.Annotation(application.HeldAnnotation)}
		rows[i] = overview.Row{
			Name: app.Name, IsRoot: app.Parent == nil && !app.IsRelease(), Depth: len(app.lineage()) - 1, Wave: app.Wave, Sources: []overview.Source{},
			Cluster: app.Cluster(), Namespace: app.Spec.Destination.Namespace, SyncPolicy: overview.SyncPolicy(app.Spec.SyncPolicy, held),
			Generated: t.Checkout.IsGenerated(app.Definition.File), File: t.Checkout.Display(app.Definition.File), Remarks: app.Remarks(),
		}
		if tool := t.Tool(); tool.RunsHelm {
			rows[i].SyncPolicy = tool.Name
		}
		if app.Parent != nil {
			rows[i].Parent = app.Parent.Name
		}
		if app.Set != nil {
			rows[i].ApplicationSet = app.Set.Name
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
