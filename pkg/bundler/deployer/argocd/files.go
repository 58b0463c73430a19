package argocd

import (
	"bytes"
	_ "embed"
	"path"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

//go:embed health.lua
var healthCheck string

// filesOf returns what Argo CD adds to a bundle: for each folder its child, and
// at the top the root and the health check, which start with marker.
func filesOf(root application.Application, folders []localformat.Folder, children []application.Application, marker string) (filetree.Tree, error) {
	encoded := make([]filetree.File, len(folders))
	errs := parallel.Each(len(folders), func(i int) error {
		text, err := encode(folders[i].Marker, children[i])
		encoded[i] = filetree.NewFile(text)
		return err
	})
	files := filetree.Tree{}
	for i, folder := range folders {
		files[path.Join(folder.Dir, application.ChildFile)] = encoded[i]
	}
	rootText, rootErr := encode(marker, root)
	files.Add(application.RootFile, rootText)
	patch, patchErr := yamldoc.Encode(marker, map[string]map[string]string{
		"data": {"resource.customizations.health.argoproj.io_Application": healthCheck},
	})
	files.Add(application.HealthPatchFile, patch)
	return files, problem.Join(append(errs, rootErr, patchErr)...)
}

func encode(marker string, app application.Application) ([]byte, error) {
	text, err := yamldoc.Encode(marker, app)
	if bytes.Contains(text, []byte(application.SkipFileMarker)) {
		return nil, problem.New(problem.Position{}, "the Application "+app.Metadata.Name+" holds the text "+application.SkipFileMarker+", so Argo CD would skip it", "remove that text")
	}
	return text, err
}
