package render

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io/fs"
	"path"

	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/jsonnet"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// evaluate returns the object, or the list of objects, that a Jsonnet file gives.
func (r *Renderer) evaluate(ctx context.Context, request Request, files fs.FS) (result Result, err error) {
	text, err := jsonnet.Evaluate(ctx, request.Program, func(name string) ([]byte, error) {
		data, err := yamldoc.ReadFile(files, name)
		if err == nil {
			result.Read = append(result.Read, name)
		}
		return data, err
	})
	if err != nil {
		return result, err
	}
	var items []json.RawMessage
	if json.Unmarshal(text, &items) != nil {
		items = []json.RawMessage{text}
	}
	for _, item := range items {
		document, convertErr := yaml.JSONToYAML(item)
		parsed, err := r.Parse(request.Path+" (as evaluated)", document)
		if err := cmp.Or(convertErr, err); err != nil {
			return result, err
		}
		result.Objects = append(result.Objects, from(parsed, "")...)
	}
	return result, nil
}

// file reads manifests as a directory source does.
func (r *Renderer) file(request Request) (Result, error) {
	name, data := request.Path, request.content.file
	has := func(text string) bool { return bytes.Contains(data, []byte(text)) }
	if has(application.SkipFileMarker) {
		return Result{}, nil
	}
	text, err := yamldoc.Text(name, data)
	if err == nil && path.Ext(name) == ".json" && json.Unmarshal(text, new(map[string]json.RawMessage)) != nil {
		return Result{}, problem.New(problem.Position{File: name}, "is not one JSON object, which fails the whole Application", "mend it, or exclude it")
	}
	var parsed []*manifest.Outline
	if err == nil {
		parsed, err = r.Parse(name, text)
	}
	result := Result{Objects: from(parsed, "")}
	if request.Strict && bytes.Contains(text, []byte("apiVersion")) {
		if unseen := yamldoc.CheckInvisible(name, text); unseen != nil {
			return result, unseen
		}
	}
	// Argo CD passes over a file that has no kind, unless it looks like a manifest all the same.
	hasAtTop := func(key string) bool { return bytes.HasPrefix(data, []byte(key)) || has("\n"+key) }
	if err == nil || len(parsed) > 0 || hasAtTop("kind:") || (has("apiVersion:") && has("kind:") && has("metadata:")) {
		return result, err
	}
	return Result{IsSkipped: has("apiVersion:") && has("metadata:") && (hasAtTop("metadata:") || yamldoc.Lookup(yamldoc.Glance(data), "metadata") != nil)}, nil
}
