package terraform

import (
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Recall reads the module's Applications.
func (Deployer) Recall(bundle fs.FS) (earlier deploy.Earlier) {
	text, _ := fs.ReadFile(bundle, moduleFile) // a missing file has none
	blocks, _ := parseBlocks(moduleFile, text)
	for _, block := range blocks {
		if !isApplication(block) {
			continue
		}
		document, err := json.Marshal(fieldsOf(block.Body))
		if err != nil {
			continue
		}
		resource := yamldoc.Glance(document)
		app := deploy.ReadApplication(resource)
		app.Flags["repo-path"], app.Dir = path.Dir(app.Dir), path.Base(app.Dir)
		app.Flags["argocd-cascade-delete"] = deploy.Switch("", yamldoc.Scalar(resource, "cascade") == "true").Value
		maps.Copy(app.Flags, retryFlags(block.Body))
		earlier.Applications = append(earlier.Applications, app)
	}
	return earlier
}

// retryFlags returns the flags for the retry block within body. The provider's names are those of the flags.
func retryFlags(body *hclsyntax.Body) map[string]string {
	flags := map[string]string{}
	var gather func(body *hclsyntax.Body, at string)
	gather = func(body *hclsyntax.Body, at string) {
		for name, attribute := range body.Attributes {
			value, _ := attribute.Expr.Value(nil) // what Terraform must work out is of no type
			if rest, isRetry := strings.CutPrefix(at+name, "spec-sync_policy-retry-"); isRetry && value.Type() == cty.String && value.IsKnown() {
				flags["argocd-sync-retry-"+strings.ReplaceAll(rest, "_", "-")] = value.AsString()
			}
		}
		for _, block := range body.Blocks {
			gather(block.Body, at+block.Type+"-")
		}
	}
	gather(body, "")
	return flags
}
