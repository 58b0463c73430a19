package verify

import (
	"context"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/image"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/update"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/schema"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
)

// examination is what stays of an object once its nodes are dropped: the
// findings about it alone, and the facts by which it is held against others.
type examination struct {
	findings []Finding
	noSchema bool
	*links
}

// links are the same for every use of an object.
type links struct {
	needs       []walk.Identity
	makesSecret string
}

// examine runs every check that reads more of an object than its outline.
func (v *verifier) examine(ctx context.Context, checker *schema.Checker) walk.PerObject[examination] {
	type question struct {
		crd        *yaml.Node
		serverSide bool
	}
	examined := walk.NewPerObject[examination](v.tree)
	v.tree.EachObject(func(whole manifest.Object, uses []walk.Use) {
		shared := &links{needs: neededByPods(whole), makesSecret: secretMadeBy(whole)}
		var mentions []image.Mention
		if len(v.AllowedRegistries) > 0 {
			mentions = image.Finder(nil).In(whole)
		}
		verdicts := map[question]schema.Verdict{}
		for _, use := range uses {
			own, app, object := &verifier{Options: v.Options, tree: v.tree}, use.App, use.App.Objects[use.Index]
			object.Object = whole
			var verdict schema.Verdict
			if app.Treat(object).IsApplied() {
				crd, _ := v.tree.CRD(app, object)
				asked, isKnown := question{crd.Place.Node, app.Treat(object).Method == update.ServerSide}, false
				if verdict, isKnown = verdicts[asked]; !isKnown {
					verdict = checker.Check(schema.Request{Object: whole, CRD: crd, ServerSide: asked.serverSide})
					verdicts[asked] = verdict
				}
				own.checkObject(ctx, app, object)
			}
			own.checkImages(app, object, mentions)
			for _, fault := range verdict.Faults {
				own.reportFault(app, object, fault)
			}
			examined[app][use.Index] = examination{findings: own.findings, noSchema: verdict.NoSchema, links: shared}
		}
	})
	return examined
}

func (v *verifier) coverage() Coverage {
	coverage := Coverage{KindsNotChecked: map[string]int{}}
	for _, app := range v.tree.Apps {
		if len(app.Remarks()) > 0 {
			coverage.ApplicationsNotChecked++
		}
		for i, object := range app.Objects {
			if !app.Treat(object).IsApplied() || object.IsArgo("Application") {
				continue
			}
			if coverage.Objects++; v.examined[app][i].noSchema {
				coverage.ObjectsNotChecked++
				coverage.KindsNotChecked[object.Kind+"."+object.Group()]++
			}
		}
	}
	return coverage
}
