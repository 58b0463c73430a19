package helmfile

import (
	"bytes"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

const (
	// reference, anywhere in a values file's bytes, makes helmfile replace expressions
	// such as ref+file://x by what they name. It hands any other file to Helm as it is.
	reference = "ref+"
	// escapedValuesFile holds the same values with no such bytes.
	escapedValuesFile = "helmfile-values.yaml"
)

// addValues returns the path of the file from which a release takes its values, adding one if need be.
func addValues(files filetree.Tree, folder localformat.Folder) (string, error) {
	text := folder.Files[localformat.ValuesFile].Data
	if !bytes.Contains(text, []byte(reference)) {
		return path.Join(folder.Dir, localformat.ValuesFile), nil
	}
	values, err := yamldoc.ParseOne(localformat.ValuesFile, text, yamldoc.Kubernetes)
	if err != nil {
		return "", err
	}
	tree := yamldoc.WritableTree(values.Node)
	yamldoc.Visit(tree, func(node *yaml.Node) {
		if strings.Contains(node.Value, reference) {
			node.Style = node.Style&yaml.TaggedStyle | yaml.DoubleQuotedStyle
		}
	})
	text, err = yamldoc.Encode(folder.Marker, tree)
	name := path.Join(folder.Dir, escapedValuesFile)
	// Each occurrence is now within double quotes, where an escape can stand for it.
	files.Add(name, bytes.ReplaceAll(text, []byte(reference), []byte(`ref\x2b`)))
	return name, err
}
