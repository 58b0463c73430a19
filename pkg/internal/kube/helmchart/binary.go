package helmchart

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/worker"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// RenderWith has a Helm program render the chart. The release's built-in Helm applies the schemas, since the program would fetch remote references.
func RenderWith(ctx context.Context, helm string, files filetree.Tree, release Release) ([]Document, error) {
	release = release.completed(ctx)
	apis, err := release.clustersAPIs()
	if err := cmp.Or(err, Check(ctx, files, release)); err != nil {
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
	staged := filetree.Tree{"values.json": {Data: append(values, '\n')}} // Helm 4 can lose a last line that is not ended
	staged.Mount("chart", files)
	if err := staged.WriteTo(dir); err != nil {
		return nil, err
	}
	args := []string{
		"template", filepath.Join(dir, "chart"), "--name-template=" + release.Name, "--namespace=" + release.Namespace, "--kube-version=" + release.KubeVersion,
		"--values=" + filepath.Join(dir, "values.json"), "--api-versions=" + strings.Join(apis, ","), "--skip-schema-validation",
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
	documents := appendPrinted(nil, "", cut([]byte(strings.TrimSuffix(out, "\n")))...)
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
