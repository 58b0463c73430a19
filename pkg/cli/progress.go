package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/aicr-bundler/aicr/pkg/internal/markup"
)

// showProgress returns nil unless out is a terminal. There it keeps a line that counts
// Applications once patience has run out, and wipes it when none are left to count.
func showProgress(out io.Writer, patience time.Duration) func(done, found int) {
	if file, ok := out.(interface{ Fd() uintptr }); !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	const wipe, pause = markup.WipeLine, 100 * time.Millisecond
	var mutex sync.Mutex
	next, isShown := time.Now().Add(patience), false
	return func(done, found int) {
		mutex.Lock()
		defer mutex.Unlock()
		if found == 0 && isShown {
			fmt.Fprint(out, wipe)
			isShown = false
		} else if found > 0 && time.Now().After(next) {
			fmt.Fprintf(out, "%sread %d of %d Applications", wipe, min(done, found), found)
			next, isShown = time.Now().Add(pause), true
		}
	}
}
