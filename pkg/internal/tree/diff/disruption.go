package diff

import (
	"cmp"
	"reflect"

	"github.com/aicr-bundler/aicr/pkg/internal/config/quirks"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

const disruptionHazard = "disruption"

// disrupted finds what an operator will do to running jobs. A change that is held does nothing yet.
func disrupted(c *comparison, change *Change) (hazards []Hazard) {
	object := cmp.Or(change.current, change.old)
	if change.Held || change.Action == Left || (!object.IsCore("ConfigMap") && len(c.disruptions.Of(object.GroupKind())) == 0) {
		return nil
	}
	old, current := fieldsOf(change.old), fieldsOf(change.current)
	effects := c.disruptions.Of(object.GroupKind()).OfChange(old, current)
	if object.IsCore("ConfigMap") && old != nil && current != nil && !reflect.DeepEqual(old["data"], current["data"]) {
		effects = append(effects, c.effectsOfConfigMap(object)...)
	}
	for _, effect := range effects {
		hazards = append(hazards, change.hazard(effect.String(), effect.Remedy))
	}
	return hazards
}

// effectsOfConfigMap asks each object of the cluster that may name it.
func (c *comparison) effectsOfConfigMap(configMap *owned) (effects []quirks.Effect) {
	for _, kind := range c.disruptions.NamingConfigMaps() {
		for _, use := range configMap.unit.Index.OfKind(kind.Group, kind.Kind) {
			identity := c.after.scopes.identify(use.Unit, use.Object())
			if old, current := c.before.objects[identity], c.after.objects[identity]; old != nil && current != nil {
				effects = append(effects, c.disruptions.Of(kind.String()).OfConfigMap(configMap.Name, fieldsOf(old), fieldsOf(current))...)
			}
		}
	}
	return effects
}

func fieldsOf(object *owned) fields.Object {
	if object == nil {
		return nil
	}
	return object.Whole().Fields()
}

// isOperated is true for the change of a custom resource, which its operator may answer by restarting Pods.
func (c *Change) isOperated() bool {
	isArgoCDs := func(o model.Object) bool {
		return o.IsArgo("Application") || o.IsArgo("ApplicationSet") || o.IsArgo("AppProject")
	}
	return c.Action == Changed && c.Patch != "" && !c.LabelOnly && !c.Held && c.current != nil &&
		manifest.IsCustom(c.Object.Group) && c.current.Defines == nil && !isArgoCDs(c.current.Object)
}
