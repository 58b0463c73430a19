package image

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

const everyRegistry = "*"

// Mirrors maps the start of an image's name, or "*", to its replacement.
type Mirrors map[string]string

// ParseMirrors reads FROM=TO pairs. Its errors have no position, and never repeat a pair, which may hold a password.
func ParseMirrors(pairs []string) (Mirrors, error) {
	mirrors := Mirrors{}
	var problems problem.List
	for _, pair := range pairs {
		first, second, _ := strings.Cut(pair, "=")
		from, fromOK := ParsePrefix(first)
		if first == everyRegistry {
			from, fromOK = first, true
		}
		switch to, toOK := ParsePrefix(second); {
		case !fromOK || !toOK:
			problems.Add(problem.Position{}, "an image mirror is FROM=TO, each a registry's host with or without a path, and with no scheme, login or tag",
				"write it like nvcr.io=registry.example.com/nvidia, or *=registry.example.com/mirror")
		case mirrors[from] != "" && mirrors[from] != to:
			problems.Add(problem.Position{}, fmt.Sprintf("%s goes to both %s and %s", from, mirrors[from], to), "keep one")
		default:
			mirrors[from] = to
		}
	}
	return mirrors, problems.Err()
}

// Apply returns where an image is in the mirror, by the longest FROM that it is
// under. One that is there already stays. If no FROM takes it, isMirrored is false.
func (m Mirrors) Apply(text string) (mirrored string, isMirrored bool) {
	ref, ok := Parse(text)
	if !ok {
		return text, false
	}
	var from, home string
	for prefix, to := range m {
		if ref.IsUnder(prefix) && len(prefix) > len(from) {
			from = prefix
		}
		if ref.IsUnder(to) && len(to) > len(home) {
			home = to
		}
	}
	switch {
	case home != "" && len(home) >= len(from):
		return text, true
	case from != "":
		return m[from] + ref.String()[len(from):], true
	case m[everyRegistry] != "":
		// A path cannot hold the colon before a port.
		ref.Registry = m[everyRegistry] + "/" + strings.ReplaceAll(ref.Registry, ":", "-")
		return ref.String(), true
	}
	return text, false
}

// Covering returns each FROM that an image is under, the longest or not.
func (m Mirrors) Covering(text string) (froms []string) {
	ref, ok := Parse(text)
	for from := range m {
		if ok && (from == everyRegistry || ref.IsUnder(from)) {
			froms = append(froms, from)
		}
	}
	return froms
}

// Respell takes the parts with which an image is written, from its start, such
// as a registry and a repository. It changes as few as it can for the image to
// read target, and fails if that takes more than these parts.
func Respell(parts []string, written, target string) (changed []string, ok bool) {
	name, version := cutVersion(written)
	targetName, _ := cutVersion(target)
	old, wanted := strings.Split(name, "/"), strings.Split(targetName, "/")
	kept := 0
	for kept < min(len(old), len(wanted)-1) && old[len(old)-1-kept] == wanted[len(wanted)-1-kept] {
		kept++
	}
	rest := len(old)
	for last, part := range parts {
		if rest -= strings.Count(strings.Trim(part, "/"), "/") + 1; rest > kept {
			continue
		}
		if rest < 0 || len(wanted)-rest <= last {
			break
		}
		head := wanted[:len(wanted)-rest]
		changed = slices.Concat(head[:last], []string{strings.Join(head[last:], "/")}, parts[last+1:])
		if _, own := cutVersion(part); rest == 0 && version != "" {
			changed[last] += own
		}
		for i, part := range parts[:last+1] {
			if strings.HasSuffix(part, "/") {
				changed[i] += "/"
			}
		}
		return changed, true
	}
	return nil, false
}

// IsPartOf reports whether text is whole segments of an image as it is written.
func IsPartOf(text, written string) bool {
	name, version := cutVersion(written)
	text = "/" + strings.Trim(text, "/")
	tagged, _, _ := strings.Cut(name+version, "@")
	return strings.Contains("/"+name+"/", text+"/") || strings.HasSuffix("/"+written, text) || strings.HasSuffix("/"+tagged, text)
}
