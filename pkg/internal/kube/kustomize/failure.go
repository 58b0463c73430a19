package kustomize

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"regexp"
	"strconv"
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
	// IsInResource is true if the failure lies in or below a resource, which no component or transformer beside that can mend.
	IsInResource bool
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
	triedAsFile     = regexp.MustCompile(`^('[^']*' must resolve to a file|read \S+: is a directory)': `)
	quotedCause     = regexp.MustCompile(`(?s)accumulating components: (?:accumulateDirectory:|loader\.New) (".*)`)
)

// failureOf reads the message of a build of dir.
func failureOf(fsys fs.FS, dir, message string) BuildError {
	message = strings.ReplaceAll(WithoutContents(unquoted(message)), sourceMount+"/", "")
	failure := BuildError{Cause: message, IsInResource: strings.Contains(message, "accumulating resources")}
	if match := innermostFolder.FindStringSubmatch(message); match != nil {
		dir, failure.Cause, failure.IsIncluded = match[1], match[2], true
	}
	if match := failedEntry.FindStringSubmatch(failure.Cause); match != nil {
		failure.Entry, failure.Cause = match[1], triedAsFile.ReplaceAllString(match[2], "")
	}
	failure.Cause = strings.Replace(failure.Cause, "must build at directory: not a valid directory: ", "a component is missing: ", 1)
	file, _ := In(fsys, dir)
	failure.File = cmp.Or(file, dir)
	return failure
}

// unquoted undoes the quoting that each component adds to the cause of its failure.
func unquoted(message string) string {
	match := quotedCause.FindStringSubmatchIndex(message)
	if match == nil {
		return message
	}
	quoted, _ := strconv.QuotedPrefix(message[match[2]:])
	cause, _ := strconv.Unquote(quoted) // what cannot be read is left out, since it may be secret
	return message[:match[0]] + unquoted(cause)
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
		{`unknown anchor '.*' referenced`, "a * starts an alias, and no anchor has that name"},
		{`(is out of bounds) for value .*`, "$1"},
	} {
		message = regexp.MustCompile("(?s)"+quote.pattern).ReplaceAllString(message, quote.instead)
	}
	return message
}
