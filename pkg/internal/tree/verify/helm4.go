package verify

import (
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// helm4Differs names fields and never their values, which may be secret.
func helm4Differs(r *reporter, unit *model.Unit) {
	const helm4 = "Helm 4, which Argo CD has from 3.5 on, "
	const remedy = "compare aicr render with and without --helm-version 4, and mend the chart or its values; if your Argo CD has Helm 4, pass --helm-version 4"
	for i, difference := range unit.Helm4 {
		r.item = i
		object, at := model.Object{Outline: difference.Object}, r.filePlace(difference.File, 0)
		switch {
		case difference.Failure != nil:
			message, _ := problem.Split(difference.Failure)
			r.report(unit, "", helm4+"will fail to render it: "+strings.Join(strings.Fields(message), " "), "mend the chart or its values before you upgrade Argo CD")
		case difference.Object == nil && len(unit.Errors) > 0:
			r.report(unit, "", helm4+"renders what Helm 3 fails on", "if your Argo CD has Helm 4, pass --helm-version 4")
		case difference.Object == nil || !unit.Spec.Policy.Treat(object.Subject()).IsApplied():
		case difference.Only == helmchart.Helm3:
			r.addAt(unit, at, Finding{Object: nameOf(unit, object), Message: helm4 + "will no longer render " + nameOf(unit, object), Remedy: remedy})
		case difference.Only == helmchart.Helm4:
			r.addAt(unit, at, Finding{Object: nameOf(unit, object), Message: helm4 + "will also render " + nameOf(unit, object), Remedy: remedy})
		default:
			message := helm4 + "will change " + markup.FirstFew(difference.Fields) + " of " + nameOf(unit, object)
			r.addAt(unit, at, Finding{Object: nameOf(unit, object), Field: difference.Fields[0].String(), Message: message, Remedy: remedy})
		}
	}
}
