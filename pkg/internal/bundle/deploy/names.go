package deploy

import (
	"fmt"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Names holds the owner of each name that two things must not share.
type Names map[string]string

// Claim takes a name for owner, which is worded for a message. Its error has no position.
func (n Names) Claim(name, owner string) error {
	first, taken := n[name]
	if n[name] = owner; taken && first != owner {
		return problem.New(problem.Position{}, fmt.Sprintf("%s and %s both need the name %s", first, owner, name), "rename one of them")
	}
	return nil
}

// CheckNames refuses two folders of one name.
func CheckNames(b Bundle) error {
	var problems problem.List
	taken := Names{}
	for _, component := range b.Components {
		for _, name := range component.Releases {
			problems.CollectAt(component.At, taken.Claim(name, "the component "+component.Name))
		}
	}
	return problems.Err()
}
