package releases

import (
	"encoding/json"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
)

const terraformModule = "main.tf"

// readModule reads the Applications of the module in dir, and at the top of a site those of each cluster's.
func (r *reader) readModule(dir string) {
	name := path.Join(dir, terraformModule)
	file, faults := hclsyntax.ParseConfig(r.text(name), name, hcl.InitialPos)
	body, isNative := file.Body.(*hclsyntax.Body)
	if faults.HasErrors() || !isNative {
		r.refuse(name, faults.Error())
		return
	}
	for _, block := range body.Blocks {
		switch {
		case block.Type == "module" && dir == ".":
			var module struct{ Source string }
			if r.convert(name, fieldsOf(block.Body), &module); fs.ValidPath(path.Clean(module.Source)) && path.Clean(module.Source) != "." {
				r.readModule(path.Clean(module.Source))
			}
		case block.Type == "resource" && len(block.Labels) > 0 && block.Labels[0] == "argocd_application":
			r.addResource(name, fieldsOf(block.Body))
		}
	}
}

func (r *reader) addResource(file string, fields map[string]any) {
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
	if r.convert(file, fields, &resource); resource.Metadata == nil || len(resource.Spec.Sources) == 0 {
		r.refuse(file, "an Application has no metadata or no source")
		return
	}
	if resource.Cascade {
		resource.Metadata["finalizers"] = []string{application.CascadeFinalizer}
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
	text, err := json.Marshal(map[string]any{"apiVersion": application.APIVersion, "kind": "Application", "metadata": resource.Metadata, "spec": fields["spec"]})
	r.problems.Collect(err)
	r.Releases = append(r.Releases, Release{File: file, Dir: path.Dir(file), Application: text})
}

func (r *reader) convert(file string, fields map[string]any, target any) {
	text, err := json.Marshal(fields)
	if err == nil {
		err = json.Unmarshal(text, target)
	}
	if err != nil {
		r.refuse(file, err.Error())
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
	return regexp.MustCompile(`_url$|_.`).ReplaceAllStringFunc(name, func(part string) string { return strings.ToUpper(part[1:]) })
}
