package diff

import (
	"regexp"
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
// Of a jq expression, all below the plain path that it starts with counts.
func (o *owned) keptFields(object Object) []fields.Path {
	if !slices.Contains(o.app.Spec.SyncPolicy.SyncOptions, "RespectIgnoreDifferences=true") {
		return nil
	}
	var kept []fields.Path
	for _, entry := range yamldoc.Items(o.app.Definition.Place.Node, "spec", "ignoreDifferences") {
		if !selects(entry, object) {
			continue
		}
		for _, pointer := range yamldoc.Items(entry, "jsonPointers") {
			steps := strings.Split(strings.TrimPrefix(pointer.Value, "/"), "/")
			for i, step := range steps {
				steps[i] = strings.NewReplacer("~1", "/", "~0", "~").Replace(step)
			}
			kept = append(kept, steps)
		}
		for _, expression := range yamldoc.Items(entry, "jqPathExpressions") {
			plain := regexp.MustCompile(`^(\.\w+\??|\[\d*\]\??)*`).FindString(strings.TrimSpace(expression.Value))
			kept = append(kept, fields.Split(strings.TrimPrefix(strings.NewReplacer("?", "", "[]", ".*", "[", ".", "]", "").Replace(plain), ".")))
		}
	}
	return kept
}

func selects(entry *yaml.Node, object Object) bool {
	name, namespace := yamldoc.Scalar(entry, "name"), yamldoc.Scalar(entry, "namespace")
	return application.Matcher(yamldoc.Scalar(entry, "group"))(object.Group) && application.Matcher(yamldoc.Scalar(entry, "kind"))(object.Kind) &&
		(name == "" || name == object.Name) && (namespace == "" || namespace == object.Namespace)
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
