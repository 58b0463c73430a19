package identity

import (
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/plan"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
)

// Run is what a run says of the bundle that it replaces.
type Run struct {
	// Deployer makes the new bundle. IsDefault is true if the user named none.
	Deployer  string
	IsDefault bool
	// Lenient lets it replace any bundle of a known format.
	Lenient bool
}

// CheckReplaced keeps a forgotten flag from removing every Application in dir.
func CheckReplaced(dir string, asked *plan.Plan, run Run) error {
	if len(asked.Clusters) == 0 {
		return nil
	}
	earlier, err := record.ReadEarlier(dir, run.Lenient)
	switch at := (problem.Position{File: dir}); {
	case err != nil || run.Lenient:
	case earlier.IsSite && asked.Site == nil:
		return problem.New(at, "holds a whole site, which one recipe's bundle would replace", "use --site, name another folder, or pass --force")
	case run.IsDefault && earlier.Deployer != "" && earlier.Deployer != run.Deployer:
		return problem.New(at, "holds a bundle for "+earlier.Deployer+", and no deployer is given",
			"pass --deployer "+earlier.Deployer+" to keep it so, or --deployer "+run.Deployer+" to change it")
	}
	return err
}
