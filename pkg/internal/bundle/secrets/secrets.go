// Package secrets finds private material that must not be committed: PEM
// private keys, kubeconfigs, and Secret objects with data. It does not guess
// from key names, so an ordinary value such as adminPassword passes.
package secrets

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

const remedy = "keep it out of Git with a SealedSecret or an ExternalSecret, or set allowSecrets: true on the component"

type finding struct {
	what string
	path values.Path
	line int
}

// CheckDocument refuses private material in a YAML document, naming the key
// and never the value.
func CheckDocument(place yamldoc.Place) error {
	return report(find(place.Node), func(f finding) problem.Position { return problem.Position{File: place.File, Line: f.line} })
}

// CheckValues is CheckDocument for merged values; node is v.Node().
func CheckValues(v *values.Value, node *yaml.Node) error {
	return report(find(node), func(f finding) problem.Position {
		for v.Get(f.path) == nil {
			f.path = f.path[:len(f.path)-1]
		}
		return v.Get(f.path).Origin().At
	})
}

// CheckText refuses a private key anywhere in a file, comments included.
func CheckText(name string, data []byte) error {
	// The first test spares most files a copy.
	if data = yamldoc.Normalize(data); bytes.Contains(data, []byte("PRIVATE KEY")) && holdsPrivateKey(string(data)) {
		return problem.New(problem.Position{File: name}, "the file holds a PEM private key", remedy)
	}
	return nil
}

// CheckFile is CheckDocument for a file that is YAML, and CheckText for any.
func CheckFile(name string, data []byte) error {
	documents, err := yamldoc.Salvage(name, data)
	if err != nil {
		message, _ := problem.Split(err)
		return problem.New(problem.Position{}, message+", so it cannot be searched for secrets", "make it smaller, or set allowSecrets: true on the component")
	}
	for _, document := range documents {
		if err := CheckDocument(yamldoc.Place{File: name, Node: document}); err != nil && document.Kind != yaml.ScalarNode {
			return err
		}
	}
	return CheckText(name, data)
}

func report(findings []finding, at func(finding) problem.Position) error {
	var problems problem.List
	for _, f := range findings {
		problems.Add(at(f), fmt.Sprintf("%s holds %s", f.path, f.what), remedy)
	}
	return problems.Err()
}

func find(node *yaml.Node) []finding {
	var findings []finding
	switch node.Kind {
	case yaml.ScalarNode:
		if what := inText(node.Value); what != "" {
			findings = append(findings, finding{what: what, line: node.Line})
		}
	case yaml.SequenceNode:
		for i, item := range node.Content {
			for _, f := range find(item) {
				f.path = f.path.UnderIndex(i)
				findings = append(findings, f)
			}
		}
	default:
		if findings = inObject(node); len(findings) > 0 {
			return findings
		}
		for key, value := range yamldoc.Entries(node) {
			for _, f := range find(value) {
				f.path = f.path.Under(key.Value)
				findings = append(findings, f)
			}
		}
	}
	return findings
}

func inObject(node *yaml.Node) []finding {
	var findings []finding
	switch kind := yamldoc.Scalar(node, "kind"); {
	case kind == "Secret" && !strings.Contains(yamldoc.Scalar(node, "apiVersion"), "/"):
		for _, field := range []string{"data", "stringData"} {
			for key, value := range yamldoc.Entries(yamldoc.Lookup(node, field)) {
				if value.Value != "" && value.Value != action && !yamldoc.IsNull(value) {
					findings = append(findings, finding{"the data of a Secret", values.Keys(field, key.Value), key.Line})
				}
			}
		}
	case kind == "Config" || kind == "":
		users, clusters := yamldoc.Lookup(node, "users"), yamldoc.Lookup(node, "clusters")
		if users != nil && clusters != nil && len(users.Content) > 0 && yamldoc.Lookup(users.Content[0], "user") != nil &&
			(kind == "Config" || yamldoc.Lookup(node, "contexts") != nil) {
			findings = append(findings, finding{"a kubeconfig", values.Keys("users"), users.Line})
		}
	}
	return findings
}

// inText also looks into base64, and into YAML or JSON held as a string.
func inText(text string) string {
	const shortest = 32
	if len(text) < shortest {
		return ""
	}
	if holdsPrivateKey(text) {
		return "a PEM private key"
	}
	if !strings.Contains(text, " ") {
		if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
			return inText(string(yamldoc.Normalize(decoded)))
		}
	}
	// However it is laid out, a document has these words, or an escape that may spell them.
	has := func(word string) bool { return strings.Contains(text, word) }
	if (has("kind") && has("Secret")) || (has("clusters") && has("users")) || has(`\x`) || has(`\u`) || has(`\U`) {
		documents, _ := yamldoc.Salvage("", withoutActions(text)) // what is past the limits is no object that a cluster takes
		for _, document := range documents {
			if document.Kind == yaml.ScalarNode {
				continue
			}
			if findings := find(document); len(findings) > 0 {
				return findings[0].what
			}
		}
	}
	return ""
}

// action stands for a template's action, which a chart fills in later.
const action = "ACTION"

var (
	actionLine = regexp.MustCompile(`(?m)^[ \t]*\{\{[^\n]*\}\}[ \t]*$`)
	anyAction  = regexp.MustCompile(`\{\{.*?\}\}`)
)

// withoutActions makes YAML of a template, as charts take them in values.
func withoutActions(text string) []byte {
	text = actionLine.ReplaceAllString(string(yamldoc.Normalize([]byte(text))), "")
	return []byte(anyAction.ReplaceAllString(text, action))
}

// holdsPrivateKey wants a body after the first line, since documentation often
// quotes that line alone.
func holdsPrivateKey(text string) bool {
	for _, label := range []string{"PRIVATE KEY-----", "PRIVATE KEY BLOCK-----"} {
		for rest := text; ; {
			before, after, found := strings.Cut(rest, label)
			if !found {
				break
			}
			if strings.Contains(before[max(len(before)-30, 0):], "-----BEGIN") && startsWithBody(after) {
				return true
			}
			rest = after
		}
	}
	return false
}

func startsWithBody(text string) bool {
	body := strings.TrimLeft(strings.TrimPrefix(strings.TrimPrefix(text, `\r`), `\n`), " \t\r\n#")
	if body == "" || !strings.ContainsRune("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", rune(body[0])) {
		return false
	}
	return strings.ContainsAny(text[:len(text)-len(body)], "\n\\") || strings.Contains(body, "-----END")
}
