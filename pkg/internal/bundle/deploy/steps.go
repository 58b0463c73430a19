package deploy

import (
	"fmt"
	"path"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/markup"
)

// Step is a command and what it is for. One that is done by hand has no command.
type Step struct{ Purpose, Command string }

// Commit is the step that puts a bundle at dir in a Git repository.
func Commit(repo, revision, dir string) Step {
	if dir == "." {
		return Step{Purpose: fmt.Sprintf("commit the bundle at the top of %s, on %s", repo, revision)}
	}
	return Step{Purpose: fmt.Sprintf("commit the bundle as %s in %s, on %s", dir, repo, revision)}
}

// ShellPath returns a path as a shell word that no program takes for an option.
func ShellPath(dir, name string) string {
	joined := path.Join(dir, name)
	if strings.HasPrefix(joined, "-") {
		joined = "./" + joined
	}
	return markup.Shell(joined)
}

// Script returns steps as lines for a shell.
func Script(steps []Step) string {
	var lines strings.Builder
	for _, step := range steps {
		lines.WriteString("# " + markup.Printable(step.Purpose) + "\n")
		if step.Command != "" {
			lines.WriteString(step.Command + "\n")
		}
	}
	return lines.String()
}
