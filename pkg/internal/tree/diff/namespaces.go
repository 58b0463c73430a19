package diff

import (
	"cmp"
	"maps"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// labelled is what deployers put on one namespace, with the first unit that asks for any of it.
type labelled struct {
	unit                *model.Unit
	labels, annotations map[string]string
}

func labelledNamespaces(tree *model.Tree) map[model.Identity]labelled {
	all := map[model.Identity]labelled{}
	for _, unit := range tree.Units {
		asked, identity := unit.Spec.NamespaceMetadata, model.Identity{Cluster: unit.Cluster, Kind: "Namespace", Name: releaseNamespace(unit)}
		if asked.IsEmpty() {
			continue
		} else if all[identity].unit == nil {
			all[identity] = labelled{unit, map[string]string{}, map[string]string{}}
		}
		maps.Copy(all[identity].labels, asked.Labels)
		maps.Copy(all[identity].annotations, asked.Annotations)
	}
	return all
}

func (l labelled) fields() fields.Object {
	if l.unit == nil {
		return nil
	}
	metadata := map[string]map[string]string{"labels": l.labels, "annotations": l.annotations}
	maps.DeleteFunc(metadata, func(_ string, entries map[string]string) bool { return len(entries) == 0 })
	return fields.Object{"metadata": metadata}
}

// relabelledNamespaces compares what no unit renders. Under a root, it shows in the Applications instead.
func (c *comparison) relabelledNamespaces() (changes []Change) {
	before, after := labelledNamespaces(c.before.tree), labelledNamespaces(c.after.tree)
	all := maps.Clone(before)
	maps.Copy(all, after)
	for identity := range all {
		old, current := before[identity], after[identity]
		text, _ := patch(old.fields(), current.fields()) // maps of text can be written
		// One that a unit held as an object has its own entry.
		if text == "" || (c.before.objects[identity] != nil && c.after.objects[identity] == nil) {
			continue
		}
		change := Change{Place: placeOf(cmp.Or(current.unit, old.unit)), Object: objectOf(identity), Action: Changed, Patch: text, digest: filetree.Sum([]byte(text))}
		if current.unit == nil {
			change.Action, change.Patch, change.Reason = Left, "", "its labels and annotations are no longer applied, and nothing takes them off"
		}
		changes = append(changes, change)
	}
	return changes
}
