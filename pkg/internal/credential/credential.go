// Package credential is the one detector of what must stay out of Git and out of
// logs. It tells a credential from the name of a Secret, from a placeholder that
// something else fills in, and from an example. It never returns what it finds.
package credential

import (
	"encoding/base64"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Kind says what was found, in words that follow "holds". It is empty for nothing.
type Kind string

// The kinds of credential.
const (
	PrivateKey Kind = "a PEM private key"
	Kubeconfig Kind = "a kubeconfig"
	SecretData Kind = "the data of a Secret" //nolint:gosec // it names one, and is none
	Token      Kind = "a token"
	InURL      Kind = "a URL with a password or a token"
	// Named is any value under a key such as password.
	Named Kind = "a credential"
)

// Step is a map's key or, if the key is empty, a list's index.
type Step struct {
	Key   string
	Index int
}

// Finding is a credential in a YAML document.
type Finding struct {
	Kind Kind
	Path []Step
	Line int
}

// Find returns the credentials in a YAML document. It also looks into base64,
// and into YAML, JSON and key=value settings that are held as a string.
func Find(document *yaml.Node) []Finding { return search{}.in(document, place{}) }

// FindInTemplate is Find for the text that stands between a Helm template's actions.
// Making a Secret is a template's job, so there only its keys and values count.
func FindInTemplate(text []byte) (findings []Finding) {
	for _, document := range documentsIn(string(text)) {
		findings = append(findings, search{isTemplate: true}.in(document, place{})...)
	}
	return findings
}

type search struct{ isTemplate bool }

func (s search) in(node *yaml.Node, at place) (findings []Finding) {
	descend := func(child *yaml.Node, step Step, at place) {
		for _, f := range s.in(child, at) {
			f.Path = slices.Insert(f.Path, 0, step)
			findings = append(findings, f)
		}
	}
	switch node.Kind {
	case yaml.ScalarNode:
		if kind := s.inScalar(node, at); kind != "" {
			return []Finding{{Kind: kind, Line: node.Line}}
		}
	case yaml.SequenceNode:
		for i, item := range node.Content {
			if i > 0 && !strings.HasPrefix(item.Value, "-") {
				descend(item, Step{Index: i}, at.after(node.Content[i-1].Value))
			} else {
				descend(item, Step{Index: i}, at)
			}
		}
	default:
		if !s.isTemplate {
			if findings = inObject(node); len(findings) > 0 {
				return findings
			}
		}
		for key, value := range yamldoc.Entries(node) {
			if kind := InText(key.Value); kind == Token {
				findings = append(findings, Finding{kind, []Step{{Key: MaskTokens(key.Value, "***")}}, key.Line})
			}
			descend(value, Step{Key: key.Value}, at.below(node, value, key.Value))
		}
	}
	return findings
}

func (s search) inScalar(node *yaml.Node, at place) Kind {
	if at.key == "description" {
		return InProse(node.Value)
	}
	if kind := s.inString(node.Value); kind != "" {
		return kind
	}
	// A program's own tag, as in !env TOKEN, has it look the value up.
	isLookedUp := strings.HasPrefix(node.Tag, "!") && !strings.HasPrefix(node.Tag, "!!")
	if at.holds(node.Value) && !yamldoc.IsNull(node) && !isLookedUp {
		return Named
	}
	return ""
}

func (s search) inString(text string) Kind {
	const shortestEncoded = 24
	if kind := InText(text); kind != "" {
		return kind
	}
	if len(text) >= shortestEncoded && !strings.Contains(text, " ") {
		if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
			return s.inString(string(yamldoc.Normalize(decoded)))
		}
	}
	if mayBeDocument(text) {
		for _, document := range documentsIn(text) {
			if findings := s.in(document, place{}); len(findings) > 0 {
				return findings[0].Kind
			}
		}
	}
	return ""
}

// mayBeDocument spares most strings a parse. However it is laid out, a document
// with a credential has one of these words, or an escape that may spell them.
func mayBeDocument(text string) bool {
	has := func(word string) bool { return strings.Contains(text, word) }
	if !has(":") {
		return false
	} else if (has("kind") && has("Secret")) || (has("clusters") && has("users")) || has(`\x`) || has(`\u`) || has(`\U`) {
		return true
	}
	return (has("\n") || has("{")) && slices.ContainsFunc(strings.FieldsFunc(text, func(r rune) bool { return !isInWord(r) }), isTelling)
}

// documentsIn returns the maps and lists in text, which may be a template.
func documentsIn(text string) []*yaml.Node {
	documents, _ := yamldoc.Salvage("", withoutActions(text)) // what is past the limits is no object that a cluster takes
	return slices.DeleteFunc(documents, func(document *yaml.Node) bool { return document.Kind == yaml.ScalarNode })
}

func inObject(node *yaml.Node) (findings []Finding) {
	switch kind := yamldoc.Scalar(node, "kind"); {
	case kind == "Secret" && !strings.Contains(yamldoc.Scalar(node, "apiVersion"), "/"):
		for _, field := range []string{"data", "stringData"} {
			for key, value := range yamldoc.Entries(yamldoc.Lookup(node, field)) {
				if value.Value != "" && value.Value != action && !yamldoc.IsNull(value) {
					findings = append(findings, Finding{SecretData, []Step{{Key: field}, {Key: key.Value}}, key.Line})
				}
			}
		}
	case kind == "Config" || kind == "":
		users, clusters := yamldoc.Lookup(node, "users"), yamldoc.Lookup(node, "clusters")
		if users != nil && clusters != nil && len(users.Content) > 0 && yamldoc.Lookup(users.Content[0], "user") != nil &&
			(kind == "Config" || yamldoc.Lookup(node, "contexts") != nil) {
			findings = append(findings, Finding{Kubeconfig, []Step{{Key: "users"}}, users.Line})
		}
	}
	return findings
}
