package worker

import (
	"os"

	"golang.org/x/sys/unix"
)

// widen lets a pipe take most charts at once, where it would wake its reader for each 64 KiB.
func widen(pipe *os.File) {
	_, _ = unix.FcntlInt(pipe.Fd(), unix.F_SETPIPE_SZ, 1<<20) // a narrow pipe is only slower
}
