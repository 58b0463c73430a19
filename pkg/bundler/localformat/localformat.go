// Package localformat is the base format of a bundle: numbered folders, each
// either a Helm chart or the values for an upstream one. It knows no deployer.
package localformat

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/naming"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// ValuesFile holds the user's values, whether or not the chart is in the
// folder: a live Application must find them in a commit that changes that.
const ValuesFile = "bundle-values.yaml"

// GateSuffix follows a component's name in that of its gate.
const GateSuffix = "-readiness"

// Component is what one component deploys. Its main part is Upstream, Chart or
// Objects.
type Component struct {
	Name, Namespace string
	// Release names the main part's Helm release. Empty means Name.
	Release string
	// Marker is the first line of the YAML files written for it.
	Marker string

	Upstream *Upstream
	Chart    filetree.Tree
	// Values is the content of ValuesFile, for Upstream or Chart.
	Values []byte
	// Oversized is true if the chart holds an object that needs server-side apply.
	Oversized bool
	// HoldsNulls is true if it holds a custom resource with a null, which server-side apply may refuse.
	HoldsNulls bool

	Pre, Objects, Post []manifest.Object
	// Gate waits, after all those, until the component is ready.
	Gate []manifest.Object
	// Storage is how Helm will keep each folder. Manifests that are too large for that get several.
	Storage helmchart.Storage
}

// Upstream is a chart that stays where it is published: Chart in a repository
// or registry, or Path in a Git repository.
type Upstream struct {
	Source, Chart, Path, Version string
}

// Folder is one Helm release.
type Folder struct {
	// Name never holds the number.
	Name                 string
	Component, Namespace string
	// Release names the Helm release. Empty means Name.
	Release string
	// Dir and Wave are set by Number.
	Dir  string
	Wave int
	// Files holds Chart.yaml, or else Upstream is set.
	Files    filetree.Tree
	Upstream *Upstream
	Marker   string

	// Oversized is true if an object needs server-side apply.
	Oversized bool
	// HoldsNulls is true if a custom resource has a null, which server-side apply may refuse.
	HoldsNulls bool
	// UsesOwnCRDs is true for wrapped manifests with both a CRD and a resource of it.
	UsesOwnCRDs bool
	// HoldsNamespace is true for wrapped manifests that include their own Namespace.
	HoldsNamespace bool
	// IsGate is true if it is ready only once its component is, which may take long.
	IsGate bool
}

// ReleaseName returns the name of the folder's Helm release.
func (f Folder) ReleaseName() string { return cmp.Or(f.Release, f.Name) }

// IsChart reports whether the folder itself is the chart to install.
func (f Folder) IsChart() bool { return f.Files.Has(helmchart.MetadataFile) }

// Folders returns a component's folders in order, not yet numbered, and notes
// for the user. A part without objects gets no folder.
func Folders(c Component) (folders []Folder, notes []string, err error) {
	isChart := c.Upstream != nil || c.Chart != nil
	if err := manifest.CheckDistinct(slices.Concat(c.Pre, c.Objects, c.Post), c.Namespace); err != nil {
		return nil, nil, err
	}
	if isChart {
		notes = c.moveQuotas()
	}
	var problems problem.List
	wrap := func(name string, objects []manifest.Object) {
		parts, err := c.split(name, objects)
		if folders = append(folders, parts...); problems.Collect(err) && len(parts) > 1 {
			notes = append(notes, fmt.Sprintf("%s: the manifests do not fit into the 1 MiB in which Helm keeps a release, so they get %d folders", name, len(parts)))
		}
	}
	wrap(c.Name+"-pre", c.Pre)
	if isChart {
		folder, err := c.chartFolder()
		problems.Collect(err)
		folders = append(folders, folder)
	}
	wrap(c.Name, c.Objects)
	wrap(c.Name+"-post", c.Post)
	wrap(c.Name+GateSuffix, c.Gate)
	return folders, notes, problems.Err()
}

