package verify

import (
	"fmt"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

func generateName(object walk.Object) string {
	return yamldoc.Scalar(object.Place.Node, "metadata", "generateName")
}

// checkRepeats finds objects of one Application that would get one name.
func (v *verifier) checkRepeats(app *walk.App) {
	type generated struct {
		walk.Identity
		prefix string
		phase  apply.Phases
	}
	named, prefixed := map[walk.Identity]walk.Object{}, map[generated]bool{}
	for _, object := range app.Objects {
		identity := v.tree.Identify(app, object)
		if !app.Treat(object).IsApplied() || object.IsArgo("Application") {
			continue
		}
		if object.Name != "" {
			if earlier, isRepeat := named[identity]; isRepeat {
				v.reportObject(Warning, "repeated-object", app, object,
					fmt.Sprintf("%s is in %s too, and Argo CD applies only the last", identity, v.tree.Checkout.Display(earlier.File)), "keep one, or rename one")
			}
			named[identity] = object
			continue
		}
		for _, phase := range app.Treat(object).Phases.Each() {
			key := generated{identity, generateName(object), phase}
			if prefixed[key] {
				v.reportObject(Error, "repeated-object", app, object,
					fmt.Sprintf("two %s hooks share the generateName of %s, and Argo CD gives both the same name", phase, v.name(app, object)), "give each a generateName of its own")
			}
			prefixed[key] = true
		}
	}
}
