package walk

import (
	"fmt"
	"slices"
)

const (
	maxDepth = 20
	maxApps  = 100_000
	// maxNesting bounds how often one source recurs along a line of descent. A
	// chart that fans out into Applications of itself meets it long before the others.
	maxNesting = 5
)

func tooManyApps() error {
	return fmt.Errorf("the tree is past the limit of %d Applications", maxApps)
}

// checkDescent refuses an Application that lies too deep.
func checkDescent(app *App) error {
	line := app.lineage()
	if len(line) > maxDepth+1 {
		return fmt.Errorf("the tree is past the limit of %d levels at %s", maxDepth, app.Name)
	}
	isLike := func(a, b Source) bool { return a.RepoURL == b.RepoURL && a.Path == b.Path && a.Chart == b.Chart }
	if len(slices.DeleteFunc(line, func(other *App) bool { return !slices.EqualFunc(app.Sources(), other.Sources(), isLike) })) > maxNesting {
		return fmt.Errorf("the tree is past the limit of %d nested Applications of one source at %s", maxNesting, app.Name)
	}
	return nil
}

func countApps(objects []Object) (count int64) {
	for _, object := range objects {
		if object.IsArgo("Application") {
			count++
		}
	}
	return count
}
