package settings

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/source/catalogue"
)

// pathPart cuts a flag's value where its path starts.
type pathPart func(value string) (lead, path string)

func whole(value string) (lead, path string) { return "", value }

// afterComponent reads component:FILE.
func afterComponent(value string) (lead, path string) { return cutAfter(value, `^[^:]*:`) }

// afterTarget reads component:path=FILE.
func afterTarget(value string) (lead, path string) { return cutAfter(value, `^(\\.|[^=\\])*=`) }

func cutAfter(value, pattern string) (lead, rest string) {
	if lead = regexp.MustCompile(pattern).FindString(value); lead == "" {
		return value, ""
	}
	return lead, value[len(lead):]
}

// withPath returns value with its path changed. What is no path is left for its reader to refuse.
func (r row) withPath(value string, change func(path string) string) string {
	if r.path == nil {
		return value
	}
	lead, path := r.path(value)
	if path == "" || path == "-" || strings.Contains(path, "://") || (r.flag == "data" && catalogue.IsGit(path)) {
		return value
	}
	if layout, isLayout := strings.CutPrefix(path, "oci-layout:"); isLayout {
		return lead + "oci-layout:" + change(layout) // a tag passes for the end of its name
	}
	return lead + change(path)
}

// PathsFrom returns the values of a flag as a settings file in dir has them.
func PathsFrom(dir, flag string, typed []string) (written []string) {
	for _, value := range typed {
		written = append(written, rowOf(flag).withPath(value, func(path string) string { return relate(dir, path) }))
	}
	return written
}

// resolve makes a path that starts at dir start at the working directory.
func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, filepath.FromSlash(path))
}

// relate is the reverse of resolve. An absolute path stays so only if it lies outside dir.
func relate(dir, path string) string {
	from, fromErr := filepath.Abs(dir)
	to, toErr := filepath.Abs(path)
	relative, err := filepath.Rel(from, to)
	if fromErr != nil || toErr != nil || err != nil || (filepath.IsAbs(path) && !filepath.IsLocal(relative)) {
		return path
	}
	if relative == "-" {
		return "./-"
	}
	return filepath.ToSlash(relative)
}
