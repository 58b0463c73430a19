package problem

import (
	"slices"
	"strings"
)

// InFlags returns those of the problems in err that are at a flag, or nil.
func InFlags(err error) error {
	var problems List
	problems.Collect(err)
	problems = slices.DeleteFunc(problems, func(p Problem) bool { return !strings.HasPrefix(p.At.File, Flag("").File) })
	return problems.Err()
}
