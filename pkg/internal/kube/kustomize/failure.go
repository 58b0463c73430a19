package kustomize

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
)

// BuildError is why Kustomize refuses a build, without the chain of folders that led there.
type BuildError struct {
	// File is the kustomization that fails. IsIncluded is false if it is the one that was to be built.
	File       string
	IsIncluded bool
	// Entry is the resource in it that cannot be taken, if that is the cause.
	Entry string
	Cause string
}

func (f BuildError) Error() string {
	switch {
	case f.Entry != "":
		return fmt.Sprintf("kustomize: %s lists %s: %s", f.File, f.Entry, f.Cause)
	case f.IsIncluded:
		return fmt.Sprintf("kustomize: %s: %s", f.File, f.Cause)
	}
	return "kustomize: " + f.Cause
}

// Kustomize tries each resource as a file and then as a folder, and tells of both attempts at each level.
var (
	innermostFolder = regexp.MustCompile(`(?s)^.*(?:recursed accumulation of path|couldn't make target for path) '([^']*)': (.*)$`)
	failedEntry     = regexp.MustCompile(`(?s)^accumulating resources: (?:accumulation err=')?(?:accumulating|merging) resources from '([^']*)': (.*?)(?:': must build at directory: .*)?$`)
	failedComponent = regexp.MustCompile(`^accumulating components: loader.New \\*"must build at directory: not a valid directory: (.*?)\\*"$`)
)

// failureOf reads the message of a build of dir.
func failureOf(fsys fs.FS, dir, message string) BuildError {
	failure := BuildError{Cause: strings.ReplaceAll(WithoutContents(message), sourceMount+"/", "")}
	if match := innermostFolder.FindStringSubmatch(failure.Cause); match != nil {
		// The message of a component is in quotes.
		for range strings.Count(failure.Cause, "accumulateDirectory: ") {
			match[2] = strings.TrimRight(strings.TrimSuffix(match[2], `"`), `\`)
		}
		dir, failure.Cause, failure.IsIncluded = match[1], match[2], true
	}
	if match := failedEntry.FindStringSubmatch(failure.Cause); match != nil {
		failure.Entry, failure.Cause = match[1], match[2]
	} else if match := failedComponent.FindStringSubmatch(failure.Cause); match != nil {
		failure.Cause = "a component is missing: " + match[1]
	}
	file, _ := In(fsys, dir)
	failure.File = cmp.Or(file, dir)
	return failure
}

// WithoutContents takes out of a message of Kustomize's the objects, values and patches that it quotes, which may be secret.
func WithoutContents(message string) string {
	if start, quoted, found := strings.Cut(message, "ID conflict: ["); found {
		var first struct {
			Kind     string
			Metadata struct{ Name string }
		}
		_ = json.NewDecoder(strings.NewReader(quoted)).Decode(&first) // the message stands without the name
		message = start + "ID conflict: " + first.Kind + " " + first.Metadata.Name
	}
	for _, quote := range []struct{ pattern, instead string }{
		{": node contents:\n.*", ""},
		{" for the following resource:\n.*", ""},
		{`\n\*+ Too many possible referral targets.*`, ""},
		{" with config: `\n.*\n`:", ":"},
		{`\[patch: ".*"\]`, "an inline patch"},
		{`(StrategicMergeTransformer): \w+ [^\n]*(: [^\n]*|\n.*): [\w ]+$`, "$1: an inline patch is no object"},
		{`decoding [\[{].*[\]}]: json:`, "json:"},
		{`map\[string\]interface \{\}[({].*?[)}]: (json|yaml): `, "$1: "},
		{`literal sources \[.*, expected key=value`, "a literal is not key=value"},
		{`(is out of bounds) for value .*`, "$1"},
	} {
		message = regexp.MustCompile("(?s)"+quote.pattern).ReplaceAllString(message, quote.instead)
	}
	return message
}
