package plan

import (
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/upgrades"
)

// Upgrades returns the catalogue's records for a component, with the steps for a deployer. They have no Component
// if there are none, as in a part of a catalogue that lacks the file.
func (c *Cluster) Upgrades(component *Component, deployer string) (upgrades.Records, error) {
	name := component.entry.Upgrades.File
	if name == "" || !c.Inputs.Has(name) {
		return upgrades.Records{}, nil
	}
	file, err := c.Inputs.Read(name)
	if err != nil {
		return upgrades.Records{}, problem.At(component.entry.Place.At("upgrades"), err)
	}
	// A deployer that is named after another, as argocd-terraform is, takes that one's steps.
	family, _, _ := strings.Cut(deployer, "-")
	records, err := c.records.Do([2]string{file.Name, deployer}, func() (upgrades.Records, error) { return upgrades.Parse(file, deployer, family) })
	records.Component, records.Version = component.Name, component.Pin().Version
	return records, err
}

// LacksUpgrades returns the file of records that the registry names for a component, if that is not there.
func (c *Cluster) LacksUpgrades(component *Component) (name string, isLacking bool) {
	name = component.entry.Upgrades.File
	return name, name != "" && !c.Inputs.Has(name)
}
