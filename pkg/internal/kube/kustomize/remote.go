package kustomize

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Kustomize fetches URLs past the file system that it is given, so they are refused before it sees them.
var remoteReference = regexp.MustCompile(`(?i)^([^=\s]+=)?(\w+://|git::|[\w.-]+@.*[:/]|github\.com[:/])`)

// refuseRemoteSettings looks at the settings of built-in transformers, which may name files too.
func refuseRemoteSettings(name string, text []byte) error {
	objects, err := yamldoc.Salvage(name, text)
	for ; len(objects) > 0 && err == nil; objects = objects[1:] {
		objects = append(objects, yamldoc.Items(objects[0], "items")...)
		if version := yamldoc.Lookup(objects[0], "apiVersion"); version != nil && decoded(version) == "builtin" {
			err = refuseRemote(name, objects[0], "")
		}
	}
	return err
}

// refuseRemote looks through node, which is the value of field.
func refuseRemote(name string, node *yaml.Node, field string) error {
	if node.Kind == yaml.ScalarNode {
		return refuseRemoteText(name, decoded(node), field)
	}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 {
			field = decoded(child)
		} else if err := refuseRemote(name, child, field); err != nil {
			return err
		}
	}
	return nil
}

func refuseRemoteText(name, text, field string) error {
	// Kustomize takes a field's name in any case.
	isOneOf := func(fields ...string) bool {
		return slices.ContainsFunc(fields, func(known string) bool { return strings.EqualFold(field, known) })
	}
	takesSettings := isOneOf("generators", "transformers", "validators")
	takesPath := isOneOf("resources", "bases", "components", "crds", "configurations", "patchesStrategicMerge", "path", "paths", "targetFilePath", "files", "env", "envs")
	switch {
	case (takesPath || takesSettings) && remoteReference.MatchString(text):
		return &RemoteError{File: name, Reference: address.Redact(text)}
	case takesSettings: // they may stand in place of their file's name
		return refuseRemoteSettings(name, []byte(text))
	}
	return nil
}

// decoded returns a scalar as Kustomize reads it, which differs for !!binary.
func decoded(scalar *yaml.Node) string {
	text := scalar.Value
	_ = scalar.Decode(&text) // what cannot be decoded, Kustomize refuses
	return text
}

// Remote is a file at a URL or, with a Revision, a folder of a Git repository.
type Remote struct{ URL, Revision, Dir string }

// ParseRemote reads an entry of resources or components, if it is remote.
func ParseRemote(reference string) (Remote, bool) {
	if !remoteReference.MatchString(reference) {
		return Remote{}, false
	}
	location, rawQuery, _ := strings.Cut(strings.TrimPrefix(reference, "git::"), "?")
	if strings.HasPrefix(reference, "http") && slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(location)) {
		return Remote{URL: reference}, true
	}
	query, _ := url.ParseQuery(rawQuery) // Kustomize too takes what it can read
	if rest, isShort := strings.CutPrefix(location, "github.com"); isShort {
		location = "https://github.com/" + rest[1:]
	}
	// The repository ends after _git/NAME, at // or after .git, and otherwise after two parts of the path.
	for _, form := range []string{`^(.*/_git/[^/]+)(.*)`, `^(\w+://.+?|[^:]+:[^/].*?)//(.*)`, `^(.*\.git)(/.*|$)`, `^((?:\w+://[^/]*/|[^:/]+[:/])[^/]+/[^/]+)(.*)`} {
		if parts := regexp.MustCompile(form).FindStringSubmatch(location); parts != nil {
			return Remote{URL: parts[1], Revision: cmp.Or(query.Get("ref"), query.Get("version"), "HEAD"), Dir: path.Join(".", parts[2])}, true
		}
	}
	return Remote{URL: reference}, true
}

var upwardPath = regexp.MustCompile(`\.\./[^\s"',\]}]*`)

// UpwardPaths returns all in a file's text that may lead out of its folder.
func UpwardPaths(text []byte) []string { return upwardPath.FindAllString(string(text), -1) }
