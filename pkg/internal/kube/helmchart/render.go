package helmchart

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/naming"
)

// DefaultKubeVersion stands in for a cluster that cannot be asked.
const DefaultKubeVersion = "1.36.0"

// ErrLongName is in the error for a release whose name is too long.
var ErrLongName = errors.New("the release name is too long")

// Release is one use of a chart.
type Release struct {
	Name, Namespace string
	Values          map[string]any
	Helm            Helm
	KubeVersion     string
	// APIVersions add to the built-in ones, as group/version or group/version/Kind.
	APIVersions          []string
	SkipCRDs, SkipSchema bool
}

// prepared is a chart with its values merged in and its disabled dependencies dropped, by either Helm.
type prepared struct {
	isLibrary bool
	// needsKube is a range of versions, or empty.
	needsKube string
	values    map[string]any
	schemas   schemas
	// crds are whole files.
	crds []Document
	// execute returns the output of each template, with as many blanks at its end as this Helm keeps.
	execute func() (map[string]string, error)
}

func checkName(release string) error {
	if len(release) > naming.MaxRelease {
		return fmt.Errorf("%w: %s has %d characters, and Helm allows %d", ErrLongName, release, len(release), naming.MaxRelease)
	} else if err := chartutil.ValidateReleaseName(release); err != nil {
		return fmt.Errorf("release name %q: %w", release, err)
	}
	return nil
}

// prepare and render take whatever time and memory a chart asks for, so only a worker calls them.
func prepare(files filetree.Tree, release Release) (p *prepared, err error) {
	if release.APIVersions, err = release.clustersAPIs(); err != nil {
		return nil, err
	}
	switch p, err = release.Helm.library().prepare(files, release); {
	case err != nil:
		return nil, err
	case p.isLibrary:
		return nil, fmt.Errorf("%s is a library chart, which cannot be installed", p.schemas.chart)
	case release.SkipSchema:
		return p, nil
	}
	return p, p.schemas.validate(p.values)
}

func (p *prepared) render(release Release) ([]Document, error) {
	if p.needsKube != "" && !chartutil.IsCompatibleRange(p.needsKube, release.KubeVersion) {
		return nil, fmt.Errorf("the chart needs Kubernetes %s, not %s", p.needsKube, release.KubeVersion)
	}
	rendered, err := p.execute()
	if err != nil {
		return nil, err
	}
	var crds, documents []Document
	for _, name := range slices.Sorted(maps.Keys(rendered)) {
		documents = appendTemplate(documents, name, []byte(rendered[name]))
	}
	if release.SkipCRDs {
		return documents, nil
	}
	for i, crd := range p.crds {
		if len(documents) == 0 && i == len(p.crds)-1 {
			crd.Text = bytes.TrimSpace(crd.Text) // as the end of Helm's output is
		}
		crds = appendPrinted(crds, crd.Source, cut(crd.Text)...)
	}
	return append(crds, documents...), nil
}

// withoutNotes removes from rendered the templates that hold no objects.
func withoutNotes(rendered map[string]string) map[string]string {
	maps.DeleteFunc(rendered, func(name, _ string) bool {
		return strings.HasSuffix(name, "NOTES.txt") || strings.HasPrefix(path.Base(name), "_")
	})
	return rendered
}
