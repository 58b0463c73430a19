// Package naming holds the rules that Kubernetes, Helm and Git have for names.
// Errors are problems without a position.
package naming

import (
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

const (
	// MaxRelease is Helm's limit for a release name.
	MaxRelease = 53
	// MaxApplication is the limit for a label value, which is where Argo CD
	// may put an Application's name.
	MaxApplication = 63
)

// CheckRelease accepts the name of a Helm release.
func CheckRelease(name string) error { return subdomain("name", name, MaxRelease, "Helm") }

// CheckApplication accepts the name of an Application or an AppProject.
func CheckApplication(name string) error { return subdomain("name", name, MaxApplication, "Argo CD") }

func subdomain(what, name string, limit int, whose string) error {
	if len(name) > limit {
		return refuse(fmt.Sprintf("the %s %q has %d characters, and %s allows %d", what, name, len(name), whose, limit), "shorten it")
	}
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		return refuse(fmt.Sprintf("Kubernetes refuses the %s %q", what, name),
			"use lower-case letters, digits, '-' and '.', with a letter or digit at each end")
	}
	return nil
}

// CheckNamespace accepts the name of a namespace.
func CheckNamespace(name string) error {
	if len(validation.IsDNS1123Label(name)) > 0 {
		return refuse(fmt.Sprintf("Kubernetes refuses the namespace %q", name),
			"use up to 63 lower-case letters, digits and '-', with a letter or digit at each end")
	}
	return nil
}

// CheckLabel accepts the key and value of a label, a taint or a toleration.
func CheckLabel(key, value string) error {
	if len(validation.IsQualifiedName(key)) > 0 {
		return refuse(fmt.Sprintf("Kubernetes refuses the key %q", key), "write it like name or example.com/name")
	}
	if len(validation.IsValidLabelValue(value)) > 0 {
		return refuse(fmt.Sprintf("Kubernetes refuses the value %q of %s", value, key), "use up to 63 letters, digits, '-', '_' and '.'")
	}
	return nil
}

var badRevision = regexp.MustCompile(`^[-+/]|[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|[/.]$`)

// CheckRevision accepts a Git branch, tag or commit.
func CheckRevision(revision string) error {
	if revision == "" || badRevision.MatchString(revision) {
		return refuse(fmt.Sprintf("%q is not a Git branch, tag or commit", revision), "name one, such as v1.2.3")
	}
	return nil
}

// CheckRepositoryPath accepts the path of a folder within a Git repository.
func CheckRepositoryPath(path string) error {
	if strings.HasPrefix(path, "/") || strings.Contains("/"+path+"/", "/../") {
		return refuse(fmt.Sprintf("the path %q is not within the repository", path), "give it from the top of the repository, without a leading / or any ..")
	}
	if strings.ContainsAny(path, `$*?[\:`) || strings.ContainsFunc(path, func(r rune) bool { return r < ' ' }) {
		return refuse(fmt.Sprintf("Argo CD would not take the path %q literally", path), `use a folder without $ * ? [ \ : in its name`)
	}
	return nil
}

func refuse(message, remedy string) error { return problem.New(problem.Position{}, message, remedy) }
