//go:build e2e

package lab

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// runSandboxed runs command in namespaces of its own. The network namespace is
// there because Argo CD's controller listens on every address. The PID namespace
// has the kernel end all descendants with the command, which ends with us.
func runSandboxed(command *exec.Cmd) error {
	attributes := &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET | syscall.CLONE_NEWPID, Pdeathsig: syscall.SIGKILL}
	if os.Geteuid() != 0 {
		attributes.Cloneflags |= syscall.CLONE_NEWUSER
		attributes.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		attributes.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	command.SysProcAttr = attributes
	// Pdeathsig follows the thread that started the command.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := command.Start(); err != nil {
		return fmt.Errorf("cannot create namespaces; run as root, or allow unprivileged user namespaces: %w", err)
	}
	return command.Wait()
}

// raiseLoopback does what "ip link set lo up" does.
func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(socket), "socket")
	defer file.Close()
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return os.NewSyscallError("raising lo", unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request))
}
