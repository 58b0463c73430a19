package verify

import (
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
)

// reportInvalid is reportField for a value that is invalid. If that is a placeholder which a plugin may fill in, it is only not checked.
func (r *reporter) reportInvalid(o object, field, message, remedy string) {
	node, _ := manifest.Follow(o.parsed().Place.Node, manifest.Steps(field))
	if placeholder := faultyPlaceholder(node, message); placeholder == "" || !r.mayGoThroughPlugin(o, placeholder) {
		r.reportField(o, field, message, remedy)
		return
	}
	r.addAt(o.unit, r.objectPlace(o, field), Finding{
		Severity: Warning, Rule: NotChecked, Object: nameOf(o.unit, o.Object), Field: field, NeedsConfirming: true,
		Message: "not checked: a value that is valid only once a plugin has filled it in", Remedy: "write a valid value; if a plugin does fill it in, accept this",
	})
}

// faultyPlaceholder returns the one in a field, which may be nil. Of a map such as the labels, that is one which the message quotes.
func faultyPlaceholder(field *yaml.Node, message string) string {
	if field == nil {
		return ""
	}
	for _, child := range field.Content {
		if found := declared.PlaceholderIn(child.Value); found != "" && strings.Contains(message, found) {
			return found
		}
	}
	return declared.PlaceholderIn(field.Value)
}

// mayGoThroughPlugin is true for an object whose source names no tool, if there is a sign of a plugin that takes that source.
// The marks of argocd-vault-plugin are one. What deploys a loose unit is unknown, and may be any plugin.
func (v *verifier) mayGoThroughPlugin(o object, placeholder string) bool {
	files, sources := v.tree.Checkout, o.unit.Spec.Sources
	if !o.unit.Spec.IsApplication() || o.Source >= len(sources) || len(sources[o.Source].Tools()) > 0 || files.IsGenerated(o.unit.File) {
		return o.unit.IsLoose
	}
	isOfVault := func(name string) bool { return strings.HasPrefix(name, "avp.kubernetes.io/") }
	folder := files.Top()
	folder.Dir = path.Clean(sources[o.Source].Path)
	return strings.HasPrefix(placeholder, "<path:") || slices.ContainsFunc(slices.Collect(maps.Keys(o.Annotations)), isOfVault) ||
		files.DiscoversByCommand() || files.PluginFor(folder) != ""
}
