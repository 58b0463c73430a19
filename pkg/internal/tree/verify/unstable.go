package verify

import (
	"context"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

// keepsDrifting reports whether an object's two renders differ in something that Argo CD compares.
func (v *verifier) keepsDrifting(ctx context.Context, app *walk.App, object walk.Object) bool {
	if object.Again == nil || app.Treat(object).IsHook {
		return false
	}
	var first, second fields.Object
	_, _ = object.Decode(&first), walk.Object{Object: *object.Again}.Decode(&second) // they were parsed before
	subject := object.Subject()
	subject.Namespace = v.tree.Identify(app, object).Namespace
	return app.Spec.ArgoCD.Drifts(ctx, subject, first, second)
}