// moveQuotas puts ResourceQuotas, with their Namespaces, before the chart: a
// cluster may admit the chart's Pods only once the quota exists, and -post waits for those Pods.
func (c *Component) moveQuotas() (notes []string) {
	isQuota := func(o manifest.Object) bool { return o.Kind == "ResourceQuota" && o.Group() == "" }
	var post []manifest.Object
	for _, object := range c.Post {
		holdsQuota := object.Kind == "Namespace" && object.Name != c.Namespace &&
			slices.ContainsFunc(c.Post, func(o manifest.Object) bool { return isQuota(o) && o.Namespace == object.Name })
		if isQuota(object) || holdsQuota {
			c.Pre = append(slices.Clip(c.Pre), object)
			notes = append(notes, fmt.Sprintf("%s: the %s %s goes to %[1]s-pre, since the chart's Pods may need the quota to start", c.Name, object.Kind, object.Name))
		} else {
			post = append(post, object)
		}
	}
	c.Post = post
	return notes
}

func (c *Component) folder(name string) Folder {
	folder := Folder{Name: name, Component: c.Name, Namespace: c.Namespace, Marker: c.Marker, Files: filetree.Tree{}, IsGate: name == c.Name+GateSuffix}
	if name == c.Name {
		folder.Release = c.Release
	}
	return folder
}

// chartFolder never wraps the chart as a dependency, which would lose null
// overrides, break strict schemas and change the meaning of tags.
func (c *Component) chartFolder() (Folder, error) {
	folder := c.folder(c.Name)
	folder.Upstream, folder.Oversized, folder.HoldsNulls = c.Upstream, c.Oversized, c.HoldsNulls
	maps.Copy(folder.Files, c.Chart)
	if folder.Files.Has(ValuesFile) {
		return folder, nameTaken(c.Name, ValuesFile)
	}
	folder.Files.Add(ValuesFile, c.Values)
	return folder, nil
}

func nameTaken(component, name string) error {
	return problem.New(problem.Position{}, fmt.Sprintf("%s: the chart has a file named %s at its top, and the bundle needs that name", component, name),
		"rename the file or list it in the chart's .helmignore, or leave the chart upstream")
}

func (c *Component) wrap(name string, objects []manifest.Object) (Folder, error) {
	folder := c.folder(name)
	if name != c.Name && len(c.Name) <= naming.MaxRelease && len(name) > naming.MaxRelease {
		return folder, naming.CheckRelease(name)
	}
	wrapped, err := manifest.Wrap(objects, c.Marker)
	if err != nil {
		return folder, err
	}
	folder.Oversized, folder.UsesOwnCRDs = wrapped.Oversized, wrapped.UsesOwnCRDs
	folder.HoldsNulls = slices.ContainsFunc(objects, manifest.Object.HoldsNull)
	folder.HoldsNamespace = slices.ContainsFunc(objects, func(o manifest.Object) bool { return isNamespace(o) && o.Name == c.Namespace })
	// A gate's Job changes its name with each change, and its file must not: Git would hide the one of a change that was discarded.
	for _, file := range wrapped.Templates.Paths() {
		if folder.IsGate && strings.HasPrefix(file, "job-") {
			wrapped.Templates["job.yaml"] = wrapped.Templates[file]
			delete(wrapped.Templates, file)
		}
	}
	folder.Files.Mount(TemplatesDir, wrapped.Templates)
	metadata, err := yamldoc.Encode(c.Marker, struct {
		APIVersion  string `yaml:"apiVersion"`
		Name        string `yaml:"name"`
		Description string `yaml:"description"`
		Version     string `yaml:"version"`
	}{"v2", name, manifest.WrapperOf + c.Name, "0.1.0"})
	folder.Files.Add(helmchart.MetadataFile, metadata)
	return folder, err
}

// Number gives folders, which are in deployment order, their Dir and Wave.
func Number(folders []Folder) {
	width := max(3, len(strconv.Itoa(len(folders))))
	for i := range folders {
		folders[i].Dir, folders[i].Wave = fmt.Sprintf("%0*d-%s", width, i+1, folders[i].Name), i
	}
}
