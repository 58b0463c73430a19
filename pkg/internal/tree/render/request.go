package render

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"
	"strconv"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/jsonnet"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/kustomize"
)

// Tool is what turns files into objects.
type Tool string

// The tools.
const (
	Helm      Tool = "helm"
	Kustomize Tool = "kustomize"
	Jsonnet   Tool = "jsonnet"
	// Plain reads one file of manifests.
	Plain Tool = "plain"
)

// Request is all that decides a render. The functions of this file make one, and its settings may then be changed.
type Request struct {
	Tool Tool
	// Version tells one release of the tool from another, where this program's build does not.
	Version string
	// Files is the digest of a chart or of a file. Only running Kustomize or Jsonnet shows
	// what they read, so there it covers what lies over the repository, and Result.Inputs has the rest.
	Files string
	// Path is a kustomization's folder, or the name by which messages call a file.
	Path string

	Helm helmchart.Helm
	// Values is the digest of a chart's values.
	Values  string
	Release Release
	// Twice has a chart rendered again, to find what differs from render to render.
	Twice bool
	// Helm4Values, if set, leaves that second render to Helm 4. It is the digest of the values as that reads them.
	Helm4Values string

	// Unrestricted lets a kustomization read files outside its folder.
	Unrestricted bool
	Program      jsonnet.Program
	// Strict refuses text that would be misread, in a file that the user can mend.
	Strict bool

	content content
}

// Release is what Helm is told beside the values.
type Release struct {
	Name, Namespace, KubeVersion string
	// APIVersions add to the built-in ones.
	APIVersions          []string
	SkipCRDs, SkipSchema bool
}

// content is what the digests stand for.
type content struct {
	chart            filetree.Tree
	values           map[string]any
	valuesJSON, file []byte
	repository       Repository
	// helm4Err is why Helm 4 cannot read the values.
	helm4Values map[string]any
	helm4Err    error
}

// Repository is the files from which Kustomize or Jsonnet read.
type Repository struct {
	FS fs.FS
	// ID is equal, within one run, only where FS has the same files.
	ID string
}

// Key is equal for requests that are. It covers every exported field.
func (r Request) Key() string {
	text, _ := json.Marshal(r) // it holds only text and truth values
	return filetree.Sum(text)
}

// Values are a chart's, merged.
type Values struct {
	Map map[string]any
	// JSON is Map as text.
	JSON []byte
}

// NewValues takes values that will not change.
func NewValues(values map[string]any) (Values, error) {
	text, err := json.Marshal(values)
	return Values{Map: values, JSON: text}, err
}

// digest tells a parameter's integer from a file's float, which print differently, though not in JSON.
func (v Values) digest() string {
	return filetree.Sum(fmt.Append(slices.Clip(v.JSON), integersIn(v.Map)))
}

// integersIn returns value without all that holds no integer.
func integersIn(value any) any {
	var found map[string]any
	note := func(key string, child any) {
		if integers := integersIn(child); integers != nil && found == nil {
			found = map[string]any{key: integers}
		} else if integers != nil {
			found[key] = integers
		}
	}
	switch value := value.(type) {
	case int, int64:
		return value
	case map[string]any:
		for key, field := range value {
			note(key, field)
		}
	case []any:
		for i, item := range value {
			note(strconv.Itoa(i), item)
		}
	}
	if found == nil {
		return nil
	}
	return found
}

// Chart asks for a whole chart, whose files have the given digest.
func (r *Renderer) Chart(ctx context.Context, files filetree.Tree, digest string, values Values, release Release) Request {
	return Request{
		Tool: Helm, Helm: r.Helm(ctx), Version: r.options.HelmBinary, Files: digest, Values: values.digest(), Release: release, Twice: r.options.Twice,
		content: content{chart: files, values: values.Map, valuesJSON: values.JSON},
	}
}

// BesideHelm4 has Helm 4 render a chart too. It gets the request's values, unless it reads others or fails to.
func (r Request) BesideHelm4(values map[string]any, unreadable error) Request {
	r.Helm4Values, r.content.helm4Values = r.Values, r.content.values
	if values != nil || unreadable != nil {
		read, err := NewValues(values)
		r.content.helm4Values, r.content.helm4Err = values, cmp.Or(unreadable, err)
		r.Helm4Values = fmt.Sprint(read.digest(), r.content.helm4Err)
	}
	return r
}

// Kustomization asks for the one in dir. The repository holds the files of overlay, in place of its own.
func Kustomization(repository Repository, overlay filetree.Tree, dir string) Request {
	return Request{Tool: Kustomize, Version: kustomize.Version, Files: overlay.Digest(), Path: dir, content: content{repository: repository}}
}

// Program asks for the value of a Jsonnet file, which messages call shown.
func Program(repository Repository, program jsonnet.Program, shown string) Request {
	return Request{Tool: Jsonnet, Path: shown, Program: program, content: content{repository: repository}}
}

// File asks for the manifests in a file, which messages call shown.
func File(shown string, data []byte, strict bool) Request {
	return Request{Tool: Plain, Files: filetree.Sum(data), Path: shown, Strict: strict, content: content{file: data}}
}
