package model

import (
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
	"github.com/aicr-bundler/aicr/pkg/internal/source/upgrades"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/checkout"
)

// FolderFile is a file that is generated into a folder of a bundle.
type FolderFile = checkout.FolderFile

// FolderOf returns a file of the folder that a unit is generated for. An Application among a component's manifests has none.
func (t *Tree) FolderOf(unit *Unit) (FolderFile, bool) {
	if file, found := t.Checkout.InFolder(unit.File); found || unit.Release == nil {
		return file, found && !strings.Contains(file.Within, "/")
	}
	for _, name := range unit.Read {
		if file, found := t.Checkout.InFolder(name); found {
			return file, true
		}
	}
	return FolderFile{}, false
}

// Provenance returns what the bundle at a path records. It is read once.
func (t *Tree) Provenance(bundle string) record.Earlier {
	recorded, _ := t.provenances.Do(bundle, func() (record.Earlier, error) { return t.Checkout.Provenance(bundle), nil })
	return recorded
}

// UpgradesOf returns the records that a bundle carries for the unit of a component's main folder, or zero ones.
func (t *Tree) UpgradesOf(unit *Unit) upgrades.Records {
	if file, isGenerated := t.FolderOf(unit); isGenerated {
		for _, records := range t.Provenance(file.Bundle).Upgrades {
			if records.Component == file.Folder {
				return records
			}
		}
	}
	return upgrades.Records{}
}
