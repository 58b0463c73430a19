package helmchart

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

// readLock returns the chart's lock file, whose name is empty if there is none.
func readLock(files filetree.Tree) (name string, lock chart.Lock, err error) {
	for _, candidate := range []string{"requirements.lock", "Chart.lock"} {
		if err := decode(files, candidate, &lock); err != nil {
			return "", lock, fmt.Errorf("its %s is not valid: %w", candidate, err)
		} else if files.Has(candidate) {
			name = candidate
		}
	}
	lock.Dependencies = slices.DeleteFunc(lock.Dependencies, func(d *chart.Dependency) bool { return d == nil })
	return name, lock, nil
}

// HasStaleLock reports whether the digest in the chart's lock file is not that of its dependencies.
func HasStaleLock(files filetree.Tree) bool {
	var lock *chart.Lock
	metadata, err := Metadata(files)
	if err != nil || decode(files, "requirements.lock", &lock) != nil || decode(files, "Chart.lock", &lock) != nil || lock == nil {
		return false
	}
	// The digest holds the URL for which an alias stands, and only Argo CD knows that.
	if slices.ContainsFunc(metadata.Dependencies, func(d *chart.Dependency) bool {
		return strings.HasPrefix(d.Repository, "@") || strings.HasPrefix(d.Repository, "alias:")
	}) {
		return false
	}
	current, _ := json.Marshal([][]*chart.Dependency{metadata.Dependencies, lock.Dependencies}) // both came from JSON
	helm2, _ := json.Marshal(map[string][]*chart.Dependency{"dependencies": metadata.Dependencies})
	return lock.Digest != "sha256:"+filetree.Sum(current) && (metadata.APIVersion == chart.APIVersionV2 || lock.Digest != "sha256:"+filetree.Sum(helm2))
}

// IsMetBy reports whether a chart has a version that the dependency admits.
func (d Dependency) IsMetBy(files filetree.Tree) bool {
	metadata, err := Metadata(files)
	return err == nil && admits(d.Version, metadata.Version)
}
