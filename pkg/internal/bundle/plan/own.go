package plan

import (
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// OwnValues returns, as component:path, the keys that the user's files add to or change in the catalogue, which is the
// first data folder. By them verify tells the user's slips from the catalogue's. Without a catalogue all is the user's, and none is listed.
func (c *Cluster) OwnValues() (own []string) {
	for _, component := range c.Enabled() {
		if c.catalogue == "" || !component.Shape().IsChart() {
			continue
		}
		var stock, stated *values.Value
		add := func(layer *values.Value, isStock bool) {
			if isStock {
				stock = values.Merge(stock, layer)
			} else {
				stated = values.Merge(stated, layer)
			}
		}
		for _, name := range []string{baseValues(component.Name), component.ValuesFile} {
			if component.ValuesFile != "" && c.Inputs.Has(name) {
				parsed, _ := c.readValues(name) // Resolve has reported any fault
				add(parsed, parsed != nil && c.isCatalogues(parsed))
			}
		}
		// The overrides of a composed recipe are the catalogue's.
		add(component.Overrides, yamldoc.Lookup(c.Recipe.Place.Node, "metadata", "appliedOverlays") != nil)
		for _, layer := range append([]*values.Value{component.siteValues}, component.valueFiles...) {
			add(layer, false)
		}
		for _, keys := range c.newKeys(stated, stock, nil) {
			own = append(own, component.Name+":"+values.Keys(keys...).String())
		}
	}
	return own
}

// newKeys returns the shortest paths of stated at which the catalogue has nothing, or another scalar.
func (c *Cluster) newKeys(stated, stock *values.Value, above []string) (paths [][]string) {
	for key, value := range stated.Fields() {
		isChanged := value.IsScalar() && value.Text() != stock.Field(key).Text()
		if keys := append(slices.Clip(above), key); (stock.Field(key) != nil && !isChanged) || c.isCatalogues(value) {
			paths = append(paths, c.newKeys(value, stock.Field(key), keys)...)
		} else {
			paths = append(paths, keys)
		}
	}
	return paths
}

// isCatalogues reports whether any part of a value comes from the catalogue. The recipe and the site are the user's wherever they lie.
func (c *Cluster) isCatalogues(v *values.Value) bool {
	file := v.Origin().At.File
	if file != c.Recipe.Place.File && (c.Entry == nil || file != c.Entry.Place.File) && c.Inputs.DataFolderOf(file) == c.catalogue {
		return true
	}
	for _, field := range v.Fields() {
		if c.isCatalogues(field) {
			return true
		}
	}
	return false
}
