package fetch

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/term"

	"github.com/aicr-bundler/aicr/pkg/internal/markup"
)

// progress writes a line for each archive that is new to the cache. On a terminal it also
// keeps a last line that names those under way.
type progress struct {
	out   io.Writer
	width int // of the terminal, or 0

	mutex  sync.Mutex
	active []string
}

func newProgress(out io.Writer) *progress {
	p := &progress{out: out}
	if out == nil {
		p.out = io.Discard
	}
	if file, ok := out.(interface{ Fd() uintptr }); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		const usualWidth = 80
		if p.width, _, _ = term.GetSize(int(file.Fd())); p.width <= 0 {
			p.width = usualWidth
		}
	}
	return p
}

func (p *progress) start(what string) (finish func(size int, isNew bool)) {
	p.update("", func() { p.active = append(p.active, what) })
	return func(size int, isNew bool) {
		line := ""
		if isNew {
			line = fmt.Sprintf("fetched %s (%d kB)\n", what, (size+999)/1000)
		}
		p.update(line, func() { p.active = slices.DeleteFunc(p.active, func(other string) bool { return other == what }) })
	}
}

func (p *progress) say(line string) { p.update(line+"\n", func() {}) }

func (p *progress) update(line string, change func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	change()
	if p.width > 0 {
		line = markup.WipeLine + line
		if status := "fetching " + strings.Join(p.active, ", "); len(p.active) > 0 {
			line += status[:min(len(status), p.width-1)]
		}
	}
	fmt.Fprint(p.out, line)
}
