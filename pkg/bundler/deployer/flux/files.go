package flux

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

const (
	releaseFile       = "helmrelease.yaml"
	sourcesFile       = "sources.yaml"
	kustomizationFile = "kustomization.yaml"
	namespacesFile    = "namespaces.yaml"
	configFile        = "kustomizeconfig.yaml"
)

type kustomization struct {
	APIVersion string      `yaml:"apiVersion"`
	Kind       string      `yaml:"kind"`
	Resources  []string    `yaml:"resources"`
	Values     []generator `yaml:"configMapGenerator,omitempty"`
	Options    struct {
		Annotations map[string]string `yaml:"annotations"`
	} `yaml:"generatorOptions"`
	Configurations []string `yaml:"configurations"`
}

type generator struct {
	Name      string   `yaml:"name"`
	Namespace string   `yaml:"namespace"`
	Files     []string `yaml:"files,flow"`
}

// config has Kustomize put the hash of each ConfigMap into the HelmRelease that names it.
// So new values and a new version arrive in one change, which its dependants wait for.
type config struct {
	NameReference []nameReference `yaml:"nameReference"`
}

type nameReference struct {
	Kind       string      `yaml:"kind"`
	Version    string      `yaml:"version"`
	FieldSpecs []fieldSpec `yaml:"fieldSpecs"`
}

type fieldSpec struct {
	Kind string `yaml:"kind"`
	Path string `yaml:"path"`
}

// writer collects files, and what goes wrong on the way.
type writer struct {
	files    filetree.Tree
	problems problem.List
}

func write[T any](w *writer, name, marker string, documents ...T) {
	var text []byte
	for _, document := range documents {
		encoded, err := yamldoc.Encode(marker, document)
		w.problems.Collect(err)
		text, marker = append(text, encoded...), "---\n"
	}
	w.files.Add(name, text)
}

func (d Deployer) files(bundle deploy.Bundle) (filetree.Tree, error) {
	w := &writer{files: filetree.Tree{}}
	top := kustomization{APIVersion: "kustomize.config.k8s.io/v1beta1", Kind: "Kustomization", Configurations: []string{configFile}}
	top.Options.Annotations = map[string]string{noSubstitution: "disabled"}
	sources := map[string]source{}
	add := func(s source) reference {
		sources[s.Metadata.Name] = s
		return reference{Kind: s.Kind, Name: s.Metadata.Name}
	}
	own := reference{Kind: "GitRepository", Name: d.namespace()}
	if d.ArgoCD.Repo != "" {
		own = add(d.ownRepository())
	}
	for i, needs := range deploy.Needs(bundle) {
		folder, from := bundle.Folders[i], own
		if !folder.IsChart() {
			from = add(d.upstreamSource(*folder.Upstream))
		}
		var dependsOn []reference
		for _, earlier := range needs {
			dependsOn = append(dependsOn, reference{Name: bundle.Folders[earlier].Name})
		}
		release, err := d.helmRelease(folder, from, dependsOn)
		w.problems.Collect(err)
		write(w, path.Join(folder.Dir, releaseFile), folder.Marker, release)
		top.Resources = append(append(top.Resources, w.addCRDs(folder)...), path.Join(folder.Dir, releaseFile))
		if folder.Files.Has(localformat.ValuesFile) {
			top.Values = append(top.Values, generator{valuesName(folder), d.namespace(), []string{"values.yaml=" + path.Join(folder.Dir, localformat.ValuesFile)}})
		}
	}
	top.Resources = append(w.addNamespaces(bundle), top.Resources...)
	if len(sources) > 0 {
		sorted := slices.SortedFunc(maps.Values(sources), func(a, b source) int { return strings.Compare(a.Metadata.Name, b.Metadata.Name) })
		write(w, sourcesFile, bundle.Marker, sorted...)
		top.Resources = slices.Insert(top.Resources, 0, sourcesFile)
	}
	write(w, kustomizationFile, bundle.Marker, top)
	write(w, configFile, bundle.Marker, config{[]nameReference{{"ConfigMap", "v1", []fieldSpec{{"HelmRelease", "spec/valuesFrom/name"}}}}})
	w.addSourceIgnore(bundle)
	return w.files, w.problems.Err()
}

// addNamespaces is for those with labels or annotations, which Helm cannot give them. It returns the files to list.
func (w *writer) addNamespaces(bundle deploy.Bundle) []string {
	namespaces := deploy.LabelledNamespaces(bundle)
	if len(namespaces) == 0 {
		return nil
	}
	var documents []deploy.NamespaceObject
	for _, name := range slices.Sorted(maps.Keys(namespaces)) {
		maps.Copy(namespaces[name].Metadata.Annotations, map[string]string{noSubstitution: "disabled", noPruning: "disabled"})
		documents = append(documents, namespaces[name])
	}
	write(w, namespacesFile, bundle.Marker, documents...)
	return []string{namespacesFile}
}
