package cluster

import (
	"fmt"

	"github.com/Masterminds/semver/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// CheckVersion refuses what is no version of Kubernetes. Its error is a problem without a position.
func CheckVersion(version string) error {
	if parsed, err := semver.NewVersion(version); err != nil || parsed.Major() != 1 {
		return problem.New(problem.Position{}, fmt.Sprintf("%q is not a version of Kubernetes", version), "write it like 1.34.2")
	}
	return nil
}
