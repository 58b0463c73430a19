package fetch

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
)

// Pin ties a reference to the bytes that it once gave.
type Pin struct {
	Reference `yaml:",inline"`
	// Commit is set for Git, where SHA256 is that of an archive of the commit.
	Commit string `yaml:"commit,omitempty"`
	SHA256 string `yaml:"sha256"`
}

// History returns the hash that a reference had when it was last pinned, or "".
type History func(context.Context, Reference) (string, error)

// Pins are one bundle's earlier pins, and those that this run uses. A nil
// *Pins has none and records nothing.
type Pins struct {
	// earlier has several hashes for a reference after a merge of branches that pinned it differently.
	earlier map[Reference][]string
	commits map[Reference]string
	lost    bool
	isFresh bool
	history History

	mutex sync.Mutex
	used  map[Reference]Pin
}

// NewPins returns pins that start from earlier ones.
func NewPins(earlier []Pin) *Pins {
	pins := &Pins{earlier: map[Reference][]string{}, commits: map[Reference]string{}, used: map[Reference]Pin{}}
	for _, pin := range earlier {
		pins.commits[pin.Reference] = pin.Commit
		if sums := pins.earlier[pin.Reference]; !slices.Contains(sums, pin.SHA256) {
			pins.earlier[pin.Reference] = append(sums, pin.SHA256)
		}
	}
	return pins
}

// WithHistory has p ask history of each reference that has no earlier pin, and returns p.
func (p *Pins) WithHistory(history History) *Pins {
	p.history = history
	return p
}

// FreshPins returns pins that take whatever the sources now give.
func FreshPins() *Pins { return &Pins{isFresh: true, used: map[Reference]Pin{}} }

// doubt reports whether the source must be asked for ref, even though it lists a hash that is in the cache.
func (p *Pins) doubt(ref Reference, listed string) bool {
	return p != nil && (p.isFresh || slices.ContainsFunc(p.earlier[ref], func(sum string) bool { return sum != listed }))
}

// LostPins returns the pins of a bundle whose record cannot be read. They let nothing be fetched.
func LostPins() *Pins { return &Pins{lost: true} }

// pinned returns the hash that ref must have, or "" if any will do.
func (p *Pins) pinned(ref Reference) (string, error) {
	if p == nil {
		return "", nil
	}
	switch sums := p.earlier[ref]; {
	case p.lost:
		return "", unusable("the bundle's provenance.yaml is damaged or missing, so the pin of "+ref.String()+" cannot be checked",
			"restore it from Git; --update-pins accepts whatever the sources now give")
	case len(sums) > 1:
		return "", unusable("the bundle's provenance.yaml pins "+ref.String()+" to different bytes: sha256:"+strings.Join(sums, " and sha256:"),
			"find out which are right, and keep that pin alone; --update-pins accepts whatever the sources now give")
	case len(sums) == 1:
		return sums[0], nil
	}
	return "", nil
}

func (p *Pins) commitOf(ref Reference) string {
	if p == nil {
		return ""
	}
	return p.commits[ref]
}

func (p *Pins) former(ctx context.Context, ref Reference) (string, error) {
	if p == nil || p.history == nil {
		return "", nil
	}
	return p.history(ctx, ref)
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
