package helmchart

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

// RenderWith has a Helm program render the chart. Helm skips the schema, since
// it would fetch remote references; Prepare checks it without.
func RenderWith(ctx context.Context, helm string, files filetree.Tree, release Release) ([]Document, error) {
	dir, err := os.MkdirTemp("", "aicr-helm-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	values, err := json.Marshal(release.Values)
	if err != nil {
		return nil, err
	}
	staged := filetree.Tree{"values.json": {Data: values}}
	staged.Mount("chart", files)
	if err := staged.WriteTo(dir); err != nil {
		return nil, err
	}
	args := []string{
		"template", filepath.Join(dir, "chart"), "--name-template=" + release.Name, "--namespace=" + cmp.Or(release.Namespace, "default"),
		"--kube-version=" + cmp.Or(release.KubeVersion, DefaultKubeVersion), "--values=" + filepath.Join(dir, "values.json"),
		"--api-versions=" + strings.Join(slices.Concat(builtInKinds(), release.APIVersions), ","), "--skip-schema-validation",
	}
	if !release.SkipCRDs {
		args = append(args, "--include-crds")
	}
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, helm, args...)
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s template: %w: %s", helm, err, strings.TrimSpace(stderr.String()))
	}
	documents := appendDocuments(nil, "", string(out))
	source := ""
	for i, document := range documents {
		if rest, found := strings.CutPrefix(document.Text, "# Source: "); found {
			source, document.Text, _ = strings.Cut(rest, "\n")
		}
		documents[i] = Document{Source: source, Text: document.Text}
	}
	return documents, nil
}
