package application

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// This file holds what a bundle needs of the Argo CD that runs it.

// LacksSources is true before Argo CD 2.6.
func LacksSources(argoCD *semver.Version) bool { return argoCD.LessThan(semver.New(2, 6, 0, "0", "")) }

// LacksRetryRefresh is true before Argo CD 3.2.
func LacksRetryRefresh(argoCD *semver.Version) bool {
	return argoCD.LessThan(semver.New(3, 2, 0, "0", ""))
}

// RendersWithHelm4 is true from Argo CD 3.5 on.
func RendersWithHelm4(argoCD *semver.Version) bool {
	return !argoCD.LessThan(semver.New(3, 5, 0, "0", ""))
}

// OwnHealthCheck returns the script for Applications.
func (s Settings) OwnHealthCheck() string { return s.HealthCheck("argoproj.io", "Application") }

// JudgeHealthCheck says what is wrong with the script that argocd-cm has, given the bundle's, or returns "".
func JudgeHealthCheck(have, want string) string {
	switch {
	case strings.TrimSpace(have) == "":
		return "the health check for Applications is missing from argocd-cm, so no wave waits for another"
	case want == "" || slices.Equal(strings.Fields(have), strings.Fields(want)) || scriptVersion(have) > scriptVersion(want):
		return ""
	case scriptVersion(have) > 0 && scriptVersion(have) < scriptVersion(want):
		return "the health check in argocd-cm is older than the bundle's"
	}
	return "the health check in argocd-cm is not the bundle's, so waves may not wait as they should"
}

var versionLine = regexp.MustCompile(`-- aicr health check, version (\d+)`)

// scriptVersion is 0 for a script that is not aicr's. The first of those states no version.
func scriptVersion(script string) int {
	if stated := versionLine.FindStringSubmatch(script); stated != nil {
		version, _ := strconv.Atoi(stated[1]) // too many digits give the largest number
		return version
	}
	if strings.Contains(script, HeldAnnotation) {
		return 1
	}
	return 0
}
