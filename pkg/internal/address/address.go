// Package address checks, compares and prints the URLs of repositories.
package address

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/aicr-bundler/aicr/pkg/internal/credential"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// OCIScheme starts the address of a chart's parent in an OCI registry.
const OCIScheme = "oci://"

var (
	scpLike = regexp.MustCompile(`^\w[\w.-]*@\w[\w.-]*:[\w./~][\w./~-]*$`)
	// slashInPassword finds what parses as a host and a port, since the password goes on with a slash.
	slashInPassword = regexp.MustCompile(`^\w+://[^/.:@]+:\d*/[^@]*@([\w-]+\.)+[a-z]+(:\d+)?/`)
	secretQuery     = regexp.MustCompile(`(?i)(token|password|secret|sig|signature|key|credential)=`)
)

// IsOCI reports whether raw names an OCI registry.
func IsOCI(raw string) bool { return strings.HasPrefix(raw, OCIScheme) }

// CheckChartRepository accepts the URL of a Helm repository or OCI registry.
func CheckChartRepository(raw string) error { return check(raw, "https", "http", "oci") }

// CheckServer accepts the URL of a Kubernetes API server.
func CheckServer(raw string) error { return check(raw, "https", "http") }

// CheckGit accepts the URL of a Git repository, user@host:path included.
func CheckGit(raw string) error { return check(asURL(raw), "https", "http", "ssh", "git", "file") }

// CheckRemoteGit is CheckGit for a URL from a recipe, which may come from
// anyone. It is no file:// URL, and stays within one that a mirror puts before its path.
func CheckRemoteGit(raw string) error {
	if strings.HasPrefix(raw, "file:") {
		return problem.New(problem.Position{}, "a recipe cannot read a repository on this machine",
			"give the repository's URL, and pass --chart-mirror URL=file:///PATH to read a local clone")
	}
	if err := check(asURL(raw), "https", "http", "ssh", "git"); err != nil {
		return err
	}
	_, path, _ := strings.Cut(strings.Replace(raw, "://", "", 1), "/")
	// To git, a path starts anew after @[host].
	if path, err := url.PathUnescape(path); err != nil || strings.ContainsAny(path, `[]\`) || strings.Contains("/"+path+"/", "/../") {
		return problem.New(problem.Position{}, `the URL's path holds "..", a bracket, a backslash or a stray %`, "give the repository's own URL")
	}
	return nil
}

// asURL gives user@host:path the form of a URL.
func asURL(raw string) string {
	if scpLike.MatchString(raw) {
		return "ssh://" + strings.Replace(raw, ":", "/", 1)
	}
	return raw
}

// check never repeats raw, which may hold a secret.
func check(raw string, schemes ...string) error {
	parsed, err := url.Parse(raw)
	switch {
	case err != nil || strings.ContainsFunc(raw, unicode.IsSpace) || !slices.Contains(schemes, parsed.Scheme) ||
		!strings.HasPrefix(raw, parsed.Scheme+"://") || (parsed.Host == "" && parsed.Scheme != "file") || strings.HasPrefix(parsed.Host, "-"):
		return problem.New(problem.Position{}, "this is not a URL that can be used here",
			fmt.Sprintf("start it with %s://, and write a space as %%20", strings.Join(schemes, "://, ")))
	case holdsSecret(parsed) || slashInPassword.MatchString(raw) || credential.InText(raw) != "":
		return problem.New(problem.Position{}, "the URL holds a password or a token, which would end up in Git",
			"remove it; Argo CD takes credentials from a repository Secret, and aicr from Helm's, Docker's and Git's settings")
	}
	return nil
}

func holdsSecret(u *url.URL) bool {
	_, hasPassword := u.User.Password()
	return hasPassword || credential.IsTokenUser(u.User.Username(), u.Path, u.Scheme == "ssh") || secretQuery.MatchString(u.RawQuery)
}

// Redact returns raw without the parts that may hold a secret.
func Redact(raw string) string {
	if parsed, err := url.Parse(raw); err == nil && parsed.Host != "" && !strings.Contains(parsed.Path, "@") {
		if holdsSecret(parsed) {
			parsed.User = nil
		} else if parsed.RawQuery == "" {
			return raw
		}
		parsed.RawQuery = ""
		return parsed.String()
	}
	if at := strings.LastIndex(raw, "@"); at >= 0 && strings.Contains(raw[:at], ":") {
		return raw[at+1:]
	}
	return raw
}

// Cause strips from an HTTP client's error the URL, which may be a signed one.
func Cause(err error) error {
	var wrapped *url.Error
	for errors.As(err, &wrapped) {
		err = wrapped.Err
	}
	return err
}

// NormalizeGit returns the form in which Argo CD compares Git URLs.
func NormalizeGit(raw string) string {
	return strings.TrimPrefix(strings.TrimSuffix(strings.ToLower(strings.TrimSpace(raw)), ".git"), "ssh://")
}

// SameGit reports whether Argo CD takes two URLs for one Git repository.
func SameGit(a, b string) bool {
	return NormalizeGit(strings.TrimRight(a, "/")) == NormalizeGit(strings.TrimRight(b, "/"))
}

// SameHostAndPath is SameGit whatever the transport: people clone over SSH what Argo CD reads over HTTPS.
func SameHostAndPath(a, b string) bool { return HostAndPath(a) == HostAndPath(b) }

// HostAndPath returns a Git URL without its transport and its user.
func HostAndPath(raw string) string {
	raw = NormalizeGit(strings.TrimRight(raw, "/"))
	if _, rest, hasScheme := strings.Cut(raw, "://"); hasScheme {
		raw = rest
	}
	host, _, _ := strings.Cut(raw, "/")
	return strings.Replace(raw[strings.LastIndex(host, "@")+1:], ":", "/", 1)
}
