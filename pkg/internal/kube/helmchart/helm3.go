package helmchart

import (
	"strings"
	"unicode"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/releaseutil"
	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

type helm3 struct{}

func (helm3) readValues(text []byte) (values map[string]any, err error) {
	err = yaml.Unmarshal(text, &values)
	return values, err
}

func (helm3) installOrder() []string { return releaseutil.InstallOrder }

func (helm3) prepare(files filetree.Tree, release Release) (*prepared, error) {
	loaded, err := load(files)
	if err != nil {
		return nil, err
	}
	version, err := chartutil.ParseKubeVersion(release.KubeVersion)
	if err != nil {
		return nil, err
	}
	capabilities := chartutil.DefaultCapabilities.Copy()
	capabilities.KubeVersion, capabilities.HelmVersion.Version = *version, "v"+Helm3Release
	capabilities.APIVersions = append(helmsAPIs("scheduling.k8s.io/v1alpha2", "storagemigration.k8s.io/v1beta1"), release.APIVersions...)
	if err := chartutil.ProcessDependenciesWithMerge(loaded, release.Values); err != nil {
		return nil, err
	}
	options := chartutil.ReleaseOptions{Name: release.Name, Namespace: release.Namespace, Revision: 1, IsInstall: true}
	context, err := chartutil.ToRenderValuesWithSchemaValidation(loaded, release.Values, options, capabilities, true)
	if err != nil {
		return nil, err
	}
	values, _ := context["Values"].(chartutil.Values)
	p := &prepared{
		isLibrary: loaded.Metadata.Type == "library", needsKube: loaded.Metadata.KubeVersion,
		values: values, schemas: schemasOf(loaded, func(c *chart.Chart) []byte { return c.Schema }),
	}
	for _, crd := range loaded.CRDObjects() {
		p.crds = append(p.crds, Document{Source: crd.Filename, Text: crd.File.Data})
	}
	p.execute = func() (map[string]string, error) {
		rendered, err := engine.Render(loaded, context)
		for name, text := range rendered {
			rendered[name] = strings.TrimRightFunc(text, unicode.IsSpace)
		}
		return withoutNotes(rendered), err
	}
	return p, nil
}
