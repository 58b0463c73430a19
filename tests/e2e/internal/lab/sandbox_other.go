//go:build e2e && !linux

package lab

import (
	"errors"
	"os/exec"
)

var errNotLinux = errors.New("the suite needs Linux's namespaces; run it in a Linux virtual machine")

func runSandboxed(*exec.Cmd) error { return errNotLinux }

func raiseLoopback() error { return errNotLinux }
