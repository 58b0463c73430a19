package deploy

import "github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"

// Deployer holds its settings as the user gave them. One whose bundles have no root
// Application is also a releases.Format, by which the reading side opens them.
type Deployer interface {
	// Check refuses what the deployer cannot express. It runs before anything
	// is fetched, and beside other checks that may have failed.
	Check(Request) (warnings []string, err error)
	// Generate returns the deployer's files for one bundle.
	Generate(Bundle) (Output, error)
	// Steps returns what the user does next with the bundle or site in dir.
	Steps(dir string) []Step
	// Flags returns those that it reads, of the flags that only some deployers do.
	Flags() []Flag
}

// Flag is a flag's Value as it is typed, or "" if it is not given. Giving its Default changes nothing.
type Flag struct{ Name, Value, Default string }

// Switch returns a flag that is on or off.
func Switch(name string, isOn bool) Flag {
	if isOn {
		return Flag{Name: name, Value: "true"}
	}
	return Flag{Name: name}
}

// SiteDeployer is a deployer that can serve a site.
type SiteDeployer interface {
	Deployer
	// GenerateSite returns the files at the top, which bootstrap all the clusters.
	GenerateSite(Request) (SiteOutput, error)
}

// ArtifactDeployer is a deployer whose tool can read a bundle from a registry.
type ArtifactDeployer interface {
	Deployer
	// Into returns, even beside an error, the deployer for a bundle that goes into the artifact.
	Into(Artifact) (Deployer, error)
}

// ReleaseDeployer is a deployer whose tool has Helm keep a release of each folder.
type ReleaseDeployer interface {
	Storage() helmchart.Storage
}

// StorageOf returns how a deployer's folders are kept.
func StorageOf(deployer Deployer) helmchart.Storage {
	if releasing, keeps := deployer.(ReleaseDeployer); keeps {
		return releasing.Storage()
	}
	return helmchart.NotStored
}

// Artifact is a tag in a Repository, which is host/path, or empty for an OCI layout.
type Artifact struct{ Repository, Tag string }

// FlagOwner is a deployer with settings that no other gets to see.
type FlagOwner interface {
	// CheckUnused refuses them, since the deployer named chosen makes the bundle.
	CheckUnused(chosen string) error
}
