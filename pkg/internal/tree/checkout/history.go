package checkout

import (
	"context"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/releases"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
)

// past is what OpenAt was given.
type past struct {
	revision string
	formats  []releases.Format
	roots    []string
}

// StepsThatTouch returns, newest first, the commits up to the checkout's that add or remove a line with text in Dir. It has none unless IsPast.
func (c *Checkout) StepsThatTouch(ctx context.Context, text string) []git.Step {
	if !c.IsPast {
		return nil
	}
	return c.clone.repository.StepsThatTouch(ctx, c.past.revision, text)
}

// Reopen is OpenAt for another revision of a checkout that IsPast.
func (c *Checkout) Reopen(ctx context.Context, revision string) (*Checkout, error) {
	return OpenAt(ctx, c.Dir, revision, c.past.formats, c.past.roots...)
}
