// Package catalogue turns the layers of --data into folders. A layer is a folder already, or a Git source as in URL//recipes?ref=TAG.
package catalogue

import (
	"context"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/naming"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
)

// Source is a folder of a Git repository at a tag, a branch or a commit.
type Source struct{ URL, Dir, Ref string }

var isURL = regexp.MustCompile(`^(\w+://|[\w.-]+@[\w.-]+:)`)

// IsGit tells a Git source from a folder.
func IsGit(layer string) bool { return isURL.MatchString(layer) }

// Parse reads a layer for which IsGit holds. Its error never repeats the layer, which may hold a token.
func Parse(layer string) (Source, error) {
	location, rawQuery, _ := strings.Cut(layer, "?")
	scheme := isURL.FindString(location)
	repository, dir, _ := strings.Cut(location[len(scheme):], "//")
	query, err := url.ParseQuery(rawQuery)
	s := Source{URL: scheme + repository, Dir: path.Clean("./" + dir), Ref: query.Get("ref")}
	if err != nil || len(query) != 1 || s.Ref == "" || strings.HasPrefix(s.Dir, "..") {
		return s, problem.New(problem.Flag("data"), "a Git source needs its tag, branch or commit, and nothing else after the ?", "write it like https://github.com/NVIDIA/aicr.git//recipes?ref=TAG")
	}
	return s, problem.At(problem.Flag("data"), problem.Join(address.CheckGit(s.URL), naming.CheckRevision(s.Ref)))
}

// WithRef returns a layer at another tag.
func WithRef(layer, ref string) string {
	location, _, _ := strings.Cut(layer, "?")
	return location + "?ref=" + strings.ReplaceAll(ref, "+", "%2B")
}

// PinsIn returns the commits at which a bundle's catalogues were read. There are none if dir is empty.
func PinsIn(dir string) *fetch.Pins {
	var earlier record.Earlier
	if dir != "" {
		earlier, _ = record.ReadEarlier(dir, true) // a run that writes reports a damaged record
	}
	return fetch.NewPins(earlier.Catalogues)
}

// Fetch returns the folder of each layer. A source that pins has is read at the commit that it had then, and pins records each.
func Fetch(ctx context.Context, client *fetch.Client, layers []string, pins *fetch.Pins) ([]string, error) {
	dirs := slices.Clone(layers)
	for i, layer := range layers {
		if !IsGit(layer) {
			continue
		}
		source, err := Parse(layer)
		if err == nil {
			dirs[i], err = client.Folder(ctx, fetch.Reference{Source: source.URL, Version: source.Ref}, source.Dir, pins)
		}
		if problem.Is(err) {
			return nil, problem.At(problem.Flag("data"), err)
		} else if err != nil {
			return nil, err
		}
	}
	return dirs, nil
}
