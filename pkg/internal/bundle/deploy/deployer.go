package deploy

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

// Artifact is a tag in a Repository, which is host/path, or empty for an OCI layout.
type Artifact struct{ Repository, Tag string }

// FlagOwner is a deployer with settings that no other gets to see.
type FlagOwner interface {
	// CheckUnused refuses them, since the deployer named chosen makes the bundle.
	CheckUnused(chosen string) error
}

// Identifier is a deployer whose own files hold settings, so that a rerun can warn of one that it changes.
type Identifier interface {
	// Identify takes a generated file of any release, and its path from the top of the output.
	Identify(name string, text []byte) Identity
}

// Identity is what one file says of who a bundle is. What it does not say is empty.
type Identity struct {
	// Repo and Path say where the tool looks for the bundle.
	Repo, Path string
	// Settings are the same ones, in the same order, for every text of one file.
	Settings []Setting
	// Applications are the YAML documents of those that the tool creates.
	Applications [][]byte
}

// Setting is the Value of a Flag. What words it for a message.
type Setting struct{ What, Flag, Value string }
