package rollout

import (
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// settings are the argocd-cm that a tree has for one Argo CD.
type settings struct {
	found  []application.Settings
	isSure bool
}

func (o order) settingsOf(unit *model.Unit) settings {
	known, isKnown := o.settings[unit.ArgoCD()]
	if !isKnown && unit.Spec.IsApplication() {
		var objects []model.Object
		objects, known.isSure = o.tree.SettingsOf(unit)
		for _, object := range objects {
			known.found = append(known.found, decoded[application.Settings](object.Outline))
		}
		o.settings[unit.ArgoCD()] = known
	}
	return known
}

func (s settings) hasCheckFor(group, kind string) bool {
	return slices.ContainsFunc(s.found, func(one application.Settings) bool { return one.HealthCheck(group, kind) != "" })
}

// hasOwnHealthCheck is true if argocd-cm may have Argo CD take a step's object for healthy whatever its state.
func (o order) hasOwnHealthCheck(s step) bool {
	return o.settingsOf(s.Unit).hasCheckFor(s.Object().Group(), s.Object().Kind)
}
