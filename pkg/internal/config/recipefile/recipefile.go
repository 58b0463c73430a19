// Package recipefile writes a composed recipe, and replaces no recipe that holds someone's work.
package recipefile

import (
	"bytes"
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/config/criteria"
	"github.com/aicr-bundler/aicr/pkg/internal/config/profile"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/safewrite"
	"github.com/aicr-bundler/aicr/pkg/internal/textfile"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Encode returns a recipe as "yaml" or "json".
func Encode[Recipe any](composed Recipe, format string) (string, error) {
	text, err := yamldoc.Encode("", composed)
	if err != nil || format == "yaml" {
		return string(text), err
	}
	compact, err := yaml.YAMLToJSON(text)
	if err != nil {
		return "", err
	}
	var indented bytes.Buffer
	err = json.Indent(&indented, append(compact, '\n'), "", "  ")
	return indented.String(), err
}

// Write stores what Encode gave, with a checksum by which a later run knows it for untouched.
func Write(name, text string) error { return safewrite.File(name, []byte(seal(text))) }

// seal adds a line with the text's checksum: a comment, or since JSON has none, a field of the metadata.
func seal(text string) string {
	const metadata = "\n  \"metadata\": {\n"
	sum := "sha256:" + filetree.Sum([]byte(text))
	if strings.HasPrefix(text, "{") {
		return strings.Replace(text, metadata, metadata+`    "checksum": "`+sum+"\",\n", 1)
	}
	return "# Composed by aicr recipe. checksum: " + sum + "\n" + text
}

func isSealed(text string) bool {
	line := regexp.MustCompile(`(?m)^(# .*checksum: |    "checksum": ")sha256:.*\n`).FindString(text)
	return line != "" && seal(strings.Replace(text, line, "", 1)) == text
}

// Origin is what a recipe is composed for: Criteria or an Overlay, and perhaps a Profile.
type Origin struct {
	Criteria         criteria.Criteria
	Overlay, Profile string
}

// CheckReplaceable refuses a file that may have been written or edited by hand.
func CheckReplaceable[Recipe any](name string, compose func(Origin) (Recipe, error)) error {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil //nolint:nilerr // there is nothing to lose, and writing says what is wrong
	}
	file, err := textfile.Read(name)
	if err != nil {
		return err
	}
	// Git may have changed the line ends.
	text := strings.ReplaceAll(file.Text, "\r\n", "\n")
	if strings.TrimSpace(text) == "" || isSealed(text) || isComposed(text, compose) {
		return nil
	}
	return problem.New(problem.Position{File: name}, "is not as aicr recipe wrote it, so it may hold work that was done by hand",
		"write to another file and compare the two; move what should stay into an overlay, and then pass --force to replace it")
}

// isComposed reports whether compose gives the very text for what the text says it is for.
// That shows a recipe without a checksum to be untouched: one from standard output, or of the first release.
func isComposed[Recipe any](text string, compose func(Origin) (Recipe, error)) bool {
	place, _ := yamldoc.ParseOne("", []byte(text), yamldoc.Standard) // what cannot be read names no overlay
	applied := yamldoc.Items(place.Node, "metadata", "appliedOverlays")
	selected, err := profile.Read("", yamldoc.Lookup(place.Node, "metadata"))
	var stated criteria.Criteria
	if len(applied) == 0 || err != nil || yamldoc.Lookup(place.Node, "criteria") == nil || yamldoc.Decode(place.Field("criteria"), &stated) != nil {
		return false
	}
	var choice string
	if selected.Name != "" {
		choice = selected.String()
	}
	return slices.ContainsFunc([]Origin{{Criteria: stated, Profile: choice}, {Overlay: applied[len(applied)-1].Value, Profile: choice}}, func(origin Origin) bool {
		composed, err := compose(origin)
		return err == nil && slices.ContainsFunc([]string{"yaml", "json"}, func(format string) bool {
			again, err := Encode(composed, format)
			return err == nil && again == text
		})
	})
}
