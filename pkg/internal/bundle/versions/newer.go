package versions

import (
	"regexp"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"
)

// Newer is the newest version of each kind above a pin, as the source spells it. Each may be empty.
type Newer struct {
	Patch string `json:"patch,omitempty"`
	Minor string `json:"minor,omitempty"`
	Major string `json:"major,omitempty"`
}

// version is a chart's version, or a Git tag that ends in one.
type version struct {
	*semver.Version
	// series is what a tag has before its number, as in a repository that releases several things.
	series string
}

var numbered = sync.OnceValue(func() *regexp.Regexp { //nolint:gochecknoglobals // compiled on first use, and never changed
	return regexp.MustCompile(`^(.*?)v?(\d+\.\d+(?:\.\d+)?(?:[-+_].+)?)$`)
})

// parse takes no bare number for a version: it may be a date or a commit.
func parse(text string) (version, bool) {
	parts := numbered().FindStringSubmatch(text)
	if parts == nil {
		return version{}, false
	}
	// An OCI tag has _ for +.
	number, err := semver.NewVersion(strings.ReplaceAll(parts[2], "_", "+"))
	return version{Version: number, series: parts[1]}, err == nil
}

// newerThan counts a pre-release only if the pin is one. It is false for a pin that is no version.
func newerThan(pin string, published []string) (Newer, bool) {
	pinned, ok := parse(pin)
	if !ok {
		return Newer{}, false
	}
	var newer Newer
	best := map[*string]version{}
	for _, text := range published {
		candidate, ok := parse(text)
		if !ok || candidate.series != pinned.series || !candidate.GreaterThan(pinned.Version) || (candidate.Prerelease() != "" && pinned.Prerelease() == "") {
			continue
		}
		kind := &newer.Patch
		if candidate.Major() != pinned.Major() {
			kind = &newer.Major
		} else if candidate.Minor() != pinned.Minor() {
			kind = &newer.Minor
		}
		// A source may have one version with and without its v.
		isSpeltAlike := strings.HasPrefix(text, pinned.series+"v") == strings.HasPrefix(pin, pinned.series+"v")
		if *kind == "" || candidate.GreaterThan(best[kind].Version) || (candidate.Equal(best[kind].Version) && isSpeltAlike) {
			*kind, best[kind] = text, candidate
		}
	}
	return newer, true
}

// spelling returns wanted as the source has it, which may differ by a v.
func spelling(wanted string, published []string) (string, bool) {
	for _, form := range []string{wanted, "v" + wanted, strings.TrimPrefix(wanted, "v")} {
		for _, text := range published {
			if text == form || text == strings.ReplaceAll(form, "_", "+") {
				return text, true
			}
		}
	}
	return "", false
}
