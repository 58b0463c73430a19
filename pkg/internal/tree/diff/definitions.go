package diff

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/walk"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// definitionHazards returns those of a CRD that goes, or that takes away what is in use.
func (c *comparison) definitionHazards(change Change) []Hazard {
	if change.old == nil {
		return nil
	}
	group, kind, isCRD := change.old.Defines()
	if !isCRD || change.LabelOnly {
		return nil
	}
	if change.current == nil && change.Action == Removed {
		return []Hazard{change.hazard(crd, "Helm deletes the CRD, and with it every "+kind, "annotate it with helm.sh/resource-policy: keep in an earlier change")}
	} else if change.current == nil {
		return []Hazard{change.hazard(crd, "the CRD leaves Git: it stays in this cluster, but nothing upgrades it, and a new cluster will lack it",
			"install it from another component; or delete it by hand, which deletes every "+kind)}
	}
	var hazards []Hazard
	earlier, served := servedSchemas(change.old.Place.Node), servedSchemas(change.current.Place.Node)
	for _, version := range slices.Sorted(maps.Keys(earlier)) {
		schema, isServed := served[version]
		if !isServed {
			hazards = append(hazards, change.hazard(crd, "the version "+version+" is no longer served, so whatever still uses it fails",
				"move manifests and clients to another version in an earlier commit"))
			continue
		}
		for _, user := range c.after.instances(change.Cluster, group+"/"+version, kind) {
			if dropped := droppedFields(nil, c.after.objects[user].Place.Node, earlier[version], schema); len(dropped) > 0 {
				hazards = append(hazards, change.hazard(crd, "the CRD drops "+firstFew(dropped)+", which "+user.String()+" sets, so the setting is lost",
					"see the release notes for what replaces the field, and move the setting there"))
			}
		}
	}
	return hazards
}

func servedSchemas(definition *yaml.Node) map[string]*yaml.Node {
	schemas := map[string]*yaml.Node{}
	for _, version := range yamldoc.Items(definition, "spec", "versions") {
		if isTrue(version, "served") {
			schemas[yamldoc.Scalar(version, "name")] = yamldoc.Lookup(version, "schema", "openAPIV3Schema")
		}
	}
	return schemas
}

func isTrue(node *yaml.Node, key string) bool {
	flag := yamldoc.Lookup(node, key)
	if flag == nil {
		return false
	}
	value, _ := yamldoc.Bool(flag)
	return value
}

func (s side) instances(cluster, apiVersion, kind string) []walk.Identity {
	var found []walk.Identity
	for identity, object := range s.objects {
		if identity.Kind == kind && identity.Cluster == cluster && object.APIVersion == apiVersion {
			found = append(found, identity)
		}
	}
	slices.SortFunc(found, func(a, b walk.Identity) int { return cmp.Compare(a.String(), b.String()) })
	return found
}

// droppedFields returns the fields of a value that the server keeps under the old schema and prunes under the new.
// A nil schema keeps everything.
func droppedFields(at fields.Path, value, old, current *yaml.Node) []fields.Path {
	if current == nil {
		return nil
	}
	var dropped []fields.Path
	for i, item := range yamldoc.Items(value) {
		dropped = append(dropped, droppedFields(at.Child(strconv.Itoa(i)), item, yamldoc.Lookup(old, "items"), yamldoc.Lookup(current, "items"))...)
	}
	isResource := len(at) == 0 || isTrue(current, "x-kubernetes-embedded-resource")
	for key, child := range yamldoc.Entries(value) {
		if yamldoc.IsNull(child) || (isResource && slices.Contains([]string{"apiVersion", "kind", "metadata"}, key.Value)) {
			continue
		}
		oldChild, wasKept := schemaOf(old, key.Value)
		newChild, isKept := schemaOf(current, key.Value)
		if wasKept && isKept {
			dropped = append(dropped, droppedFields(at.Child(key.Value), child, oldChild, newChild)...)
		} else if wasKept {
			dropped = append(dropped, at.Child(key.Value))
		}
	}
	return dropped
}

func schemaOf(parent *yaml.Node, key string) (schema *yaml.Node, isKept bool) {
	schema = cmp.Or(yamldoc.Lookup(parent, "properties", key), yamldoc.Lookup(parent, "additionalProperties"))
	if schema != nil && schema.Kind == yaml.MappingNode {
		return schema, true
	}
	return nil, parent == nil || isTrue(parent, "x-kubernetes-preserve-unknown-fields") || isTrue(parent, "additionalProperties")
}
