package settings

import (
	"context"
	"regexp"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/catalogue"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
)

// CheckPlaces refuses the paths with which a committed file, perhaps a stranger's, would have a run read outside
// its clone. A catalogue may lie there, and so may the output of a run that writes. A path that is typed too is the user's choice.
func (t Taken) CheckPlaces(ctx context.Context, typed Flags, isCheck bool) error {
	var problems problem.List
	fence, err := t.Fence(ctx, typed)
	problems.Collect(err)
	defer fence.Close()
	for _, s := range t {
		s.row.withPath(s.Value, func(path string) string {
			if !s.isAmong(typed[s.Flag()]) && (!s.row.mayLeaveClone(isCheck) || input.IsInGitDir(path)) {
				problems.CollectAt(s.At, input.CheckInClone(ctx, s.At.File, path, "move it into the repository, or if you trust it, name it yourself with --"+s.Flag()))
			}
			return path
		})
		if s.row.isIn(Check) && !s.isAmong(typed[s.Flag()]) {
			problems.CollectAt(s.At, s.checkTrust(ctx, fence))
		}
	}
	return problems.Err()
}

// checkTrust keeps a committed file from having a check run a program of its choice, or quote a file that Git ignores.
func (s Setting) checkTrust(ctx context.Context, fence Fence) error {
	var message string
	switch {
	case s.Flag() == "helm-binary" && !regexp.MustCompile(`^helm[-_]?v?[0-9.]*$`).MatchString(s.Value):
		message = "a committed file may name only a Helm on the PATH, such as helm or helm4"
	case fence.Bars(s.Flag(), s.Value, s.Value):
		message = "a committed file may not name " + s.Value + ", which Git ignores"
	}
	if message == "" || !git.MayBeCommitted(ctx, s.At.File) {
		return nil
	}
	return problem.New(problem.Position{}, message, "if you trust it, name it yourself with --"+s.Flag())
}

func (r row) mayLeaveClone(isCheck bool) bool {
	return r.flag == "data" || (r.flag == "output" && !isCheck)
}

// Outside returns a setting by which a committed file has the run read what no commit holds: a
// catalogue that lies outside the clone or that Git ignores, or a repository on this machine.
func (t Taken) Outside(ctx context.Context, typed Flags) (Setting, bool) {
	for _, s := range t {
		var isOutside bool
		switch probe := input.AnyFileIn(s.Value); {
		case s.isAmong(typed[s.Flag()]):
		case s.Flag() == "data" && catalogue.IsGit(s.Value):
			isOutside = strings.HasPrefix(strings.ToLower(s.Value), "file:")
		case s.Flag() == "data":
			ignored, err := input.Ignored(ctx, []string{probe})
			isOutside = err != nil || ignored[probe] || input.IsOutsideClone(s.At.File, s.Value) || isOtherClone(s.At.File, s.Value)
		case s.Flag() == "chart-mirror":
			isOutside = strings.Contains(strings.ToLower(s.Value), "=file:")
		}
		if isOutside && git.MayBeCommitted(ctx, s.At.File) {
			return s, true
		}
	}
	return Setting{}, false
}

// isOtherClone reports whether dir has a repository of its own within that of file. Git then says nothing of what the outer one ignores.
func isOtherClone(file, dir string) bool {
	own, _, _ := git.Locate(file)
	other, _, _ := git.Locate(dir)
	return own != other
}
