package helmchart

import (
	"strings"

	"github.com/Masterminds/semver/v3"
)

// IsExact reports whether version names one version. In a repository's index
// 1.2 means the newest 1.2.x; in an OCI registry it is a tag like any other.
func IsExact(version string, inRegistry bool) bool {
	_, err := semver.NewVersion(version)
	core, _, _ := strings.Cut(strings.ReplaceAll(version, "+", "-"), "-")
	return err == nil && (inRegistry || strings.Count(core, ".") == 2)
}

// admits reports whether a version meets a constraint; an empty one admits all.
func admits(constraint, version string) bool {
	if constraint == "" || constraint == version {
		return true
	}
	wanted, err := semver.NewConstraint(constraint)
	if err != nil {
		return false
	}
	parsed, err := semver.NewVersion(version)
	return err == nil && wanted.Check(parsed)
}
