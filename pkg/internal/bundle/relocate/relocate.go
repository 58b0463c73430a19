// Package relocate points a component's images at a mirror: a chart's through
// its values, and those of manifests by rewriting them. Then it looks at what
// will be deployed, and refuses whatever is still outside.
package relocate

import (
	"fmt"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/image"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
)

// Relocator holds the mirrors of one cluster.
type Relocator struct {
	Mirrors image.Mirrors
	Finder  image.Finder
}

// Report says what was relocated, and what the mirrors do not cover.
type Report struct {
	Images   []record.Image
	Warnings []string
	// Used has the FROM of each mirror that covers an image.
	Used []string
}

// Add takes in another report.
func (r *Report) Add(other Report) {
	r.Images, r.Warnings = append(r.Images, other.Images...), append(r.Warnings, other.Warnings...)
	r.Used = append(r.Used, other.Used...)
}

// sighting is an image in an object.
type sighting struct {
	image.Mention
	object string
	at     problem.Position
}

func (s sighting) place() string { return s.object + " at " + s.Field }

// mayBeApplied is false for what no deployer applies, such as a test.
func mayBeApplied(object manifest.Object) bool {
	subject := apply.Object{Annotations: object.Annotations()}
	return apply.ArgoCD{}.Treat(subject).IsApplied() || apply.Helm{}.Treat(subject).IsApplied()
}

func (r Relocator) sight(objects []manifest.Object) (seen []sighting) {
	for _, object := range objects {
		if !mayBeApplied(object) {
			continue
		}
		for _, mention := range r.Finder.In(object) {
			seen = append(seen, sighting{Mention: mention, object: object.Kind + " " + object.Name, at: object.Place.Position()})
		}
	}
	return seen
}

// Objects returns manifests with their images rewritten.
func (r Relocator) Objects(objects []manifest.Object) ([]manifest.Object, Report, error) {
	moved := make([]manifest.Object, len(objects))
	for i, object := range objects {
		if moved[i] = object; mayBeApplied(object) {
			moved[i] = r.Finder.Relocate(object, r.Mirrors)
		}
	}
	before := r.sight(objects)
	var problems problem.List
	for _, stray := range r.strays(before, r.sight(moved)) {
		target, _ := r.Mirrors.Apply(stray.Image)
		problems.Add(stray.at, fmt.Sprintf("%s: %s is written in a way that cannot be relocated", stray.place(), stray.Image), "write it as "+target)
	}
	return moved, r.report(objects, before), problems.Err()
}

// strays returns the images that, after the move, are not where those from before belong.
func (r Relocator) strays(before, after []sighting) (strays []sighting) {
	wanted := map[string]bool{}
	for _, seen := range before {
		target, _ := r.Mirrors.Apply(seen.Image)
		wanted[inFull(target)] = true
	}
	for _, seen := range after {
		if !wanted[inFull(seen.Image)] {
			strays = append(strays, seen)
		}
	}
	return strays
}

func inFull(text string) string {
	if ref, ok := image.Parse(text); ok {
		return ref.String()
	}
	return text
}

func (r Relocator) report(objects []manifest.Object, before []sighting) (report Report) {
	for _, seen := range before {
		report.Used = append(report.Used, r.Mirrors.Covering(seen.Image)...)
		_, isImage := image.Parse(seen.Image)
		switch target, isMirrored := r.Mirrors.Apply(seen.Image); {
		case !isImage:
			report.Warnings = append(report.Warnings, fmt.Sprintf("%s: %q is not relocated: %s", seen.place(), seen.Image, seen.Doubt))
		case !isMirrored:
			report.Warnings = append(report.Warnings, seen.Image+" stays where it is, since no --image-mirror takes it")
		case target != seen.Image:
			report.Images = append(report.Images, record.Image{Image: target, Source: inFull(seen.Image), PerOS: seen.PerOS, Doubt: seen.Doubt})
		}
	}
	for _, object := range objects {
		if object.Group() == "argoproj.io" && (object.Kind == "Application" || object.Kind == "ApplicationSet") {
			report.Warnings = append(report.Warnings, fmt.Sprintf("what the %s %s deploys is not relocated; aicr verify --allowed-registry looks into it", object.Kind, object.Name))
		}
	}
	return report
}

func containsAny(text string, words ...string) bool {
	for _, word := range words {
		if strings.Contains(strings.ToLower(text), word) {
			return true
		}
	}
	return false
}
