package verify

import "slices"

// holds reports whether a rule bears on the tool that deploys the tree.
func (v *verifier) holds(rule string) bool {
	ofArgoCD := []string{"oversized-object", "null-field", "sync-options", "expiring-job", "unstable-render", "only-hooks", "renders-nothing"}
	tool := v.tree.Tool()
	return (!tool.RunsHelm || !slices.Contains(ofArgoCD, rule)) && (!tool.IsLocal || rule != "file-ignored")
}
