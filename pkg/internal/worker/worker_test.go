package worker

import (
	"context"
	"fmt"
	"io"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const obedient Job = "test"

func TestMain(m *testing.M) {
	fmt.Println("what is printed before Serve does no harm")
	obedient.Serve(func(conn Conn) error {
		var order string
		if err := conn.Receive(&order); err != nil {
			return err
		}
		switch order {
		case "hang":
			time.Sleep(time.Hour)
		case "panic":
			panic("on purpose")
		}
		return conn.Send(os.Getpid())
	})
	os.Exit(m.Run())
}

func order(ctx context.Context, what string) (pid int, err error) {
	err = obedient.Run(For(ctx, "web"), func(conn Conn) error {
		if err := conn.Send(what); err != nil {
			return err
		}
		return conn.Receive(&pid)
	})
	return pid, err
}

func TestACrashEndsOneRenderAndThoseThatGoWithIt(t *testing.T) {
	outer, releaseOuter := Together(t.Context())
	defer releaseOuter()
	inner, releaseInner := Together(outer)
	defer releaseInner()
	_, err := order(inner, "panic")
	require.ErrorIs(t, err, ErrStopped)
	require.ErrorContains(t, err, "stopped rendering web: it crashed: panic: on purpose\n")
	_, next := order(outer, "answer")
	assert.Equal(t, err, next)

	first, err := order(t.Context(), "answer")
	require.NoError(t, err)
	assert.NotEqual(t, os.Getpid(), first)
	Dismiss()
	second, err := order(t.Context(), "answer")
	require.NoError(t, err)
	assert.NotEqual(t, first, second)
}

func TestASlowRenderIsNamedAndHeedsItsContext(t *testing.T) {
	said, progress := io.Pipe()
	w := watchOf(WithTimeout(t.Context(), 0, progress))
	w.patience = 10 * time.Millisecond
	ctx, cancel := context.WithCancel(context.WithValue(t.Context(), watchKey{}, w))
	go func() {
		defer cancel()
		line := make([]byte, 100)
		n, _ := said.Read(line)
		assert.Equal(t, "still rendering web after 0.01 s; the limit is 90 s\n", string(line[:n]))
	}()
	_, err := order(ctx, "hang")
	assert.Equal(t, context.Canceled, err)
}
