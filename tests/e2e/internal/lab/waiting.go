//go:build e2e

package lab

import (
	"fmt"
	"net"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// claim takes the first free number from first on, until the test ends. An abstract socket is the lock.
func claim(t *testing.T, kind string, first, count int) (number int, ok bool) {
	t.Helper()
	for number := first; number < first+count; number++ {
		if lock, err := new(net.ListenConfig).Listen(t.Context(), "unix", fmt.Sprint("@", kind, number)); err == nil {
			t.Cleanup(func() { require.NoError(t, lock.Close()) })
			return number, true
		}
	}
	return 0, false
}

// awaitRoom limits how many clusters run at once. More would only time out on each other, and each takes about 1 GB.
func awaitRoom(t *testing.T) {
	t.Helper()
	for {
		if _, ok := claim(t, "cluster", 0, min(runtime.NumCPU()+1, 8)); ok {
			return
		}
		time.Sleep(time.Second)
	}
}

// claimPort returns a port for a server that cannot choose its own. It lies below those that the kernel hands out.
func claimPort(t *testing.T) string {
	t.Helper()
	port, ok := claim(t, "port", 20000, 1000)
	require.True(t, ok, "no port is free")
	return strconv.Itoa(port)
}

func local(port string) string { return net.JoinHostPort(loopback, port) }

func awaitListener(t *testing.T, name, port string) {
	t.Helper()
	Await(t, name+" listens", func() error {
		connection, err := new(net.Dialer).DialContext(t.Context(), "tcp", local(port))
		if err != nil {
			return err
		}
		return connection.Close()
	})
}

// Await polls until check returns nil. The deadline is one that only a fault reaches, even on a busy machine.
func Await(t *testing.T, what string, check func() error) {
	t.Helper()
	deadline := time.Now().Add(8 * time.Minute)
	for err := check(); err != nil; err = check() {
		if t.Failed() || time.Now().After(deadline) {
			require.NoError(t, err, "gave up waiting until %s", what)
		}
		time.Sleep(time.Second)
	}
}
