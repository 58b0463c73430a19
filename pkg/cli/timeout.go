package cli

import (
	"errors"
	"time"

	"github.com/spf13/pflag"
)

// timeout is a flag for a time above zero.
type timeout struct{ target *time.Duration }

func (t timeout) Type() string { return "duration" }

func (t timeout) String() string {
	if *t.target == 0 {
		return ""
	}
	return t.target.String()
}

func (t timeout) Set(text string) (err error) {
	if *t.target, err = time.ParseDuration(text); err != nil || *t.target <= 0 {
		return errors.New("write a duration above zero, like 90s or 5m")
	}
	return nil
}

func addRenderTimeout(flags *pflag.FlagSet, target *time.Duration) {
	flags.Var(timeout{target}, "render-timeout", "stop a chart or kustomization that renders for longer than `DURATION` (default 90s)")
}
