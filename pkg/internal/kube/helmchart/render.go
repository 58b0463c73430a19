package helmchart

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"k8s.io/client-go/kubernetes/scheme"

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
	KubeVersion     string
	// APIVersions add to the built-in ones, as group/version or group/version/Kind.
	APIVersions          []string
	SkipCRDs, SkipSchema bool
}

// Document is one YAML document that a chart renders.
type Document struct {
	// Source is the template, from the chart's name on.
	Source string
	Text   []byte
}

// Equal reports whether two documents have the same source and text.
func (d Document) Equal(other Document) bool {
	return d.Source == other.Source && bytes.Equal(d.Text, other.Text)
}

// prepared is a chart with its values merged in and its disabled dependencies dropped.
type prepared struct {
	chart   *chart.Chart
	release Release
	context chartutil.Values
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
func prepare(files filetree.Tree, release Release) (*prepared, error) {
	loaded, err := load(files)
	if err != nil {
		return nil, err
	}
	if loaded.Metadata.Type == "library" {
		return nil, fmt.Errorf("%s is a library chart, which cannot be installed", loaded.Name())
	}
	capabilities := chartutil.DefaultCapabilities.Copy()
	version, err := chartutil.ParseKubeVersion(cmp.Or(release.KubeVersion, DefaultKubeVersion))
	if err != nil {
		return nil, fmt.Errorf("reading the Kubernetes version %q: %w", release.KubeVersion, err)
	}
	capabilities.KubeVersion, capabilities.APIVersions = *version, slices.Concat(capabilities.APIVersions, builtInKinds(release.KubeVersion), release.APIVersions)
	if err := chartutil.ProcessDependenciesWithMerge(loaded, release.Values); err != nil {
		return nil, err
	}
	options := chartutil.ReleaseOptions{Name: release.Name, Namespace: cmp.Or(release.Namespace, "default"), Revision: 1, IsInstall: true}
	context, err := chartutil.ToRenderValuesWithSchemaValidation(loaded, release.Values, options, capabilities, true)
	if err != nil {
		return nil, err
	}
	if merged, ok := context["Values"].(chartutil.Values); ok && !release.SkipSchema {
		if err := validate(loaded, merged); err != nil {
			return nil, err
		}
	}
	return &prepared{chart: loaded, release: release, context: context}, nil
}

// builtInKinds lists the stable kinds of a release as group/version/Kind. Argo CD
// passes these to Helm, whose own list has only group/version, and lacks APIService's.
func builtInKinds(kubeVersion string) []string {
	kinds := []string{"apiextensions.k8s.io/v1/CustomResourceDefinition", "apiregistration.k8s.io/v1", "apiregistration.k8s.io/v1/APIService"}
	minor := math.MaxInt
	if version, err := chartutil.ParseKubeVersion(kubeVersion); err == nil {
		minor, _ = strconv.Atoi(version.Minor) // it was a number a moment ago
	}
	for kind, goType := range scheme.Scheme.AllKnownTypes() {
		if strings.ContainsAny(kind.Version, "a_") || strings.HasSuffix(kind.Kind, "List") || strings.HasSuffix(kind.Kind, "Options") {
			continue
		}
		since := 0
		if life, ok := reflect.TypeAssert[interface{ APILifecycleIntroduced() (int, int) }](reflect.New(goType)); ok {
			_, since = life.APILifecycleIntroduced()
		}
		if since <= minor {
			kinds = append(kinds, kind.GroupVersion().String()+"/"+kind.Kind)
		}
	}
	slices.Sort(kinds)
	return kinds
}

func (p *prepared) render() ([]Document, error) {
	version := cmp.Or(p.release.KubeVersion, DefaultKubeVersion)
	if wanted := p.chart.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, version) {
		return nil, fmt.Errorf("the chart needs Kubernetes %s, not %s", wanted, version)
	}
	rendered, err := engine.Render(p.chart, p.context)
	if err != nil {
		return nil, err
	}
	var documents []Document
	if !p.release.SkipCRDs {
		for _, crd := range p.chart.CRDObjects() {
			documents = appendDocuments(documents, crd.Filename, crd.File.Data)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(rendered)) {
		if !strings.HasSuffix(name, "NOTES.txt") && !strings.HasPrefix(path.Base(name), "_") {
			documents = appendDocuments(documents, name, []byte(rendered[name]))
		}
	}
	return documents, nil
}

// appendDocuments cuts and trims as Helm does, which is not quite as YAML does.
func appendDocuments(documents []Document, source string, text []byte) []Document {
	for part := range bytes.SplitSeq(bytes.TrimPrefix(bytes.TrimSpace(text), []byte("---")), []byte("\n---")) {
		if part = bytes.TrimSpace(part); len(part) > 0 {
			documents = append(documents, Document{Source: source, Text: slices.Concat(part, []byte("\n"))})
		}
	}
	return documents
}
