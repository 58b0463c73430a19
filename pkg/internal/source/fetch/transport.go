package fetch

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
)

const (
	attempts       = 4
	attemptTimeout = 10 * time.Minute
	longestPause   = time.Minute
	dialTimeout    = 30 * time.Second
	// helmsPatience is how long Helm waits for an answer, as from a proxy that first fetches all of it.
	helmsPatience = 2 * time.Minute
	// silentAttempts is lower than attempts, since each takes that long.
	silentAttempts = 2
)

// transport turns the answers that are worth a retry into errors, and keeps
// credentials from following a redirect to another origin.
type transport struct{ *http.Transport }

func (c *Client) transport(files tlsFiles) (*transport, error) {
	return c.transports.Do(files, func() (*transport, error) {
		config, err := files.config(c.options.CAFile)
		if err != nil {
			return nil, advised{err, "check caFile, certFile and keyFile in Helm's repositories.yaml"}
		}
		dialer := net.Dialer{Timeout: dialTimeout}
		base := &http.Transport{
			Proxy: http.ProxyFromEnvironment, TLSClientConfig: config,
			// Some servers label a .tgz as gzip-encoded, and it must arrive as it is.
			DisableCompression: true,
			DialContext: func(ctx context.Context, network, host string) (net.Conn, error) {
				conn, err := dialer.DialContext(ctx, network, host)
				if err != nil {
					return nil, err
				}
				return impatientConn{Conn: conn, patience: c.patience}, nil
			},
		}
		c.onClose(base.CloseIdleConnections)
		return &transport{base}, nil
	})
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.Transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if code := response.StatusCode; code == http.StatusRequestTimeout || code == http.StatusTooManyRequests || code >= 500 {
		return nil, errors.Join(busyError{status: code, retryAfter: retryAfter(response)}, response.Body.Close())
	}
	return response, nil
}

func checkRedirect(request *http.Request, via []*http.Request) error {
	const maxRedirects = 10
	switch {
	case len(via) >= maxRedirects:
		return advise("check the address", "it redirects more than %d times", maxRedirects)
	case via[len(via)-1].URL.Scheme == "https" && request.URL.Scheme != "https":
		return advise("use an address that stays on HTTPS", "it redirects from HTTPS to plain HTTP")
	case !sameOrigin(request.URL, via[0].URL):
		request.Header.Del("Authorization")
		request.Header.Del("Referer")
	}
	return nil
}

// impatientConn gives up on a peer that stays silent, however long the whole transfer takes.
type impatientConn struct {
	net.Conn
	patience time.Duration
}

func (c impatientConn) Read(data []byte) (int, error) {
	if err := c.SetDeadline(time.Now().Add(c.patience)); err != nil {
		return 0, err
	}
	return c.Conn.Read(data)
}

func (c impatientConn) Write(data []byte) (int, error) {
	if err := c.SetDeadline(time.Now().Add(c.patience)); err != nil {
		return 0, err
	}
	return c.Conn.Write(data)
}

// busyError is an answer that asks for another try.
type busyError struct {
	status     int
	retryAfter time.Duration
}

func (e busyError) Error() string { return statusText(e.status) }

func statusText(code int) string {
	return fmt.Sprintf("the server answers %d %s", code, http.StatusText(code))
}

func retryAfter(response *http.Response) time.Duration {
	header := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(header, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if when, err := http.ParseTime(header); err == nil {
		return time.Until(when)
	}
	return 0
}

// retrying repeats a whole step, so that a cut download is covered too. It
// gives up at once on an error that has a remedy, since that is the user's to apply.
func (c *Client) retrying(ctx context.Context, what string, step func(context.Context) error) error {
	for attempt, pause := 1, c.firstPause; ; attempt, pause = attempt+1, pause*3 {
		attemptCtx, cancel := context.WithTimeout(ctx, attemptTimeout)
		err := explain(address.Cause(step(attemptCtx)))
		cancel()
		if err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		if _, final := errors.AsType[advised](err); err == nil || final {
			return err
		}
		wait := pause
		if busy, ok := errors.AsType[busyError](err); ok {
			if wait = max(pause, busy.retryAfter); wait > longestPause {
				return advise("run again then", "%w, and asks for a pause of %s", unreachableError{err}, wait.Round(time.Second))
			}
		}
		if attempt == attempts || (attempt >= silentAttempts && isSilence(err)) {
			return fmt.Errorf("%w (tried %d times)", unreachableError{err}, attempt)
		}
		c.progress.say(fmt.Sprintf("retrying %s in %s: %v", what, wait.Round(time.Millisecond), err))
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
		}
	}
}

// isSilence reports whether err comes from an impatientConn.
func isSilence(err error) bool {
	failed, ok := errors.AsType[*net.OpError](err)
	return ok && failed.Timeout() && (failed.Op == "read" || failed.Op == "write")
}

// explain gives network errors their meaning, and a remedy where no retry can help.
func explain(err error) error {
	if err == nil {
		return nil
	}
	if _, known := errors.AsType[advised](err); known {
		return err
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return advised{unreachableError{err}, "pass the site's certificate authority with --ca-file"}
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound {
		return advised{unreachableError{err}, "check the host's name, set HTTPS_PROXY, or redirect the source with --chart-mirror"}
	}
	if errors.Is(err, http.ErrSchemeMismatch) || strings.Contains(err.Error(), "does not look like a TLS handshake") {
		return advised{unreachableError{err}, "for an OCI registry without TLS, pass --plain-http; for a repository, write http://"}
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the download was cut short")
	}
	return err
}

// copyAtMost fails if from holds more than limit bytes.
func copyAtMost(to io.Writer, from io.Reader, limit int64) error {
	written, err := io.Copy(to, io.LimitReader(from, limit+1))
	if written > limit {
		return tooLarge(limit)
	}
	return err
}

func tooLarge(limit int64) error {
	return advise("check that the address is the right one", "it is larger than the limit of %d MiB", limit>>20)
}
