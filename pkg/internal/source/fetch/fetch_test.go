package fetch

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestSilentServerIsGivenUp(t *testing.T) {
	t.Setenv("AICR_CACHE_DIR", t.TempDir())
	t.Setenv("HELM_REPOSITORY_CONFIG", os.DevNull)
	for name, before := range map[string]string{"no answer": "", "stalled body": "entries:"} {
		var requests atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if requests.Add(1); before != "" {
				fmt.Fprint(w, before)
				_ = http.NewResponseController(w).Flush()
			}
			<-r.Context().Done()
		}))
		client := New(Options{})
		require.Equal(t, 120*time.Second, client.patience, "as Helm's DefaultHTTPTimeout")
		client.firstPause, client.patience = time.Millisecond, 100*time.Millisecond
		_, err := client.Chart(t.Context(), Reference{Source: server.URL, Chart: "web", Version: "1.0.0"}, nil)
		require.ErrorIs(t, err, os.ErrDeadlineExceeded, name)
		require.ErrorContains(t, err, "(tried 2 times)", name)
		client.Close()
		server.Close()
		require.LessOrEqual(t, int(requests.Load()), silentAttempts, name)
	}
}

func TestProgressOnATerminalKeepsALastLine(t *testing.T) {
	var out strings.Builder
	shown := &progress{out: &out, width: 20}
	finishFirst, finishSecond := shown.start("first 1.0.0"), shown.start("second 2.0.0")
	finishFirst(1500, true)
	finishSecond(0, false)
	require.Equal(t, []string{"", "fetching first 1.0.", "fetching first 1.0.", "fetched first 1.0.0 (2 kB)\nfetching second 2.0", ""}, strings.Split(out.String(), "\r\x1b[K"))
}
