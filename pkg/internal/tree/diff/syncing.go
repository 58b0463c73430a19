package diff

import (
	"context"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// listed returns the items of an annotation that is a list with commas.
func (o *owned) listed(annotation string) []string {
	return strings.FieldsFunc(o.Annotation(annotation), func(r rune) bool { return r == ',' || r == ' ' })
}

// asksFor reports whether the object itself has a sync option.
func (o *owned) asksFor(option string) bool {
	return slices.Contains(o.listed("argocd.argoproj.io/sync-options"), option)
}

// hasOption reports whether the object or an Application that applies it has a sync option.
func (o *owned) hasOption(app *walk.App, option string) bool {
	return o.asksFor(option) || slices.Contains(app.Spec.SyncPolicy.SyncOptions, option)
}

func (o *owned) treatment() apply.Treatment { return o.app.Treat(o.Object) }

// isGoneBeforeUpdate reports whether a hook of the new version finds no object of the old one in its way.
func isGoneBeforeUpdate(old, current *owned) bool {
	return !current.treatment().Updates(old.treatment()) || old.Name != current.Name || old.Name == ""
}

// keptFields returns the fields that a sync leaves as they are in the cluster.
func (c Change) keptFields() []fields.Path {
	subject := c.current.Subject()
	subject.Namespace = c.Object.Namespace
	return c.current.app.Spec.ArgoCD.Kept(context.Background(), subject, decode(c.old.Place.Node), decode(c.current.Place.Node))
}

func syncsByItself(app *walk.App) bool {
	automated := app.Spec.SyncPolicy.Automated
	return automated != nil && (automated.Enabled == nil || *automated.Enabled)
}

func cascades(app *walk.App) bool {
	return slices.ContainsFunc(yamldoc.Items(app.Definition.Place.Node, "metadata", "finalizers"), func(finalizer *yaml.Node) bool {
		return strings.HasPrefix(finalizer.Value, application.CascadeFinalizer)
	})
}
