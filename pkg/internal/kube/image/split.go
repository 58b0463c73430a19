package image

import "strings"

// Split returns the parts of a reference as they are written, whether or not it is valid.
func Split(text string) (name, tag, digest string) {
	name, version := cutVersion(text)
	tag, digest, _ = strings.Cut(version, "@")
	return name, strings.TrimPrefix(tag, ":"), digest
}
