package recipe

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/config/criteria"
	"github.com/aicr-bundler/aicr/pkg/internal/config/registry"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

const (
	overlayKind = "RecipeMetadata"
	mixinKind   = "RecipeMixin"
	baseOverlay = "base"
)

// Catalog is the overlays, the mixins and the registry of data folders.
type Catalog struct {
	overlays map[string]*overlay
	mixins   map[string]*mixin
	registry registry.Registry
	dirs     []string
}

type metadata struct {
	yamldoc.Open
	Name string `yaml:"name"`
}

type overlay struct {
	Kind       string   `yaml:"kind"`
	APIVersion string   `yaml:"apiVersion"`
	Metadata   metadata `yaml:"metadata"`
	Spec       struct {
		Base        string             `yaml:"base"`
		Criteria    *criteria.Criteria `yaml:"criteria"`
		Mixins      []string           `yaml:"mixins"`
		Profile     *profileSpec       `yaml:"profile"`
		Constraints []*yaml.Node       `yaml:"constraints"`
		Components  []Component        `yaml:"componentRefs"`
		Validation  *yaml.Node         `yaml:"validation"`
	} `yaml:"spec"`
	Place yamldoc.Place `yaml:"-"`
}

// LoadLayers reads the overlays, the mixins and the registry of data folders, which need not hold any. A later
// one replaces files, overlays, mixins and registry entries of the earlier ones, each whole.
func LoadLayers(dataDirs ...string) (*Catalog, error) {
	folders, err := input.Open(dataDirs, "")
	if err != nil {
		return nil, err
	}
	defer folders.Close()
	catalog := newCatalog()
	var problems problem.List
	catalog.registry, err = registry.Load(folders)
	problems.Collect(err)
	seen := map[string]bool{}
	for _, layer := range folders.Layers() {
		lower := newCatalog()
		problems.Collect(fs.WalkDir(layer, ".", func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.IsDir() && name != "." && (entry.Name() == "components" || entry.Name() == "checks" || strings.HasPrefix(entry.Name(), ".")):
				return fs.SkipDir
			case !entry.IsDir() && !seen[name] && slices.Contains([]string{".yaml", ".yml"}, path.Ext(name)):
				seen[name] = true
				problems.Collect(lower.load(folders, name))
			}
			return nil
		}))
		maps.Copy(lower.overlays, catalog.overlays)
		maps.Copy(lower.mixins, catalog.mixins)
		catalog.overlays, catalog.mixins = lower.overlays, lower.mixins
	}
	catalog.dirs = dataDirs
	return catalog, problems.Err()
}

func newCatalog() *Catalog {
	return &Catalog{overlays: map[string]*overlay{}, mixins: map[string]*mixin{}}
}

// load takes a file as an overlay or a mixin if it says so. One in overlays/ need not.
func (c *Catalog) load(folders *input.Folders, name string) error {
	file, err := folders.Read(name)
	var kind string
	if strings.HasPrefix(name, "overlays/") {
		kind = overlayKind
	}
	if err != nil || (kind == "" && !bytes.Contains(file.Text, []byte(overlayKind)) && !bytes.Contains(file.Text, []byte(mixinKind))) {
		return err
	}
	place, err := yamldoc.ParseOne(file.Name, file.Text, yamldoc.Standard)
	if place.Node == nil {
		return err
	}
	switch kind = cmp.Or(yamldoc.Scalar(place.Node, "kind"), kind); kind {
	case overlayKind:
		return add(c.overlays, place, overlayKind, "overlay")
	case mixinKind:
		return add(c.mixins, place, mixinKind, "mixin")
	}
	// Passed over, a misspelt base would take its components out of every recipe.
	if nearest, isSlip := problem.Nearest(kind, []string{overlayKind, mixinKind}); isSlip {
		return problem.New(place.At("kind"), fmt.Sprintf("unknown kind %q", kind), fmt.Sprintf("did you mean %q?", nearest))
	}
	return err
}

// add decodes an overlay or a mixin, and files it under its name.
func add[T any, P interface {
	*T
	file() string
}](known map[string]P, place yamldoc.Place, kind, noun string) error {
	var loaded T
	if err := problem.Join(input.CheckHeader(place, kind), yamldoc.Decode(place, &loaded)); err != nil {
		return err
	}
	name, at := yamldoc.Scalar(place.Node, "metadata", "name"), place.Field("metadata").At("name")
	if name == "" {
		return problem.New(at, "the "+noun+" has no name", "set metadata.name")
	}
	if first := known[name]; first != nil {
		return problem.New(at, fmt.Sprintf("duplicate %s %q, first in %s", noun, name, first.file()), "rename one")
	}
	known[name] = &loaded
	return nil
}

func (o *overlay) file() string { return o.Place.File }
