package helmchart

import (
	"fmt"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// IsExact reports whether version names one version. In a repository's index
// 1.2 means the newest 1.2.x; in an OCI registry it is a tag like any other.
func IsExact(version string, inRegistry bool) bool {
	_, err := semver.NewVersion(version)
	core, _, _ := strings.Cut(strings.ReplaceAll(version, "+", "-"), "-")
	return err == nil && (inRegistry || strings.Count(core, ".") == 2)
}

// CheckExact is IsExact for a component's version. Its error is a problem without a position.
func CheckExact(component, version string, inRegistry bool) error {
	if IsExact(version, inRegistry) {
		return nil
	}
	return problem.New(problem.Position{}, fmt.Sprintf("%s is not pinned: the version %q is not an exact one", component, version), "give all three numbers, as in 1.2.3")
}

// WithoutV drops the v of v1.2.3, unless the version names a build. Helm
// looks in an index for the very text, and failing that takes any build.
func WithoutV(version string) string {
	if strings.Contains(version, "+") {
		return version
	}
	return strings.TrimPrefix(version, "v")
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
