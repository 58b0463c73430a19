package helmchart

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/worker"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// RenderWith has a Helm program render the chart. Check applies the schemas, since Helm would fetch
// remote references. Helm 4 merges nulls in its own way, so it applies those that have none itself.
func RenderWith(ctx context.Context, helm string, isHelm4 bool, files filetree.Tree, release Release) ([]Document, error) {
	helmValidates := isHelm4 && !release.SkipSchema && !refersElsewhere(files)
	release.SkipSchema = release.SkipSchema || helmValidates
	if err := Check(ctx, files, release); err != nil {
		return nil, err
	}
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
		"--api-versions=" + strings.Join(slices.Concat(builtInKinds(release.KubeVersion), release.APIVersions), ","),
		"--skip-schema-validation=" + strconv.FormatBool(!helmValidates),
	}
	if !release.SkipCRDs {
		args = append(args, "--include-crds")
	}
	out, err := worker.Output(ctx, yamldoc.MaxRendered, helm, args...)
	if err != nil && strings.Contains(err.Error(), dir) {
		return nil, errors.New(strings.ReplaceAll(err.Error(), dir+string(filepath.Separator), "")) // so that each run says the same
	} else if err != nil {
		return nil, err
	}
	documents := appendDocuments(nil, "", []byte(out))
	if err := checkAmount(documents); err != nil {
		return nil, worker.Stopped(ctx, err)
	}
	var source []byte
	for i, document := range documents {
		if rest, found := bytes.CutPrefix(document.Text, []byte("# Source: ")); found {
			source, document.Text, _ = bytes.Cut(rest, []byte("\n"))
		}
		documents[i] = Document{Source: string(source), Text: document.Text}
	}
	return documents, nil
}
