package terraform

import (
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/releases"
)

// Read returns the module's Applications.
func (Deployer) Read(fsys fs.FS, dir string) (releases.Bundle, bool, error) {
	return releases.Read(fsys, dir, releases.Tool{Name: "Terraform", IgnoresWaves: true}, moduleFile, func(r *releases.Reader) { readModule(r, ".") })
}

// parseBlocks returns beside an error the blocks that it could read.
func parseBlocks(name string, text []byte) (hclsyntax.Blocks, error) {
	file, faults := hclsyntax.ParseConfig(text, name, hcl.InitialPos)
	module, _ := file.Body.(*hclsyntax.Body) // this parser returns no other
	if faults.HasErrors() {
		return module.Blocks, faults
	}
	return module.Blocks, nil
}

func isApplication(block *hclsyntax.Block) bool {
	return block.Type == "resource" && len(block.Labels) > 0 && block.Labels[0] == applicationType
}

func applicationOf(fields map[string]any) ([]byte, error) {
	return json.Marshal(map[string]any{"apiVersion": application.APIVersion, "kind": "Application", "metadata": fields["metadata"], "spec": fields["spec"]})
}

// readModule reads the Applications of the module in dir, and at the top of a site those of each cluster's.
func readModule(r *releases.Reader, dir string) {
	name := path.Join(dir, moduleFile)
	blocks, err := parseBlocks(name, r.Text(name))
	if err != nil {
		r.Refuse(name, err.Error())
		return
	}
	for _, block := range blocks {
		switch {
		case block.Type == "module" && dir == ".":
			var module struct{ Source string }
			if convert(r, name, fieldsOf(block.Body), &module); fs.ValidPath(path.Clean(module.Source)) && path.Clean(module.Source) != "." {
				readModule(r, path.Clean(module.Source))
			}
		case isApplication(block):
			addResource(r, name, block)
		}
	}
}

func addResource(r *releases.Reader, file string, block *hclsyntax.Block) {
	fields := fieldsOf(block.Body)
	var resource struct {
		Cascade  bool
		Metadata map[string]any
		Spec     struct {
			Sources []struct {
				RepoURL, Path, Ref string
				Helm               struct{ ValueFiles []string }
			}
		}
	}
	if convert(r, file, fields, &resource); resource.Metadata == nil || len(resource.Spec.Sources) == 0 {
		r.Refuse(file, "an Application has no metadata or no source")
		return
	}
	if resource.Cascade {
		resource.Metadata["finalizers"] = []string{application.CascadeFinalizer}
		fields["metadata"] = resource.Metadata
	}
	first, own := resource.Spec.Sources[0], resource.Spec.Sources[len(resource.Spec.Sources)-1]
	folder := own.Path
	if own.Ref != "" && len(first.Helm.ValueFiles) > 0 {
		folder = path.Dir(strings.TrimPrefix(first.Helm.ValueFiles[0], "$"+own.Ref+"/"))
	}
	if base := path.Clean(strings.TrimSuffix(path.Dir(folder)+"/", "/"+path.Dir(file)+"/")); path.Dir(folder) != path.Dir(file) && fs.ValidPath(base) {
		r.Base = base
	}
	r.Repo = own.RepoURL
	text, err := applicationOf(fields)
	if err != nil {
		r.Refuse(file, err.Error())
	}
	r.AddApplication(file, text, unfollowed(block.Body, ""), path.Join(file, block.Labels[len(block.Labels)-1]), needsOf(file, block.Body))
}

// needsOf returns the Applications of the same file that a resource depends on.
func needsOf(file string, body *hclsyntax.Body) (needs []string) {
	if body.Attributes["depends_on"] == nil {
		return nil
	}
	for _, reference := range body.Attributes["depends_on"].Expr.Variables() {
		if name, ok := reference[len(reference)-1].(hcl.TraverseAttr); ok && reference.RootName() == applicationType {
			needs = append(needs, path.Join(file, name.Name))
		}
	}
	return needs
}

// unfollowed names what bears on an Application's objects, and fieldsOf does not carry over: a repeated resource, a
// source or destination that takes Terraform to work out, and a tool's own blocks, which the provider names its own way.
func unfollowed(body *hclsyntax.Body, at string) []string {
	var names []string
	isRendered := strings.HasPrefix(at, "spec.source.") || strings.HasPrefix(at, "spec.destination.")
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		if _, faults := body.Attributes[name].Expr.Value(nil); (isRendered && faults.HasErrors()) || at+name == "count" || at+name == "for_each" {
			names = append(names, at+name)
		}
	}
	for _, block := range body.Blocks {
		if block.Type == "dynamic" || (isRendered && at != "spec.source.") {
			names = append(names, at+block.Type)
		} else {
			names = append(names, unfollowed(block.Body, at+block.Type+".")...)
		}
	}
	return names
}

func convert(r *releases.Reader, file string, fields map[string]any, target any) {
	text, err := json.Marshal(fields)
	if err == nil {
		err = json.Unmarshal(text, target)
	}
	if err != nil {
		r.Refuse(file, err.Error())
	}
}

// fieldsOf returns a block as the Application has it, without what refers to other resources.
func fieldsOf(body *hclsyntax.Body) map[string]any {
	fields, lists := map[string]any{}, map[string][]map[string]any{}
	for name, attribute := range body.Attributes {
		if value, faults := attribute.Expr.Value(nil); !faults.HasErrors() && !value.RawEquals(cty.StringVal("")) {
			fields[camelCase(name)] = ctyjson.SimpleJSONValue{Value: value}
		}
	}
	for _, block := range body.Blocks {
		switch name := camelCase(block.Type); name {
		case "source", "ignoreDifference":
			lists[name+"s"] = append(lists[name+"s"], fieldsOf(block.Body))
			fields[name+"s"] = lists[name+"s"]
		case "retry": // The provider has its numbers as text, and they bear on no object.
		default:
			fields[name] = fieldsOf(block.Body)
		}
	}
	return fields
}

func camelCase(name string) string {
	words := strings.Split(name, "_")
	for i, word := range words[1:] {
		if word == "url" {
			words[i+1] = "URL"
		} else if word != "" {
			words[i+1] = strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return strings.Join(words, "")
}
