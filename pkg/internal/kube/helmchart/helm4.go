package helmchart

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

type helm4 struct{}

func (helm4) readValues(text []byte) (map[string]any, error) {
	values, err := loader.LoadValues(bytes.NewReader(text))
	if _, quotesValues := errors.AsType[utilyaml.YAMLSyntaxError](err); quotesValues {
		return nil, errors.New("a line that starts with --- has more than a comment after that")
	}
	return values, err
}

func (helm4) installOrder() []string { return releaseutil.InstallOrder }

func (helm4) prepare(files filetree.Tree, release Release) (*prepared, error) {
	loaded, err := loader.LoadFiles(buffered(files, func(name string, data []byte) *archive.BufferedFile {
		return &archive.BufferedFile{Name: name, Data: data}
	}))
	if err != nil {
		return nil, err
	} else if format := loaded.Metadata.APIVersion; format != chart.APIVersionV1 && format != chart.APIVersionV2 {
		return nil, fmt.Errorf("its %s has apiVersion: %s, which is neither v1 nor v2", MetadataFile, format)
	}
	version, err := common.ParseKubeVersion(release.KubeVersion)
	if err != nil {
		return nil, err
	}
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.KubeVersion, capabilities.HelmVersion.Version, capabilities.HelmVersion.KubeClientVersion = *version, "v"+Helm4Release, "v1.36"
	capabilities.APIVersions = append(helmsAPIs("autoscaling/v2beta1", "autoscaling/v2beta2", "scheduling.k8s.io/v1alpha1", "storagemigration.k8s.io/v1alpha1"), release.APIVersions...)
	if err := chartutil.ProcessDependencies(loaded, release.Values); err != nil {
		return nil, err
	}
	options := common.ReleaseOptions{Name: release.Name, Namespace: release.Namespace, Revision: 1, IsInstall: true}
	context, err := commonutil.ToRenderValuesWithSchemaValidation(loaded, release.Values, options, capabilities, true)
	if err != nil {
		return nil, err
	}
	values, _ := context["Values"].(common.Values)
	p := &prepared{
		isLibrary: loaded.Metadata.Type == "library", needsKube: loaded.Metadata.KubeVersion,
		values: values, schemas: schemasOf(loaded, func(c *chart.Chart) []byte { return c.Schema }),
	}
	for _, crd := range loaded.CRDObjects() {
		p.crds = append(p.crds, Document{Source: crd.Filename, Text: crd.File.Data})
	}
	p.execute = func() (map[string]string, error) {
		rendered, err := engine.Render(loaded, context)
		trimLast(withoutNotes(rendered))
		return rendered, err
	}
	return p, nil
}

// trimLast drops the blanks after the last object that is not a hook, which are the only ones that Helm 4
// drops at a template's end. Finding that object parses them all, so it is done only where it can show.
func trimLast(rendered map[string]string) {
	canShow := false
	for _, text := range rendered {
		canShow = canShow || endsInData([]byte(text+"\n"))
	}
	if !canShow {
		return
	}
	_, objects, _ := releaseutil.SortManifests(rendered, nil, releaseutil.InstallOrder) // bad YAML is reported by whoever reads the documents
	if len(objects) > 0 {
		if last := objects[len(objects)-1]; strings.HasSuffix(rendered[last.Name], last.Content) {
			rendered[last.Name] = strings.TrimRightFunc(rendered[last.Name], unicode.IsSpace)
		}
	}
}
