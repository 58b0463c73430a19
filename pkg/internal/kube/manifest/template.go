package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"text/template"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Context is what a manifest template may know about its component.
type Context struct {
	Component, Namespace, Chart, Version string
	Values                               *values.Value
}

type templateData struct {
	Values  map[string]any
	Release releaseData
	Chart   chartData
}

type releaseData struct{ Namespace, Service string }

type chartData struct{ Name, Version string }

// Render runs text as one of AICR's manifest templates and returns its objects.
func Render(name string, text []byte, context Context) ([]Object, error) {
	if !bytes.Contains(text, []byte("{{")) {
		return Parse(name, text)
	}
	limits := newGuard(context.Values)
	parsed, err := template.New("manifest").Funcs(functions(limits.made)).Funcs(limits.functions()).Funcs(numberFunctions()).Parse(string(text))
	seen := context.Values.Go()
	if err == nil && holdsWrittenNumber(seen) {
		for _, defined := range parsed.Templates() {
			unwrapNumbers(defined.Root)
		}
	}
	if err == nil {
		err = limits.install(parsed)
	}
	if err == nil {
		err = parsed.Execute(limits, templateData{
			Values:  map[string]any{context.Component: seen},
			Release: releaseData{Namespace: context.Namespace, Service: "Helm"},
			Chart:   chartData{Name: cmp.Or(context.Chart, context.Component), Version: cmp.Or(strings.TrimPrefix(context.Version, "v"), "0.1.0")},
		})
	}
	if err != nil {
		return nil, templateProblem(name, err)
	}
	name += " (as rendered)"
	rendered, err := yamldoc.Text(name, limits.output.Bytes())
	if err != nil {
		return nil, err
	}
	return Parse(name, rendered)
}

func templateProblem(name string, err error) error {
	at, message := problem.Position{File: name}, err.Error()
	if match := regexp.MustCompile(`(?s)^template: manifest:(\d+)(?::\d+)?: (?:executing "[^"]*" )?(.*)`).FindStringSubmatch(message); match != nil {
		at.Line, _ = strconv.Atoi(match[1])
		// The operand is a value, which may be a secret.
		message = regexp.MustCompile(`(?s)(can't iterate over) .*`).ReplaceAllString(match[2], "$1 a scalar")
	}
	remedy := "manifestFiles are AICR's templates, with less than Helm's; if the braces are meant for the cluster, list the file under rawManifestFiles, which are taken verbatim"
	message = strings.NewReplacer("type manifest.releaseData", ".Release, which has Namespace and Service", "type manifest.chartData", ".Chart, which has Name and Version",
		"type manifest.templateData", "the context, which has Values, Release and Chart", "values.WrittenNumber", "a number that is kept as text",
		asCondition+" ", "", asOperand+" ", "", asFraction+" ", "").Replace(message)
	if refused, ok := errors.AsType[refusal](err); ok {
		message, remedy = refused.message, refused.remedy
	}
	return problem.New(at, "template error: "+message, remedy)
}
