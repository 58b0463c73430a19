package site

import (
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Pins is a file of versions and values: a site's, a ring's, or that of --overrides.
type Pins struct {
	Kind       string                   `yaml:"kind"`
	APIVersion string                   `yaml:"apiVersion"`
	Versions   map[string]string        `yaml:"versions"`
	Values     map[string]*values.Value `yaml:"values"`

	Place yamldoc.Place `yaml:"-"`
	Sum   string        `yaml:"-"`
}

// OwnPins returns the versions in the cluster's entry.
func (c *Cluster) OwnPins() Pins { return Pins{Versions: c.Versions, Place: c.Place} }

// loadPins reads the pins files of the site and of its clusters, each once.
func (s *Site) loadPins(problems *problem.List) {
	loaded := map[string]Pins{}
	load := func(name string, at problem.Position) Pins {
		pins, isLoaded := loaded[name]
		if name != "" && !isLoaded {
			problems.CollectAt(at, pins.Load(s.Resolve(name)))
			loaded[name] = pins
		}
		return pins
	}
	if s.Pins = load(s.PinsFile, s.Place.At("pins")); s.Pins.Sum != "" {
		s.Sums["pins"] = s.Pins.Sum
	}
	for i := range s.Clusters {
		cluster := &s.Clusters[i]
		cluster.Pins = load(cluster.PinsFile, cluster.Place.At("pins"))
	}
}

// Load reads a file into p.
func (p *Pins) Load(name string) error {
	file, err := input.Load(name, nil)
	if err != nil {
		return err
	}
	p.Sum = filetree.Sum(file.Text)
	place, err := yamldoc.ParseOne(file.Name, file.Text, yamldoc.Standard)
	if err != nil {
		return err
	}
	return yamldoc.Decode(place, p)
}
