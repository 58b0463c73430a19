package address

import (
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Mirrors maps the URL of a source, or a prefix of it, to its replacement.
type Mirrors map[string]string

// ParseMirrors reads the FROM=TO pairs of --chart-mirror.
func ParseMirrors(pairs []string) (Mirrors, error) {
	at := problem.Flag("chart-mirror")
	mirrors := Mirrors{}
	var problems problem.List
	for _, pair := range pairs {
		from, to, found := strings.Cut(pair, "=")
		if !found {
			problems.Add(at, "a mirror needs two URLs", "write FROM=TO, as in https://charts.jetstack.io=https://mirror.example.com/jetstack")
			continue
		}
		for _, side := range []string{from, to} {
			if CheckGit(side) != nil {
				problems.CollectAt(at, CheckChartRepository(side))
			}
		}
		mirrors[strings.TrimRight(from, "/")] = strings.TrimRight(to, "/")
	}
	return mirrors, problems.Err()
}

// Apply redirects source by the longest FROM that ends where a path segment does.
// A source that is redirected already stays.
func (m Mirrors) Apply(source string) string {
	for end := len(source); end > 0; end = strings.LastIndexByte(source[:end], '/') {
		if to, ok := m[source[:end]]; ok {
			if strings.HasPrefix(to, source[:end]+"/") && strings.HasPrefix(source+"/", to+"/") {
				return source
			}
			return to + source[end:]
		}
	}
	return source
}
