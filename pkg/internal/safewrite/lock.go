package safewrite

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

// Lock waits for other runs on dir. It locks the folder itself, which leaves
// nothing behind; Windows cannot, and locks a file in the temporary folder.
func Lock(ctx context.Context, dir string) (unlock func(), err error) {
	held := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	if runtime.GOOS == "windows" {
		absolute, err := filepath.Abs(dir)
		if err != nil {
			return nil, err
		}
		held = flock.New(filepath.Join(os.TempDir(), "aicr-"+filetree.Sum([]byte(absolute))+".lock"))
	}
	ctx, cancel := context.WithTimeoutCause(ctx, time.Minute, errors.New("another run has been writing there for a minute"))
	defer cancel()
	if _, err := held.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return nil, fmt.Errorf("locking %s: %w", dir, err)
	}
	return func() { _ = held.Close() }, nil // the lock ends with the process anyway
}
