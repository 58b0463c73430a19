package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// fleetRows hold the reading commands on a site of 100 differing clusters against the same on a site of one.
func (b bench) fleetRows(ctx context.Context, s stack) ([]row, error) {
	const runs = 3
	one, err := b.changedSite(ctx, s, 1)
	if err != nil {
		return nil, err
	}
	hundred, err := b.changedSite(ctx, s, 100)
	var rows []row
	for _, work := range []struct{ name, script string }{
		{"`diff --base`, one value changed", `"$0" diff "$@" --base HEAD; test $? = 1`},
		{"`render` one Application", `"$0" render "$@" c0-gpu-operator`},
		{"`verify`", `"$0" verify "$@"; test $? -le 1`},
	} {
		on := func(site string) []string {
			return slices.Concat([]string{"sh", "-c", work.script, b.aicr, site}, s.mirrors)
		}
		rows = append(rows, row{"fleet of 100: " + work.name, "a site of one", on(hundred), [][]string{on(one)}, runs})
	}
	return rows, err
}

// changedSite commits a site, and then regenerates it with another value for its first cluster.
func (b bench) changedSite(ctx context.Context, s stack, clusters int) (string, error) {
	repository := filepath.Join(b.dir, fmt.Sprint("fleet-", clusters))
	file, site := repository+".yaml", filepath.Join(repository, "gitops")
	generate := slices.Concat(b.bundle("--site", file, "--repo-path", "gitops", "-o", site), s.mirrors)
	git := func(args ...string) []string {
		return append([]string{"git", "-C", repository, "-c", "user.name=bench", "-c", "user.email=bench@example.com"}, args...)
	}
	text := s.site(clusters, false)
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		return "", err
	}
	if _, err := b.timeFresh(ctx, generate, git("init", "-q"), git("add", "-A"), git("commit", "-qm", "site")); err != nil {
		return "", err
	}
	if err := os.WriteFile(file, []byte(strings.Replace(text, "'580.0'", "'581.0'", 1)), 0o644); err != nil {
		return "", err
	}
	_, err := b.timeFresh(ctx, generate)
	return site, err
}
