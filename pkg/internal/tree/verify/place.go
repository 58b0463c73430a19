package verify

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// place is where a finding points.
type place struct {
	// file is a path in the checkout, or a template's name within an upstream chart.
	file string
	line int
	// input, if it is known, is what the user wrote that file is generated from.
	input problem.Position
}

// unitPlace is that of a field of an Application, or of the unit as a whole.
func (v *verifier) unitPlace(unit *model.Unit, field string) place {
	if folder, isGenerated := v.folderOf(unit); isGenerated {
		return place{file: unit.File, input: v.inRecipe(folder, field)}
	}
	written := unit.Definition
	if unit.Set != nil {
		if written = unit.Set; field != "" {
			field = "spec.template." + field
		}
	}
	if _, isAmongManifests := v.generated(unit.File); written == nil || (v.tree.Checkout.IsGenerated(unit.File) && !isAmongManifests) {
		return place{file: unit.File}
	}
	return v.writtenPlace(object{Object: *written, unit: unit.Parent}, field)
}

// inRecipe returns what decides a field of a generated Application.
func (v *verifier) inRecipe(folder generatedFile, field string) problem.Position {
	var decider problem.Position
	if strings.HasSuffix(field, ".targetRevision") {
		decider = folder.Version
	} else if field == "spec.destination.namespace" {
		decider = folder.Namespace
	}
	return v.options.Freshness.Origins.First(folder.Component, decider)
}

// sourceField returns the path of a field of a unit's source.
func sourceField(unit *model.Unit, source int, field string) string {
	if unit.Spec.IsMultiSource {
		return fmt.Sprintf("spec.sources[%d].%s", source, field)
	}
	return "spec.source." + field
}

// objectPlace is that of a field of an object, or of the value that it is rendered from.
func (v *verifier) objectPlace(o object, field string) place {
	if definition := o.unit.Definition; definition != nil && definition.Outline == o.Outline {
		return v.unitPlace(o.unit, field)
	} else if chart, keys := valueBehind(o, field); keys != nil {
		return v.valuePlace(o.unit, chart, keys)
	}
	return v.writtenPlace(o, field)
}

// writtenPlace is that of a field in the manifest or the template of an object. One that is applied by hand has no unit.
func (v *verifier) writtenPlace(o object, field string) place {
	at := place{file: o.File}
	if v.hasLines(o.Object) {
		if at.line = o.Position.Line; field != "" {
			at.line = o.parsed().LineOf(field)
		}
	}
	file, isGenerated := v.generated(o.File)
	switch {
	case !o.InCheckout && o.unit != nil:
		at.input = v.unitPlace(o.unit, "").input
	case isGenerated && !strings.Contains(file.Within, "/"):
		at.input = v.inRecipe(file, field)
	case isGenerated:
		names := file.Files
		if file.Chart != "" {
			names = []string{filepath.Join(file.Chart, file.Within)}
		}
		at.input = v.options.Freshness.Origins.First(file.Component, v.find(o, field, names, true), file.inLocalChart(1))
	case o.InCheckout && at.line == 0:
		if found := v.find(o, field, v.filesBehind(o), false); found.Line > 0 {
			at.file, at.line = found.File, found.Line
		}
	}
	return at
}

// filesBehind returns an object's template, or else all that was read for its kustomization.
func (v *verifier) filesBehind(o object) []string {
	if declared.IsManifest(o.File) {
		return []string{o.File}
	} else if o.unit == nil || !slices.ContainsFunc(o.unit.Objects, func(own model.Object) bool { return own.Outline == o.Outline }) {
		return v.tree.RootFiles
	}
	return o.unit.Read
}

// filePlace is that of a line in a file of a chart or a source.
func (v *verifier) filePlace(name string, line int) place {
	at := place{file: name, line: line}
	if file, isGenerated := v.generated(name); isGenerated {
		at.input = v.options.Freshness.Origins.First(file.Component, file.inLocalChart(max(line, 1)))
	}
	return at
}

// inLocalChart returns the user's own copy of the file, or a zero position. The files of a fetched dependency have none.
func (f generatedFile) inLocalChart(line int) problem.Position {
	name := filepath.Join(f.Chart, f.Within)
	if _, err := os.Stat(name); f.Chart == "" || err != nil {
		return problem.Position{}
	}
	return problem.Position{File: name, Line: line}
}

// sketchKey names a file of the checkout, or an input of the bundle.
type sketchKey struct {
	name    string
	isInput bool
}

// find returns where in some files a field of an object is written, or a zero position.
func (v *verifier) find(o object, field string, names []string, areInputs bool) problem.Position {
	var sketches []manifest.Object
	for _, name := range names {
		found, _ := v.sketches.Do(sketchKey{name, areInputs}, func() ([]manifest.Object, error) { // what cannot be read has no line to give
			if areInputs {
				file, err := input.Load(name, nil)
				return manifest.Sketches(name, file.Text), err
			}
			text, err := fs.ReadFile(v.tree.Checkout.FS, name)
			return manifest.Sketches(name, text), err
		})
		sketches = append(sketches, found...)
	}
	if len(sketches) > 0 {
		if sketch, found := manifest.Likeliest(sketches, o.parsed(), field); found {
			return problem.Position{File: sketch.Place.File, Line: sketch.LineOf(field)}
		}
	}
	return problem.Position{}
}

// hasLines is true if an object stands in its file as it is applied.
func (v *verifier) hasLines(o model.Object) bool {
	return o.InCheckout && o.Position.File == v.tree.Checkout.Display(o.File)
}

// parsed returns the object with all its nodes, which costs a parse unless it is being examined.
func (o object) parsed() manifest.Object {
	if o.whole != nil {
		return o.whole()
	}
	return o.Whole()
}
