package relocate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/worker"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Setting is a value that relocation gives a chart.
type Setting struct {
	Path values.Path
	Text string
}

// Values is the outcome for a chart.
type Values struct {
	Report
	settings []Setting
	defaults *values.Value
}

// Over returns the user's values with the settings in them.
func (v Values) Over(own *values.Value) *values.Value {
	origin := values.Origin{At: problem.Flag("image-mirror")}
	for _, setting := range v.settings {
		// Helm replaces a list whole, so the chart's other items must come along.
		for depth := range setting.Path {
			if above := setting.Path[:depth]; own.Get(above) == nil && v.defaults.Get(above).IsList() {
				own = own.With(above, v.defaults.Get(above))
			}
		}
		own = own.With(setting.Path, values.String(setting.Text, origin))
	}
	return own
}

// chart is one release whose images are being relocated.
type chart struct {
	Relocator
	files         filetree.Tree
	release       helmchart.Release
	own, defaults *values.Value
	// before is what it deploys with the user's values alone.
	before []sighting
}

// Chart finds the values that put a release's images in the mirror, and renders it with them to prove that.
// Of release, the values are not used. Problems have no position.
func (r Relocator) Chart(ctx context.Context, files filetree.Tree, release helmchart.Release, own *values.Value) (Values, error) {
	c := chart{Relocator: r, files: files, release: release, own: own}
	objects, err := c.render(ctx, nil, false)
	if err != nil {
		return Values{}, unrenderable(err, "its images cannot be found, since the chart does not render", "give it values with which it renders without a cluster")
	}
	c.before = r.sight(objects)
	out := Values{Report: r.report(objects, c.before)}
	if len(out.Images) == 0 {
		return out, nil
	}
	if c.defaults, err = helmchart.Defaults(files); err != nil {
		return Values{}, problem.New(problem.Position{}, "the chart's defaults cannot be read: "+err.Error(), "mend the chart, or choose another version")
	}
	makers := c.trace(ctx)
	out.defaults, out.settings = c.defaults, c.respell(makers)
	strays, err := c.prove(ctx, out.settings)
	if err == nil && len(strays) > 0 {
		out.settings, strays = c.fillBlanks(ctx, out.settings, strays)
	}
	if err != nil {
		return Values{}, unrenderable(err, "the chart does not render with "+describe(out.settings), "set the value that the chart asks for, or set these values yourself in a way that it takes")
	}
	var problems problem.List
	for _, stray := range strays {
		problems.Collect(c.refuse(stray, makers))
	}
	return out, problems.Err()
}

func unrenderable(cause error, message, remedy string) error {
	if errors.Is(cause, worker.ErrStopped) || errors.Is(cause, context.Canceled) {
		return cause
	}
	return problem.New(problem.Position{}, message+": "+cause.Error(), remedy)
}

func describe(settings []Setting) string {
	pairs := make([]string, len(settings))
	for i, setting := range settings {
		pairs[i] = setting.Path.String()
	}
	return "the mirror in " + strings.Join(pairs, ", ")
}

// render gives the chart the very text that its values file would have. A trial is not held against the chart's schema.
func (c chart) render(ctx context.Context, settings []Setting, isTrial bool) ([]manifest.Object, error) {
	text, err := yamldoc.Encode("", Values{settings: settings, defaults: c.defaults}.Over(c.own).Node())
	if err != nil {
		return nil, err
	}
	release := c.release
	release.Values, release.SkipCRDs, release.SkipSchema = nil, true, isTrial
	if err := yaml.Unmarshal(text, &release.Values); err != nil {
		return nil, err
	}
	documents, err := helmchart.Render(ctx, c.files, release)
	if err != nil {
		return nil, err
	}
	var objects []manifest.Object
	for _, document := range documents {
		parsed, err := manifest.ParseLeniently(document.Source, document.Text)
		if err != nil && len(parsed) == 0 && containsAny(string(document.Text), "image") {
			message, _ := problem.Split(err)
			return nil, errors.New(message)
		}
		objects = append(objects, parsed...)
	}
	return objects, nil
}

func (c chart) prove(ctx context.Context, settings []Setting) (strays []sighting, err error) {
	objects, err := c.render(ctx, settings, false)
	return c.strays(c.before, c.sight(objects)), err
}

// refuse words why an image is not where it belongs.
func (c chart) refuse(stray sighting, makers []maker) error {
	source := stray.Image
	if i := slices.IndexFunc(c.before, func(s sighting) bool { return s.place() == stray.place() }); i >= 0 && !slices.ContainsFunc(c.before, func(s sighting) bool { return s.Image == source }) {
		source = c.before[i].Image
	}
	target, _ := c.Mirrors.Apply(source)
	message := fmt.Sprintf("%s: %s is still outside the mirror", stray.place(), stray.Image)
	if source != stray.Image {
		message = fmt.Sprintf("%s: %s would become %s, and not %s", stray.place(), source, stray.Image, target)
	}
	var paths []string
	for _, m := range makers {
		for _, piece := range m.pieces {
			if name := piece.path.String(); m.image == source && !slices.Contains(paths, name) {
				paths = append(paths, name)
			}
		}
	}
	remedy := "no value was found that makes it: set one so that it reads " + target + ", turn off that part of the chart, or use a copy of the chart that has such a value"
	if len(paths) > 0 {
		remedy = "it is made from " + strings.Join(paths, " and ") + ": set the chart's values so that it reads " + target
	}
	return problem.New(problem.Position{}, message, remedy)
}
