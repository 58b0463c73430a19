package recipe

import (
	"bytes"
	"fmt"
	"io/fs"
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
	baseOverlay = "base"
)

// Catalog is the overlays and the registry of a data folder.
type Catalog struct {
	overlays map[string]*overlay
	registry registry.Registry
}

type overlay struct {
	Kind       string `yaml:"kind"`
	APIVersion string `yaml:"apiVersion"`
	Metadata   struct {
		yamldoc.Open
		Name string `yaml:"name"`
	} `yaml:"metadata"`
	Spec struct {
		Base        string             `yaml:"base"`
		Criteria    *criteria.Criteria `yaml:"criteria"`
		Constraints []*yaml.Node       `yaml:"constraints"`
		Components  []Component        `yaml:"componentRefs"`
		Validation  *yaml.Node         `yaml:"validation"`
	} `yaml:"spec"`
	Place yamldoc.Place `yaml:"-"`
}

// LoadCatalog reads every overlay in dataDir.
func LoadCatalog(dataDir string) (*Catalog, error) {
	folders, err := input.Open(dataDir, "")
	if err != nil {
		return nil, err
	}
	defer folders.Close()
	top, err := folders.Dir(".")
	if err != nil {
		return nil, err
	}
	catalog := &Catalog{overlays: map[string]*overlay{}}
	var problems problem.List
	catalog.registry, err = registry.Load(folders)
	problems.Collect(err)
	problems.Collect(fs.WalkDir(top.FS, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name() == "components" || entry.Name() == "checks" || strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains([]string{".yaml", ".yml"}, path.Ext(name)):
			problems.Collect(catalog.load(folders, name))
		}
		return nil
	}))
	if len(catalog.overlays) == 0 && len(problems) == 0 {
		problems.Add(problem.Position{File: dataDir}, "the folder holds no overlays", "--data takes the recipes/ folder of an AICR checkout, or one laid out like it")
	}
	return catalog, problems.Err()
}

// load takes a file as an overlay if it says so, or has no kind and lies in overlays/.
func (c *Catalog) load(folders *input.Folders, name string) error {
	file, err := folders.Read(name)
	inOverlays := strings.HasPrefix(name, "overlays/")
	if err != nil || (!inOverlays && !bytes.Contains(file.Text, []byte(overlayKind))) {
		return err
	}
	place, err := yamldoc.ParseOne(file.Name, file.Text, yamldoc.Standard)
	if kind := yamldoc.Scalar(place.Node, "kind"); place.Node == nil || (kind != overlayKind && (kind != "" || !inOverlays)) {
		return err
	}
	loaded := &overlay{}
	if err := problem.Join(input.CheckHeader(place, overlayKind), yamldoc.Decode(place, loaded)); err != nil {
		return err
	}
	at := place.Field("metadata").At("name")
	if loaded.Metadata.Name == "" {
		return problem.New(at, "the overlay has no name", "set metadata.name")
	}
	if first := c.overlays[loaded.Metadata.Name]; first != nil {
		return problem.New(at, fmt.Sprintf("duplicate overlay %q, first in %s", loaded.Metadata.Name, first.Place.File), "rename one")
	}
	c.overlays[loaded.Metadata.Name] = loaded
	return nil
}
