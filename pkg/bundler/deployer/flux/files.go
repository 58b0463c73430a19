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
	Patches        []patchFile `yaml:"patches"`
	Configurations []string    `yaml:"configurations"`
}

type patchFile struct {
	Path string `yaml:"path"`
}

type generator struct {
	Name      string   `yaml:"name"`
	Namespace string   `yaml:"namespace"`
	Files     []string `yaml:"files,flow"`
}

// config has Kustomize put the hash of each ConfigMap into the HelmRelease that names it.
// So new values and a new chart arrive in one change.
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

// writer collects one bundle's files, and what goes wrong on the way.
type writer struct {
	Deployer
	files   filetree.Tree
	sources map[string]source
	// ownSource is the GitRepository that holds the bundle.
	ownSource    reference
	sourceIgnore []byte
	notes        []string
	problems     problem.List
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

func (d Deployer) files(bundle deploy.Bundle) (files filetree.Tree, notes []string, err error) {
	w := &writer{Deployer: d, files: filetree.Tree{}, sources: map[string]source{}, ownSource: reference{Kind: "GitRepository", Name: d.namespace()}}
	if d.ArgoCD.Repo != "" {
		w.ownSource = w.addSource(d.ownRepository())
	}
	top := kustomization{
		APIVersion: "kustomize.config.k8s.io/v1beta1", Kind: "Kustomization",
		Resources: w.addNamespaces(bundle), Patches: []patchFile{{orderFile}}, Configurations: []string{configFile},
	}
	top.Options.Annotations = map[string]string{noSubstitution: "disabled"}
	needs := deploy.Needs(bundle)
	var states []statePatch
	for folder, component := range bundle.Each() {
		var awaited []statePatch
		for _, earlier := range needs[len(states)] {
			awaited = append(awaited, states[earlier])
		}
		states = append(states, w.addRelease(folder, component, awaited))
		top.Resources = append(append(top.Resources, w.addCRDs(folder)...), path.Join(folder.Dir, releaseFile))
		if folder.Files.Has(localformat.ValuesFile) {
			top.Values = append(top.Values, generator{valuesName(folder), d.namespace(), []string{"values.yaml=" + path.Join(folder.Dir, localformat.ValuesFile)}})
		}
	}
	if len(w.sources) > 0 {
		sorted := slices.SortedFunc(maps.Values(w.sources), func(a, b source) int { return strings.Compare(a.Metadata.Name, b.Metadata.Name) })
		write(w, sourcesFile, bundle.Marker, sorted...)
		top.Resources = slices.Insert(top.Resources, 0, sourcesFile)
	}
	if w.sourceIgnore != nil {
		w.files.Add(ignoreFile, append([]byte(bundle.Marker), w.sourceIgnore...))
	}
	write(w, orderFile, bundle.Marker, states...)
	write(w, kustomizationFile, bundle.Marker, top)
	write(w, configFile, bundle.Marker, config{[]nameReference{{"ConfigMap", "v1", []fieldSpec{{"HelmRelease", "spec/valuesFrom/name"}}}}})
	return w.files, w.notes, w.problems.Err()
}

func (w *writer) addSource(s source) reference {
	w.sources[s.Metadata.Name] = s
	return s.reference()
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
