package verify

import (
	"fmt"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

func oversizedRelease(r *reporter, unit *model.Unit) {
	// nearLimit leaves room for what only an install adds, such as the chart's notes.
	const nearLimit = helmchart.MaxRecord * 99 / 100
	chart, isAtHand := unit.ReleasedChart()
	if !isAtHand || !unit.IsWhole() {
		return
	}
	size, isLarge := recordOf(unit, chart).Exceeds(nearLimit)
	if !isLarge {
		return
	}
	finding := Finding{
		Message: fmt.Sprintf("the release takes about %d bytes of Helm's Secret, which holds %d (1 MiB)", size, helmchart.MaxRecord),
		Remedy: "turn off large objects such as CRDs or dashboards in the values, and list them in manifestFiles or preManifestFiles instead; " +
			"in a chart of your own, list files that no template reads in .helmignore, or move crds/ to a subchart",
	}
	if chart.IsWrapped() {
		finding.Remedy = "give some of the manifests a component of their own"
	}
	if size <= helmchart.MaxRecord {
		finding.Severity = Warning
	} else if chart.IsWrapped() {
		finding.Remedy = regenerate + ", which splits what does not fit, or " + finding.Remedy
	}
	r.add(unit, "", finding)
}

func recordOf(unit *model.Unit, chart model.Chart) helmchart.Record {
	record := helmchart.Record{Chart: chart.Files, Values: chart.Values, Storage: helmchart.AsRendered}
	if _, isFlux := unit.Flux(); isFlux {
		record.Storage = helmchart.Kustomized
	}
	for _, object := range unit.Objects {
		text, _ := object.YAML() // what cannot be written has failed the render
		switch document := (helmchart.Document{Source: chart.Source(object), Text: text}); {
		case object.InCRDsFolder:
		case object.IsHook:
			record.Hooks = append(record.Hooks, document)
		default:
			record.Objects = append(record.Objects, document)
		}
	}
	return record
}
