// Package image finds the container images that Kubernetes objects name, and
// works out what they are called in a mirror.
package image

import (
	"strings"

	"oras.land/oras-go/v2/registry"
)

const dockerHub = "docker.io"

// Reference is an image's name in full, as a container runtime reads it.
type Reference struct {
	Registry, Repository, Tag, Digest string
}

// Parse fills in what a short name such as nginx leaves out, but for the tag.
func Parse(text string) (ref Reference, ok bool) {
	name, version := cutVersion(text)
	tag, digest, hasDigest := strings.Cut(version, "@")
	ref.Tag, ref.Digest = strings.TrimPrefix(tag, ":"), digest
	ref.Registry, ref.Repository, _ = strings.Cut(qualify(name), "/")
	if ref.Registry == dockerHub && !strings.Contains(ref.Repository, "/") {
		ref.Repository = "library/" + ref.Repository
	}
	parts := registry.Reference{Registry: ref.Registry, Repository: ref.Repository, Reference: ref.Tag}
	ok = parts.ValidateRegistry() == nil && parts.ValidateRepository() == nil && (tag == "" || parts.ValidateReferenceAsTag() == nil)
	parts.Reference = digest
	return ref, ok && (!hasDigest || parts.ValidateReferenceAsDigest() == nil)
}

// Name returns the reference without its tag and digest.
func (r Reference) Name() string { return r.Registry + "/" + r.Repository }

func (r Reference) String() string {
	text := r.Name()
	if r.Tag != "" {
		text += ":" + r.Tag
	}
	if r.Digest != "" {
		text += "@" + r.Digest
	}
	return text
}

// IsUnder reports whether the image's name starts with all the segments of a prefix that ParsePrefix gave.
func (r Reference) IsUnder(prefix string) bool { return strings.HasPrefix(r.Name()+"/", prefix+"/") }

// ParsePrefix reads a registry's host, with or without a path.
func ParsePrefix(text string) (prefix string, ok bool) {
	text = strings.TrimRight(text, "/")
	host, _, _ := strings.Cut(text, "/")
	_, ok = Parse(text + "/any")
	return strings.TrimSuffix(qualify(text+"/"), "/"), ok && isHost(host)
}

// cutVersion splits text before its :tag or @digest.
func cutVersion(text string) (name, version string) {
	name, _, _ = strings.Cut(text, "@")
	if colon := strings.LastIndexByte(name, ':'); colon > strings.LastIndexByte(name, '/') {
		name = name[:colon]
	}
	return name, text[len(name):]
}

func hasVersion(text string) bool {
	_, version := cutVersion(text)
	return version != ""
}

func isHost(segment string) bool { return segment == "localhost" || strings.ContainsAny(segment, ".:") }

func hasHost(name string) bool {
	first, _, hasPath := strings.Cut(name, "/")
	return hasPath && isHost(first)
}

func qualify(name string) string {
	if !hasHost(name) {
		return dockerHub + "/" + name
	}
	host, rest, _ := strings.Cut(name, "/")
	if host = strings.ToLower(host); host == "index.docker.io" {
		host = dockerHub
	}
	return host + "/" + rest
}
