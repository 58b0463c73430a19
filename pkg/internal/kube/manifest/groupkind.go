package manifest

import "k8s.io/apimachinery/pkg/runtime/schema"

// GroupKind returns Kind.group, or only the kind for the core group.
func (o *Outline) GroupKind() string {
	return schema.GroupKind{Group: o.Group(), Kind: o.Kind}.String()
}
