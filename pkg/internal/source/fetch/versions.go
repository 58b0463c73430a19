package fetch

import (
	"slices"
	"sort"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// chooseVersion picks from an index the exact text, else the highest version
// that wanted admits as a constraint. Among builds of that version, Argo CD
// settles a range by the index's order, and leaves the rest to Helm's.
// Helm would also take one build for another, which is refused.
func chooseVersion(wanted string, versions []string) (int, error) {
	if i := slices.Index(versions, wanted); i >= 0 {
		return i, nil
	}
	constraint, err := semver.NewConstraint(wanted)
	if err != nil {
		return 0, noSuchVersion(wanted, versions)
	}
	candidates := parseVersions(versions)
	if _, err := semver.NewVersion(wanted); err == nil {
		sort.Sort(sort.Reverse(semver.Collection(candidates))) // Helm's very call, which is not stable
	}
	if candidates = slices.DeleteFunc(candidates, func(v *semver.Version) bool { return !constraint.Check(v) }); len(candidates) == 0 {
		return 0, noSuchVersion(wanted, versions)
	}
	chosen := slices.MaxFunc(candidates, (*semver.Version).Compare).Original()
	if isOtherBuild(wanted, chosen) {
		return 0, noSuchVersion(wanted, versions)
	}
	return slices.Index(versions, chosen), nil
}

// isOtherBuild reports whether wanted is a version that names a build, and found is not that build.
func isOtherBuild(wanted, found string) bool {
	version, err := semver.NewVersion(wanted)
	return err == nil && version.Metadata() != "" && !strings.HasSuffix(found, "+"+version.Metadata())
}

func parseVersions(texts []string) []*semver.Version {
	var versions []*semver.Version
	for _, text := range texts {
		if version, err := semver.NewVersion(text); err == nil {
			versions = append(versions, version)
		}
	}
	return versions
}

func noSuchVersion(wanted string, available []string) error {
	const eachSide = 3
	versions := parseVersions(available)
	slices.SortStableFunc(versions, (*semver.Version).Compare)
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
