package terraform

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
)

// skews warns of charts whose new values Argo CD reads before Terraform has given it their new version.
func skews(bundle deploy.Bundle, children []application.Application) []string {
	if bundle.Existing == nil {
		return nil
	}
	text, _ := fs.ReadFile(bundle.Existing, FileName) // a missing file names no version
	module, faults := hclwrite.ParseConfig(text, FileName, hcl.InitialPos)
	if faults.HasErrors() {
		return nil
	}
	warnings := deploy.Skews(bundle, func(_, name string) string {
		child := children[slices.IndexFunc(bundle.Folders, func(f localformat.Folder) bool { return f.Name == name })]
		return upstreamVersion(module.Body().FirstMatchingBlock("resource", []string{applicationType, identifier(child.Metadata.Name)}))
	})
	for i := range warnings {
		warnings[i] += ". Use two commits, and apply in between: first the new version with values that suit both, then the new values"
	}
	return warnings
}

// upstreamVersion returns the revision of a resource's first source if it has two, and otherwise "".
func upstreamVersion(resource *hclwrite.Block) string {
	if resource == nil || resource.Body().FirstMatchingBlock("spec", nil) == nil {
		return ""
	}
	sources := slices.DeleteFunc(resource.Body().FirstMatchingBlock("spec", nil).Body().Blocks(), func(b *hclwrite.Block) bool { return b.Type() != "source" })
	if len(sources) < 2 || sources[0].Body().GetAttribute("target_revision") == nil {
		return ""
	}
	return strings.Trim(string(sources[0].Body().GetAttribute("target_revision").Expr().BuildTokens(nil).Bytes()), `" `)
}
