package cli

import (
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/redact"
)

// messages is standard error, as every command gets it. Each Write must be a
// whole message. It loses its secrets, and whatever in a chart's words would steer a terminal or a CI runner.
type messages struct{}

func (messages) Write(message []byte) (int, error) {
	text, wipes := strings.CutPrefix(string(message), markup.WipeLine)
	if text = markup.Inert(redact.Text(text)); wipes {
		text = markup.WipeLine + text
	}
	_, err := io.WriteString(os.Stderr, text)
	return len(message), err
}

// Fd lets a progress line find out whether this is a terminal.
func (messages) Fd() uintptr { return os.Stderr.Fd() }

// noteStraySettings covers the settings that nothing will parse as such, and that
// a complaint about the command line may quote: their --set is missing or misplaced.
func noteStraySettings(args []string) {
	for i, arg := range args {
		target, value, found := strings.Cut(arg, "=")
		isFlagValue := i > 0 && strings.HasPrefix(args[i-1], "-") && !strings.Contains(args[i-1], "=")
		if strings.HasPrefix(target, "-") {
			isFlagValue = true
			target, value, found = strings.Cut(value, "=")
		}
		if !found || strings.Contains(target, "://") || (isFlagValue && !regexp.MustCompile(`^[\w.-]+:[^/]`).MatchString(target)) {
			continue
		}
		redact.NoteSetting(target, value)
	}
}
