package diff

import (
	"context"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
)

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
