package fetch

import (
	"cmp"
	"maps"
	"slices"
	"sync"
)

// Pin ties a reference to the bytes that it once gave.
type Pin struct {
	Reference `yaml:",inline"`
	// Commit is set for Git, where SHA256 is that of an archive of the commit.
	Commit string `yaml:"commit,omitempty"`
	SHA256 string `yaml:"sha256"`
}

// Pins are one bundle's earlier pins, and those that this run uses. A nil
// *Pins has none and records nothing.
type Pins struct {
	earlier map[Reference]string

	mutex sync.Mutex
	used  map[Reference]Pin
}

// NewPins returns pins that start from earlier ones.
func NewPins(earlier []Pin) *Pins {
	pins := &Pins{earlier: map[Reference]string{}, used: map[Reference]Pin{}}
	for _, pin := range earlier {
		pins.earlier[pin.Reference] = pin.SHA256
	}
	return pins
}

func (p *Pins) pinned(ref Reference) string {
	if p == nil {
		return ""
	}
	return p.earlier[ref]
}

func (p *Pins) record(pin Pin) {
	if p == nil {
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.used[pin.Reference] = pin
}

// Used returns the pins of what was fetched, sorted.
func (p *Pins) Used() []Pin {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.SortedFunc(maps.Values(p.used), func(a, b Pin) int {
		return cmp.Or(cmp.Compare(a.Chart, b.Chart), cmp.Compare(a.Source, b.Source), cmp.Compare(a.Version, b.Version))
	})
}
