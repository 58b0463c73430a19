package fetch

import (
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// chooseVersion picks as Helm does from an index: the exact text, else the
// highest version that wanted admits as a constraint.
func chooseVersion(wanted string, versions []string) (int, error) {
	if i := slices.Index(versions, wanted); i >= 0 {
		return i, nil
	}
	if constraint, err := semver.NewConstraint(wanted); err == nil {
		for _, version := range slices.Backward(sortVersions(versions)) {
			if constraint.Check(version) {
				return slices.Index(versions, version.Original()), nil
			}
		}
	}
	return 0, noSuchVersion(wanted, versions)
}

func sortVersions(texts []string) []*semver.Version {
	var versions []*semver.Version
	for _, text := range texts {
		if version, err := semver.NewVersion(text); err == nil {
			versions = append(versions, version)
		}
	}
	slices.SortStableFunc(versions, (*semver.Version).Compare)
	return versions
}

func noSuchVersion(wanted string, available []string) error {
	const eachSide = 3
	versions := sortVersions(available)
	position := len(versions)
	if version, err := semver.NewVersion(wanted); err == nil {
		position, _ = slices.BinarySearchFunc(versions, version, (*semver.Version).Compare)
	}
	var nearest []string
	for _, version := range versions[max(position-eachSide, 0):min(position+eachSide, len(versions))] {
		nearest = append(nearest, version.Original())
	}
	if len(nearest) == 0 {
		return advise("check source, chart and version", "there is no version %s", wanted)
	}
	return advise("the nearest versions are "+strings.Join(nearest, ", "), "there is no version %s", wanted)
}
