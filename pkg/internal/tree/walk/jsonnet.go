package walk

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/jsonnet"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

func (r *resolver) program(source Source, at folder, options directoryOptions) jsonnet.Program {
	expanded := func(variables []jsonnet.Variable) []jsonnet.Variable {
		variables = slices.Clone(variables)
		for i := range variables {
			variables[i].Value = r.expand(variables[i].Value, source)
		}
		return variables
	}
	program := jsonnet.Program{Libraries: []string{at.dir}, ExtVars: expanded(options.Jsonnet.ExtVars), TLAs: expanded(options.Jsonnet.TLAs)}
	for _, library := range options.Jsonnet.Libs {
		dir, err := within(".", strings.TrimLeft(library, "/"))
		r.record(err)
		program.Libraries = append(program.Libraries, dir)
	}
	return program
}

// evaluate returns the object, or the list of objects, that a Jsonnet file gives.
func (d directoryInput) evaluate(ctx context.Context, file selectedFile, out *Rendering) (parsedFile, error) {
	d.program.File = file.name
	var locked error
	text, err := jsonnet.Evaluate(ctx, d.program, func(name string) ([]byte, error) {
		data, err := yamldoc.ReadFile(d.at.fsys, name)
		if err == nil && d.at.inCheckout {
			out.Read = append(out.Read, name)
		}
		locked = cmp.Or(locked, checkUnlocked(name, data))
		return data, err
	})
	if err := cmp.Or(locked, err); err != nil {
		return parsedFile{}, err
	}
	var items []json.RawMessage
	if json.Unmarshal(text, &items) != nil {
		items = []json.RawMessage{text}
	}
	var parsed parsedFile
	for _, item := range items {
		document, convertErr := yaml.JSONToYAML(item)
		objects, err := manifest.ParseLeniently(file.shown+" (as evaluated)", document)
		if err := cmp.Or(convertErr, err); err != nil {
			return parsed, err
		}
		parsed.objects = append(parsed.objects, objects...)
	}
	return parsed, nil
}
